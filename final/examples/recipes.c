/* Four common settings, and what each does with twenty tasks that never end by themselves. */
#include <stdio.h>
#include <stdlib.h>
#include <tpool.h>

static const tpool_config fixed = {.core_threads = 4};

static const tpool_config single = {.core_threads = 1};

static const tpool_config cached = {
    .max_threads = 32768,
    .hand_off = true,
    .keep_alive = {60, TPOOL_SECONDS},
};

static const tpool_config bounded = {
    .core_threads = 4,
    .queue_capacity = 8,
    .max_threads = 6,
    .keep_alive = {30, TPOOL_SECONDS},
};

static void check(tpool_status status)
{
    if (status != TPOOL_OK && status != TPOOL_FULL) {
        fprintf(stderr, "recipes: %s\n", tpool_strerror(status));
        exit(1);
    }
}

static void wait_for_stop(void *pool)
{
    tpool_sleep(pool, TPOOL_FOREVER);
}

static void overload(const char *name, const tpool_config *config)
{
    tpool *pool;
    check(tpool_create(&pool, config));
    for (int i = 0; i < 20; i++)
        check(tpool_submit(pool, (tpool_task){.run = wait_for_stop, .arg = pool}));

    tpool_stats stats = tpool_get_stats(pool);
    printf("%-8s %7zu %7zu %8d\n", name, stats.threads, stats.queued, (int)stats.rejected);
    tpool_shutdown_now(pool);
    tpool_destroy(pool);
}

int main(void)
{
    puts("recipe   workers  queued  refused");
    overload("fixed", &fixed);
    overload("single", &single);
    overload("cached", &cached);
    overload("bounded", &bounded);
    return 0;
}
