/* A full pool says no. ARGS=flood repeats step 02's flood, and ARGS=burst shows a pool that says
 * no too soon. */
#include "scenes.h"

#include "tpool.h"

#include "demo_rows.h"

static void bound(void)
{
    printf("core 2, queue 2\n");
    tpool *pool = create_pool((tpool_config){.core_threads = 2, .queue_capacity = 2});
    for (int number = 1; number <= 5; number++)
        show_submit(pool, held_task(number));
    show_finish(pool, 1);
    show_submit(pool, held_task(6));
    end_pool(pool);
}

static void flood(void)
{
    printf("core 2, queue 1000, and both workers are busy\n");
    tpool *pool = create_pool((tpool_config){.core_threads = 2, .queue_capacity = 1000});
    flood_with_requests(pool);
    end_pool(pool);
}

static void burst(void)
{
    printf("core 2, queue 2, and six tasks that sleep while they wait for something\n");
    tpool *pool = create_pool((tpool_config){.core_threads = 2, .queue_capacity = 2});
    submit_held_tasks(pool, 4);
    show(pool, "submit 1 to 4");
    show_submit(pool, held_task(5));
    show_submit(pool, held_task(6));
    end_pool(pool);
}

int main(int argc, char **argv)
{
    scene scenes[] = {{"bound", bound}, {"flood", flood}, {"burst", burst}, {0}};
    return play_scene(argc, argv, scenes);
}
