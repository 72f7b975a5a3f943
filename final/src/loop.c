/* The thread that calls tpool_for. While nobody looks for work, a fork writes only this thread's
 * own memory: one store lists the loop, and one takes it back. */
#include "loop.h"

#include <string.h>

#include "detectors.h"

bool tp_call_for_help(const loop *offered, size_t indexes)
{
    tpool *pool = offered->home->pool;
    bool may_start = pool->state == TPOOL_RUNNING;
    for (size_t i = 0; i < indexes && may_start && lacks_workers(pool); i++)
        may_start = tp_start_worker(pool, (tpool_task){.run = NULL}) == TPOOL_OK;
    begin_change(&pool->joiners);
    for (listener *each = pool->joiners.first; each != NULL; each = each->node.next) {
        if (tp_is_part_of(offered, each->to_wake->awaited))
            tp_wake(each->to_wake);
    }
    end_change(&pool->joiners, false);
    return !may_start || !lacks_workers(pool);
}

/* ---- A shared loop ---- */

/* Takes the lock. The loop is then shared and not listed, whichever of the two it was before. */
static void lock_and_share(loop *self)
{
    tp_lock(&self->home->pool->lock);
    atomic_store(&self->home->newest, self);
    tp_share(self->home);
    atomic_store(&self->home->newest, self->older);
}

/* Works for the loop until all of it has returned. It cannot be cancelled in its sleep, since the
 * thieves use this thread's stack. Needs the lock, and unlocks it. */
static void join(piece *work)
{
    loop *awaited = work->from;
    tpool *pool = awaited->home->pool;
    waiter self = {.kind = FOR_THIEVES, .give_up_at = NEVER, .awaited = awaited};
    tp_give_back(work);
    while (has_untaken(awaited) || awaited->thieves.first != NULL) {
        if (tp_take_shared(work)) {
            unlock_and_wake(pool);
            tp_run_piece(work);
            tp_lock(&pool->lock);
            tp_give_back(work);
        } else {
            loop *inner = awaited->is_abandoned ? NULL : tp_find_loop(pool, awaited);
            if (inner != NULL)
                tp_steal_from(inner);
            else
                tp_listen_and_sleep(&self, pool, &pool->joiners);
        }
    }
    unlock_and_wake(pool);
}

/* A body has ended this thread. The indexes that nobody has taken never run. */
static void abandon(void *arg)
{
    loop *self = arg;
    if (tp_self.deque != self->home)
        return; /* this is a child process, and the loop is its parent's */
    tp_self.is_ending = true;
    lock_and_share(self);
    self->is_abandoned = true;
    atomic_fetch_add(&self->home->pool->interruptions, 1);
    while (has_untaken(self))
        tp_skip_range(self);
    join(&(piece){.from = self});
    self->home->current = self->outer;
}

/* ---- A private loop ---- */

/* Lists first, and reads the request second: the opposite order to tp_find_loop. */
static inline void offer(loop *self, deque *home)
{
    size_t indexes = self->untaken.end - self->untaken.next;
    if (home->is_watched)
        note_sending(home); /* no test can reach this, except under a detector */
    atomic_store(&home->newest, self);
    if (atomic_load(&home->work_wanted)) {
        tp_lock(&home->pool->lock);
        /* Each thread that wakes asks again, or wakes the next. A missing worker cannot ask. */
        atomic_store(&home->work_wanted, !tp_call_for_help(self, indexes));
        unlock_and_wake(home->pool);
    }
}

/* True if no thief has seen the loop, and now none can. A thief sets work_wanted before it looks,
 * and that stays set until the thief has made the loop shared and has unlocked. */
static inline bool take_back(loop *self, deque *home)
{
    atomic_store(&home->newest, self->older);
    return !atomic_load(&home->work_wanted) && !atomic_load(&self->is_shared);
}

static inline void run_index(const loop *self, size_t index)
{
    unsigned generation = tp_generation;
    self->body(index, self->arg);
    exit_if_forked(generation);
}

/* For a loop of which only index 0 has run. */
static void run_pieces(void *arg)
{
    piece *work = arg;
    loop *self = work->from;
    while (work->next == work->end && take_back(self, self->home)) {
        if (self->untaken.end - self->untaken.next == 1) {
            run_index(self, self->untaken.next);
            return;
        }
        tp_take_piece(work);
        offer(self, self->home);
        tp_run_piece(work);
    }
    lock_and_share(self);
    join(work);
}

static void free_spare(void *work)
{
    free(((piece *)work)->spare);
}

static inline void run_loop(loop *self, deque *home, size_t count)
{
    home->current = self;
    if (count > 1)
        offer(self, home);
    run_index(self, 0);
    if (count == 2 && take_back(self, home)) /* the usual fork needs no pieces */
        run_index(self, 1);
    else if (count > 1)
        tp_try_finally(run_pieces, free_spare, &(piece){.from = self});
    home->current = self->outer;
}

/* Every store counts here, so it sets only the fields that a private loop needs. */
static void fork_and_join(deque *home, size_t count, void (*body)(size_t, void *), void *arg)
{
    loop self;
    self.body = body;
    self.arg = arg;
    self.depth = tp_self.depth;
    self.home = home;
    self.older = atomic_load(&home->newest);
    self.outer = home->current;
    memset(&self.is_shared, 0, sizeof self.is_shared); /* nobody else can see it yet */
    self.untaken = (range){.next = 1, .end = count};

    pthread_cleanup_push(abandon, &self);
    run_loop(&self, home, count);
    pthread_cleanup_pop(0);
}

/* ---- The outermost loop brings the deque, so any thread can have one, with no malloc ---- */

typedef struct {
    deque forks;
    size_t count;
    void (*body)(size_t index, void *arg);
    void *arg;
} outermost;

static void run_outermost(void *arg)
{
    outermost *self = arg;
    fork_and_join(&self->forks, self->count, self->body, self->arg);
}

static void end_outermost(void *arg)
{
    outermost *self = arg;
    tpool *pool = self->forks.pool;
    tp_lock(&pool->lock);
    tp_close_deque(&self->forks);
    count_out(pool, &pool->on_callers);
    pthread_mutex_unlock(&pool->lock);
}

static void start_outermost(tpool *pool, size_t count, void (*body)(size_t, void *), void *arg)
{
    outermost self = {.count = count, .body = body, .arg = arg};
    lock_pool(pool);
    tp_open_deque(pool, &self.forks, current_loop());
    pool->on_callers++;
    pthread_mutex_unlock(&pool->lock);
    tp_try_finally(run_outermost, end_outermost, &self);
}

tpool_status tpool_for(tpool *pool, size_t count, void (*body)(size_t index, void *arg), void *arg)
{
    if (pool == NULL || body == NULL)
        return TPOOL_BAD_ARGUMENT;
    deque *home = tp_self.deque;
    if (count > 0 && home != NULL && home->pool == pool && home->on_caller == tp_self.on_caller)
        fork_and_join(home, count, body, arg);
    else if (count > 0)
        start_outermost(pool, count, body, arg);
    return TPOOL_OK;
}
