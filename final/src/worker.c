/* A worker's life: start, run tasks, sleep while there are none, leave.
 *
 * Waking a thread costs as much as a hundred small tasks, so only one is woken at a time. That
 * one passes the wake-up on, in unlock_and_wake, before it runs its task or leaves.
 */
#include <stdlib.h>

#include "deadline.h"
#include "pool.h"

/* What a new worker needs to know. The worker frees it. */
typedef struct {
    tpool *pool;
    tpool_task first_task; /* run is NULL if there is none */
    size_t number;
} worker_start;

/* Each thread has its own copy: the pool that it works for, or NULL. */
static _Thread_local const tpool *own_pool;

bool tp_is_own_worker(const tpool *pool)
{
    return own_pool == pool;
}

/* No worker is marked as core: only the count matters. Needs the lock. */
static bool may_shrink(const tpool *pool)
{
    return pool->threads > pool->config.core_threads || pool->config.core_timeout;
}

/* Only after a resize. Needs the lock. */
static bool is_over_max(const tpool *pool)
{
    return pool->threads > pool->config.max_threads;
}

/* Needs the lock. */
static bool has_nothing_to_do(const tpool *pool)
{
    return pool->queue.length == 0 && pool->state == TPOOL_RUNNING && !is_over_max(pool);
}

/* Returns when there is something to do, or it is time to retire. Needs the lock. */
static void sleep_while_idle(tpool *pool, idle_worker *self)
{
    deadline retire_at = tp_deadline_after(pool->config.keep_alive);
    tp_idle_push(&pool->idle, self);
    while (has_nothing_to_do(pool)) {
        if (!may_shrink(pool))
            pthread_cond_wait(&self->work_ready, &pool->lock);
        else if (!tp_deadline_has_passed(retire_at))
            tp_cond_wait_until(&self->work_ready, &pool->lock, retire_at);
        else
            break;
        pool->idle.waking = false;
    }
    tp_idle_remove(&pool->idle, self);
}

/* Sleeps until a task is queued (true) or this worker should leave (false). Needs the lock. */
static bool wait_for_task(tpool *pool, idle_worker *self)
{
    if (has_nothing_to_do(pool))
        sleep_while_idle(pool, self);
    return pool->queue.length > 0 && !is_over_max(pool);
}

/* Needs the lock. */
static tpool_task take_task(tpool *pool)
{
    tpool_task task = tp_queue_pop(&pool->queue);
    if (pool->queue.length == 0)
        tp_queue_trim(&pool->queue);
    pool->active++;
    return task;
}

/* Needs the lock, and lets go of it meanwhile: a task may be slow, or may call the pool. */
static void run_task(tpool *pool, tpool_task task)
{
    unlock_and_wake(pool);
    task.run(task.arg);
    tp_lock(&pool->lock);
    pool->active--;
    pool->completed++;
    if (is_idle(pool))
        pthread_cond_broadcast(&pool->went_idle);
    /* Wake them all: if only one woke and then failed, the others would sleep beside the room. */
    if (pool->config.on_full == TPOOL_BLOCK)
        pthread_cond_broadcast(&pool->room_freed);
}

/* A thread cannot join itself, so each worker that leaves joins the one that left before it,
 * and destroy joins the last. Needs the lock, held since the decision to leave, and unlocks it. */
static void leave_and_unlock(tpool *pool)
{
    bool must_join = pool->anyone_left;
    pthread_t previous = pool->last_to_leave;
    pool->anyone_left = true;
    pool->last_to_leave = pthread_self();
    pool->threads--;
    if (pool->threads == 0 && pool->state != TPOOL_RUNNING)
        tp_advance_state(pool, TPOOL_TERMINATED);
    unlock_and_wake(pool);

    tp_factory_exit_thread(&pool->factory);
    if (must_join)
        pthread_join(previous, NULL);
}

static void *worker_main(void *arg)
{
    worker_start start = *(worker_start *)arg;
    free(arg);
    tpool *pool = start.pool;
    own_pool = pool;
    tp_factory_enter_thread(&pool->factory, start.number);
    idle_worker self;
    tp_idle_worker_init(&self);

    tp_lock(&pool->lock);
    if (start.first_task.run != NULL)
        run_task(pool, start.first_task);
    while (wait_for_task(pool, &self))
        run_task(pool, take_task(pool));
    leave_and_unlock(pool);
    tp_idle_worker_destroy(&self);
    return NULL;
}

tpool_status tp_start_worker(tpool *pool, tpool_task first_task)
{
    worker_start *start = malloc(sizeof *start);
    if (start == NULL)
        return TPOOL_NO_MEMORY;
    *start = (worker_start){.pool = pool, .first_task = first_task};
    start->number = pool->threads_started + 1;

    if (!tp_factory_start_thread(&pool->factory, worker_main, start)) {
        free(start);
        return TPOOL_NO_THREAD;
    }
    pool->threads_started++;
    pool->threads++;
    if (pool->threads > pool->peak_threads)
        pool->peak_threads = pool->threads;
    if (first_task.run != NULL)
        pool->active++;
    if (pool->threads == pool->config.core_threads + 1)
        tp_idle_wake_all(&pool->idle); /* they sleep with no time limit, and now need one */
    return TPOOL_OK;
}
