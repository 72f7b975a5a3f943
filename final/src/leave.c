/* A worker leaves: by its own decision, or because its thread is ending by pthread_exit or
 * pthread_cancel. It comes here in both cases. */
#include "worker.h"

/* Does what the worker left undone. Returns with the lock. */
static void recover(tpool *pool, worker *self)
{
    switch (self->stage) {
    case IN_ON_START:
        /* To pass the task on could start and end workers for ever. */
        tp_lock(&pool->lock);
        take_first_task(self);
        set_state_if_call(self->task, ABANDONED);
        if (self->task.run != NULL) {
            pool->active--;
            pool->dropped++;
        }
        announce_free_place(pool);
        unlock_and_wake(pool);
        call_user(self->task.drop, self->task.arg);
        tp_lock(&pool->lock);
        break;
    case IN_TASK:
        tp_lock(&pool->lock);
        finish_task(pool, self->task);
        break;
    case ASLEEP:
        pool->idle.waking = false;
        list_remove(&pool->idle.workers, &self->idle.node);
        break;
    case IN_BODY:
    case IN_ON_EXIT:
        tp_lock(&pool->lock);
        break;
    case FINISHED:
        break;
    }
}

/* The queue may have counted on the worker that has ended. If no other can start, and none is
 * left, its tasks are dropped. Needs the lock, and unlocks it. */
static void replace_worker(tpool *pool)
{
    task_queue stranded = {0};
    tp_want_work(pool); /* the next loop then starts a worker */
    if (pool->queue.length > 0 && pool->threads < pool->config.max_threads) {
        if (tp_start_worker(pool, tp_queue_peek(&pool->queue)) == TPOOL_OK)
            pop_task(pool);
        else if (pool->threads == 0)
            stranded = tp_take_queue(pool);
    }
    announce_free_place(pool);
    unlock_and_wake(pool);
    tp_drop_all(&stranded);
}

/* Needs the lock. */
static void call_on_exit(void *arg)
{
    worker *self = arg;
    bool got_past_on_start = self->stage != IN_ON_START;
    self->stage = IN_ON_EXIT;
    if (got_past_on_start)
        tp_call_hook(self->pool, self->pool->factory.settings.on_exit);
    self->stage = FINISHED;
}

/* A thread cannot join itself, so each worker that ends joins the one that ended before it,
 * and destroy joins the last. */
static void end(void *arg)
{
    worker *self = arg;
    tpool *pool = self->pool;
    recover(pool, self);
    bool must_join = pool->any_worker_exited;
    pthread_t previous = pool->last_to_leave;
    pool->any_worker_exited = true;
    pool->last_to_leave = pthread_self();
    tp_end_hook(pool);
    pool->leaving--;
    pool->between_hooks--;
    tp_offer_turn(pool);
    tp_count_workers(pool, -1);
    pool->owners -= tp_self.futures_freed;
    tp_self.worker_of = NULL;
    tp_self.has_left = pool;
    if (pool->threads == 0 && pool->leaving == 0 && pool->state != TPOOL_RUNNING)
        tp_advance_state(pool, TPOOL_TERMINATED);
    unlock_and_wake(pool);

    tp_idle_worker_destroy(&self->idle);
    if (must_join)
        tp_join_without_cancel(previous);
}

void tp_leave(void *arg)
{
    worker *self = arg;
    tpool *pool = self->pool;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    tp_self.is_ending = false; /* its loops and destroys are over */
    recover(pool, self);
    pool->threads--;
    pool->leaving++;
    pool->stand_ins -= pool->stand_ins > 0;
    if (self->stage != FINISHED) {
        replace_worker(pool);
        tp_lock(&pool->lock);
    }
    tp_try_finally(call_on_exit, end, self);
}
