/* Workers start as tasks arrive. ARGS=idle shows a pool without work, ARGS=flood one with far
 * too much. */
#include "scenes.h"

#include "tpool.h"

#include "demo_rows.h"

static void on_demand(void)
{
    printf("core 3\n");
    tpool *pool = create_pool((tpool_config){.core_threads = 3});
    show(pool, "create");
    show_submit(pool, held_task(1));
    show_finish(pool, 1);
    for (int number = 2; number <= 5; number++)
        show_submit(pool, held_task(number));
    end_pool(pool);
}

static void flood(void)
{
    printf("core 2, and both workers are busy\n");
    tpool *pool = create_pool((tpool_config){.core_threads = 2});
    flood_with_requests(pool);
    end_pool(pool);
}

int main(int argc, char **argv)
{
    scene scenes[] = {{"demand", on_demand}, {"idle", idle}, {"flood", flood}, {0}};
    return play_scene(argc, argv, scenes);
}
