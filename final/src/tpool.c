/* Making, resizing, stopping and ending a pool. The state only moves to the right:
 *
 *   RUNNING --shutdown--> DRAINING --shutdown_now--> STOPPING --no workers--> TERMINATED
 *
 * It may skip: shutdown_now works on a running pool, and a draining pool terminates too.
 */
#include <stdlib.h>

#include "deadline.h"
#include "pool.h"

/* ---- The state ---- */

/* Needs the lock. */
static bool is_terminated(const tpool *pool)
{
    return pool->state == TPOOL_TERMINATED;
}

void tp_advance_state(tpool *pool, tpool_state state)
{
    if (pool->threads == 0 && pool->leaving == 0)
        state = TPOOL_TERMINATED;
    if (state > pool->state)
        pool->state = state;
    tp_idle_wake_all(&pool->idle);
    pthread_cond_broadcast(&pool->state_changed);
    tp_admit_blocked(pool);
}

tpool_stats tpool_get_stats(tpool *pool)
{
    if (pool == NULL)
        return (tpool_stats){0};
    lock_pool(pool);
    tpool_stats stats = {
        .threads = pool->threads,
        .active = pool->active,
        .queued = pool->queue.length,
        .completed = pool->completed,
        .rejected = pool->rejected,
        .peak_threads = pool->peak_threads,
        .dropped = pool->dropped,
        .state = pool->state,
    };
    pthread_mutex_unlock(&pool->lock);
    return stats;
}

/* ---- The number of workers ---- */

/* Starts workers until there are `wanted`, but none beyond the core. Needs the lock. */
static tpool_status start_core_workers(tpool *pool, size_t wanted)
{
    tpool_status status = TPOOL_OK;
    while (status == TPOOL_OK && pool->threads < wanted &&
           pool->threads < pool->config.core_threads)
        status = tp_start_worker(pool, (tpool_task){.run = NULL});
    return status;
}

tpool_status tpool_prestart(tpool *pool)
{
    if (pool == NULL)
        return TPOOL_BAD_ARGUMENT;
    lock_pool(pool);
    tpool_status status = TPOOL_CLOSED;
    if (pool->state == TPOOL_RUNNING)
        status = start_core_workers(pool, pool->config.core_threads);
    pthread_mutex_unlock(&pool->lock);
    return status;
}

/* Needs the lock. */
static tpool_status resize(tpool *pool, size_t core_threads, size_t max_threads)
{
    tpool_config config = pool->config;
    config.core_threads = core_threads;
    config.max_threads = max_threads;
    tpool_status status = tp_complete_config(&config);
    if (status != TPOOL_OK)
        return status;
    if (pool->state != TPOOL_RUNNING)
        return TPOOL_CLOSED;

    pool->config = config;
    pool->stand_ins = 0;
    /* Everyone who sleeps chose to do so by the old sizes. */
    tp_want_work(pool);
    atomic_fetch_add(&pool->interruptions, 1);
    tp_idle_wake_all(&pool->idle);
    tp_offer_turn(pool);
    status = start_core_workers(pool, pool->active + pool->helpers + pool->queue.length);
    tp_admit_blocked(pool);
    return status;
}

tpool_status tpool_resize(tpool *pool, size_t core_threads, size_t max_threads)
{
    if (pool == NULL)
        return TPOOL_BAD_ARGUMENT;
    lock_pool(pool);
    tpool_status status = resize(pool, core_threads, max_threads);
    pthread_mutex_unlock(&pool->lock);
    return status;
}

/* ---- Stopping, and waiting for it ---- */

void tpool_shutdown(tpool *pool)
{
    if (pool == NULL)
        return;
    lock_pool(pool);
    tp_advance_state(pool, TPOOL_DRAINING);
    pthread_mutex_unlock(&pool->lock);
}

task_queue tp_take_queue(tpool *pool)
{
    task_queue tasks = pool->queue;
    pool->queue = (task_queue){0};
    pool->dropped += tasks.length;
    for (queue_entry *each = tasks.entries.first; each != NULL; each = each->node.next)
        set_state_if_call(each->task, ABANDONED);
    return tasks;
}

static void drop_the_rest(void *arg)
{
    task_queue *tasks = arg;
    while (tasks->length > 0) {
        tpool_task oldest = tp_queue_pop(tasks);
        call_user(oldest.drop, oldest.arg);
    }
}

static void drop_the_rest_and_free(void *tasks)
{
    drop_the_rest(tasks);
    tp_queue_free(tasks);
}

void tp_drop_all(task_queue *tasks)
{
    tp_try_finally(drop_the_rest, drop_the_rest_and_free, tasks); /* a drop may end the thread */
}

size_t tpool_shutdown_now(tpool *pool)
{
    if (pool == NULL)
        return 0;
    lock_pool(pool);
    /* Take the whole queue in one step, so that no worker gets a task that we will drop. */
    task_queue abandoned = tp_take_queue(pool);
    size_t count = abandoned.length;
    atomic_store(&pool->stop_requested, true);
    tp_advance_state(pool, TPOOL_STOPPING);
    announce_free_place(pool);
    pthread_mutex_unlock(&pool->lock);

    tp_drop_all(&abandoned);
    return count;
}

/* Needs the lock. */
static bool is_told_to_stop(const tpool *pool)
{
    return atomic_load(&pool->stop_requested);
}

typedef struct {
    tpool *pool;
    bool (*predicate)(const tpool *);
    pthread_cond_t *cond;
    deadline give_up_at;
    tpool_status status;
} pool_wait;

/* Needs the lock. */
static void sleep_until_so(void *arg)
{
    pool_wait *self = arg;
    while (!self->predicate(self->pool) && !tp_deadline_has_passed(self->give_up_at))
        tp_cond_wait_until(self->cond, &self->pool->lock, self->give_up_at);
    self->status = self->predicate(self->pool) ? TPOOL_OK : TPOOL_TIMEOUT;
}

/* Needs the lock, and unlocks it. */
static void stop_waiting(void *arg)
{
    tpool *pool = ((pool_wait *)arg)->pool;
    count_out(pool, &pool->waiters);
    pthread_mutex_unlock(&pool->lock);
}

/* Sleeps on cond until predicate(pool) is true (TPOOL_OK) or the timeout ends (TPOOL_TIMEOUT). */
static tpool_status wait_until(tpool *pool, bool (*predicate)(const tpool *), pthread_cond_t *cond,
                               tpool_duration timeout)
{
    if (!tp_duration_is_valid(timeout))
        return TPOOL_BAD_DURATION;
    pool_wait self = {.pool = pool, .predicate = predicate, .cond = cond};
    self.give_up_at = tp_deadline_after(timeout);

    lock_pool(pool);
    pool->waiters++;
    tp_try_finally(sleep_until_so, stop_waiting, &self);
    return self.status;
}

tpool_status tpool_wait_idle(tpool *pool, tpool_duration timeout)
{
    if (pool == NULL)
        return TPOOL_BAD_ARGUMENT;
    if (tp_works_for(pool))
        return TPOOL_DEADLOCK;
    return wait_until(pool, is_idle, &pool->went_idle, timeout);
}

tpool_status tpool_await_termination(tpool *pool, tpool_duration timeout)
{
    if (pool == NULL)
        return TPOOL_BAD_ARGUMENT;
    if (tp_works_for(pool))
        return TPOOL_DEADLOCK;
    return wait_until(pool, is_terminated, &pool->state_changed, timeout);
}

tpool_status tpool_sleep(tpool *pool, tpool_duration duration)
{
    if (pool == NULL)
        return TPOOL_BAD_ARGUMENT;
    tpool_status status = wait_until(pool, is_told_to_stop, &pool->state_changed, duration);
    if (status == TPOOL_TIMEOUT)
        return TPOOL_OK; /* for a sleep, running out of time is success */
    return status == TPOOL_OK ? TPOOL_CANCELLED : status;
}

bool tpool_stop_requested(tpool *pool)
{
    if (pool == NULL || !atomic_load(&pool->stop_requested)) /* tasks ask often: take no lock */
        return false;
    lock_pool(pool); /* so that race detectors see the order */
    pthread_mutex_unlock(&pool->lock);
    return true;
}

/* ---- Making and ending a pool ---- */

void tp_init_pool(tpool *pool)
{
    pthread_mutex_init(&pool->lock, NULL);
    tp_cond_init_monotonic(&pool->state_changed);
    tp_cond_init_monotonic(&pool->went_idle);
    pthread_cond_init(&pool->worker_left, NULL);
    pool->owners = 1;
}

void tp_unlock_or_free(tpool *pool)
{
    bool has_owner = pool->owners > 0;
    pthread_mutex_unlock(&pool->lock);
    if (has_owner)
        return;
    pthread_cond_destroy(&pool->worker_left);
    pthread_cond_destroy(&pool->went_idle);
    pthread_cond_destroy(&pool->state_changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

tpool_status tpool_create(tpool **pool_out, const tpool_config *config)
{
    if (pool_out == NULL)
        return TPOOL_BAD_ARGUMENT;
    *pool_out = NULL;
    if (config == NULL)
        return TPOOL_BAD_ARGUMENT;
    tpool_config settings = *config;
    tpool_status status = tp_complete_config(&settings);
    if (status != TPOOL_OK)
        return status;

    tpool *pool = calloc(1, sizeof *pool);
    if (pool == NULL)
        return TPOOL_NO_MEMORY;
    pool->config = settings;
    tp_factory_init(&pool->factory, settings.thread_factory);
    tp_init_pool(pool);
    atomic_store(&pool->generation, tp_generation);
    *pool_out = pool;
    return TPOOL_OK;
}

/* Returns when no other thread is in the pool. Needs the lock. */
static void close_and_wait(void *arg)
{
    tpool *pool = arg;
    tp_advance_state(pool, TPOOL_DRAINING);
    while (!is_terminated(pool) || pool->on_callers > 0)
        pthread_cond_wait(&pool->state_changed, &pool->lock);

    /* Every task has ended, so nobody is left who could end a tpool_sleep. */
    atomic_store(&pool->stop_requested, true);
    pthread_cond_broadcast(&pool->state_changed);
    while (pool->waiters > 0)
        pthread_cond_wait(&pool->state_changed, &pool->lock);
}

static void unlock_pool(void *pool)
{
    pthread_mutex_unlock(&((tpool *)pool)->lock);
}

tpool_status tpool_destroy(tpool *pool)
{
    if (pool == NULL)
        return TPOOL_OK;
    if (tp_works_for(pool) || tp_is_running_on_caller(pool) || tp_self.has_left == pool)
        return TPOOL_DEADLOCK;

    lock_pool(pool);
    tp_try_finally(close_and_wait, unlock_pool, pool);

    /* With no worker left these two fields are final, and need no lock. */
    if (pool->any_worker_exited)
        tp_join_without_cancel(pool->last_to_leave);
    tp_queue_free(&pool->queue);
    tp_lock(&pool->lock);
    pool->owners--;
    tp_unlock_or_free(pool);
    return TPOOL_OK;
}
