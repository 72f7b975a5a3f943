#include <pthread.h>

#include "test.h"
#include "tpool.h"

#define SUBMITTERS 3
#define TASKS_EACH 200

typedef struct {
    int accepted;
    int ended;
} entry;

static tpool *pool;
static entry ledger[SUBMITTERS][TASKS_EACH];

static void end_task(void *task)
{
    ((entry *)task)->ended++;
}

/* The last submitter stops the pool half way through. */
static void *flood(void *arg)
{
    entry *tasks = arg;
    for (entry *task = tasks; task < tasks + TASKS_EACH; task++) {
        if (task == &ledger[SUBMITTERS - 1][TASKS_EACH / 2])
            tpool_shutdown_now(pool);
        *task = (entry){0};
        tpool_task work = {.run = end_task, .arg = task, .drop = end_task};
        task->accepted = tpool_submit(pool, work) == TPOOL_OK;
    }
    return NULL;
}

TEST(overload, "A1",
     "Flooded and then stopped, under any policy, each task ends once or is refused.")
{
    for (int policy = TPOOL_ABORT; policy <= TPOOL_BLOCK; policy++) {
        tpool_config config = {.core_threads = 1,
                               .queue_capacity = 4,
                               .max_threads = 3,
                               .on_full = (tpool_policy)policy};
        EXPECT_STATUS(tpool_create(&pool, &config), TPOOL_OK);
        pthread_t threads[SUBMITTERS];
        for (int i = 0; i < SUBMITTERS; i++)
            CHECK(pthread_create(&threads[i], NULL, flood, ledger[i]) == 0);
        for (int i = 0; i < SUBMITTERS; i++)
            pthread_join(threads[i], NULL);
        EXPECT_BETWEEN(tpool_get_stats(pool).peak_threads, 1, 3);
        EXPECT_STATUS(tpool_destroy(pool), TPOOL_OK);
        for (int i = 0; i < SUBMITTERS; i++)
            for (int task = 0; task < TASKS_EACH; task++)
                EXPECT(ledger[i][task].ended, ledger[i][task].accepted);
    }
}
