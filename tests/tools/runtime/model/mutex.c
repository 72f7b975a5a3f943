/* Mutexes of every type, and spin locks. */
#define _GNU_SOURCE
#include "model.h"

#include <errno.h>
#include <sched.h>

#ifdef TOOL_valgrind
#include <valgrind/helgrind.h>
#endif

static bool is_available(const thread *t)
{
    const object *lock = t->next.object;
    return lock->holder == NULL || (lock->holder == t && lock->type == PTHREAD_MUTEX_RECURSIVE);
}

int acquire(object *mutex)
{
    if (mutex->robustness == UNUSABLE)
        return ENOTRECOVERABLE;
    world->now.lock_handovers += mutex->last_holder != NULL && mutex->last_holder != me;
    mutex->last_holder = mutex->holder = me;
    mutex->count++;
    hold(mutex);
    take_order(&mutex->released);
    return mutex->robustness == OWNER_DIED ? EOWNERDEAD : 0;
}

void release_mutex(object *mutex)
{
    if (--mutex->count == 0)
        mutex->holder = NULL;
    let_go(mutex);
    give_order(&mutex->released);
}

int lock_in_model(object_kind kind, void *address, time_limit limit, hook_site at)
{
    enter_model();
    object *lock = object_at(kind, address, at);
    step next = {.op = LOCK, .object = lock, .at = at};
    if (limit.kind != NO_LIMIT) /* it can see a lock being held, however short the time */
        ask_for_steps(UNLOCKS);
    int error = EDEADLK;
    if (lock->holder != me || lock->type != PTHREAD_MUTEX_ERRORCHECK || limit.kind == NO_WAITING) {
        error = wait_for(next, (blocker){.until = is_available, .limit = limit});
        if (error == 0) {
            error = acquire(lock);
        } else {
            next.op = error == EBUSY ? FIND_BUSY : TIME_OUT;
            me->found_busy = lock;
        }
        record(next);
        use_object(lock, at);
    }
    leave_model();
    return error;
}

bool checks_owner(const object *mutex)
{
    return mutex->type == PTHREAD_MUTEX_ERRORCHECK || mutex->type == PTHREAD_MUTEX_RECURSIVE ||
           mutex->robustness != NOT_ROBUST;
}

int unlock_in_model(object_kind kind, void *address, hook_site at)
{
    enter_model();
    object *lock = object_at(kind, address, at);
    step next = {.op = UNLOCK, .object = lock, .at = at};
    int error = lock->holder == me ? 0 : EPERM;
    if (error != 0 && !checks_owner(lock))
        misuse(next, "%m unlocks %o, which it does not hold.");
    if (error == 0) {
        if (are_steps(UNLOCKS))
            take_step(next);
        if (lock->robustness == OWNER_DIED)
            lock->robustness = UNUSABLE;
        record(next);
        release_mutex(lock);
        me->next.at = at;
    }
    leave_model();
    return error;
}

/* When a thread ends. Any other lock that it holds stays locked for ever. */
void abandon_locks(void)
{
    for (int i = me->locks_held - 1; i >= 0; i--) {
        object *lock = world->held[NUMBER_OF(me)][i];
        if (lock->robustness != NOT_ROBUST || lock->kind == ONCE) {
            lock->robustness = lock->kind == ONCE ? NOT_ROBUST : OWNER_DIED;
            release_mutex(lock);
        } else if (!world->now.is_program) {
            misuse((step){.object = lock}, "%m ends while it still holds %o.");
        }
    }
}

/* ---- Mutexes ---- */

int init_mutex(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes, hook_site at)
{
    enter_model();
    object *made = initialise(MUTEX, mutex, at);
    if (attributes != NULL) {
        check_access(READ, attributes, sizeof *attributes, at);
        pthread_mutexattr_gettype(attributes, &made->type);
#ifndef __APPLE__
        int robust;
        pthread_mutexattr_getrobust(attributes, &robust);
        made->robustness = robust == PTHREAD_MUTEX_ROBUST ? ROBUST : NOT_ROBUST;
#endif
    }
    leave_model();
    return REAL(pthread_mutex_init(mutex, attributes));
}

int destroy_mutex(pthread_mutex_t *mutex, hook_site at)
{
    destroy_object(MUTEX, mutex, at);
#ifdef TOOL_valgrind
    /* Helgrind takes glibc's last touches inside an unlock for a race with what follows here.
     * POSIX allows this destroy, and the model has just checked that nobody uses the mutex. */
    VALGRIND_HG_CLEAN_MEMORY(mutex, sizeof(pthread_mutex_t));
#endif
    int error = REAL(pthread_mutex_destroy(mutex));
    *(unsigned char *)mutex = POISON;
    return error;
}

int lock_mutex(pthread_mutex_t *mutex, time_limit limit, hook_site at)
{
    int error = lock_in_model(MUTEX, mutex, limit, at);
    if (!threads_are_real || (error != 0 && error != EOWNERDEAD))
        return error;
    /* A detector must see a try as a try, or it would report the order of the locks. */
    if (limit.kind == NO_LIMIT)
        pthread_mutex_lock(mutex);
    else
        while (pthread_mutex_trylock(mutex) == EBUSY)
            sched_yield(); /* its last holder is just unlocking it */
    return error;
}

int unlock_mutex(pthread_mutex_t *mutex, hook_site at)
{
    int error = unlock_in_model(MUTEX, mutex, at);
    return error != 0 ? error : REAL(pthread_mutex_unlock(mutex));
}

MODELLED(int, pthread_mutex_init, (pthread_mutex_t * mutex, const pthread_mutexattr_t *attributes))
{
    return init_mutex(mutex, attributes, CALLER);
}

MODELLED(int, pthread_mutex_destroy, (pthread_mutex_t * mutex))
{
    return destroy_mutex(mutex, CALLER);
}

MODELLED(int, pthread_mutex_lock, (pthread_mutex_t * mutex))
{
    return lock_mutex(mutex, FOR_EVER, CALLER);
}

MODELLED(int, pthread_mutex_trylock, (pthread_mutex_t * mutex))
{
    return lock_mutex(mutex, TRY_ONLY, CALLER);
}

MODELLED(int, pthread_mutex_timedlock, (pthread_mutex_t * mutex, const struct timespec *end))
{
    return lock_mutex(mutex, deadline_at(CLOCK_REALTIME, end, CALLER), CALLER);
}

MODELLED(int, pthread_mutex_clocklock,
         (pthread_mutex_t * mutex, int clock, const struct timespec *end))
{
    return lock_mutex(mutex, deadline_at(clock, end, CALLER), CALLER);
}

MODELLED(int, pthread_mutex_unlock, (pthread_mutex_t * mutex))
{
    return unlock_mutex(mutex, CALLER);
}

#ifndef __APPLE__

MODELLED(int, pthread_mutex_consistent, (pthread_mutex_t * mutex))
{
    enter_model();
    object *lock = object_at(MUTEX, mutex, CALLER);
    bool applies = lock->robustness == OWNER_DIED;
    if (applies)
        lock->robustness = ROBUST;
    leave_model();
    return applies ? REAL(pthread_mutex_consistent(mutex)) : EINVAL;
}

/* ---- Spin locks. Only their speed tells them from a mutex. ---- */

MODELLED(int, pthread_spin_init, (pthread_spinlock_t * lock, int shared))
{
    enter_model();
    initialise(SPIN_LOCK, (void *)lock, CALLER);
    leave_model();
    return REAL(pthread_spin_init(lock, shared));
}

MODELLED(int, pthread_spin_destroy, (pthread_spinlock_t * lock))
{
    destroy_object(SPIN_LOCK, (void *)lock, CALLER);
    return REAL(pthread_spin_destroy(lock));
}

MODELLED(int, pthread_spin_lock, (pthread_spinlock_t * lock))
{
    lock_in_model(SPIN_LOCK, (void *)lock, FOR_EVER, CALLER);
    return REAL(pthread_spin_lock(lock));
}

MODELLED(int, pthread_spin_trylock, (pthread_spinlock_t * lock))
{
    int error = lock_in_model(SPIN_LOCK, (void *)lock, TRY_ONLY, CALLER);
    return error != 0 ? error : REAL(pthread_spin_lock(lock));
}

MODELLED(int, pthread_spin_unlock, (pthread_spinlock_t * lock))
{
    unlock_in_model(SPIN_LOCK, (void *)lock, CALLER);
    return REAL(pthread_spin_unlock(lock));
}

#endif
