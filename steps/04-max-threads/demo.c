/* The pool grows when its queue is full. ARGS=handoff shows a pool with no queue, and ARGS=quiet
 * what is left after a burst. */
#include "scenes.h"

#include "tpool.h"

#include "demo_rows.h"

static const tpool_config config = {.core_threads = 2, .queue_capacity = 2, .max_threads = 4};

static void grow(void)
{
    printf("core 2, queue 2, max 4\n");
    tpool *pool = create_pool(config);
    for (int number = 1; number <= 7; number++)
        show_submit(pool, held_task(number));
    show_finish(pool, 5);
    end_pool(pool);
}

static void hand_off(void)
{
    printf("core 0, hand-off, max 2\n");
    tpool *pool = create_pool((tpool_config){.hand_off = true, .max_threads = 2});
    show_submit(pool, held_task(1));
    show_finish(pool, 1);
    for (int number = 2; number <= 4; number++)
        show_submit(pool, held_task(number));
    end_pool(pool);
}

static void quiet(void)
{
    printf("core 2, queue 2, max 4\n");
    tpool *pool = create_pool(config);
    submit_held_tasks(pool, 6);
    show(pool, "a burst of 6");
    for (int number = 1; number <= 6; number++)
        finish(number);
    show(pool, "all have finished");
    sleep_ms(1000);
    show(pool, "a second later");
    end_pool(pool);
}

int main(int argc, char **argv)
{
    scene scenes[] = {{"grow", grow}, {"handoff", hand_off}, {"quiet", quiet}, {0}};
    return play_scene(argc, argv, scenes);
}
