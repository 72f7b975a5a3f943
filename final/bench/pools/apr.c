/* The Apache Portable Runtime's apr_thread_pool, started at its full size. */
#ifndef _GNU_SOURCE /* APR needs it, and pkg-config may have given it already */
#define _GNU_SOURCE
#endif

#include <apr_general.h>
#include <apr_thread_pool.h>

#include "../contender.h"

static apr_thread_pool_t *pool;

static void *APR_THREAD_FUNC call(apr_thread_t *thread, void *arg)
{
    (void)thread;
    run_task(arg);
    return NULL;
}

void pool_open(int workers)
{
    apr_size_t size = (apr_size_t)workers;
    apr_pool_t *memory = NULL;
    require(apr_initialize() == APR_SUCCESS, "apr_initialize");
    require(apr_pool_create(&memory, NULL) == APR_SUCCESS, "apr_pool_create");
    require(apr_thread_pool_create(&pool, size, size, memory) == APR_SUCCESS,
            "apr_thread_pool_create");
}

void pool_submit(void *arg)
{
    apr_status_t status =
        apr_thread_pool_push(pool, call, arg, APR_THREAD_TASK_PRIORITY_NORMAL, NULL);
    require(status == APR_SUCCESS, "apr_thread_pool_push");
}
