#include "config.h"

#define THREAD_LIMIT 32768
#define QUEUE_LIMIT ((size_t)1 << 30)

tpool_status config_check(const tpool_config *config)
{
    if (config->core_threads == 0 || config->core_threads > THREAD_LIMIT)
        return TPOOL_BAD_THREADS;
    if (config->queue_capacity > QUEUE_LIMIT)
        return TPOOL_BAD_QUEUE;
    return TPOOL_OK;
}
