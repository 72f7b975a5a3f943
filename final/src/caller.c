/* TPOOL_CALLER_RUNS. A task that runs inside submit may submit another, which runs inside that
 * submit, and so on. So that the stack does not overflow, submit queues a task that is too deep. */
#include "loop.h"
#include "stack.h"

/* One level of that nesting. Only its own thread uses it. */
typedef struct caller_run {
    tpool *pool;
    tpool_task task;
    unsigned level;        /* the outermost is 1 */
    uintptr_t stack_start; /* where the stack stood at the outermost */
    struct caller_run *outer;
} caller_run;

static bool includes(const caller_run *each, const tpool *pool)
{
    while (each != NULL && each->pool != pool)
        each = each->outer;
    return each != NULL;
}

bool tp_is_running_on_caller(const tpool *pool)
{
    const loop *each = current_loop();
    while (each != NULL && !includes(each->home->on_caller, pool))
        each = each->home->base;
    return each != NULL || includes(tp_self.on_caller, pool);
}

bool tp_may_run_on_caller(void)
{
    const caller_run *inner = tp_self.on_caller;
    return inner == NULL || may_nest(inner->level, inner->stack_start, NESTING_BYTES);
}

static void finish(void *arg)
{
    caller_run *self = arg;
    tpool *pool = self->pool;
    tp_self.on_caller = self->outer;
    tp_lock(&pool->lock);
    end_if_call(self->task);
    count_out(pool, &pool->on_callers);
    pthread_mutex_unlock(&pool->lock);
}

void tp_run_on_caller(tpool *pool, tpool_task task)
{
    caller_run self = {pool, task, 1, stack_position(), tp_self.on_caller};
    if (self.outer != NULL) {
        self.level = self.outer->level + 1;
        self.stack_start = self.outer->stack_start;
    }
    tp_self.on_caller = &self;
    tp_call_finally(task.run, task.arg, finish, &self);
}
