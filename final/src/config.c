/* Which settings make a pool. */
#include "deadline.h"
#include "pool.h"

#define THREAD_LIMIT 32768
#define QUEUE_LIMIT ((size_t)1 << 30)

tpool_status tp_complete_config(tpool_config *config)
{
    if (config->max_threads == 0)
        config->max_threads = config->core_threads;
    if (config->keep_alive.amount == 0 && config->keep_alive.unit == 0)
        config->keep_alive = (tpool_duration){.amount = 60, .unit = TPOOL_SECONDS};

    size_t max = config->max_threads;
    bool unbounded = config->queue_capacity == 0 && !config->hand_off;

    if (max == 0 || max > THREAD_LIMIT || max < config->core_threads)
        return TPOOL_BAD_THREADS;
    if (config->queue_capacity > (config->hand_off ? 0 : QUEUE_LIMIT))
        return TPOOL_BAD_QUEUE;
    if (unbounded && max > config->core_threads && max > 1)
        return TPOOL_MAX_UNREACHABLE;
    if (!tp_duration_is_valid(config->keep_alive) || config->keep_alive.amount < 0)
        return TPOOL_BAD_DURATION;
    if ((unsigned)config->on_full > TPOOL_BLOCK)
        return TPOOL_BAD_ARGUMENT;
    if (config->hand_off && config->on_full == TPOOL_DISCARD_OLDEST)
        return TPOOL_BAD_QUEUE;
    return TPOOL_OK;
}
