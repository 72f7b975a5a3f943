/* A call's life. A worker, a get and a cancel may race for one call. Whoever takes it out of the
 * queue has won, and must end its future. */
#include "stack.h"
#include "wait.h"

void tp_let_go(tpool_future *future)
{
    if (--future->owners > 0)
        return;
    future->pool->owners--;
    free(future);
}

/* A call that starts needs no wake-up: its holder is awake, and will plan before it sleeps. */
void tp_set_state(tpool_future *future, future_state state)
{
    const list *listeners = future->group != NULL ? &future->group->listeners : &future->listeners;
    begin_change(listeners);
    if (future->group != NULL)
        tp_move_in_group(future, state);
    future->state = state;
    future->holder = &tp_self;
    end_change(listeners, state != TAKEN);
}

/* The pool's share of the future, and the call's share of its group. Needs the lock. */
static void let_go_of_call(tpool_future *future)
{
    tpool_group *group = future->group;
    tp_let_go(future);
    if (group != NULL)
        tp_let_go_of_group(group);
}

void tp_run_call(void *arg)
{
    tpool_future *future = arg;
    size_t outer_depth = tp_self.depth;
    tp_self.depth = future->depth > outer_depth ? future->depth : outer_depth + 1;
    future->result = future->call.run(future->call.arg);
    tp_self.depth = outer_depth;
    future->returned = true;
}

void tp_end_call(tpool_future *future)
{
    tp_set_state(future, future->returned ? DONE : CANCELLED);
    let_go_of_call(future);
}

/* Takes a call that has not started, and frees its place. Needs the lock. */
static void take_back(tpool_future *future)
{
    tpool *pool = future->pool;
    if (future->state == QUEUED) {
        tp_queue_remove(&pool->queue, &future->entry);
    } else {
        tp_take_first_task(future->handed_to);
        pool->active--;
    }
    tp_set_state(future, TAKEN);
    announce_free_place(pool);
}

/* ---- Dropping a call ---- */

static void end_after_drop(void *future)
{
    tpool *pool = ((tpool_future *)future)->pool;
    tp_lock(&pool->lock);
    tp_end_call(future);
    tp_unlock_or_free(pool);
}

/* Drops first: a waiter that hears "cancelled" may free what drop still uses.
 * Needs the lock, and unlocks it. */
static void drop_and_end(tpool_future *future)
{
    tp_set_state(future, TAKEN);
    unlock_and_wake(future->pool);
    tp_call_finally(future->call.drop, future->call.arg, end_after_drop, future);
}

/* The drop of a call's task. */
static void drop_call(void *arg)
{
    tpool_future *future = arg;
    tpool *pool = future->pool;
    tp_lock(&pool->lock);
    if (future->state == NEW || future->state == ABANDONED) {
        drop_and_end(future);
    } else { /* a cancel came first */
        tp_let_go(future);
        tp_unlock_or_free(pool);
    }
}

void tp_withdraw(tpool_future *future)
{
    future->pool->dropped++;
    future->is_withdrawn = true;
    take_back(future);
    tp_set_state(future, ABANDONED);
}

void tp_cancel(tpool_future *future)
{
    if (future->state == ABANDONED) {
        future->owners += !future->is_withdrawn; /* drop_call is still to come */
    } else {
        future->pool->dropped++;
        take_back(future);
    }
    drop_and_end(future);
}

/* ---- Running a call on a worker that waits ---- */

bool tp_may_run_calls(void)
{
    const tpool *pool = tp_self.worker_of;
    return pool != NULL && !tp_self.is_ending &&
           may_nest(tp_self.nested_calls, tp_self.stack_start, pool->factory.half_stack);
}

/* Returns with the lock, unless the thread is ending. */
static void end_after_run(void *arg)
{
    tpool_future *future = arg;
    tpool *pool = future->pool;
    bool returned = future->returned;
    tp_self.nested_calls--;
    tp_lock(&pool->lock);
    pool->run_by_get--;
    pool->completed++;
    tp_end_call(future);
    announce_free_place(pool);
    if (!returned)
        unlock_and_wake(pool);
}

void tp_run_here(tpool_future *future)
{
    tpool *pool = future->pool;
    pool->run_by_get++; /* first, or the pool could seem idle */
    take_back(future);
    unlock_and_wake(pool);
    tp_self.nested_calls++;
    tp_try_finally(tp_run_call, end_after_run, future);
}

/* ---- The user's handle ---- */

tpool_status tp_submit_call(tpool *pool, tpool_group *group, tpool_call call, tpool_future **out)
{
    tpool_future *future = malloc(sizeof *future);
    if (future == NULL)
        return TPOOL_NO_MEMORY;
    future->entry.task = (tpool_task){.run = tp_run_call, .arg = future, .drop = drop_call};
    future->entry.number = 0;
    future->call = call;
    future->pool = pool;
    future->group = group;
    future->depth = tp_self.depth + 1;
    future->generation = tp_generation;
    future->returned = false;
    future->state = NEW;
    future->is_withdrawn = false;
    future->is_private = false;
    future->owners = 2;
    future->listeners = (list){0};

    *out = future; /* now: the call may use it, or free it, before submit returns */
    lock_pool(pool);
    pool->owners++;
    if (group != NULL)
        group->owners++;
    tpool_status status = tp_submit(pool, future->entry.task);
    if (status != TPOOL_OK) {
        *out = NULL;
        tp_lock(&pool->lock);
        future->owners = 1;
        let_go_of_call(future);
        tp_unlock_or_free(pool);
    }
    return status;
}

tpool_status tpool_submit_call(tpool *pool, tpool_call call, tpool_future **future)
{
    if (future != NULL)
        *future = NULL;
    if (future == NULL || pool == NULL || call.run == NULL)
        return TPOOL_BAD_ARGUMENT;
    return tp_submit_call(pool, NULL, call, future);
}

/* Takes the pool's lock, unless there is no future or it can no longer change. */
static bool lock_future(const tpool_future *future)
{
    if (future == NULL || is_inherited(future->generation))
        return false;
    tp_lock(&future->pool->lock);
    return true;
}

tpool_status tp_outcome(const tpool_future *future, void **result)
{
    if (future->state != DONE)
        return TPOOL_CANCELLED;
    if (result != NULL)
        *result = future->result;
    return TPOOL_OK;
}

/* Needs the lock. */
static tpool_status wait_for_end(tpool_future *future, deadline give_up_at)
{
    waiter self = {.kind = FOR_CALL, .give_up_at = give_up_at, .futures = &future, .count = 1};
    tpool_status status = TPOOL_OK;
    while (!has_ended(future) && status == TPOOL_OK)
        status = tp_listen_and_sleep(&self, future->pool, &future->listeners);
    return has_ended(future) ? TPOOL_OK : status;
}

tpool_status tpool_future_get(tpool_future *future, tpool_duration timeout, void **result)
{
    if (future == NULL)
        return TPOOL_BAD_ARGUMENT;
    if (!tp_duration_is_valid(timeout))
        return TPOOL_BAD_DURATION;
    if (!lock_future(future))
        return tp_outcome(future, result);
    /* The call may be waiting for this very worker. But running it could overrun a time limit. */
    if (has_not_started(future) && tp_self.worker_of == future->pool && tp_may_run_calls() &&
        tp_deadline_after(timeout) == NEVER)
        tp_run_here(future);
    tpool_status status =
        has_ended(future) ? TPOOL_OK : wait_for_end(future, tp_deadline_after(timeout));
    future->is_private = future->owners == 1;
    pthread_mutex_unlock(&future->pool->lock);
    return status == TPOOL_OK ? tp_outcome(future, result) : status;
}

bool tpool_future_cancel(tpool_future *future)
{
    if (!lock_future(future))
        return false;
    bool is_in_time = has_not_started(future) || future->state == ABANDONED;
    if (is_in_time)
        tp_cancel(future);
    else
        pthread_mutex_unlock(&future->pool->lock);
    return is_in_time;
}

void tpool_future_free(tpool_future *future)
{
    if (future == NULL || is_inherited(future->generation))
        return;
    tpool *pool = future->pool;
    if (future->is_private && tp_self.worker_of == pool) { /* which outlasts its workers */
        tp_self.futures_freed++;
        free(future);
        return;
    }
    tp_lock(&pool->lock);
    tp_let_go(future);
    tp_unlock_or_free(pool);
}
