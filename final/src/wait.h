/* The waits in which a worker may have to run a call: get, wait_any, those of a group, and the end
 * of tpool_for. They may cross pools, so the process has one lock for all of them. It is taken
 * after a pool's lock, and only to sleep or when a sleeper is concerned.
 *
 * What a sleeper waits for is written under both locks. So with this lock alone, any thread can
 * follow the waits from one sleeper to the next.
 *
 *   wait.c    sleeping and waking
 *   plan.c    who runs a call that has not started, and who gets TPOOL_DEADLOCK
 */
#ifndef WAIT_H
#define WAIT_H

#include "deadline.h"
#include "pool.h"

extern pthread_mutex_t tp_waits_lock;

typedef enum {
    FOR_CALL,        /* get */
    FOR_FIRST_CALL,  /* wait_any, or a group's next */
    FOR_WHOLE_GROUP, /* a group's destroy */
    FOR_THIEVES,     /* tpool_for */
} wait_kind;

/* A local variable of a thread that waits. */
typedef struct waiter {
    list_node node; /* in the sleepers of its thread's pool */

    /* These never change. It waits for the futures, the group or the loop's thieves. */
    wait_kind kind;
    deadline give_up_at;
    tpool_future *const *futures;
    size_t count;
    const tpool_group *group;
    const struct loop *awaited;

    /* Guarded by tp_waits_lock. */
    thread_state *thread;
    tpool *runs_calls_of; /* NULL if it may run none */
    bool has_news;
    bool is_hopeful;         /* it would run a call, but a worker is free */
    tpool_status status;     /* TPOOL_DEADLOCK once it has been refused */
    const tpool_future *ran; /* only compared */
    pthread_cond_t news;

    /* The same, for the searches in plan.c. */
    uint64_t last_search;
    bool is_beyond_a_call;
    struct waiter *next_reached;
    struct waiter *next_to_ask;
} waiter;

/* Asks a future, a group or a pool to wake a waiter. That pool's lock guards it. */
typedef struct {
    list_node node;
    waiter *to_wake;
} listener;

/* A thread that helps with a loop. */
typedef struct {
    list_node node; /* in the loop's thieves */
    const thread_state *thread;
    unsigned nested_calls; /* its count when it began to help */
} thief;

/* Sleeps until it has news or its time is up, or else runs one call. Listen first, and look again
 * afterwards. Hold no lock. */
void tp_sleep(void *self);

/* The same, while it is one of the listeners. Needs the pool's lock, and unlocks it meanwhile.
 * If the thread ends, it stays unlocked. */
tpool_status tp_listen_and_sleep(waiter *self, tpool *pool, list *listeners);

/* Needs tp_waits_lock. */
void tp_wake(waiter *sleeper);

/* These two go around a change to what the listeners wait for. They need the pool's lock. */
static inline void begin_change(const list *listeners)
{
    if (listeners->first != NULL)
        tp_lock(&tp_waits_lock);
}

static inline void end_change(const list *listeners, bool must_wake)
{
    if (listeners->first == NULL)
        return;
    for (listener *each = listeners->first; each != NULL && must_wake; each = each->node.next)
        tp_wake(each->to_wake);
    pthread_mutex_unlock(&tp_waits_lock);
}

/* For a thread that has just been marked as asleep. Returns a call for it to run instead, or NULL.
 * Needs tp_waits_lock, and the lock of self->runs_calls_of. */
tpool_future *tp_plan(waiter *self);

#endif
