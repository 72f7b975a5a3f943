/* Groups. A group holds the futures of its calls, each in the list for its state. So
 * tpool_group_next never searches: it takes the front of the list of those that have ended. */
#include "wait.h"

/* A call counts once the pool has taken it. Nobody waits for a submit, which may itself be waiting
 * for room. A wait looks at every held call, so those of a dropped queue are kept apart. */
static list *list_for(tpool_group *group, future_state state)
{
    if (state == DONE || state == CANCELLED)
        return &group->ended;
    if (state == ABANDONED)
        return &group->abandoned;
    return state == QUEUED ? &group->queued : &group->held;
}

void tp_move_in_group(tpool_future *future, future_state state)
{
    tpool_group *group = future->group;
    const tpool_future *last = group->abandoned.last;
    if (state == ABANDONED)
        group->has_several_droppers =
            last != NULL && (group->has_several_droppers || last->holder != &tp_self);
    if (future->state != NEW)
        list_remove(list_for(group, future->state), &future->node);
    list_append(list_for(group, state), &future->node);
}

/* Needs the lock. */
static tpool_status take_ended(tpool_group *group, void **result)
{
    tpool_future *first = group->ended.first;
    tpool_status status = tp_outcome(first, result);
    list_remove(&group->ended, &first->node);
    tp_let_go(first);
    return status;
}

void tp_let_go_of_group(tpool_group *group)
{
    if (--group->owners > 0)
        return;
    while (group->ended.first != NULL)
        take_ended(group, NULL);
    group->pool->owners--;
    free(group);
}

static void leave(void *group)
{
    tpool *pool = ((tpool_group *)group)->pool;
    tp_lock(&pool->lock);
    tp_let_go_of_group(group);
    tp_unlock_or_free(pool);
}

/* Needs the lock. */
static bool has_unended(const tpool_group *group)
{
    return group->queued.first != NULL || group->abandoned.first != NULL ||
           group->held.first != NULL;
}

static tpool_status check_group(const tpool_group *group)
{
    if (group == NULL)
        return TPOOL_BAD_ARGUMENT;
    return is_inherited(group->generation) ? TPOOL_CLOSED : TPOOL_OK;
}

tpool_status tpool_group_create(tpool_group **group_out, tpool *pool)
{
    if (group_out != NULL)
        *group_out = NULL;
    if (group_out == NULL || pool == NULL)
        return TPOOL_BAD_ARGUMENT;
    tpool_group *group = malloc(sizeof *group);
    if (group == NULL)
        return TPOOL_NO_MEMORY;
    *group = (tpool_group){.pool = pool, .generation = tp_generation, .owners = 1};
    lock_pool(pool);
    pool->owners++;
    pthread_mutex_unlock(&pool->lock);
    *group_out = group;
    return TPOOL_OK;
}

tpool_status tpool_group_submit(tpool_group *group, tpool_call call)
{
    tpool_status status = call.run != NULL ? check_group(group) : TPOOL_BAD_ARGUMENT;
    tpool_future *future;
    return status == TPOOL_OK ? tp_submit_call(group->pool, group, call, &future) : status;
}

/* ---- Taking the next result ---- */

typedef struct {
    tpool_group *group;
    tpool_duration timeout;
    void **result;
    tpool_status status;
} taker;

/* Needs the lock, and unlocks it. */
static void wait_and_take(void *arg)
{
    taker *self = arg;
    tpool_group *group = self->group;
    waiter wait = {.kind = FOR_FIRST_CALL, .group = group};
    wait.give_up_at = tp_deadline_after(self->timeout);
    while (group->ended.first == NULL && self->status == TPOOL_OK)
        self->status = has_unended(group)
                           ? tp_listen_and_sleep(&wait, group->pool, &group->listeners)
                           : TPOOL_EMPTY;
    if (group->ended.first != NULL)
        self->status = take_ended(group, self->result);
    pthread_mutex_unlock(&group->pool->lock);
}

tpool_status tpool_group_next(tpool_group *group, tpool_duration timeout, void **result)
{
    taker self = {group, timeout, result, check_group(group)};
    if (self.status != TPOOL_OK)
        return self.status;
    if (!tp_duration_is_valid(timeout))
        return TPOOL_BAD_DURATION;
    tp_lock(&group->pool->lock);
    if (group->ended.first != NULL) {
        self.status = take_ended(group, result);
        pthread_mutex_unlock(&group->pool->lock);
    } else {
        group->owners++; /* another thread may destroy it meanwhile */
        tp_call_finally(wait_and_take, &self, leave, group);
    }
    return self.status;
}

/* ---- Destroying it ---- */

/* All in one step, so that none starts while another is being dropped. Needs the lock. */
static void withdraw_all(const list *calls)
{
    for (tpool_future *each = calls->first, *next; each != NULL; each = next) {
        next = each->node.next;
        if (has_not_started(each))
            tp_withdraw(each);
    }
}

/* Returns with the lock. */
static void close_group(tpool_group *group)
{
    tp_lock(&group->pool->lock);
    group->is_closed = true;
    withdraw_all(&group->held);
    withdraw_all(&group->queued);
    while (group->abandoned.first != NULL) {
        tp_cancel(group->abandoned.first);
        tp_lock(&group->pool->lock);
    }
}

/* TPOOL_DEADLOCK means that the calls that are left are waiting for this destroy. */
static void close_and_wait(void *arg)
{
    tpool_group *group = arg;
    waiter wait = {.kind = FOR_WHOLE_GROUP, .give_up_at = NEVER, .group = group};
    close_group(group);
    while (has_unended(group) && wait.status == TPOOL_OK)
        tp_listen_and_sleep(&wait, group->pool, &group->listeners);
    group->has_waited = true;
    pthread_mutex_unlock(&group->pool->lock);
}

/* A drop or a call may end the thread. Even then, no call is left to start, or still running. */
static void close_and_leave(void *arg)
{
    tpool_group *group = arg;
    if (!group->has_waited) {
        tp_self.is_ending = true;
        close_and_wait(group);
    }
    leave(group);
}

void tpool_group_destroy(tpool_group *group)
{
    if (check_group(group) == TPOOL_OK)
        tp_try_finally(close_and_wait, close_and_leave, group);
}
