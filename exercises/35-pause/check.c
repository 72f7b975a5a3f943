#include "pause.h"
#include "tasks.h"

#define tpool_pause(pool) NOTED(tpool_pause, pool)
#define tpool_resume(pool) NOTED(tpool_resume, pool)

TEST(running_task_ends_and_queue_waits, "", "")
{
    tpool *pool = POOL(.core_threads = 1);
    fill(pool, 1, 2);
    settle();
    tpool_pause(pool);
    release(1);
    settle();
    EXPECT_TEXT(finished_tasks(), "1");
    EXPECT_TEXT(running_tasks(), "");
    EXPECT_STATUS(tpool_wait_idle(pool, NO_WAIT), TPOOL_TIMEOUT);
    tpool_resume(pool);
    settle();
    EXPECT_TEXT(running_tasks(), "2");
    finish(pool);
}

TEST(new_workers_wait_too, "", "")
{
    tpool *pool = POOL(.core_threads = 2);
    tpool_pause(pool);
    tpool_pause(pool);
    fill(pool, 1, 2);
    settle();
    EXPECT_TEXT(running_tasks(), "");
    tpool_resume(pool);
    settle();
    EXPECT_TEXT(running_tasks(), "1 2");
    finish(pool);
}

TEST(only_resume_ends_the_pause, "", "")
{
    tpool *pool = POOL(.max_threads = 1, .queue_capacity = 1, .keep_alive = SECS(10));
    warm_up(pool, 1);
    tpool_pause(pool);
    fill(pool, 1, 2);
    EXPECT_STATUS(submit(pool, 3), TPOOL_FULL);
    settle();
    wake_everyone_spuriously();
    outlast(60 * SECONDS);
    EXPECT_TEXT(running_tasks(), "");
    tpool_resume(pool);
    settle();
    EXPECT_TEXT(running_tasks(), "1");
    finish(pool);
}

TEST(shutdown_ends_the_pause, "", "")
{
    tpool *pool = POOL(.core_threads = 1);
    tpool_pause(pool);
    fill(pool, 1, 2);
    tpool_shutdown(pool);
    tpool_pause(pool);
    release(1);
    release(2);
    settle();
    EXPECT_TEXT(finished_tasks(), "1 2");
    destroy(pool);
}

TEST(resume_races_a_worker, "", "")
{
    tpool *pool = POOL(.core_threads = 1);
    tpool_pause(pool);
    EXPECT_OK(submit(pool, 1));
    tpool_resume(pool);
    settle();
    EXPECT_TEXT(finished_tasks(), "1");
    destroy(pool);
}

TEST(null_is_ignored, "A8", "A call that has no status to return ignores NULL.")
{
    tpool_pause(NULL);
    tpool_resume(NULL);
}
