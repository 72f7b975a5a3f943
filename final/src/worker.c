/* A worker's life: start, run tasks, sleep while there are none, leave.
 *
 * Waking a thread costs as much as a hundred small tasks, so only one is woken at a time. That
 * one passes the wake-up on, in unlock_and_wake, before it runs its task or leaves.
 */
#include "worker.h"

#include "deadline.h"
#include "loop.h"
#include "stack.h"

_Thread_local thread_state tp_self;

/* No worker is marked as core: only the count matters. Needs the lock. */
static bool may_shrink(const tpool *pool)
{
    return pool->threads > pool->config.core_threads || pool->config.core_timeout;
}

tpool_task tp_take_first_task(worker_start *start)
{
    tpool_task task = start->first_task;
    start->first_task = (tpool_task){.run = NULL};
    if (future_of(task) != NULL)
        list_remove(&start->pool->handed, &start->node);
    return task;
}

/* Returns a loop to help. NULL if it has something else to do, or it is time to retire.
 * Needs the lock. */
static loop *sleep_while_idle(tpool *pool, idle_worker *self)
{
    deadline retire_at = tp_deadline_after(pool->config.keep_alive);
    loop *found = NULL;
    spin_kind spin = EAGER;
    list_append(&pool->idle.workers, &self->node);
    while (has_nothing_to_do(pool)) {
        found = may_help(pool) ? tp_find_loop(pool, NULL) : NULL;
        if (found != NULL || pool->state != TPOOL_RUNNING)
            break;
        if (tp_idle_spin(&pool->idle, &pool->lock, &spin))
            continue;
        if (!may_shrink(pool))
            pthread_cond_wait(&self->work_ready, &pool->lock);
        else if (!tp_deadline_has_passed(retire_at))
            tp_cond_wait_until(&self->work_ready, &pool->lock, retire_at);
        else
            break;
        spin = pool->idle.waking ? PATIENT : NO_SPIN;
        pool->idle.waking = false;
    }
    list_remove(&pool->idle.workers, &self->node);
    return found;
}

/* Helps with loops and sleeps, until this worker has a task (true) or should leave (false).
 * Needs the lock. */
static bool wait_for_task(tpool *pool, worker *self)
{
    while (has_nothing_to_do(pool)) {
        self->stage = ASLEEP;
        loop *found = sleep_while_idle(pool, &self->idle);
        if (found == NULL)
            break;
        self->stage = IN_BODY;
        tp_steal_from(found);
    }
    if (has_nothing_to_do(pool) || pool->threads > pool->config.max_threads)
        return false;
    if (has_held_up_call(pool)) {
        self->task = tp_take_first_task(pool->handed.first);
    } else {
        self->task = pop_task(pool);
        pool->active++;
    }
    return true;
}

/* Needs the lock, and lets go of it meanwhile: a task may be slow, or may call the pool. */
static inline void run_task(tpool *pool, worker *self)
{
    self->stage = IN_TASK;
    set_state_if_call(self->task, TAKEN);
    unlock_and_wake(pool);
    call_user(self->task.run, self->task.arg);
    pthread_testcancel(); /* a cancel that was meant for this task must not hit the next */
    tp_lock(&pool->lock);
    finish_task(pool, self->task);
}

void tp_call_hook(tpool *pool, void (*hook)(void *context))
{
    if (hook == NULL)
        return;
    unlock_and_wake(pool);
    tp_self.is_in_hook = true;
    call_user(hook, pool->factory.settings.context);
    tp_lock(&pool->lock);
    tp_end_hook(pool);
}

/* The worker that this one replaces may still hold what on_start is about to open.
 * Needs the lock. */
static void wait_for_turn(tpool *pool)
{
    while (pool->leaving > 0 && pool->between_hooks >= pool->config.max_threads) {
        pool->held_back++;
        tp_count_workers(pool, -1);
        while (pool->turns == 0)
            pthread_cond_wait(&pool->worker_left, &pool->lock);
        pool->turns--;
    }
    pool->between_hooks++;
    tp_offer_turn(pool); /* the next may fit too */
}

/* It counts as awake at once, for the same reason as in tp_wake. */
void tp_offer_turn(tpool *pool)
{
    if (pool->held_back == 0)
        return;
    tp_count_workers(pool, 1);
    pool->held_back--;
    pool->turns++;
    pthread_cond_signal(&pool->worker_left);
}

/* Returns with the lock, held since the decision to leave. */
static void work(void *arg)
{
    worker *self = arg;
    tpool *pool = self->pool;
    tp_lock(&pool->lock);
    wait_for_turn(pool);
    tp_call_hook(pool, pool->factory.settings.on_start);
    take_first_task(self);
    if (self->task.run != NULL)
        run_task(pool, self);
    while (wait_for_task(pool, self))
        run_task(pool, self);
    self->stage = FINISHED;
}

static void *worker_main(void *arg)
{
    worker_start *start = arg;
    worker self = {start->pool, start, .stage = IN_ON_START};
    tp_self.worker_of = self.pool;
    tp_self.stack_start = stack_position();
    tp_factory_enter_thread(&self.pool->factory, start->number);
    tp_idle_worker_init(&self.idle);
    tp_try_finally(work, tp_leave, &self);
    return NULL;
}

tpool_status tp_start_worker(tpool *pool, tpool_task first_task)
{
    worker_start *start = malloc(sizeof *start);
    if (start == NULL)
        return TPOOL_NO_MEMORY;
    *start = (worker_start){{0}, pool, pool->threads_started + 1, first_task};

    if (!tp_factory_start_thread(&pool->factory, worker_main, start)) {
        free(start);
        return TPOOL_NO_THREAD;
    }
    pool->threads_started++;
    pool->threads++;
    tp_count_workers(pool, 1);
    if (pool->threads > pool->peak_threads)
        pool->peak_threads = pool->threads;
    if (first_task.run != NULL)
        pool->active++;
    if (future_of(first_task) != NULL) {
        future_of(first_task)->handed_to = start;
        list_append(&pool->handed, &start->node);
        tp_set_state(first_task.arg, HANDED);
    }
    if (pool->threads == pool->config.core_threads + 1)
        tp_idle_wake_all(&pool->idle); /* they sleep with no time limit, and now need one */
    return TPOOL_OK;
}
