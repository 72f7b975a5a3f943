/* Idle workers retire, down to core. ARGS=stop shows how long it takes to stop this pool. */
#include "scenes.h"

#include "tpool.h"

#include "demo_rows.h"

#define SLOW_TASKS 20

static void retire(void)
{
    printf("core 2, queue 2, max 4, keep-alive 200 ms\n");
    tpool *pool = create_pool((tpool_config){
        .core_threads = 2,
        .queue_capacity = 2,
        .max_threads = 4,
        .keep_alive = {.amount = 200, .unit = TPOOL_MILLISECONDS},
    });
    submit_held_tasks(pool, 6);
    show(pool, "a burst of 6");

    for (int number = 1; number <= 4; number++)
        finish(number);
    printf("tasks 1 to 4 finish, so the two oldest workers are idle\n");
    while (tpool_get_stats(pool).threads > 2)
        sleep_ms(10);
    show(pool, "keep-alive passes");

    show_finish(pool, 5);
    show_finish(pool, 6);
    sleep_ms(600);
    show(pool, "600 ms later");
    end_pool(pool);
}

static void slow_task(void *arg)
{
    sleep_ms(100);
    *(bool *)arg = true;
}

static void stop(void)
{
    bool ran[SLOW_TASKS] = {false};
    tpool *pool = create_pool((tpool_config){.core_threads = 2});
    for (int i = 0; i < SLOW_TASKS; i++)
        check(tpool_submit(pool, (tpool_task){.run = slow_task, .arg = &ran[i]}));
    printf("2 workers have %d tasks of 100 ms each, and the user wants to quit\n", SLOW_TASKS);

    double start = now_in_seconds();
    check(tpool_destroy(pool));
    double seconds = now_in_seconds() - start;
    int count = 0;
    for (int i = 0; i < SLOW_TASKS; i++)
        count += ran[i];
    printf("destroy took %.1f s, and waited for %d tasks\n", seconds, count);
}

int main(int argc, char **argv)
{
    return play_scene(argc, argv, (scene[]){{"retire", retire}, {"stop", stop}, {0}});
}
