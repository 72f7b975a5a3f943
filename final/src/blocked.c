/* TPOOL_BLOCK. Submitters wait in a line, each on a condition variable of its own.
 *
 * Whoever frees a place admits the task at the front, and only then wakes its submitter. So the
 * pool is full for as long as anyone is in the line, and a newcomer finds no place to take.
 */
#include "pool.h"

/* A local variable of its submitter. The pool's lock guards it. */
typedef struct {
    list_node node;
    tpool *pool;
    tpool_task task;
    bool woke;               /* false if its submitter was cancelled in the wait */
    tpool_status status;     /* TPOOL_FULL while it is in the line */
    pthread_cond_t answered; /* its submitter waits here */
} blocked_submit;

void tp_admit_blocked(tpool *pool)
{
    while (pool->blocked.first != NULL) {
        blocked_submit *first = pool->blocked.first;
        first->status = tp_admit(pool, first->task);
        if (first->status == TPOOL_FULL)
            return;
        list_remove(&pool->blocked, &first->node);
        pthread_cond_signal(&first->answered);
    }
}

/* Needs the lock. */
static void sleep_until_answered(void *arg)
{
    blocked_submit *self = arg;
    while (self->status == TPOOL_FULL)
        pthread_cond_wait(&self->answered, &self->pool->lock);
    self->woke = true;
}

/* A cancelled submit never returns, so it cannot give the task back. And the task may have been
 * admitted already. So the pool keeps it in every case. Needs the lock, and unlocks it. */
static void give_up(blocked_submit *self)
{
    tpool *pool = self->pool;
    if (self->status == TPOOL_FULL)
        list_remove(&pool->blocked, &self->node);
    if (self->status != TPOOL_OK) {
        pool->dropped++;
        pool->on_callers++; /* so the drop cannot wait for itself in destroy */
        pthread_mutex_unlock(&pool->lock);
        tp_run_on_caller(pool, (tpool_task){.run = self->task.drop, .arg = self->task.arg});
        tp_lock(&pool->lock);
    }
    count_out(pool, &pool->waiters);
    pthread_mutex_unlock(&pool->lock);
}

/* Needs the lock. */
static void stop_waiting(void *arg)
{
    blocked_submit *self = arg;
    if (self->woke)
        count_out(self->pool, &self->pool->waiters);
    else
        give_up(self);
    pthread_cond_destroy(&self->answered);
}

tpool_status tp_wait_for_room(tpool *pool, tpool_task task)
{
    if (tp_works_for(pool))
        return TPOOL_DEADLOCK; /* if every worker waited here, none would make room */
    blocked_submit self = {.pool = pool, .task = task, .status = TPOOL_FULL};
    pthread_cond_init(&self.answered, NULL);
    list_append(&pool->blocked, &self.node);
    pool->waiters++;
    tp_try_finally(sleep_until_answered, stop_waiting, &self);
    return self.status;
}
