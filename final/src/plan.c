/* A call may be queued behind the very threads that wait for it. So before a thread sleeps with no
 * time limit, it follows its wait from sleeper to sleeper:
 *
 *   1. A worker runs a queued call that its own wait needs, if no worker of its pool is free.
 *   2. If all who could end the wait are asleep too, a worker among them runs a call that one of
 *      them waits for. So that calls do not pile up on one stack, it prefers one that is deeper
 *      than the tasks that it would run on, and else the pool with the fewest nested calls.
 *   3. If there is no such worker, one of them gets TPOOL_DEADLOCK.
 *
 * The order matters. A task cannot go on until a call that runs on top of it returns, and that is
 * harmless only if the task needed the call anyway. All of this needs tp_waits_lock.
 */
#include "loop.h"

static uint64_t searches; /* each has a number, with which it marks what it has reached */

typedef enum {
    NEEDED, /* what must happen before the wait can end */
    USEFUL, /* whatever might lead to its end */
} search_kind;

typedef struct {
    search_kind kind;
    uint64_t number;
    waiter *first; /* where it began; the others follow by next_reached */
    waiter *last;
    bool found_awake;     /* a thread that could end one of those waits */
    waiter *starved;      /* the first of them that is for a call that has not started */
    tpool_future *to_run; /* the best of those calls that may be run */
    waiter *wanted_by;
} search;

/* ---- Following the waits ---- */

static void reach(search *self, waiter *next, bool is_beyond_a_call)
{
    self->found_awake |= next == NULL;
    if (next == NULL || next->last_search == self->number)
        return;
    next->last_search = self->number;
    next->is_beyond_a_call = is_beyond_a_call;
    next->next_reached = NULL;
    if (self->last != NULL)
        self->last->next_reached = next;
    self->last = next;
}

static void reach_workers(search *self, tpool *pool)
{
    if (pool->last_search == self->number)
        return;
    pool->last_search = self->number;
    self->found_awake |= pool->awake > 0;
    for (waiter *each = pool->sleepers.first; each != NULL; each = each->node.next)
        reach(self, each, true);
}

static waiter *helper_in(const tpool *pool)
{
    waiter *each = pool->sleepers.first;
    while (each != NULL && each->runs_calls_of == NULL)
        each = each->node.next;
    return each;
}

/* The two agree if the wait is for one of its own calls. Else the lesser counts, so that whatever
 * the call itself waits for is deeper than this. */
static size_t depth_of(const waiter *from, const tpool_future *call)
{
    return call->depth <= from->thread->depth ? call->depth : from->thread->depth + 1;
}

/* 0 if the call is deeper than each worker that could run it. Else it grows with their stacks. */
static unsigned cost_of(const waiter *from, const tpool_future *call)
{
    unsigned cost = 0;
    for (waiter *each = call->pool->sleepers.first; each != NULL; each = each->node.next) {
        const thread_state *thread = each->thread;
        if (each->runs_calls_of != NULL && depth_of(from, call) <= thread->depth &&
            thread->nested_calls >= cost)
            cost = thread->nested_calls + 1;
    }
    return cost;
}

/* Under 1, a call that has its own new worker is left to it, unless a hook holds that up. Under 2,
 * every search must make the same choice, so the address decides between waits that are equally
 * deep. */
static bool is_best_to_run(const search *self, const waiter *from, const tpool_future *call)
{
    bool is_oldest = self->to_run == NULL || call->entry.number < self->to_run->entry.number;
    if (self->kind == NEEDED)
        return is_oldest && call->pool == self->first->runs_calls_of &&
               (call->state == QUEUED || call->pool->waiting_hooks > 0);
    if (helper_in(call->pool) == NULL)
        return false;
    if (self->to_run == NULL)
        return true;
    unsigned cost = cost_of(from, call);
    unsigned least = cost_of(self->wanted_by, self->to_run);
    if (cost != least)
        return cost < least;
    size_t depth = depth_of(from, call);
    size_t best = depth_of(self->wanted_by, self->to_run);
    if (depth != best)
        return depth > best;
    return from == self->wanted_by ? is_oldest : (uintptr_t)from > (uintptr_t)self->wanted_by;
}

static void follow_call(search *self, waiter *from, tpool_future *call)
{
    if (call->state == NEW) {
        self->found_awake = true; /* its submitter */
    } else if (!has_not_started(call)) {
        if (self->kind == USEFUL || from->kind != FOR_FIRST_CALL)
            reach(self, call->holder->asleep_in, true);
    } else {
        if (self->kind == USEFUL)
            reach_workers(self, call->pool);
        if (self->starved == NULL)
            self->starved = from;
        if (is_best_to_run(self, from, call)) {
            self->to_run = call;
            self->wanted_by = from;
        }
    }
}

/* A wait for the first of several calls needs none of them for certain. So it counts as needing
 * only those that have not started, and only for its own task. */
static void follow(search *self, waiter *from)
{
    if (self->kind == NEEDED && from->kind == FOR_FIRST_CALL && from->is_beyond_a_call)
        return;
    if (from->awaited != NULL) {
        for (thief *each = from->awaited->thieves.first; each != NULL; each = each->node.next) {
            waiter *wait = each->thread->asleep_in;
            bool is_in_call = wait != NULL && each->thread->nested_calls > each->nested_calls;
            reach(self, wait, from->is_beyond_a_call || is_in_call);
        }
    } else if (from->group != NULL) {
        if (from->group->queued.first != NULL) /* the others would lead to the same workers */
            follow_call(self, from, from->group->queued.first);
        tpool_future *dropped = from->group->abandoned.first; /* one awake holder is enough */
        for (; dropped != NULL && self->kind == USEFUL && !self->found_awake;
             dropped = from->group->has_several_droppers ? dropped->node.next : NULL)
            follow_call(self, from, dropped);
        for (tpool_future *each = from->group->held.first; each != NULL; each = each->node.next)
            follow_call(self, from, each);
    } else {
        for (size_t i = 0; i < from->count; i++) {
            if (from->futures[i] != NULL)
                follow_call(self, from, from->futures[i]);
        }
    }
}

static search search_from(waiter *start, search_kind kind)
{
    search self = {.kind = kind, .number = ++searches, .first = start};
    reach(&self, start, false);
    for (waiter *each = start; each != NULL; each = each->next_reached)
        follow(&self, each);
    return self;
}

/* ---- Deciding ---- */

/* Does one of the waits that the search has reached want a call of this sleeper's pool? */
static bool could_help(const waiter *sleeper, const search *all)
{
    return sleeper->runs_calls_of != NULL && sleeper->runs_calls_of->last_search == all->number;
}

/* The wait for a call that cannot start, since the others may only be waiting for that one. Else
 * the waits form a circle. A group's destroy is the last choice: it then leaves the calls that it
 * is inside. */
static waiter *choose_refused(const search *all)
{
    waiter *chosen = all->first;
    for (waiter *each = chosen; each != NULL; each = each->next_to_ask) {
        if (chosen->kind == FOR_THIEVES ||
            (chosen->kind == FOR_WHOLE_GROUP && each->kind != FOR_THIEVES))
            chosen = each;
    }
    return all->starved != NULL ? all->starved : chosen;
}

/* Only a sleeper's own thread can take a call for it. So this wakes it, and it plans again. */
tpool_future *tp_plan(waiter *self)
{
    tpool *home = self->runs_calls_of;
    tpool_future *needed = home != NULL ? search_from(self, NEEDED).to_run : NULL;
    if (needed != NULL && !has_free_worker(home))
        return needed;
    if (needed != NULL)
        self->is_hopeful = home->is_counted_on = true;

    search all = search_from(self, USEFUL);
    for (waiter *each = self; each != NULL; each = each->next_reached)
        each->next_to_ask = each->next_reached; /* the searches below overwrite that */
    for (waiter *each = self->next_to_ask; each != NULL; each = each->next_to_ask) {
        if (could_help(each, &all) && !each->is_hopeful && search_from(each, NEEDED).to_run) {
            tp_wake(each);
            all.found_awake = true;
        }
    }
    if (all.found_awake)
        return NULL;
    if (all.to_run != NULL && all.to_run->pool == home)
        return all.to_run;

    waiter *chosen = all.to_run != NULL ? helper_in(all.to_run->pool) : choose_refused(&all);
    if (all.to_run == NULL)
        chosen->status = TPOOL_DEADLOCK;
    tp_wake(chosen);
    return NULL;
}
