/* The pool. Submit puts tasks in a queue; workers take them out and run them, and sleep while
 * there are none. One lock guards all that they share, and no task runs while it is held.
 *
 *   submit.c  where a new task goes
 *   worker.c  a worker's life
 *   idle.c    which worker to wake, and when
 *   tpool.c   making, resizing, stopping and ending a pool
 *
 * A name that two files share starts with tp_, so that it cannot clash with one of the user's.
 */
#ifndef POOL_H
#define POOL_H

#include <pthread.h>

#include "factory.h"
#include "idle.h"
#include "lock.h"
#include "queue.h"
#include "tpool.h"

struct tpool {
    pthread_mutex_t lock;

    /* Guarded by lock. Every task changes these, so they stand beside it, in few cache lines. */
    size_t active;
    uint64_t completed;
    task_queue queue;
    idle_stack idle;

    thread_factory factory; /* never changes, so it needs no lock */

    pthread_cond_t state_changed; /* await_termination and sleep wait here */
    pthread_cond_t went_idle;     /* wait_idle waits here */
    pthread_cond_t room_freed;    /* submitters wait here under TPOOL_BLOCK */

    /* Guarded by lock. */
    tpool_config config;
    tpool_state state;
    bool stop_requested; /* stays true when STOPPING gives way to TERMINATED */
    bool anyone_left;
    pthread_t last_to_leave; /* if anyone_left: the one thread that nobody is joining yet */
    size_t threads;
    size_t peak_threads;
    size_t threads_started;
    uint64_t rejected;
    uint64_t dropped;
};

/* Needs the lock. */
static inline bool is_idle(const tpool *pool)
{
    return pool->active == 0 && pool->queue.length == 0;
}

/* While a task is queued and a worker is idle, some worker must be waking. Whoever may have made
 * that false, by queueing a task or by waking up, lets go of the lock with this. */
static inline void unlock_and_wake(tpool *pool)
{
    if (pool->queue.length > 0)
        tp_idle_unlock_and_wake_one(&pool->idle, &pool->lock);
    else
        pthread_mutex_unlock(&pool->lock);
}

/* This is user code, like run: hold no lock. */
static inline void drop_task(tpool_task task)
{
    if (task.drop != NULL)
        task.drop(task.arg);
}

/* Moves the state forward, never back, and wakes all who may care. Needs the lock. */
void tp_advance_state(tpool *pool, tpool_state state);

/* Needs the lock, so that nobody sees the counts until we know whether the thread started. */
tpool_status tp_start_worker(tpool *pool, tpool_task first_task);

/* Is the calling thread one of this pool's workers? */
bool tp_is_own_worker(const tpool *pool);

#endif
