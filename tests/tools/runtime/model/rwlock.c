/* Read-write locks. As in glibc, a reader may pass a waiting writer unless the lock forbids it. */
#define _GNU_SOURCE
#include "model.h"

#include <errno.h>

#ifdef __GLIBC__
#define WRITERS_FIRST PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP
#else
#define WRITERS_FIRST (-1)
#endif

static bool may_write(const thread *t)
{
    return t->next.object->holder == NULL && t->next.object->count == 0;
}

static bool may_read(const thread *reader)
{
    const object *lock = reader->next.object;
    if (lock->type == WRITERS_FIRST && lock->count > 0) {
        FOR_EACH_THREAD (t)
            if (t->next.op == LOCK && t->next.object == lock &&
                t->blocked_by.limit.kind != NO_WAITING)
                return false;
    }
    return lock->holder == NULL;
}

static int take(step next, time_limit limit)
{
    object *lock = next.object;
    if (holds(me, lock) && limit.kind != NO_WAITING)
        doubt_that("locks again what it holds, which can block for ever", next.at);
    if (lock->holder == me && limit.kind != NO_WAITING)
        return EDEADLK;
    if (limit.kind != NO_LIMIT)
        ask_for_steps(UNLOCKS);
    if (lock->type == WRITERS_FIRST && next.op == LOCK) /* merely waiting has an effect */
        take_step((step){.op = GO_ON, .at = next.at});
    int error = wait_for(next, (blocker){next.op == LOCK ? may_write : may_read, limit, false});
    if (error != 0) {
        next.op = error == EBUSY ? FIND_BUSY : TIME_OUT;
        me->found_busy = lock;
    } else {
        hold(lock);
        take_order(&lock->released);
        if (next.op == LOCK) {
            lock->holder = me;
            take_order(&lock->released_by_readers);
        } else if (lock->count++ > 0 && world->now.is_program) {
            doubt_that("joins another reader, and a waiting writer could block that", next.at);
        }
    }
    record(next);
    use_object(lock, next.at);
    return error;
}

static int lock(pthread_rwlock_t *rwlock, operation how, time_limit limit, hook_site at)
{
    enter_model();
    int error = take((step){.op = how, .object = object_at(RWLOCK, rwlock, at), .at = at}, limit);
    leave_model();
    if (error != 0)
        return error;
    return REAL(how == LOCK ? pthread_rwlock_wrlock(rwlock) : pthread_rwlock_rdlock(rwlock));
}

MODELLED(int, pthread_rwlock_unlock, (pthread_rwlock_t * rwlock))
{
    enter_model();
    object *held = object_at(RWLOCK, rwlock, CALLER);
    step next = {.op = UNLOCK, .object = held, .at = CALLER};
    if (!holds(me, held))
        misuse(next, "%m unlocks %o, which it does not hold.");
    if (are_steps(UNLOCKS))
        take_step(next);
    record(next);
    let_go(held);
    give_order(held->holder == me ? &held->released : &held->released_by_readers);
    held->count -= held->holder != me;
    held->holder = NULL;
    leave_model();
    return REAL(pthread_rwlock_unlock(rwlock));
}

MODELLED(int, pthread_rwlock_init,
         (pthread_rwlock_t * rwlock, const pthread_rwlockattr_t *attributes))
{
    int preference = 0;
#ifdef __GLIBC__
    if (attributes != NULL)
        pthread_rwlockattr_getkind_np(attributes, &preference);
#endif
    enter_model();
    check_access(READ, attributes, attributes != NULL ? sizeof *attributes : 0, CALLER);
    initialise(RWLOCK, rwlock, CALLER)->type = preference;
    leave_model();
    return REAL(pthread_rwlock_init(rwlock, attributes));
}

MODELLED(int, pthread_rwlock_destroy, (pthread_rwlock_t * rwlock))
{
    destroy_object(RWLOCK, rwlock, CALLER);
    return REAL(pthread_rwlock_destroy(rwlock));
}

/* A call that waits for ever, one that only tries, and two with a deadline. */
#define FOUR_WAYS(kind, how)                                                                       \
    MODELLED(int, pthread_rwlock_##kind, (pthread_rwlock_t * rwlock))                              \
    {                                                                                              \
        return lock(rwlock, how, FOR_EVER, CALLER);                                                \
    }                                                                                              \
    MODELLED(int, pthread_rwlock_try##kind, (pthread_rwlock_t * rwlock))                           \
    {                                                                                              \
        return lock(rwlock, how, TRY_ONLY, CALLER);                                                \
    }                                                                                              \
    MODELLED(int, pthread_rwlock_timed##kind,                                                      \
             (pthread_rwlock_t * rwlock, const struct timespec *end))                              \
    {                                                                                              \
        return lock(rwlock, how, deadline_at(CLOCK_REALTIME, end, CALLER), CALLER);                \
    }                                                                                              \
    MODELLED(int, pthread_rwlock_clock##kind,                                                      \
             (pthread_rwlock_t * rwlock, int clock, const struct timespec *end))                   \
    {                                                                                              \
        return lock(rwlock, how, deadline_at(clock, end, CALLER), CALLER);                         \
    }

FOUR_WAYS(rdlock, READ_LOCK)
FOUR_WAYS(wrlock, LOCK)
