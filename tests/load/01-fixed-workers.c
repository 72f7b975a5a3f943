/* Load tests use the system's own threads, clock and heap: nothing is modelled. */
#include <pthread.h>

#include "test.h"
#include "tpool.h"

#define SUBMITTERS 4
#define TASKS_EACH 500

static tpool *pool;
static int runs[SUBMITTERS][TASKS_EACH];

static void count_run(void *count)
{
    ++*(int *)count;
}

static void *submit_many(void *arg)
{
    int *counts = arg;
    for (int i = 0; i < TASKS_EACH; i++)
        EXPECT_STATUS(tpool_submit(pool, (tpool_task){.run = count_run, .arg = &counts[i]}),
                      TPOOL_OK);
    return NULL;
}

TEST(many_submitters, "A1", "Under load, every accepted task runs exactly once.")
{
    EXPECT_STATUS(tpool_create(&pool, &(tpool_config){.core_threads = 4}), TPOOL_OK);
    pthread_t submitters[SUBMITTERS];
    for (int i = 0; i < SUBMITTERS; i++)
        CHECK(pthread_create(&submitters[i], NULL, submit_many, runs[i]) == 0);
    for (int i = 0; i < SUBMITTERS; i++)
        pthread_join(submitters[i], NULL);
    EXPECT_STATUS(tpool_destroy(pool), TPOOL_OK);
    for (int i = 0; i < SUBMITTERS; i++)
        for (int task = 0; task < TASKS_EACH; task++)
            EXPECT(runs[i][task], 1);
}

#define CROWD 70 /* more than an array of 64 would hold */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t all_arrived = PTHREAD_COND_INITIALIZER;
static int arrived;

static void meet_the_others(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&lock);
    if (++arrived == CROWD)
        pthread_cond_broadcast(&all_arrived);
    while (arrived < CROWD)
        pthread_cond_wait(&all_arrived, &lock);
    pthread_mutex_unlock(&lock);
}

TEST(many_workers, "1.1", "In a large pool too, as many tasks run at once as there are threads.")
{
    EXPECT_STATUS(tpool_create(&pool, &(tpool_config){.core_threads = CROWD}), TPOOL_OK);
    for (int i = 0; i < CROWD; i++)
        EXPECT_STATUS(tpool_submit(pool, (tpool_task){.run = meet_the_others}), TPOOL_OK);
    EXPECT_STATUS(tpool_destroy(pool), TPOOL_OK);
    EXPECT(arrived, CROWD);
}
