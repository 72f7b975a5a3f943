/* Waiting for the first of several futures, which may be of different pools. */
#include "wait.h"

typedef struct {
    waiter wait;
    size_t index;        /* where it starts to look, and then what it has found */
    listener *listeners; /* one for each future */
    bool has_found;
} race;

/* Calls visit(self, index) for each future, under its pool's lock, until one returns true.
 * It starts at self->index, and leaves that at the future that returned true. */
static inline bool find(race *self, bool (*visit)(race *, size_t))
{
    size_t count = self->wait.count;
    tpool *held = NULL;
    bool found = false;
    for (size_t left = count, i = self->index; left > 0 && !found; left--) {
        const tpool_future *future = self->wait.futures[i];
        if (future != NULL && is_inherited(future->generation)) {
            found = true; /* it counts as ended, so the first search is the last */
        } else if (future != NULL) {
            if (held != future->pool && held != NULL)
                pthread_mutex_unlock(&held->lock);
            if (held != future->pool)
                tp_lock(&future->pool->lock);
            held = future->pool;
            found = visit(self, i);
        }
        if (found)
            self->index = i;
        i = i + 1 < count ? i + 1 : 0;
    }
    if (held != NULL)
        pthread_mutex_unlock(&held->lock);
    return found;
}

/* The one that this worker has just run ended last, so any other that has ended comes first. */
static bool is_first_to_end(race *self, size_t i)
{
    return has_ended(self->wait.futures[i]) && self->wait.futures[i] != self->wait.ran;
}

static bool is_ended(race *self, size_t i)
{
    return has_ended(self->wait.futures[i]);
}

static bool add_listener(race *self, size_t i)
{
    self->listeners[i].to_wake = &self->wait;
    list_append(&self->wait.futures[i]->listeners, &self->listeners[i].node);
    self->has_found |= is_ended(self, i); /* just before we listened */
    return false;
}

static bool remove_listener(race *self, size_t i)
{
    list_remove(&self->wait.futures[i]->listeners, &self->listeners[i].node);
    return false;
}

static void watch(void *arg)
{
    race *self = arg;
    find(self, add_listener);
    while (!self->has_found && self->wait.status == TPOOL_OK &&
           !tp_deadline_has_passed(self->wait.give_up_at)) {
        tp_sleep(&self->wait);
        self->has_found = find(self, is_ended);
    }
}

static void stop_watching(void *self)
{
    find(self, remove_listener);
    free(((race *)self)->listeners);
}

static tpool_status wait_for_first(race *self)
{
    if (find(self, is_ended))
        return TPOOL_OK;
    if (tp_deadline_has_passed(self->wait.give_up_at))
        return TPOOL_TIMEOUT;
    self->listeners = calloc(self->wait.count, sizeof(listener));
    if (self->listeners == NULL)
        return TPOOL_NO_MEMORY;
    tp_try_finally(watch, stop_watching, self);
    if (find(self, is_first_to_end) || self->has_found)
        return TPOOL_OK;
    return self->wait.status == TPOOL_OK ? TPOOL_TIMEOUT : self->wait.status;
}

/* Steps round the array by the golden ratio of its length, which comes to every index in time.
 * Steps of one would miss half of them in a thread that waits on two arrays by turns. */
static size_t next_start(size_t count)
{
    static _Atomic uint64_t threads;
    if (tp_self.turn == 0) /* a new thread must not start where the last one did */
        tp_self.turn = ++threads * UINT64_C(0x9E3779B97F4A7C15);
    double fraction = (double)(tp_self.turn >> 32) / 0x1p32;
    tp_self.turn += UINT64_C(0x9E3779B97F4A7C15);
    return (size_t)(fraction * (double)count);
}

tpool_status tpool_future_wait_any(tpool_future *const futures[], size_t count,
                                   tpool_duration timeout, size_t *index)
{
    if (futures == NULL || count == 0 || index == NULL)
        return TPOOL_BAD_ARGUMENT;
    race self = {.wait = {.kind = FOR_FIRST_CALL, .futures = futures, .count = count}};
    self.index = next_start(count);
    for (size_t nulls = 1; futures[self.index] == NULL; nulls++) {
        if (nulls == count)
            return TPOOL_BAD_ARGUMENT;
        self.index = self.index + 1 < count ? self.index + 1 : 0;
    }
    if (!tp_duration_is_valid(timeout))
        return TPOOL_BAD_DURATION;

    self.wait.give_up_at = tp_deadline_after(timeout);
    tpool_status status = wait_for_first(&self);
    if (status == TPOOL_OK)
        *index = self.index;
    return status;
}
