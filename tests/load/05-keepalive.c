#define _POSIX_C_SOURCE 200809L

#include <time.h>

#include "test.h"
#include "tpool.h"

static void count_run(void *count)
{
    ++*(int *)count;
}

TEST(real_keep_alive, "5.1", "On the real clock, a pool shrinks to nothing and grows again.")
{
    tpool *pool;
    tpool_config config = {
        .max_threads = 4, .hand_off = true, .keep_alive = {2, TPOOL_MILLISECONDS}};
    EXPECT_STATUS(tpool_create(&pool, &config), TPOOL_OK);
    int runs[4] = {0};
    for (int round = 1; round <= 3; round++) {
        for (int i = 0; i < 4; i++)
            EXPECT_STATUS(tpool_submit(pool, (tpool_task){.run = count_run, .arg = &runs[i]}),
                          TPOOL_OK);
        /* However long it takes. If it never happens, the watchdog fails the test. */
        while (tpool_get_stats(pool).threads > 0)
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        for (int i = 0; i < 4; i++)
            EXPECT(runs[i], round);
    }
    EXPECT_STATUS(tpool_destroy(pool), TPOOL_OK);
}
