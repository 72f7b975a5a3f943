/* A thread can sleep on only one condition variable, so it makes its own, and leaves a listener
 * with each thing that it waits for. */
#include "wait.h"

pthread_mutex_t tp_waits_lock = PTHREAD_MUTEX_INITIALIZER;

/* ---- Who is asleep. A wait with a time limit will end, so its thread counts as awake. ---- */

/* A worker needs its pool's lock too. */
static void mark_asleep(waiter *self)
{
    tpool *home = tp_self.worker_of;
    tp_self.asleep_in = self;
    if (home == NULL)
        return;
    list_append(&home->sleepers, &self->node);
    home->awake--;
    home->waiting_hooks += tp_self.is_in_hook && !tp_self.hook_has_slept;
    tp_self.hook_has_slept = tp_self.is_in_hook;
}

static void mark_awake(waiter *self)
{
    tpool *home = self->thread->worker_of;
    if (self->thread->asleep_in != self)
        return;
    self->thread->asleep_in = NULL;
    if (home == NULL)
        return;
    list_remove(&home->sleepers, &self->node);
    home->awake++;
}

/* It counts as awake now, and not when it next runs: until then, another thread could see a
 * deadlock that is not there. */
void tp_wake(waiter *sleeper)
{
    sleeper->has_news = true;
    if (sleeper->thread != NULL) {
        mark_awake(sleeper);
        pthread_cond_signal(&sleeper->news);
    }
}

void tp_wake_sleepers(tpool *pool)
{
    tp_lock(&tp_waits_lock);
    pool->is_counted_on = false;
    for (waiter *each = pool->sleepers.first, *next; each != NULL; each = next) {
        next = each->node.next;
        if (each->is_hopeful)
            tp_wake(each);
    }
    pthread_mutex_unlock(&tp_waits_lock);
}

void tp_count_workers(tpool *pool, int change)
{
    tp_lock(&tp_waits_lock);
    pool->awake += (size_t)change;
    if (pool->awake == 0 && pool->sleepers.first != NULL)
        tp_wake(pool->sleepers.first); /* to plan without the one that has left */
    pthread_mutex_unlock(&tp_waits_lock);
}

void tp_end_hook(tpool *pool)
{
    tp_self.is_in_hook = false;
    if (!tp_self.hook_has_slept)
        return;
    tp_self.hook_has_slept = false;
    tp_lock(&tp_waits_lock);
    pool->waiting_hooks--;
    pthread_mutex_unlock(&tp_waits_lock);
}

/* ---- Sleeping ---- */

/* A wait that cannot report a failure cannot be cancelled either. Needs tp_waits_lock. */
static void sleep_until_news(void *arg)
{
    waiter *self = arg;
    while (!self->has_news && !tp_deadline_has_passed(self->give_up_at)) {
        if (self->kind == FOR_THIEVES || self->kind == FOR_WHOLE_GROUP)
            tp_wait_without_cancel(&self->news, &tp_waits_lock);
        else
            tp_cond_wait_until(&self->news, &tp_waits_lock, self->give_up_at);
    }
}

/* Needs tp_waits_lock, and unlocks it. */
static void stop_sleeping(void *arg)
{
    waiter *self = arg;
    mark_awake(self);
    self->thread = NULL;
    self->has_news = false;
    self->is_hopeful = false;
    pthread_mutex_unlock(&tp_waits_lock);
    pthread_cond_destroy(&self->news);
}

void tp_sleep(void *arg)
{
    waiter *self = arg;
    tpool *home = self->give_up_at == NEVER ? tp_self.worker_of : NULL;
    tpool_future *to_run = NULL;
    tp_cond_init_monotonic(&self->news);
    if (home != NULL)
        tp_lock(&home->lock);
    tp_lock(&tp_waits_lock);
    self->thread = &tp_self;
    self->runs_calls_of = tp_may_run_calls() && !tp_self.is_in_hook ? home : NULL;
    if (self->give_up_at == NEVER && !self->has_news) {
        mark_asleep(self);
        self->ran = to_run = tp_plan(self);
    }
    if (to_run != NULL) {
        stop_sleeping(self);
        tp_run_here(to_run);
    }
    if (home != NULL && has_held_up_call(home))
        tp_idle_unlock_and_wake_one(&home->idle, &home->lock);
    else if (home != NULL)
        pthread_mutex_unlock(&home->lock);
    if (to_run == NULL)
        tp_try_finally(sleep_until_news, stop_sleeping, self);
}

typedef struct {
    listener entry;
    tpool *pool;
    list *listeners;
} listening;

static void stop_listening(void *arg)
{
    listening *self = arg;
    tp_lock(&self->pool->lock);
    list_remove(self->listeners, &self->entry.node);
    pthread_mutex_unlock(&self->pool->lock);
}

tpool_status tp_listen_and_sleep(waiter *self, tpool *pool, list *listeners)
{
    if (tp_deadline_has_passed(self->give_up_at))
        return TPOOL_TIMEOUT;
    listening place = {.entry.to_wake = self, .pool = pool, .listeners = listeners};
    list_append(listeners, &place.entry.node);
    pthread_mutex_unlock(&pool->lock);
    tp_call_finally(tp_sleep, self, stop_listening, &place);
    tp_lock(&pool->lock);
    return self->status;
}
