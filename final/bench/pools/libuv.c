/* libuv's work queue. Only a loop's own thread may queue work on it, so each submitter has a
 * loop; all loops share one pool. Finished requests come back through the loop, and are reused. */
#define _GNU_SOURCE

#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#include "../contender.h"

#define REQUESTS_AT_A_TIME 256

typedef struct request {
    uv_work_t work;
    struct request *next_spare;
} request;

static _Thread_local uv_loop_t *loop;
static _Thread_local request *spare;

static void call(uv_work_t *work)
{
    run_task(work->data);
}

static void keep_as_spare(uv_work_t *work, int status)
{
    require(status == 0, "a libuv request");
    request *finished = (request *)work;
    finished->next_spare = spare;
    spare = finished;
}

static void find_spares(void)
{
    if (loop == NULL) {
        loop = malloc(sizeof *loop);
        require(loop != NULL && uv_loop_init(loop) == 0, "uv_loop_init");
    }
    uv_run(loop, UV_RUN_NOWAIT);
    if (spare != NULL)
        return;
    request *fresh = calloc(REQUESTS_AT_A_TIME, sizeof *fresh);
    require(fresh != NULL, "calloc");
    for (int i = 0; i < REQUESTS_AT_A_TIME; i++)
        keep_as_spare(&fresh[i].work, 0);
}

void pool_open(int workers)
{
    char size[16];
    snprintf(size, sizeof size, "%d", workers);
    setenv("UV_THREADPOOL_SIZE", size, 1);
}

void pool_submit(void *arg)
{
    if (spare == NULL)
        find_spares();
    request *next = spare;
    spare = next->next_spare;
    next->work.data = arg;
    require(uv_queue_work(loop, &next->work, call, keep_as_spare) == 0, "uv_queue_work");
}
