/* A thread pool: you hand it tasks, and its own threads, the workers, run them.
 *
 * Any thread may make any call, and so may a task. The one limit is at tpool_destroy.
 * A call that returns no status does nothing with a NULL pool or future, and gives zero or false.
 *
 * pthread_cancel may end a thread that waits in a call, and a task may end its own thread. The pool
 * carries on. If a thread ends inside submit, the pool has the task, and runs or drops it.
 *
 * In the child of a fork, an inherited pool is empty, and works: it starts workers of its own. An
 * inherited future has its value, or else is cancelled. A child that returns from a task, body,
 * drop or hook exits with status 0, since the rest of that work belongs to the parent.
 */
#ifndef TPOOL_H
#define TPOOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define TPOOL_MUST_CHECK __attribute__((warn_unused_result))
#else
#define TPOOL_MUST_CHECK
#endif

typedef struct tpool tpool;
typedef struct tpool_future tpool_future;
typedef struct tpool_timer tpool_timer;
typedef struct tpool_group tpool_group;

/* What a call reports. tpool_strerror puts it in words. errno is not used. */
typedef enum {
    TPOOL_OK = 0,
    TPOOL_BAD_ARGUMENT,    /* a NULL pointer or run, or an unknown policy */
    TPOOL_BAD_THREADS,     /* max is 0, below core or above 32768 */
    TPOOL_NO_MEMORY,       /* memory ran out; the pool still works */
    TPOOL_NO_THREAD,       /* a thread failed to start; the pool still works */
    TPOOL_CLOSED,          /* the pool is shut down */
    TPOOL_DEADLOCK,        /* a task asked for a wait that could never end */
    TPOOL_FULL,            /* there is no room for the task */
    TPOOL_BAD_QUEUE,       /* see queue_capacity and hand_off */
    TPOOL_MAX_UNREACHABLE, /* no queue bound, and max above both core and 1 */
    TPOOL_BAD_DURATION,    /* no known unit, a negative keep_alive, or no period */
    TPOOL_TIMEOUT,         /* the timeout passed first */
    TPOOL_CANCELLED,       /* the call has no value, or a stop ended a sleep */
    TPOOL_EMPTY,           /* the group has no calls left */
} tpool_status;

/* One piece of work: the call run(arg), to be made later. What arg points to must last till then.
 * Name the fields you set, as in {.run = f, .arg = p}. The others are then zero. */
typedef struct {
    void (*run)(void *arg);
    void *arg;
    /* Optional. Called in place of run if the task will never run: free arg here. */
    void (*drop)(void *arg);
} tpool_task;

/* The units start at 1, so that a forgotten unit is an error and not a guess. */
typedef enum {
    TPOOL_NANOSECONDS = 1,
    TPOOL_MICROSECONDS,
    TPOOL_MILLISECONDS,
    TPOOL_SECONDS,
    TPOOL_MINUTES,
    TPOOL_HOURS,
} tpool_unit;

/* As in (tpool_duration){250, TPOOL_MILLISECONDS}. Only zero needs no unit. TPOOL_FOREVER never
 * runs out, and a timeout of zero or less does not wait. Setting the date changes no duration. */
typedef struct {
    int64_t amount;
    tpool_unit unit;
} tpool_duration;

#ifdef __cplusplus
#define TPOOL_FOREVER (tpool_duration{INT64_MAX, TPOOL_HOURS})
#else
#define TPOOL_FOREVER ((tpool_duration){INT64_MAX, TPOOL_HOURS})
#endif

/* What submit does with a task that finds the pool full. Running or dropping a task is done
 * inside submit, which then returns TPOOL_OK. One exception keeps the stack bounded: once four
 * tasks run inside each other's submits, and have used 32 KiB, the next is queued, even above the
 * capacity. */
typedef enum {
    TPOOL_ABORT = 0,      /* return TPOOL_FULL */
    TPOOL_CALLER_RUNS,    /* run it on the submitting thread */
    TPOOL_DISCARD,        /* drop it */
    TPOOL_DISCARD_OLDEST, /* drop the task that has waited longest, and queue this one */
    TPOOL_BLOCK,          /* wait in line for room; in its own task or body, TPOOL_DEADLOCK */
} tpool_policy;

/* How workers are made. Every field is optional. A name is cut to fit 15 bytes with its number.
 * Workers start as tpool_create's caller was: with its signal mask, name and floating-point modes,
 * and on Linux its processors, scheduling policy and niceness, as far as the system allows.
 * At most max_threads workers are between their hooks, so a new one may wait for an on_exit. */
typedef struct {
    const char *name;                /* copied; workers are NAME-1, NAME-2, ... */
    size_t stack_size;               /* bytes that a task can use */
    void (*on_start)(void *context); /* on each worker, before its first task */
    void (*on_exit)(void *context);  /* on each worker, after its last */
    void *context;
} tpool_thread_factory;

/* A pool's settings. Zero is every field's default. */
typedef struct {
    /* Each submit starts a worker until there are this many. At most 32768. */
    size_t core_threads;
    /* How many tasks may wait for a worker. 0: no bound. At most 2^30. */
    size_t queue_capacity;
    /* While the queue is full, grow up to this many workers. 0: core_threads. At most 32768. */
    size_t max_threads;
    /* No task may wait: each goes straight to a worker, idle or new.
     * Allows neither a queue_capacity nor TPOOL_DISCARD_OLDEST. */
    bool hand_off;
    /* Above core_threads, a worker retires after this long without work. Left out: 60 seconds.
     * {0, TPOOL_SECONDS} retires it at once. */
    tpool_duration keep_alive;
    /* Retire idle workers below core_threads too. */
    bool core_timeout;
    /* Left out: TPOOL_ABORT. */
    tpool_policy on_full;
    /* Left out: workers with the system's usual stack, and the creator's name. */
    tpool_thread_factory thread_factory;
} tpool_config;

/* A pool only ever moves down this list, and may skip. */
typedef enum {
    TPOOL_RUNNING,    /* takes new tasks */
    TPOOL_DRAINING,   /* takes none, and finishes those it has */
    TPOOL_STOPPING,   /* has dropped its queue, and asks running tasks to stop */
    TPOOL_TERMINATED, /* has no workers left */
} tpool_state;

/* The counts. A task that runs on its submitter is neither active nor completed. A call that runs
 * inside a wait is not active, but tpool_wait_idle waits for it. A submit that finds the pool full
 * is rejected, whatever the policy then does. */
typedef struct {
    size_t threads;      /* workers, busy or idle */
    size_t active;       /* tasks that workers hold */
    size_t queued;       /* tasks accepted that no worker holds yet */
    uint64_t completed;  /* tasks that workers have finished */
    uint64_t rejected;   /* submits that found the pool full */
    size_t peak_threads; /* the most workers at any one time */
    uint64_t dropped;    /* accepted tasks that will never run */
    tpool_state state;
} tpool_stats;

/* A task whose run returns a value. */
typedef struct {
    void *(*run)(void *arg);
    void *arg;
    void (*drop)(void *arg);
} tpool_call;

/* Copies the settings, makes a pool and stores it in *pool. On failure *pool is NULL.
 * No thread starts until there is a task. */
tpool_status tpool_create(tpool **pool, const tpool_config *config);

/* TPOOL_OK means that the pool owns the task and will call either run or drop, exactly once.
 * After any other status the task never runs, and arg is still yours. So the compiler warns if
 * you ignore the status.
 *
 * The task goes to a new worker while there are fewer than core_threads, else to the queue while
 * there is room, else to a new worker while there are fewer than max_threads. Otherwise the pool
 * is full, and on_full decides. */
TPOOL_MUST_CHECK
tpool_status tpool_submit(tpool *pool, tpool_task task);

/* Refuses new tasks, waits for the accepted ones, and frees the pool. It refuses the tasks' own
 * submits too, so if tasks submit tasks, call tpool_wait_idle first.
 *
 * It also waits for calls that are already waiting in the pool, and ends their sleeps once no task
 * is left. But from its start, only the pool's own tasks may begin a call. If other threads might,
 * call tpool_shutdown, join them, and then destroy. A task or a loop's body cannot destroy its own
 * pool: TPOOL_DEADLOCK. */
tpool_status tpool_destroy(tpool *pool);

/* What a status means, and what to correct. Never NULL. */
const char *tpool_strerror(tpool_status status);

/* Starts the missing core threads now, so that no submit has to.
 * If one cannot start, the status says why, and those that did start stay. */
tpool_status tpool_prestart(tpool *pool);

/* The pool's counts, all from one instant. They may have changed by the time you read them. */
tpool_stats tpool_get_stats(tpool *pool);

/* Waits until no task is queued or active, even one that a task submits: TPOOL_OK or TPOOL_TIMEOUT.
 * The pool's own tasks, and the bodies of its loops, get TPOOL_DEADLOCK. */
tpool_status tpool_wait_idle(tpool *pool, tpool_duration timeout);

/* Refuses new tasks and lets the accepted ones finish. Does not wait for them. */
void tpool_shutdown(tpool *pool);

/* Refuses new tasks, asks the running ones to stop, and drops the queued ones on this thread,
 * oldest first. Returns how many it dropped. It may follow tpool_shutdown. */
size_t tpool_shutdown_now(tpool *pool);

/* Waits until the pool is shut down and its last worker has returned from on_exit.
 * It does not shut the pool down. Returns as tpool_wait_idle does. */
tpool_status tpool_await_termination(tpool *pool, tpool_duration timeout);

/* True from tpool_shutdown_now on. A long task should check regularly, and return early. */
bool tpool_stop_requested(tpool *pool);

/* Sleeps for the duration (TPOOL_OK), or until a stop is requested (TPOOL_CANCELLED). */
tpool_status tpool_sleep(tpool *pool, tpool_duration duration);

/* Submits a call, and stores in *future a handle to its result, which you must free.
 * After any status but TPOOL_OK, *future is NULL. */
TPOOL_MUST_CHECK
tpool_status tpool_submit_call(tpool *pool, tpool_call call, tpool_future **future);

/* Waits for the call to end. TPOOL_OK: its value is in *result, unless result is NULL.
 * The call then no longer takes a place in the pool. TPOOL_CANCELLED: it was dropped, or its
 * thread ended. TPOOL_TIMEOUT: it has not ended yet. Any number of threads may ask, at any time.
 *
 * Tasks and bodies may wait for a call of any pool. With TPOOL_FOREVER, a worker runs a call of its
 * own pool itself if it has not started. While it waits here or in a loop, it may also run one that
 * other waiting threads need, unless it is in a hook. Once such calls are four deep and half of its
 * stack is used, it only waits. TPOOL_DEADLOCK: the call has not ended, and all who could end it
 * wait for each other. */
tpool_status tpool_future_get(tpool_future *future, tpool_duration timeout, void **result);

/* Waits until one of the futures has ended, and stores its index in *index (TPOOL_OK). NULLs in the
 * array are skipped, so to take results as they come, get each, free it and set it to NULL. It is a
 * mistake if all are NULL. If several have ended it names any, but passes over none for ever.
 * TPOOL_TIMEOUT: none has ended yet. TPOOL_NO_MEMORY: it had to wait, and could not.
 * Each call may look at the whole array, so for many results a tpool_group is faster.
 *
 * A worker waits as in tpool_future_get, but runs a call only if no other worker is free. It sees
 * no other future end meanwhile. If that matters, give it a time limit: it then runs none. */
tpool_status tpool_future_wait_any(tpool_future *const futures[], size_t count,
                                   tpool_duration timeout, size_t *index);

/* If the call has not started, calls its drop, makes sure it never starts, and returns true.
 * The call's place in the pool is then free, and it counts as dropped. */
bool tpool_future_cancel(tpool_future *future);

/* Gives up the handle. This neither waits nor cancels, and never frees the result.
 * No other call on it may be in progress. A future may outlive its pool. */
void tpool_future_free(tpool_future *future);

/* Changes core_threads and max_threads, which are checked as tpool_create checks them.
 * A higher core starts workers for queued tasks; if one cannot start the status says why, and
 * the new sizes hold all the same. Workers above a lower max leave as soon as they hold no task,
 * and those above a lower core by keep_alive. After a shutdown: TPOOL_CLOSED. */
tpool_status tpool_resize(tpool *pool, size_t core_threads, size_t max_threads);

/* Calls body(index, arg) once for each index below count, on this thread and on workers that are
 * free. Returns when all have returned, and you can then read what they wrote. A body may call
 * tpool_for too, so a fork is a count of 2. A body must not wait for another body.
 * With no worker available, this thread does all the work.
 *
 * A body may wait for a future on any thread: see tpool_future_get. Short bodies are handed out
 * many at a time, so one index may do very little. */
tpool_status tpool_for(tpool *pool, size_t count, void (*body)(size_t index, void *arg), void *arg);

/* How many processors this process may keep busy: at least 1. A container's limit (cpu.max) counts,
 * as it was at the first call. It is a good core_threads for tasks that only compute, and for
 * tpool_for. */
size_t tpool_processors(void);

/* Makes a timer: one thread that submits tasks to the pool when they are due. On failure *timer is
 * NULL. Destroy it before its pool. In the child of a fork, an inherited timer or group does
 * nothing, and says TPOOL_CLOSED. */
tpool_status tpool_timer_create(tpool_timer **timer, tpool *pool);

/* Submits the task after the delay. TPOOL_OK means that it will be run or dropped, exactly once,
 * and that *id names it, unless id is NULL. If the pool refuses it then, it is dropped. */
TPOOL_MUST_CHECK
tpool_status tpool_timer_after(tpool_timer *timer, tpool_duration delay, tpool_task task,
                               uint64_t *id);

/* Submits the task after one period, two periods, and so on. A turn is skipped if the one before
 * has not ended, or if the pool is full and refuses or drops it. The task is dropped once, after
 * its last run: when it is cancelled, or when a turn finds the pool closed. */
TPOOL_MUST_CHECK
tpool_status tpool_timer_every(tpool_timer *timer, tpool_duration period, tpool_task task,
                               uint64_t *id);

/* Makes sure that no more runs of the task start, and drops it: now, or when its current run ends.
 * False if no run was left to stop. An old id, or 0, is harmless. */
bool tpool_timer_cancel(tpool_timer *timer, uint64_t id);

/* Cancels every task, and frees the timer. It does not wait for tasks that workers are running:
 * tpool_wait_idle does. From its start, only the timer's own tasks may begin a call on it, and
 * they get TPOOL_CLOSED. It does wait for a submit that the timer's thread has begun. So under
 * TPOOL_BLOCK, a task may call it only if another worker can make room. */
void tpool_timer_destroy(tpool_timer *timer);

/* Makes a group: calls on the pool that you wait for apart from its other work. On failure *group
 * is NULL. */
tpool_status tpool_group_create(tpool_group **group, tpool *pool);

/* As tpool_submit_call, but the result goes to tpool_group_next. */
TPOOL_MUST_CHECK
tpool_status tpool_group_submit(tpool_group *group, tpool_call call);

/* Takes one call that has ended, in the order in which they end, and waits for one if it must.
 * TPOOL_OK: its value is in *result, unless result is NULL. TPOOL_CANCELLED: it was dropped, or
 * its thread ended. TPOOL_EMPTY: every call has been taken. TPOOL_TIMEOUT: no more has ended yet.
 *
 * It waits as tpool_future_wait_any does. So one of the group's own calls gets TPOOL_DEADLOCK if
 * no other call is left that could end. */
tpool_status tpool_group_next(tpool_group *group, tpool_duration timeout, void **result);

/* Drops the calls that have not started, waits for the rest, and frees the group. It never frees a
 * result. From its start, only the group's own calls may begin a call on it, and their submits get
 * TPOOL_CLOSED. One of them may destroy it, and then waits only for the others. So does a call that
 * a worker runs inside a wait of one of them. */
void tpool_group_destroy(tpool_group *group);

#ifdef __cplusplus
}
#endif

#endif
