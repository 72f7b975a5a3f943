/* The threads that help with a loop: free workers, and callers that wait for their own loop. */
#include "detectors.h"
#include "loop.h"

/* ---- Deques, and the loops around a thread ---- */

void tp_want_work(tpool *pool)
{
    for (deque *each = pool->deques.first; each != NULL; each = each->node.next)
        atomic_store(&each->work_wanted, true);
}

/* The threads that are asleep could not ask it for work. */
static void list_deque(deque *added)
{
    atomic_store(&added->work_wanted, true);
    list_append(&added->pool->deques, &added->node);
}

/* A pool lists only the innermost of each thread's deques, or a search would grow with the depth.
 * The one that is covered shares its loops first, so no thief needs to look there. */
void tp_open_deque(tpool *pool, deque *fresh, loop *base)
{
    deque *covered = tp_self.deque != NULL ? pool->deques.first : NULL;
    while (covered != NULL && covered->owner != &tp_self)
        covered = covered->node.next;
    if (covered != NULL) {
        tp_share(covered);
        list_remove(&pool->deques, &covered->node);
    }
    *fresh = (deque){.pool = pool, .base = base, .current = base};
    fresh->is_watched = has_race_detector();
    fresh->owner = &tp_self;
    fresh->on_caller = tp_self.on_caller;
    fresh->root = base != NULL ? base->home->root : fresh;
    fresh->outer = tp_self.deque;
    fresh->covered = covered;
    list_deque(fresh);
    tp_self.deque = fresh;
}

void tp_close_deque(deque *spent)
{
    list_remove(&spent->pool->deques, &spent->node);
    if (spent->covered != NULL)
        list_deque(spent->covered);
    tp_self.deque = spent->outer;
}

/* The walks below go outwards, one deque at a time. A loop outlives the loops inside it, so
 * all that they pass is still there. */
bool tp_works_for(const tpool *pool)
{
    const loop *each = current_loop();
    while (each != NULL && each->home->pool != pool && each->home->owner->worker_of != pool)
        each = each->home->base;
    return each != NULL || tp_self.worker_of == pool;
}

bool tp_works_for_thread(const thread_state *thread)
{
    const loop *each = current_loop();
    while (each != NULL && each->home->owner != thread)
        each = each->home->base;
    return each != NULL || thread == &tp_self;
}

/* The awaited loop is the innermost of its deque, so a step cannot jump over it. */
bool tp_is_part_of(const loop *each, const loop *awaited)
{
    if (each->home->root != awaited->home->root)
        return false;
    while (each != awaited && each != NULL)
        each = each->home->base;
    return each != NULL;
}

/* ---- Finding a loop ---- */

/* Stops at a shared loop, since all older ones are shared too. So each loop is visited once. */
void tp_share(deque *victim)
{
    list *open_loops = &victim->pool->open_loops;
    list_node *last = open_loops->last;
    loop *each = atomic_load(&victim->newest);
    note_receiving(victim);
    for (; each != NULL && !atomic_load(&each->is_shared); each = each->older) {
        each->thieves = (list){0};
        each->is_abandoned = false;
        if (has_untaken(each))
            list_insert(open_loops, last, &each->node); /* ahead of the newer ones */
        atomic_store(&each->is_shared, true);
    }
}

/* Searches the open loops behind `last`, or all of them if that is NULL. */
static loop *find_open_loop(const tpool *pool, const loop *last, const loop *awaited)
{
    loop *each = last != NULL ? last->node.next : pool->open_loops.first;
    while (each != NULL && awaited != NULL && !tp_is_part_of(each, awaited))
        each = each->node.next;
    return each;
}

/* Asks a deque for work first, and looks in it second. So a fork that this misses will see the
 * request, and so will an owner that takes a loop back while we look at it. */
loop *tp_find_loop(tpool *pool, const loop *awaited)
{
    loop *found = find_open_loop(pool, NULL, awaited);
    if (found != NULL || pool->deques.first == NULL)
        return found;
    for (deque *each = pool->deques.first; each != NULL && found == NULL; each = each->node.next) {
        if (awaited != NULL && each->root != awaited->home->root)
            continue;
        const loop *last = pool->open_loops.last;
        atomic_store(&each->work_wanted, true);
        tp_share(each);
        found = find_open_loop(pool, last, awaited);
    }
    if (found == NULL)
        atomic_fetch_add(&pool->interruptions, 1);
    return found;
}

/* ---- Helping with it ---- */

typedef struct {
    deque forks; /* for the loops that the stolen bodies start */
    piece work;
    thief entry;
    bool is_free_worker;
    bool has_returned;
} theft;

/* With no thief left awake, the loop has ended, or else its caller must plan again.
 * Needs the lock. */
static void remove_thief(loop *from, const thief *entry)
{
    const list *joiners = &from->home->pool->joiners;
    begin_change(joiners);
    list_remove(&from->thieves, &entry->node);
    const thief *awake = joiners->first != NULL ? from->thieves.first : NULL;
    while (awake != NULL && awake->thread->asleep_in != NULL)
        awake = awake->node.next;
    for (listener *each = joiners->first; each != NULL && awake == NULL; each = each->node.next) {
        if (each->to_wake->awaited == from)
            tp_wake(each->to_wake);
    }
    end_change(joiners, false);
}

/* Needs the lock. */
static void run_pieces(void *arg)
{
    theft *self = arg;
    tpool *pool = self->forks.pool;
    while ((!self->is_free_worker || has_nothing_to_do(pool)) && tp_take_shared(&self->work)) {
        unlock_and_wake(pool);
        tp_run_piece(&self->work);
        if (self->is_free_worker)
            pthread_testcancel(); /* a cancel that was meant for a body must not hit a task */
        tp_lock(&pool->lock);
    }
    self->has_returned = true;
}

static void leave_loop(void *arg)
{
    theft *self = arg;
    tpool *pool = self->forks.pool;
    if (!self->has_returned)
        tp_lock(&pool->lock);
    tp_give_back(&self->work);
    free(self->work.spare);
    tp_close_deque(&self->forks);
    pool->helpers -= self->is_free_worker;
    remove_thief(self->work.from, &self->entry);
    if (!self->has_returned)
        unlock_and_wake(pool);
}

void tp_steal_from(loop *from)
{
    tpool *pool = from->home->pool;
    theft self = {.work.from = from,
                  .entry = {.thread = &tp_self, .nested_calls = tp_self.nested_calls}};
    self.is_free_worker = tp_self.deque == NULL;
    pool->helpers += self.is_free_worker;
    tp_open_deque(pool, &self.forks, from);
    begin_change(&pool->joiners);
    list_append(&from->thieves, &self.entry.node);
    end_change(&pool->joiners, false);
    size_t outer_depth = tp_self.depth;
    tp_self.depth = from->depth;
    tp_try_finally(run_pieces, leave_loop, &self);
    tp_self.depth = outer_depth;
}
