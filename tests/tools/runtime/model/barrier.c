/* Barriers, which macOS does not have. */
#define _GNU_SOURCE
#include "model.h"

#ifndef __APPLE__

#include <errno.h>
#include <limits.h>

static bool is_released(const thread *t)
{
    return t->woken == PASS_BARRIER;
}

/* The last to arrive tells each of the others what all of them have done. */
static void release_all(object *barrier)
{
    barrier->count = 0;
    take_order(&barrier->released);
    FOR_EACH_THREAD (t) {
        if (t->next.op == PASS_BARRIER && t->next.object == barrier && !is_released(t)) {
            t->woken = PASS_BARRIER;
            give_order(&t->news);
        }
    }
}

MODELLED(int, pthread_barrier_wait, (pthread_barrier_t * address))
{
    enter_model();
    object *barrier = object_at(BARRIER, address, CALLER);
    step next = {.op = ARRIVE, .object = barrier, .at = CALLER};
    take_step(next);
    use_object(barrier, next.at);
    record(next);
    give_order(&barrier->released);

    next.op = PASS_BARRIER;
    bool is_last = ++barrier->count == barrier->type;
    if (is_last) {
        release_all(barrier);
    } else {
        me->woken = NOTHING;
        wait_for(next, (blocker){.until = is_released});
        take_order(&me->news);
    }
    leave_object(barrier, next.at);
    record(next);
    leave_model();
    if (threads_are_real)
        return pthread_barrier_wait(address);
    return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

MODELLED(int, pthread_barrier_init,
         (pthread_barrier_t * address, const pthread_barrierattr_t *attributes, unsigned size))
{
    check_access(READ, attributes, attributes != NULL ? sizeof *attributes : 0, CALLER);
    if (size == 0 || size >= INT_MAX)
        return EINVAL;
    enter_model();
    initialise(BARRIER, address, CALLER)->type = (int)size;
    leave_model();
    return REAL(pthread_barrier_init(address, attributes, size));
}

MODELLED(int, pthread_barrier_destroy, (pthread_barrier_t * address))
{
    destroy_object(BARRIER, address, CALLER);
    return REAL(pthread_barrier_destroy(address));
}

#endif
