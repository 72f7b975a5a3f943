/* Making, resizing, stopping and ending a pool. The state only moves to the right:
 *
 *   RUNNING --shutdown--> DRAINING --shutdown_now--> STOPPING --no workers--> TERMINATED
 *
 * It may skip: shutdown_now works on a running pool, and a draining pool terminates too.
 */
#include <stdlib.h>

#include "config.h"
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
    if (pool->threads == 0)
        state = TPOOL_TERMINATED;
    if (state > pool->state)
        pool->state = state;
    tp_idle_wake_all(&pool->idle);
    pthread_cond_broadcast(&pool->state_changed);
    pthread_cond_broadcast(&pool->room_freed);
}

tpool_stats tpool_get_stats(tpool *pool)
{
    if (pool == NULL)
        return (tpool_stats){0};
    tp_lock(&pool->lock);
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
    tp_lock(&pool->lock);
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
    config = tp_config_with_defaults(config);
    tpool_status status = tp_config_check(&config);
    if (status != TPOOL_OK)
        return status;
    if (pool->state != TPOOL_RUNNING)
        return TPOOL_CLOSED;

    pool->config = config;
    /* Everyone who sleeps chose to do so by the old sizes. */
    tp_idle_wake_all(&pool->idle);
    pthread_cond_broadcast(&pool->room_freed);
    return start_core_workers(pool, pool->active + pool->queue.length);
}

tpool_status tpool_resize(tpool *pool, size_t core_threads, size_t max_threads)
{
    if (pool == NULL)
        return TPOOL_BAD_ARGUMENT;
    tp_lock(&pool->lock);
    tpool_status status = resize(pool, core_threads, max_threads);
    pthread_mutex_unlock(&pool->lock);
    return status;
}

/* ---- Stopping, and waiting for it ---- */

void tpool_shutdown(tpool *pool)
{
    if (pool == NULL)
        return;
    tp_lock(&pool->lock);
    tp_advance_state(pool, TPOOL_DRAINING);
    pthread_mutex_unlock(&pool->lock);
}

size_t tpool_shutdown_now(tpool *pool)
{
    if (pool == NULL)
        return 0;
    tp_lock(&pool->lock);
    /* Take the whole queue in one step, so that no worker gets a task that we will drop. */
    task_queue abandoned = pool->queue;
    pool->queue = (task_queue){0};
    size_t count = abandoned.length;
    pool->dropped += count;
    pool->stop_requested = true;
    tp_advance_state(pool, TPOOL_STOPPING);
    if (is_idle(pool))
        pthread_cond_broadcast(&pool->went_idle);
    pthread_mutex_unlock(&pool->lock);

    while (abandoned.length > 0)
        drop_task(tp_queue_pop(&abandoned));
    tp_queue_free(&abandoned);
    return count;
}

/* Needs the lock. */
static bool is_told_to_stop(const tpool *pool)
{
    return pool->stop_requested;
}

/* Sleeps on cond until is_so(pool) is true (TPOOL_OK) or the time is up (TPOOL_TIMEOUT). */
static tpool_status wait_until(tpool *pool, bool (*is_so)(const tpool *), pthread_cond_t *cond,
                               tpool_duration timeout)
{
    if (!tp_duration_is_valid(timeout))
        return TPOOL_BAD_DURATION;
    deadline give_up_at = tp_deadline_after(timeout);

    tp_lock(&pool->lock);
    while (!is_so(pool) && !tp_deadline_has_passed(give_up_at))
        tp_cond_wait_until(cond, &pool->lock, give_up_at);
    tpool_status status = is_so(pool) ? TPOOL_OK : TPOOL_TIMEOUT;
    pthread_mutex_unlock(&pool->lock);
    return status;
}

tpool_status tpool_wait_idle(tpool *pool, tpool_duration timeout)
{
    if (pool == NULL)
        return TPOOL_BAD_ARGUMENT;
    if (tp_is_own_worker(pool))
        return TPOOL_DEADLOCK;
    return wait_until(pool, is_idle, &pool->went_idle, timeout);
}

tpool_status tpool_await_termination(tpool *pool, tpool_duration timeout)
{
    if (pool == NULL)
        return TPOOL_BAD_ARGUMENT;
    if (tp_is_own_worker(pool))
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
    if (pool == NULL)
        return false;
    tp_lock(&pool->lock);
    bool requested = pool->stop_requested;
    pthread_mutex_unlock(&pool->lock);
    return requested;
}

/* ---- Making and ending a pool ---- */

static tpool *new_pool(const tpool_config *config)
{
    tpool *pool = calloc(1, sizeof *pool);
    if (pool == NULL)
        return NULL;
    pool->config = *config;
    tp_factory_init(&pool->factory, config->thread_factory);
    pthread_mutex_init(&pool->lock, NULL);
    tp_cond_init_monotonic(&pool->state_changed);
    tp_cond_init_monotonic(&pool->went_idle);
    pthread_cond_init(&pool->room_freed, NULL);
    return pool;
}

static void free_pool(tpool *pool)
{
    pthread_cond_destroy(&pool->room_freed);
    pthread_cond_destroy(&pool->went_idle);
    pthread_cond_destroy(&pool->state_changed);
    pthread_mutex_destroy(&pool->lock);
    tp_queue_free(&pool->queue);
    free(pool);
}

tpool_status tpool_create(tpool **pool_out, const tpool_config *config)
{
    if (pool_out == NULL)
        return TPOOL_BAD_ARGUMENT;
    *pool_out = NULL;
    if (config == NULL)
        return TPOOL_BAD_ARGUMENT;
    tpool_config settings = tp_config_with_defaults(*config);
    tpool_status status = tp_config_check(&settings);
    if (status != TPOOL_OK)
        return status;

    tpool *pool = new_pool(&settings);
    if (pool == NULL)
        return TPOOL_NO_MEMORY;
    *pool_out = pool;
    return TPOOL_OK;
}

tpool_status tpool_destroy(tpool *pool)
{
    if (pool == NULL)
        return TPOOL_OK;
    if (tp_is_own_worker(pool))
        return TPOOL_DEADLOCK;

    tpool_shutdown(pool);
    tpool_await_termination(pool, TPOOL_FOREVER);

    /* With no worker left these two fields are final, and need no lock. */
    if (pool->anyone_left)
        pthread_join(pool->last_to_leave, NULL);
    free_pool(pool);
    return TPOOL_OK;
}
