/* Three workers run six tasks. ARGS=idle shows what the pool costs when it has no work. */
#include "scenes.h"

#include "tpool.h"

#include "demo.h"

static void show_start(int number)
{
    wait_while(number, QUEUED);
    printf("task %d starts on worker %d\n", number, record_of(number).thread);
}

static void reuse(void)
{
    tpool *pool = create_pool((tpool_config){.core_threads = 3});
    for (int number = 1; number <= 3; number++) {
        check(tpool_submit(pool, held_task(number)));
        show_start(number);
    }
    for (int number = 4; number <= 6; number++) {
        check(tpool_submit(pool, held_task(number)));
        printf("task %d is queued\n", number);
    }

    int finishing_order[] = {2, 4, 1};
    for (int i = 0; i < 3; i++) {
        finish(finishing_order[i]);
        printf("task %d finishes, and ", finishing_order[i]);
        show_start(4 + i);
    }
    end_pool(pool);
    printf("6 tasks ran on %d threads\n", threads_seen);
}

int main(int argc, char **argv)
{
    return play_scene(argc, argv, (scene[]){{"reuse", reuse}, {"idle", idle}, {0}});
}
