/* Semaphores, with and without a name. macOS has no sem_init, so there they are left alone. */
#define _GNU_SOURCE
#include "model.h"

#ifndef __APPLE__

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MAX_NAMED 32

/* No other process can open them, and none is left over from an earlier run. */
static struct named {
    char name[64]; /* empty once unlinked */
    sem_t semaphore;
    int opened;      /* and not closed */
    order last_call; /* the C library has a lock round these calls */
} named[MAX_NAMED];
static int named_count;

/* Unlike the pthread calls, these report through errno. */
static int result(int error)
{
    if (error == 0)
        return 0;
    errno = error;
    return -1;
}

static bool is_positive(const thread *t)
{
    return t->next.object->count > 0;
}

static int init(sem_t *semaphore, unsigned value, hook_site at)
{
    if (value > SEM_VALUE_MAX)
        return result(EINVAL);
    initialise(SEMAPHORE, semaphore, at)->count = (int)value;
    return REAL(sem_init(semaphore, 0, value));
}

static object *semaphore_at(sem_t *semaphore, hook_site at)
{
    step about = {.object = object_at(SEMAPHORE, semaphore, at), .at = at};
    for (const struct named *each = named; each < named + named_count; each++)
        if (&each->semaphore == semaphore && each->opened == 0)
            misuse(about, "%m uses %o after its last sem_close.");
    return about.object;
}

static int decrement(sem_t *semaphore, time_limit limit, hook_site at)
{
    enter_model();
    step next = {.op = DECREMENT, .object = semaphore_at(semaphore, at), .at = at};
    bool may_wait = limit.kind != NO_WAITING;
    int error = wait_for(next, (blocker){is_positive, limit, .is_cancellation_point = may_wait});
    if (error == 0) {
        next.number = --next.object->count;
        take_order(&next.object->released);
    } else {
        next.op = error == EBUSY ? FIND_BUSY : TIME_OUT;
    }
    world->now.wakeups += may_wait;
    record(next);
    use_object(next.object, at);
    leave_model();
    return error != 0 ? result(error == EBUSY ? EAGAIN : error) : REAL(sem_wait(semaphore));
}

MODELLED(int, sem_init, (sem_t * semaphore, int shared, unsigned value))
{
    (void)shared;
    enter_model();
    int status = init(semaphore, value, CALLER);
    leave_model();
    return status;
}

MODELLED(int, sem_destroy, (sem_t * semaphore))
{
    destroy_object(SEMAPHORE, semaphore, CALLER);
    return REAL(sem_destroy(semaphore));
}

MODELLED(int, sem_wait, (sem_t * semaphore))
{
    return decrement(semaphore, FOR_EVER, CALLER);
}

MODELLED(int, sem_trywait, (sem_t * semaphore))
{
    return decrement(semaphore, TRY_ONLY, CALLER);
}

MODELLED(int, sem_timedwait, (sem_t * semaphore, const struct timespec *end))
{
    return decrement(semaphore, deadline_at(CLOCK_REALTIME, end, CALLER), CALLER);
}

MODELLED(int, sem_clockwait, (sem_t * semaphore, int clock, const struct timespec *end))
{
    return decrement(semaphore, deadline_at(clock, end, CALLER), CALLER);
}

MODELLED(int, sem_post, (sem_t * semaphore))
{
    enter_model();
    step next = {.op = POST, .object = semaphore_at(semaphore, CALLER), .at = CALLER};
    next.number = -1; /* not known yet */
    take_step(next);
    use_object(next.object, next.at);
    bool overflows = next.object->count == SEM_VALUE_MAX;
    next.number = next.object->count += !overflows;
    record(next);
    give_order(&next.object->released);
    leave_model();
    return overflows ? result(EOVERFLOW) : REAL(sem_post(semaphore));
}

MODELLED(int, sem_getvalue, (sem_t * semaphore, int *value))
{
    enter_model();
    step next = {.op = GET_VALUE, .object = semaphore_at(semaphore, CALLER), .at = CALLER};
    take_step(next);
    next.number = next.object->count;
    record(next);
    check_access(WRITE, value, sizeof *value, next.at);
    leave_model();
    *value = (int)next.number;
    return 0;
}

static struct named *find(const char *name)
{
    for (int i = 0; i < named_count; i++)
        if (strncmp(named[i].name, name, sizeof named[i].name - 1) == 0)
            return &named[i];
    return NULL;
}

MODELLED(sem_t *, sem_open, (const char *name, int flags, ...))
{
    use_shared_state(CALL, CALLER);
    check_access(READ, name, strlen(name) + 1, CALLER);
    enter_model();
    struct named *found = find(name);
    int error = found != NULL && (flags & O_CREAT) && (flags & O_EXCL) ? EEXIST : 0;
    if (found == NULL && !(flags & O_CREAT)) {
        error = ENOENT;
    } else if (found == NULL) {
        if (named_count == MAX_NAMED)
            fail_as(NOT_CHECKED, "The limit is %d named semaphores.", MAX_NAMED);
        found = &named[named_count++];
        snprintf(found->name, sizeof found->name, "%s", name);
        va_list rest;
        va_start(rest, flags);
        (void)va_arg(rest, int); /* the mode */
        error = init(&found->semaphore, va_arg(rest, unsigned), CALLER) == 0 ? 0 : errno;
        va_end(rest);
    }
    if (error == 0) {
        found->opened++;
        take_order(&found->last_call);
        give_order(&found->last_call);
    }
    leave_model();
    return result(error) == 0 ? &found->semaphore : SEM_FAILED;
}

MODELLED(int, sem_unlink, (const char *name))
{
    use_shared_state(CALL, CALLER);
    check_access(READ, name, strlen(name) + 1, CALLER);
    enter_model();
    struct named *found = find(name);
    if (found != NULL)
        found->name[0] = '\0';
    leave_model();
    return result(found != NULL ? 0 : ENOENT);
}

MODELLED(int, sem_close, (sem_t * semaphore))
{
    use_shared_state(CALL, CALLER);
    enter_model();
    struct named *found = named;
    while (found < named + named_count && &found->semaphore != semaphore)
        found++;
    bool is_open = found < named + named_count && found->opened > 0;
    if (is_open) {
        take_order(&found->last_call);
        if (--found->opened == 0) /* which ends its memory */
            check_access(WRITE, semaphore, 1, CALLER);
        give_order(&found->last_call);
    }
    leave_model();
    return result(is_open ? 0 : EINVAL);
}

#endif
