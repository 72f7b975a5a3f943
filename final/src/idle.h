/* The idle workers, newest on top. Each sleeps on a condition variable of its own, so the pool
 * can choose whom to wake. Every function here needs the pool's lock. */
#ifndef IDLE_H
#define IDLE_H

#include <pthread.h>
#include <stdbool.h>

/* Lives on its worker's own stack. Signal it only under the lock: after that it may be gone. */
typedef struct idle_worker {
    pthread_cond_t work_ready;
    struct idle_worker *above;
    struct idle_worker *below;
} idle_worker;

/* All zeros is an empty stack. */
typedef struct {
    idle_worker *top;
    bool waking; /* a worker has been signalled, and has not looked at the queue yet */
} idle_stack;

void tp_idle_push(idle_stack *idle, idle_worker *worker);

/* From anywhere in the stack: the worker that retires is usually at the bottom. */
void tp_idle_remove(idle_stack *idle, idle_worker *worker);

/* Makes sure that a worker is on its way, if any is idle. */
void tp_idle_wake_one(idle_stack *idle);

/* Has every idle worker look at the pool again. Each keeps its place. */
void tp_idle_wake_all(idle_stack *idle);

#endif
