#define _POSIX_C_SOURCE 200809L

#include <time.h>

#include "test.h"
#include "tpool.h"

static int64_t now_in_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static void sleep_until_stopped(void *pool)
{
    EXPECT_STATUS(tpool_sleep(pool, TPOOL_FOREVER), TPOOL_CANCELLED);
}

TEST(real_timeouts, "6.6", "On the real clock, no wait ends early and a stop wakes a sleeper.")
{
    tpool *pool;
    EXPECT_STATUS(tpool_create(&pool, &(tpool_config){.core_threads = 1}), TPOOL_OK);
    EXPECT_STATUS(tpool_submit(pool, (tpool_task){.run = sleep_until_stopped, .arg = pool}),
                  TPOOL_OK);

    tpool_duration ten_ms = {10, TPOOL_MILLISECONDS};
    int64_t start = now_in_ms();
    EXPECT_STATUS(tpool_wait_idle(pool, ten_ms), TPOOL_TIMEOUT);
    EXPECT_STATUS(tpool_await_termination(pool, ten_ms), TPOOL_TIMEOUT);
    EXPECT_STATUS(tpool_sleep(pool, ten_ms), TPOOL_OK);
    CHECK(now_in_ms() - start >= 30);

    tpool_shutdown_now(pool);
    EXPECT_STATUS(tpool_await_termination(pool, TPOOL_FOREVER), TPOOL_OK);
    EXPECT_STATUS(tpool_destroy(pool), TPOOL_OK);
}
