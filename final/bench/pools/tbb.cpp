// oneTBB: task_arena::enqueue, its call for work that the submitter does not join in.
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include "../contender.h"

static tbb::task_arena *arena;

void pool_open(int workers)
{
    // The limit counts the main thread. Without it, there is one worker fewer than cores.
    static tbb::global_control limit(tbb::global_control::max_allowed_parallelism,
                                     static_cast<size_t>(workers) + 1);
    arena = new tbb::task_arena(workers, 0);
    arena->initialize();
}

void pool_submit(void *arg)
{
    arena->enqueue([arg] { run_task(arg); });
}
