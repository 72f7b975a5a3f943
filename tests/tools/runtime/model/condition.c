/* Condition variables. They order no memory, so the detectors need no real one. */
#define _GNU_SOURCE
#include "model.h"

#include <errno.h>

static bool is_woken(const thread *t)
{
    return t->woken != NOTHING;
}

/* A thread that is being cancelled uses up no signal. */
static bool is_asleep(const thread *t)
{
    return t->next.op == WAKE && !is_woken(t) && !must_cancel(t);
}

/* While every use of a condition variable is under one mutex, no two uses can overlap. Otherwise
 * it matters exactly when a signal comes. */
static void take_step_if_needed(step next)
{
    object *cond = next.object;
    if (cond->mutex == NULL && me->locks_held > 0)
        cond->mutex = next.mutex ? next.mutex : world->held[NUMBER_OF(me)][me->locks_held - 1];
    if (cond->mutex == NULL || cond->mutex->holder != me ||
        (next.mutex != NULL && next.mutex != cond->mutex))
        ask_for_steps(SIGNALS);
    if (are_steps(SIGNALS) || are_steps(ENDINGS) || (next.op == WAIT && are_steps(UNLOCKS))) {
        take_step(next);
        use_object(cond, next.at);
    }
}

/* Those asleep on cond, the longest asleep first. */
static int list_waiters(const object *cond, thread **waiters)
{
    int count = 0;
    FOR_EACH_THREAD (t) {
        if (t->next.object != cond || !is_asleep(t))
            continue;
        int place = count++;
        for (; place > 0 && waiters[place - 1]->wait_number > t->wait_number; place--)
            waiters[place] = waiters[place - 1];
        waiters[place] = t;
    }
    return count;
}

/* A waiter whose time is up may report the timeout and still use up the signal. */
static void wake(thread *waiter)
{
    time_limit limit = waiter->blocked_by.limit;
    bool times_out = false;
    if (limit.kind == DEADLINE && time_left(waiter) <= 0) {
        times_out = choose(TIMEOUT_OR_SIGNAL, &waiter, 2) == 0;
    } else if (limit.kind == DEADLINE && time_left(waiter) < YEAR && world->now.is_program) {
        times_out = choose(WHETHER_TO_TIME_OUT, &waiter, 2) == 1;
        world->now.elapsed += times_out ? time_left(waiter) : 0;
    }
    waiter->woken = times_out ? WAKE_BY_BOTH : WAKE;
}

int wake_waiters(pthread_cond_t *cond, operation how, hook_site at)
{
    enter_model();
    step next = {.op = how, .object = object_at(CONDITION, cond, at), .at = at};
    take_step_if_needed(next);

    thread *waiters[MAX_THREADS];
    int count = list_waiters(next.object, waiters);
    if (count == 0) {
        next.op = how == SIGNAL ? SIGNAL_NOBODY : BROADCAST_NOBODY;
    } else if (how == SIGNAL) {
        next.op = SIGNAL_ONE;
        next.other = waiters[choose(WHO_IS_WOKEN, waiters, count)];
        wake(next.other);
    } else {
        next.op = BROADCAST_SOME;
        next.number = count;
        for (int i = 0; i < count; i++)
            wake(waiters[i]);
    }
    FOR_EACH_THREAD (t) /* one that is being cancelled is left, and a destroy may follow */
        if (how == BROADCAST && t->next.op == WAKE && t->next.object == next.object && !is_woken(t))
            t->woken = WAKE_BY_CANCEL;
    record(next);
    leave_model();
    return 0;
}

/* A cancel may overtake a signal. No other waiter may lose that signal, so they all wake. */
static void choose_signal_or_cancel(object *cond)
{
    if (!world->now.is_program || me->woken != WAKE || choose(SIGNAL_OR_CANCEL, &me, 2) == 0)
        return;
    me->woken = WAKE_BY_CANCEL;
    FOR_EACH_THREAD (t)
        if (t->next.object == cond && is_asleep(t))
            t->woken = WAKE_FOR_NO_REASON;
}

static void fall_asleep(step wait, time_limit limit)
{
    if (wait.mutex->holder != me)
        misuse((step){.object = wait.mutex, .at = wait.at},
               "%m waits with %o, which it does not hold.");
    take_step_if_needed(wait);
    FOR_EACH_THREAD (t)
        if (t->next.object == wait.object && is_asleep(t) && t->next.mutex != wait.mutex)
            misuse((step){.object = wait.object, .other = t, .at = wait.at},
                   "%m waits on %o with one mutex, while %t waits on it with another.");
    record(wait);
    release_mutex(wait.mutex);
    me->wait_number = world->now.waits++;
    me->next = wait;
    me->woken = choose(WHETHER_TO_WAKE, &me, 2) == 1 ? WAKE_FOR_NO_REASON : NOTHING;
    /* It is a waiter from now on, before any other thread can get the mutex. */
    me->next.op = WAKE;
    me->blocked_by = (blocker){.until = is_woken, .limit = limit, .is_cancellation_point = true};
}

static int wait_until(pthread_cond_t *cond, pthread_mutex_t *mutex, time_limit limit, hook_site at)
{
    enter_model();
    step wait = {.op = WAIT, .object = object_at(CONDITION, cond, at), .at = at};
    wait.mutex = object_at(MUTEX, mutex, at);
    if (wait.mutex->holder != me && checks_owner(wait.mutex)) {
        leave_model();
        return EPERM;
    }
    fall_asleep(wait, limit);
    if (threads_are_real) {
        leave_model();
        pthread_mutex_unlock(mutex);
        enter_model();
    }
    wait_for(me->next, me->blocked_by);
    leave_object(wait.object, at);
    int error = acquire(wait.mutex);
    world->now.wakeups += me->woken != WAKE_FOR_NO_REASON;
    bool cancels = me->cancelled && !me->cancel_disabled;
    if (cancels)
        choose_signal_or_cancel(wait.object);
    wait.op = is_woken(me) ? me->woken : cancels ? WAKE_BY_CANCEL : WAKE_BY_TIMEOUT;
    record(wait);
    use_object(wait.mutex, at);
    leave_model();
    if (threads_are_real)
        pthread_mutex_lock(mutex);
    if (wait.op == WAKE_BY_CANCEL)
        exit_thread(PTHREAD_CANCELED);
    return error == 0 && (wait.op == WAKE_BY_TIMEOUT || wait.op == WAKE_BY_BOTH) ? ETIMEDOUT
                                                                                 : error;
}

int wait_on(pthread_cond_t *cond, pthread_mutex_t *mutex, const struct timespec *end, hook_site at)
{
    if (end == NULL)
        return wait_until(cond, mutex, FOR_EVER, at);
    enter_model();
    int clock = object_at(CONDITION, cond, at)->type;
    leave_model();
    return wait_until(cond, mutex, deadline_at(clock, end, at), at);
}

void wake_everyone_at(hook_site at)
{
    note(at, "causes spurious wake-ups", 0);
    enter_model();
    FOR_EACH_THREAD (t) {
        if (is_asleep(t)) {
            t->woken = WAKE_FOR_NO_REASON;
            observe((int64_t)t->next.object->history);
        }
    }
    leave_model();
}

MODELLED(int, pthread_cond_init, (pthread_cond_t * cond, const pthread_condattr_t *attributes))
{
    clockid_t clock = CLOCK_REALTIME;
#ifndef __APPLE__
    if (attributes != NULL)
        pthread_condattr_getclock(attributes, &clock);
#endif
    enter_model();
    check_access(READ, attributes, attributes != NULL ? sizeof *attributes : 0, CALLER);
    initialise(CONDITION, cond, CALLER)->type = (int)clock;
    leave_model();
    return REAL(pthread_cond_init(cond, attributes));
}

MODELLED(int, pthread_cond_destroy, (pthread_cond_t * cond))
{
    destroy_object(CONDITION, cond, CALLER);
    *(unsigned char *)cond = POISON;
    return 0;
}

MODELLED(int, pthread_cond_signal, (pthread_cond_t * cond))
{
    return wake_waiters(cond, SIGNAL, CALLER);
}

MODELLED(int, pthread_cond_broadcast, (pthread_cond_t * cond))
{
    return wake_waiters(cond, BROADCAST, CALLER);
}

MODELLED(int, pthread_cond_wait, (pthread_cond_t * cond, pthread_mutex_t *mutex))
{
    return wait_on(cond, mutex, NULL, CALLER);
}

MODELLED(int, pthread_cond_timedwait,
         (pthread_cond_t * cond, pthread_mutex_t *mutex, const struct timespec *end))
{
    return wait_on(cond, mutex, end, CALLER);
}

MODELLED(int, pthread_cond_clockwait,
         (pthread_cond_t * cond, pthread_mutex_t *mutex, int clock, const struct timespec *end))
{
    return wait_until(cond, mutex, deadline_at(clock, end, CALLER), CALLER);
}

MODELLED(int, pthread_cond_timedwait_relative_np,
         (pthread_cond_t * cond, pthread_mutex_t *mutex, const struct timespec *length))
{
    return wait_until(cond, mutex, deadline_in(length, CALLER), CALLER);
}
