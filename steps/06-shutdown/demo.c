/* Two ways to stop a pool, and a task that stops when asked. ARGS=retry shows a submitter coping
 * with a full pool by itself. */
#include "scenes.h"

#include "tpool.h"

#include "demo_rows.h"

static void print_state(tpool *pool)
{
    const char *names[] = {"running", "draining", "stopping", "terminated"};
    printf("  the pool is %s\n", names[tpool_get_stats(pool).state]);
}

static void stop_four_tasks(bool now)
{
    tpool *pool = create_pool((tpool_config){.core_threads = 2});
    for (int number = 1; number <= 4; number++) {
        tpool_task task = held_task(number);
        task.drop = drop_held_task;
        check(tpool_submit(pool, task));
    }
    show(pool, "core 2, submit 1 to 4");
    if (now)
        tpool_shutdown_now(pool);
    else
        tpool_shutdown(pool);
    show(pool, now ? "shutdown_now" : "shutdown");
    print_state(pool);
    show_submit(pool, held_task(5));
    show_finish(pool, 1);

    for (int number = 2; number <= 4; number++)
        open_gate(number);
    check(tpool_await_termination(pool, TPOOL_FOREVER));
    show(pool, "the rest finish");
    print_state(pool);
    end_pool(pool);
}

static void sleep_for_an_hour(void *pool)
{
    tpool_status status = tpool_sleep(pool, (tpool_duration){.amount = 1, .unit = TPOOL_HOURS});
    printf("its sleep returns: %s\n", tpool_strerror(status));
}

static void stop(void)
{
    stop_four_tasks(false);
    printf("\n");
    stop_four_tasks(true);

    printf("\na task sleeps for an hour, and main calls shutdown_now\n");
    tpool *pool = create_pool((tpool_config){.core_threads = 1});
    check(tpool_submit(pool, (tpool_task){.run = sleep_for_an_hour, .arg = pool}));
    tpool_shutdown_now(pool);
    end_pool(pool);
}

static void slow_task(void *arg)
{
    (void)arg;
    sleep_ms(100);
}

static void retry(void)
{
    printf("core 1, queue 1, and four tasks of 100 ms that must not be lost\n");
    tpool *pool = create_pool((tpool_config){.core_threads = 1, .queue_capacity = 1});
    for (int number = 1; number <= 4; number++) {
        long refusals = 0;
        while (tpool_submit(pool, (tpool_task){.run = slow_task}) == TPOOL_FULL)
            refusals++;
        printf("task %d got in after %ld refusals\n", number, refusals);
    }
    end_pool(pool);
}

int main(int argc, char **argv)
{
    return play_scene(argc, argv, (scene[]){{"stop", stop}, {"retry", retry}, {0}});
}
