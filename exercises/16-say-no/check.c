#include "tasks.h"

TEST(two_refusals_at_once, "2.4", "Every refusal is counted, even two at the same moment.")
{
    tpool *pool = POOL(.core_threads = 1, .queue_capacity = 1);
    fill(pool, 1, 2);
    settle();
    call *other = start_call(submitter, .pool = pool, .number = 3);
    EXPECT_STATUS(submit(pool, 4), TPOOL_FULL);
    EXPECT_STATUS(result_of(other), TPOOL_FULL);
    EXPECT_STATS(pool, "rejected 2");
    finish(pool);
}
