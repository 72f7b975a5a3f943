/* The pool. Submit puts tasks in a queue; workers take them out and run them, and sleep while
 * there are none. One lock guards all that they share, and no task runs while it is held.
 *
 *   submit.c  where a new task goes
 *   blocked.c submitters that wait for room
 *   caller.c  tasks that run on their submitter
 *   worker.c  a worker's life
 *   leave.c   its end
 *   idle.c    which worker to wake, and when
 *   future.h  calls, and groups of them
 *   wait.h    waiting for those, and for loops
 *   loop.h    fork and join
 *   fork.c    a pool in a child process
 *   tpool.c   making, resizing, stopping and ending a pool
 *
 * A name that two files share starts with tp_, so that it cannot clash with one of the user's.
 */
#ifndef POOL_H
#define POOL_H

#include <pthread.h>

#include "factory.h"
#include "finally.h"
#include "fork.h"
#include "future.h"
#include "idle.h"
#include "lock.h"
#include "queue.h"
#include "tpool.h"

/* What the library knows about a thread. All zeros is one that has nothing to do with any pool. */
typedef struct thread_state {
    tpool *worker_of;
    const tpool *has_left; /* as a worker; the destructors of its keys run after that */
    bool is_in_hook;
    bool hook_has_slept;          /* so its pool's waiting_hooks counts it */
    bool is_ending;               /* it is in the cleanup of a loop, or of a group's destroy */
    uintptr_t stack_start;        /* of a worker */
    unsigned nested_calls;        /* that it is running inside its own waits */
    size_t depth;                 /* a call is one deeper than the code that submitted it */
    size_t futures_freed;         /* that its pool counts as owners until this worker leaves */
    uint64_t turn;                /* decides where wait_any starts to look */
    struct deque *deque;          /* where its forks go, if it is in a loop */
    struct caller_run *on_caller; /* the innermost task that it is running inside a submit */
    struct waiter *asleep_in;     /* a wait with no time limit; guarded by tp_waits_lock */
} thread_state;

/* Each thread has its own copy. */
extern _Thread_local thread_state tp_self;

struct tpool {
    pthread_mutex_t lock;

    /* Guarded by lock. Every task changes these, so they stand beside it, in few cache lines. */
    size_t active;
    uint64_t completed;
    task_queue queue;
    idle_stack idle;
    size_t owners;      /* the user until destroy, each future and each group; the last frees it */
    size_t run_by_get;  /* calls that are running inside workers' waits */
    bool is_counted_on; /* a sleeper has left a call to the free workers */

    pthread_cond_t state_changed; /* await_termination, sleep and destroy wait here */
    pthread_cond_t went_idle;     /* wait_idle waits here */
    pthread_cond_t worker_left;   /* a new worker waits here for its turn to call on_start */

    /* Guarded by lock. */
    list handed;     /* the worker_starts whose first task is a call, oldest first */
    list blocked;    /* submitters that wait for room */
    list joiners;    /* listeners: threads that wait in tpool_for, and could take an index */
    list deques;     /* one for each thread that is in a loop */
    list open_loops; /* the shared loops that have an index to take, oldest first */
    bool any_worker_exited;
    pthread_t last_to_leave; /* if any_worker_exited: the one that nobody is joining yet */
    size_t threads;
    size_t helpers;       /* workers that have no task, and are in a body */
    size_t stand_ins;     /* extra workers that started only because others were in bodies */
    size_t leaving;       /* workers that threads no longer counts, and that are in on_exit */
    size_t between_hooks; /* workers from the start of on_start to the end of on_exit */
    size_t held_back;     /* new workers that wait for their turn, and so are not awake */
    size_t turns;         /* offered to those, and not yet taken */
    size_t peak_threads;
    size_t threads_started;
    size_t waiters;    /* calls that are asleep in the pool */
    size_t on_callers; /* accepted tasks that their submitters have yet to finish, and loops */
    uint64_t rejected;
    uint64_t dropped;

    /* Guarded by tp_waits_lock. */
    list sleepers; /* workers that are asleep in one of the waits of wait.h */
    size_t awake;  /* the other workers, idle or leaving too */
    uint64_t last_search;
    size_t waiting_hooks; /* that have slept there, and not returned; written under both locks */

    /* Guarded by lock. The child of a fork keeps the fields from here on. */
    tpool_config config;
    tpool_state state;

    thread_factory factory; /* never changes, so it needs no lock */

    /* These are written under a lock, and read without it, far from what changes often. */
    atomic_uint generation;
    atomic_bool stop_requested; /* stays true when STOPPING gives way to TERMINATED */
    atomic_uint interruptions;  /* when this changes, each thread in a loop gives back its piece */
};

/* How every public call takes the lock. */
static inline void lock_pool(tpool *pool)
{
    if (tp_generation != 0)
        tp_adopt(pool);
    tp_lock(&pool->lock);
}

/* Needs the lock. */
static inline bool is_idle(const tpool *pool)
{
    return pool->active == 0 && pool->queue.length == 0 && pool->run_by_get == 0;
}

/* Needs the lock. */
static inline bool lacks_workers(const tpool *pool)
{
    return pool->threads < pool->config.core_threads || pool->threads == 0;
}

/* Is a worker asleep, or on its way to the queue? Needs the lock. */
static inline bool has_free_worker(const tpool *pool)
{
    return pool->active + pool->helpers < pool->threads;
}

/* May one more worker help with loops? A stand-in that helped too would need a stand-in for the
 * next task, and so on without end. Needs the lock. */
static inline bool may_help(const tpool *pool)
{
    return pool->helpers + pool->stand_ins < pool->threads;
}

/* A hook may be waiting for the very call that it keeps a new worker from starting. So other
 * workers take that call, as if it were first in the queue. Needs the lock. */
static inline bool has_held_up_call(const tpool *pool)
{
    return pool->handed.first != NULL && pool->waiting_hooks > 0;
}

/* Should a worker with no task look for a loop, or else sleep? Needs the lock. */
static inline bool has_nothing_to_do(const tpool *pool)
{
    return pool->queue.length == 0 && !has_held_up_call(pool) &&
           pool->threads <= pool->config.max_threads;
}

/* Needs the lock. */
static inline tpool_task pop_task(tpool *pool)
{
    tpool_task task = tp_queue_pop(&pool->queue);
    if (pool->queue.slots_used == 0)
        tp_queue_trim(&pool->queue);
    return task;
}

/* Has the sleepers that left a call to a free worker plan again. Needs the lock. */
void tp_wake_sleepers(tpool *pool);

/* For a worker whose hook has returned, or has ended its thread. Needs the lock. */
void tp_end_hook(tpool *pool);

/* Adds to the number of workers that are awake. Needs the lock. */
void tp_count_workers(tpool *pool, int change);

/* Has the next fork of each thread call for help. Needs the lock. */
void tp_want_work(tpool *pool);

/* Wakes one of the new workers that wait for their turn to call on_start. Needs the lock. */
void tp_offer_turn(tpool *pool);

/* While there may be work and a worker is idle, some worker must be waking. Whoever may have made
 * that false, by adding work or by waking up to take some, unlocks with this. */
static inline void unlock_and_wake(tpool *pool)
{
    if (pool->is_counted_on && !has_free_worker(pool))
        tp_wake_sleepers(pool);
    if (pool->queue.length > 0 || (pool->deques.first != NULL && may_help(pool)) ||
        has_held_up_call(pool))
        tp_idle_unlock_and_wake_one(&pool->idle, &pool->lock);
    else
        pthread_mutex_unlock(&pool->lock);
}

/* Takes one from waiters or on_callers. Destroy may be waiting for that. Needs the lock. */
static inline void count_out(tpool *pool, size_t *count)
{
    (*count)--;
    if (*count == 0 && pool->state == TPOOL_TERMINATED)
        pthread_cond_broadcast(&pool->state_changed);
}

/* Gives each setting that was left out its value. Returns TPOOL_OK, or names a mistake. */
tpool_status tp_complete_config(tpool_config *config);

/* Sets up the lock and the rest of a pool whose fields before config are zeros. */
void tp_init_pool(tpool *pool);

/* Needs the lock, and unlocks it. Frees the pool if it has no owner left. */
void tp_unlock_or_free(tpool *pool);

/* Empties the queue, and counts its tasks as dropped. Needs the lock. */
task_queue tp_take_queue(tpool *pool);

/* Drops those tasks, oldest first, and frees them. Hold no lock. */
void tp_drop_all(task_queue *tasks);

/* Moves the state forward, never back, and wakes all who may care. Needs the lock. */
void tp_advance_state(tpool *pool, tpool_state state);

/* All of submit but its checks. Needs the lock, and unlocks it. */
tpool_status tp_submit(tpool *pool, tpool_task task);

/* Gives a new task to a worker or the queue, or says why not. Needs the lock. */
tpool_status tp_admit(tpool *pool, tpool_task task);

/* Sleeps in line until the task is admitted or refused. Needs the lock. */
tpool_status tp_wait_for_room(tpool *pool, tpool_task task);

/* Admits the blocked submitters that now fit, or refuses all if it is closed. Needs the lock. */
void tp_admit_blocked(tpool *pool);

/* Whoever frees a place calls this, and then unlock_and_wake. Needs the lock. */
static inline void announce_free_place(tpool *pool)
{
    if (pool->blocked.first != NULL)
        tp_admit_blocked(pool);
    if (is_idle(pool))
        pthread_cond_broadcast(&pool->went_idle);
}

/* Has this thread's stack room for one more task inside a submit? */
bool tp_may_run_on_caller(void);

/* Runs a task that on_callers counts. Hold no lock. */
void tp_run_on_caller(tpool *pool, tpool_task task);

/* Is the calling thread running one of this pool's tasks inside a submit, or a body of one? */
bool tp_is_running_on_caller(const tpool *pool);

/* Needs the lock, so that nobody sees the counts until we know whether the thread started. */
tpool_status tp_start_worker(tpool *pool, tpool_task first_task);

/* Takes a new worker's first task, which still counts as active. Needs the lock. */
tpool_task tp_take_first_task(struct worker_start *start);

/* Is the calling thread one of this pool's workers, or in a loop of the pool or of such a worker?
 * Then the pool's tasks may be waiting for this thread, and so it must not wait for them. */
bool tp_works_for(const tpool *pool);

#endif
