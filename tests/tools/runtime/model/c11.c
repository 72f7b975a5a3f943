/* C11's <threads.h>, which is pthreads under other names. macOS does not have it. */
#define _GNU_SOURCE
#include "model.h"

#ifndef __APPLE__

#include <errno.h>
#include <threads.h>

static int result(int error)
{
    switch (error) {
    case 0:
        return thrd_success;
    case EBUSY:
        return thrd_busy;
    case ETIMEDOUT:
        return thrd_timedout;
    default:
        return thrd_error;
    }
}

/* Unlike POSIX, C11 promises no error for a recursive mutex that the caller does not hold. */
static int result_of_unlocking(int error, hook_site at)
{
    if (error == EPERM) {
        enter_model();
        misuse((step){.at = at}, "%m unlocks or waits with a mutex that it does not hold.");
    }
    return result(error);
}

MODELLED(int, thrd_create, (thrd_t * id, thrd_start_t start, void *arg))
{
    return result(create_thread(id, NULL, (thread){.start_c11 = start, .arg = arg}, CALLER));
}

MODELLED(int, thrd_join, (thrd_t id, int *status))
{
    void *value = NULL;
    int error = join_thread(id, &value, FOR_EVER, CALLER);
    if (status != NULL) {
        check_access(WRITE, status, sizeof *status, CALLER);
        *status = (int)(intptr_t)value;
    }
    return result(error);
}

MODELLED(int, thrd_detach, (thrd_t id))
{
    return result(detach_thread(id, CALLER));
}

MODELLED(_Noreturn void, thrd_exit, (int status))
{
    exit_thread((void *)(intptr_t)status); /* NOLINT: thrd_join turns it back */
}

MODELLED(void, thrd_yield, (void))
{
    take_and_record((step){.op = YIELD, .at = CALLER}, (blocker){0});
}

MODELLED(int, thrd_sleep, (const struct timespec *length, struct timespec *left))
{
    (void)left;
    return sleep_until(deadline_in(length, CALLER), CALLER);
}

MODELLED(int, mtx_init, (pthread_mutex_t * mutex, int type))
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    if ((type & ~mtx_timed) == mtx_recursive)
        pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    return result(init_mutex(mutex, &attributes, CALLER));
}

MODELLED(void, mtx_destroy, (pthread_mutex_t * mutex))
{
    destroy_mutex(mutex, CALLER);
}

MODELLED(int, mtx_lock, (pthread_mutex_t * mutex))
{
    return result(lock_mutex(mutex, FOR_EVER, CALLER));
}

MODELLED(int, mtx_trylock, (pthread_mutex_t * mutex))
{
    return result(lock_mutex(mutex, TRY_ONLY, CALLER));
}

MODELLED(int, mtx_timedlock, (pthread_mutex_t * mutex, const struct timespec *end))
{
    return result(lock_mutex(mutex, deadline_at(CLOCK_REALTIME, end, CALLER), CALLER));
}

MODELLED(int, mtx_unlock, (pthread_mutex_t * mutex))
{
    return result_of_unlocking(unlock_mutex(mutex, CALLER), CALLER);
}

MODELLED(int, cnd_init, (pthread_cond_t * cond))
{
    enter_model();
    initialise(CONDITION, cond, CALLER);
    leave_model();
    return thrd_success;
}

MODELLED(void, cnd_destroy, (pthread_cond_t * cond))
{
    destroy_object(CONDITION, cond, CALLER);
    *(unsigned char *)cond = POISON;
}

MODELLED(int, cnd_signal, (pthread_cond_t * cond))
{
    return result(wake_waiters(cond, SIGNAL, CALLER));
}

MODELLED(int, cnd_broadcast, (pthread_cond_t * cond))
{
    return result(wake_waiters(cond, BROADCAST, CALLER));
}

MODELLED(int, cnd_wait, (pthread_cond_t * cond, pthread_mutex_t *mutex))
{
    return result_of_unlocking(wait_on(cond, mutex, NULL, CALLER), CALLER);
}

MODELLED(int, cnd_timedwait,
         (pthread_cond_t * cond, pthread_mutex_t *mutex, const struct timespec *end))
{
    return result_of_unlocking(wait_on(cond, mutex, end, CALLER), CALLER);
}

MODELLED(void, call_once, (pthread_once_t * once, void (*function)(void)))
{
    run_once(once, function, CALLER);
}

MODELLED(int, tss_create, (tss_t * key, tss_dtor_t destructor))
{
    return result(create_key(key, destructor, CALLER));
}

MODELLED(void, tss_delete, (tss_t key))
{
    delete_key(key, CALLER);
}

MODELLED(void *, tss_get, (tss_t key))
{
    return get_value(key, CALLER);
}

MODELLED(int, tss_set, (tss_t key, void *value))
{
    return result(set_value(key, value, CALLER));
}

#endif
