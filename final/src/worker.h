/* What worker.c and leave.c share. */
#ifndef WORKER_H
#define WORKER_H

#include "pool.h"

/* Where a worker is. If its thread ends early, this says what it has left undone. */
typedef enum { IN_ON_START, IN_TASK, IN_BODY, ASLEEP, IN_ON_EXIT, FINISHED } worker_stage;

/* What a new worker is given. It frees this after on_start. */
typedef struct worker_start {
    list_node node; /* in the pool's handed */
    tpool *pool;
    size_t number;
    tpool_task first_task; /* guarded by the lock: another thread may take a call back */
} worker_start;

typedef struct {
    tpool *pool;
    worker_start *start;
    tpool_task task; /* the one that it holds, or held last; run is NULL if there is none */
    worker_stage stage;
    idle_worker idle;
} worker;

/* Needs the lock. */
static inline void take_first_task(worker *self)
{
    self->task = tp_take_first_task(self->start);
    free(self->start);
}

/* Needs the lock. */
static inline void finish_task(tpool *pool, tpool_task task)
{
    pool->active--;
    pool->completed++;
    end_if_call(task); /* under the lock, so that the value and the free place appear together */
    announce_free_place(pool);
}

/* Calls the hook, if there is one. Needs the lock, and lets go of it meanwhile. */
void tp_call_hook(tpool *pool, void (*hook)(void *context));

/* The last thing that a worker does. It holds the lock only if its stage is ASLEEP or FINISHED. */
void tp_leave(void *arg);

#endif
