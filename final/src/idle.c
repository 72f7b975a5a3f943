#include "idle.h"

#include <stddef.h>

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

void tp_idle_wake_one(idle_stack *idle)
{
    if (idle->waking || idle->top == NULL)
        return;
    idle->waking = true;
    pthread_cond_signal(&idle->top->work_ready);
}

void tp_idle_wake_all(idle_stack *idle)
{
    for (idle_worker *worker = idle->top; worker != NULL; worker = worker->below)
        pthread_cond_signal(&worker->work_ready);
}
