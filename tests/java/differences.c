/* Our side of those differences in docs/student/java.md that no suite has a test for. */
#include "tasks.h"

TEST(zero_core_timeout, "5.1", "Core threads may retire at once.")
{
    tpool *pool = POOL(.core_threads = 1, .keep_alive = SECS(0), .core_timeout = true);
    EXPECT_OK(submit(pool, 1));
    outlast(0);
    EXPECT_STATS(pool, "threads 0, completed 1");
    destroy(pool);
}

TEST(lower_core, "F1", "Time spent idle before a resize counts towards the keep-alive.")
{
    tpool *pool = POOL(.core_threads = 2, .queue_capacity = 1, .keep_alive = SECS(10));
    EXPECT_OK(tpool_prestart(pool));
    pass_time(1 * HOURS);
    EXPECT_OK(tpool_resize(pool, 1, 2));
    settle();
    EXPECT_STATS(pool, "threads 1");
    destroy(pool);
}
