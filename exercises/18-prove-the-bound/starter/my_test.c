#include "tasks.h"

TEST(my_bound_test, "3.1", "A pool holds exactly threads + queue_capacity tasks.")
{
    tpool *pool = POOL(.core_threads = 1, .queue_capacity = 2);
    EXPECT_OK(submit_held(pool, 1));

    /* TODO: find the bound from both sides. Then make room, and find it again. */

    finish(pool);
}
