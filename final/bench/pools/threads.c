/* No pool: a new thread for each task. */
#include <pthread.h>

#include "../contender.h"

static pthread_attr_t detached;

static void *thread_main(void *arg)
{
    run_task(arg);
    return NULL;
}

void pool_open(int workers)
{
    (void)workers;
    pthread_attr_init(&detached);
    pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED);
}

void pool_submit(void *arg)
{
    pthread_t thread;
    require(pthread_create(&thread, &detached, thread_main, arg) == 0, "pthread_create");
}
