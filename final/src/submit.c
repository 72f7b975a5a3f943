/* A new task goes to the first of these that will have it:
 *   1. a new worker, while there are fewer than core_threads
 *   2. the queue, while there is room
 *   3. a new worker, while there are fewer than max_threads
 *   4. the on_full policy
 */
#include "pool.h"

/* Above a lowered max, a worker with no task is about to leave and will take none.
 * Needs the lock. */
static size_t usable_workers(const tpool *pool)
{
    size_t max = pool->config.max_threads;
    if (pool->threads <= max)
        return pool->threads;
    return pool->active > max ? pool->active : max;
}

/* Each worker is a place for one task, and the queue adds queue_capacity more. So a task on its
 * way to an idle worker uses none of the capacity, however slowly that wakes. Needs the lock. */
static bool has_room(const tpool *pool)
{
    if (pool->config.queue_capacity == 0 && !pool->config.hand_off)
        return true;
    return pool->active + pool->queue.length < usable_workers(pool) + pool->config.queue_capacity;
}

/* Needs the lock. Submit wakes a worker for the task as it unlocks. */
static tpool_status enqueue(tpool *pool, tpool_task task)
{
    if (pool->helpers > 0)
        atomic_fetch_add(&pool->interruptions, 1);
    if (future_of(task) == NULL)
        return tp_queue_push(&pool->queue, task) ? TPOOL_OK : TPOOL_NO_MEMORY;
    tpool_future *future = task.arg;
    tp_queue_push_entry(&pool->queue, &future->entry);
    tp_set_state(future, QUEUED);
    return TPOOL_OK;
}

/* If the only places left are those of workers in bodies, a task would wait for a body. An extra
 * worker is better, if there may be one. Needs the lock, and a pool that has room. */
static bool start_stand_in(tpool *pool, tpool_task task)
{
    size_t taken = pool->active + pool->helpers + pool->queue.length;
    if (pool->threads >= pool->config.max_threads ||
        taken < pool->threads + pool->config.queue_capacity ||
        tp_start_worker(pool, task) != TPOOL_OK)
        return false;
    pool->stand_ins++;
    return true;
}

tpool_status tp_admit(tpool *pool, tpool_task task)
{
    const tpool_group *group = future_of(task) != NULL ? future_of(task)->group : NULL;
    if (pool->state != TPOOL_RUNNING || (group != NULL && group->is_closed))
        return TPOOL_CLOSED;
    if (lacks_workers(pool)) {
        tpool_status status = tp_start_worker(pool, task);
        if (status == TPOOL_OK)
            return TPOOL_OK;
        /* The worker did not start. Report that, unless the task can wait for another worker. */
        if (pool->threads == 0 || !has_room(pool))
            return status;
    }
    if (has_room(pool))
        return pool->helpers > 0 && start_stand_in(pool, task) ? TPOOL_OK : enqueue(pool, task);
    if (pool->threads < pool->config.max_threads)
        return tp_start_worker(pool, task);
    return TPOOL_FULL;
}

/* User code that a policy wants called. It has to wait until submit has unlocked. */
typedef struct {
    tpool_task to_run;
    tpool_task to_drop;
} after_unlock;

/* Deals with a task that found the pool full. Needs the lock. */
static tpool_status apply_policy(tpool *pool, tpool_task task, after_unlock *later)
{
    switch (pool->config.on_full) {
    case TPOOL_ABORT:
        break;
    case TPOOL_CALLER_RUNS:
        if (!tp_may_run_on_caller())
            return enqueue(pool, task); /* above the capacity */
        later->to_run = task;
        set_state_if_call(task, TAKEN);
        pool->on_callers++;
        return TPOOL_OK;
    case TPOOL_DISCARD:
        later->to_drop = task;
        pool->dropped++;
        return TPOOL_OK;
    case TPOOL_DISCARD_OLDEST:
        if (enqueue(pool, task) != TPOOL_OK) /* first, so that a failure loses nothing */
            return TPOOL_NO_MEMORY;
        later->to_drop = pop_task(pool);
        set_state_if_call(later->to_drop, ABANDONED);
        pool->dropped++;
        return TPOOL_OK;
    case TPOOL_BLOCK:
        return tp_wait_for_room(pool, task);
    }
    return TPOOL_FULL;
}

tpool_status tp_submit(tpool *pool, tpool_task task)
{
    after_unlock later = {0};
    tpool_status status = tp_admit(pool, task);
    if (status == TPOOL_FULL) {
        pool->rejected++;
        status = apply_policy(pool, task, &later);
    }
    unlock_and_wake(pool);

    if (later.to_run.run != NULL)
        tp_run_on_caller(pool, later.to_run);
    call_user(later.to_drop.drop, later.to_drop.arg);
    return status;
}

tpool_status tpool_submit(tpool *pool, tpool_task task)
{
    if (pool == NULL || task.run == NULL)
        return TPOOL_BAD_ARGUMENT;
    lock_pool(pool);
    return tp_submit(pool, task);
}
