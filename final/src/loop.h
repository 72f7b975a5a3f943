/* Fork and join. A loop is one call of tpool_for, and lives on its caller's stack.
 *
 * It starts private: it is listed in its thread's deque, and that thread takes its indexes with no
 * lock. A thread with nothing to do makes the loops of a deque shared. From then on the pool's lock
 * guards them, and any thread may take a piece: one index, or several if the bodies are short.
 *
 *   loop.c    the thread that calls tpool_for
 *   steal.c   the threads that help it
 *   piece.c   how many indexes to take at once, and giving some back
 */
#ifndef LOOP_H
#define LOOP_H

#include "wait.h"

/* The indexes from next up to, but not including, end. */
typedef struct range {
    size_t next;
    size_t end;
    struct range *later; /* more indexes, once a thread has given some back */
} range;

typedef struct loop {
    list_node node; /* in the pool's open_loops */

    /* These never change. */
    void (*body)(size_t index, void *arg);
    void *arg;
    size_t depth; /* of its caller */
    struct deque *home;
    struct loop *older; /* in that deque */
    struct loop *outer; /* the loop whose body started this one, or NULL */

    atomic_bool is_shared;
    range untaken;

    /* These have a value only once it is shared. */
    list thieves;
    bool is_abandoned; /* a body has ended the caller's thread */
} loop;

/* The loops that one thread starts, on one pool, inside one body or outside any. A task that runs
 * inside a submit gets a deque of its own. */
typedef struct deque {
    list_node node; /* in the pool's deques */

    /* These never change. */
    tpool *pool;
    bool is_watched;                    /* by a race detector */
    loop *base;                         /* the loop of that body, or NULL */
    const thread_state *owner;          /* the thread */
    const struct deque *root;           /* of the outermost loop around it, on any thread */
    const struct caller_run *on_caller; /* the owner's */
    struct deque *outer;                /* the owner's deque before this one */
    struct deque *covered;              /* the last of those on this pool, or NULL */

    _Atomic(loop *) newest;  /* only the owner writes it */
    atomic_bool work_wanted; /* a thread has looked here, or may have, or a worker is missing */
    loop *current;           /* whose body the owner is in; only the owner uses it */
} deque;

/* The indexes that one thread has taken, and has yet to start. */
typedef struct {
    loop *from;
    size_t next;
    size_t end;
    unsigned interruptions; /* the pool's count when it was taken */
    size_t limit;           /* for the size of its next piece */
    deadline slow_at;       /* if this piece lasts until then, the next is smaller */
    range *spare;           /* for giving back, which must not fail */
} piece;

static inline loop *current_loop(void)
{
    return tp_self.deque != NULL ? tp_self.deque->current : NULL;
}

static inline bool has_untaken(const loop *from)
{
    return from->untaken.next < from->untaken.end;
}

/* Calls the body for each index of the piece. Stops early if it is interrupted. Hold no lock. */
void tp_run_piece(piece *work);

/* Takes the next piece of work->from, which has an index left and is private. */
void tp_take_piece(piece *work);

/* The same for a shared loop, after giving back what is left of the last piece. False if there is
 * no index to take. Needs the lock. */
bool tp_take_shared(piece *work);

/* Goes on to the next range of a shared loop, or else closes the loop. Needs the lock. */
void tp_skip_range(loop *from);

/* Returns the rest of the piece to its shared loop, and calls for help. Needs the lock. */
void tp_give_back(piece *work);

/* Finds threads for this many indexes of the loop. False if a worker is still missing.
 * Needs the lock: follow it with unlock_and_wake. */
bool tp_call_for_help(const loop *offered, size_t indexes);

/* Makes `fresh` the calling thread's deque, and undoes that. Both need the lock. */
void tp_open_deque(tpool *pool, deque *fresh, loop *base);
void tp_close_deque(deque *spent);

/* Is the calling thread that one, or inside a loop that it has started? */
bool tp_works_for_thread(const thread_state *thread);

/* Is the loop `awaited`, or inside it? */
bool tp_is_part_of(const loop *each, const loop *awaited);

/* Makes every loop that the deque lists shared. Needs the lock. */
void tp_share(deque *victim);

/* Finds a loop that has an index left, inside `awaited` unless that is NULL. After a failure, the
 * next such fork wakes a thread. Needs the lock. */
loop *tp_find_loop(tpool *pool, const loop *awaited);

/* Runs pieces of that loop. A worker that is in no loop of its own stops when a task is queued.
 * Needs the lock, and unlocks it meanwhile. If a body ends the thread, it stays unlocked. */
void tp_steal_from(loop *from);

#endif
