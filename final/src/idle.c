#include "idle.h"

#include "deadline.h"

void tp_idle_worker_init(idle_worker *worker)
{
    tp_cond_init_monotonic(&worker->work_ready);
    pthread_mutex_init(&worker->pin, NULL);
}

void tp_idle_worker_destroy(idle_worker *worker)
{
    pthread_mutex_lock(&worker->pin); /* waits for a late signal to end */
    pthread_mutex_unlock(&worker->pin);
    pthread_mutex_destroy(&worker->pin);
    pthread_cond_destroy(&worker->work_ready);
}

void tp_idle_push(idle_stack *idle, idle_worker *worker)
{
    worker->above = NULL;
    worker->below = idle->top;
    if (idle->top != NULL)
        idle->top->above = worker;
    idle->top = worker;
}

void tp_idle_remove(idle_stack *idle, idle_worker *worker)
{
    if (worker->below != NULL)
        worker->below->above = worker->above;
    if (worker->above != NULL)
        worker->above->below = worker->below;
    else
        idle->top = worker->below;
}

/* A signal is a system call, far too slow to make under the lock. But after the unlock the worker
 * may wake for another reason, and end. The pin keeps it until we are done. */
void tp_idle_unlock_and_wake_one(idle_stack *idle, pthread_mutex_t *lock)
{
    idle_worker *worker = idle->top;
    if (worker == NULL || idle->waking) {
        pthread_mutex_unlock(lock);
        return;
    }
    idle->waking = true;
    pthread_mutex_lock(&worker->pin);
    pthread_mutex_unlock(lock);
    pthread_cond_signal(&worker->work_ready);
    pthread_mutex_unlock(&worker->pin);
}

void tp_idle_wake_all(idle_stack *idle)
{
    for (idle_worker *worker = idle->top; worker != NULL; worker = worker->below)
        pthread_cond_signal(&worker->work_ready);
}
