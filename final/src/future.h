/* A call is a task whose future remembers how it ended. The pool's lock guards futures and groups,
 * and the pool's memory lasts until the last of them is freed.
 *
 *   NEW --> QUEUED or HANDED --> TAKEN --> DONE        run has returned
 *    |              |            ^ ^  \--> CANCELLED   it was dropped, or ended its thread
 *    |              +-> ABANDONED  |
 *    +-----------------------------+
 */
#ifndef FUTURE_H
#define FUTURE_H

#include "queue.h"

typedef enum {
    NEW,       /* its submitter has it */
    QUEUED,    /* in the queue */
    HANDED,    /* a new worker will run it after on_start */
    ABANDONED, /* out of the queue; its holder is going to drop it, unless a cancel comes first */
    TAKEN,     /* its holder is running it, or its drop */
    DONE,
    CANCELLED,
} future_state;

struct tpool_future {
    list_node node;    /* in one of its group's lists */
    queue_entry entry; /* these two are guarded by the pool's lock */

    /* These never change. */
    tpool_call call;
    tpool *pool;
    tpool_group *group; /* or NULL */
    size_t depth;
    unsigned generation;

    /* Only the thread that runs the call writes these, and before the future ends. */
    bool returned;
    void *result;

    /* Guarded by the pool's lock. */
    future_state state;
    bool is_withdrawn; /* ABANDONED by its group's destroy, so no drop_call will come */
    bool is_private;   /* a get has seen that only the user has it; free reads this with no lock */
    int owners;        /* the user or group, and the pool; the last to let go frees the future */
    const struct thread_state *holder; /* the thread that last set the state */
    struct worker_start *handed_to;    /* if HANDED */
    list listeners;
};

struct tpool_group {
    tpool *pool;
    unsigned generation;

    /* Guarded by the pool's lock. */
    size_t owners;   /* the user, each call until it ends, and the threads that wait in next */
    bool is_closed;  /* destroy has begun */
    bool has_waited; /* destroy's wait has ended; only its thread uses this */
    list queued;     /* oldest first */
    list abandoned;
    bool has_several_droppers; /* those may have different holders */
    list held;                 /* by a thread */
    list ended;                /* in the order in which they ended */
    list listeners;
};

void tp_run_call(void *future);

/* The task's future, or NULL if the task is not a call. */
static inline tpool_future *future_of(tpool_task task)
{
    return task.run == tp_run_call ? task.arg : NULL;
}

/* Is this thread a worker, with room on its stack for one more call? */
bool tp_may_run_calls(void);

/* All of tpool_submit_call but its checks. The group may be NULL. */
tpool_status tp_submit_call(tpool *pool, tpool_group *group, tpool_call call, tpool_future **out);

/* What get says of a future that will not change again. */
tpool_status tp_outcome(const tpool_future *future, void **result);

/* All that follow need the pool's lock. */

static inline bool has_ended(const tpool_future *future)
{
    return future->state == DONE || future->state == CANCELLED;
}

static inline bool has_not_started(const tpool_future *future)
{
    return future->state == QUEUED || future->state == HANDED;
}

/* Every change of state goes through this, which tells the group and the listeners. */
void tp_set_state(tpool_future *future, future_state state);
void tp_move_in_group(tpool_future *future, future_state state);

static inline void set_state_if_call(tpool_task task, future_state state)
{
    if (future_of(task) != NULL)
        tp_set_state(task.arg, state);
}

/* For a call that has run or been dropped. The pool lets go of the future. */
void tp_end_call(tpool_future *future);

static inline void end_if_call(tpool_task task)
{
    if (future_of(task) != NULL)
        tp_end_call(task.arg);
}

/* Runs a call that has not started, on this worker. Lets go of the lock meanwhile. */
void tp_run_here(tpool_future *future);

/* Takes a call that has not started from the pool. A tp_cancel must follow. */
void tp_withdraw(tpool_future *future);

/* Drops a call that has not started, or is ABANDONED. Unlocks the lock. */
void tp_cancel(tpool_future *future);

/* The last owner frees it. */
void tp_let_go(tpool_future *future);
void tp_let_go_of_group(tpool_group *group);

#endif
