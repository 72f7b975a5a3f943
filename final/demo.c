/* Resizes a busy pool. Growing takes effect at once; shrinking waits for running tasks to end. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "tpool.h"

/* Each task runs until main gives out a ticket for it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t tickets_given = PTHREAD_COND_INITIALIZER;
static int tickets;

static void wait_for_ticket(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    while (tickets == 0)
        pthread_cond_wait(&tickets_given, &lock);
    tickets--;
    pthread_mutex_unlock(&lock);
}

static void let_finish(int count)
{
    pthread_mutex_lock(&lock);
    tickets += count;
    pthread_cond_broadcast(&tickets_given);
    pthread_mutex_unlock(&lock);
}

static void check(tpool_status status)
{
    if (status != TPOOL_OK) {
        fprintf(stderr, "demo: %s\n", tpool_strerror(status));
        exit(1);
    }
}

static void show(tpool *pool, const char *event)
{
    tpool_sleep(pool, (tpool_duration){300, TPOOL_MILLISECONDS}); /* let the workers react */
    tpool_stats stats = tpool_get_stats(pool);
    printf("%-28s %7zu %7zu %7zu %10d\n", event, stats.threads, stats.active, stats.queued,
           (int)stats.completed);
}

int main(void)
{
    tpool *pool;
    check(tpool_create(&pool, &(tpool_config){.core_threads = 2}));
    printf("%-28s %7s %7s %7s %10s\n", "", "threads", "active", "queued", "completed");

    for (int i = 0; i < 8; i++)
        check(tpool_submit(pool, (tpool_task){.run = wait_for_ticket}));
    show(pool, "8 tasks for 2 workers");

    check(tpool_resize(pool, 5, 5));
    show(pool, "resize to core 5, max 5");

    check(tpool_resize(pool, 1, 1));
    show(pool, "resize to core 1, max 1");

    let_finish(2);
    show(pool, "2 tasks end");

    let_finish(3);
    show(pool, "3 more end");

    let_finish(3);
    show(pool, "the last 3 end");

    check(tpool_destroy(pool));
    return 0;
}
