/* Our own pool, at any step. */
#include "tpool.h"
#include "../contender.h"

static tpool *pool;

void pool_open(int workers)
{
    tpool_config config = {.core_threads = (size_t)workers};
    require(tpool_create(&pool, &config) == TPOOL_OK, "tpool_create");
}

void pool_submit(void *arg)
{
    tpool_status status = tpool_submit(pool, (tpool_task){.run = run_task, .arg = arg});
    require(status == TPOOL_OK, "tpool_submit");
}
