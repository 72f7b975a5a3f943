#include "tasks.h"

TEST(my_order_test, "1.2", "Tasks leave the queue oldest first.")
{
    tpool *pool = POOL(.core_threads = 1);
    EXPECT_OK(submit_held(pool, 1));
    settle();
    EXPECT_TEXT(start_order(), "1");

    /* TODO: the only worker is held in task 1. Queue more tasks, let it go, and check. */

    finish(pool);
}
