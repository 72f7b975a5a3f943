/* From the address of a mutex, a semaphore or the like to the object that models it. */
#define _GNU_SOURCE
#include "model.h"

#include <semaphore.h>
#include <string.h>

/* Without real threads the program's bytes are not needed, so they hold the object's number.
 * That also shows when the program has written over an object, or copied it. */
#define STAMP 0xC0DE0000U
#define NUMBER_BITS 0xFFFFU

static const size_t sizes[BARRIER + 1] = {
    [MUTEX] = sizeof(pthread_mutex_t),        [RWLOCK] = sizeof(pthread_rwlock_t),
    [CONDITION] = sizeof(pthread_cond_t),     [SEMAPHORE] = sizeof(sem_t),
#ifndef __APPLE__
    [SPIN_LOCK] = sizeof(pthread_spinlock_t), [BARRIER] = sizeof(pthread_barrier_t),
#endif
};

/* The bytes after the number hold POISON. */
static void check_intact(const object *found, const uint8_t *bytes, hook_site at)
{
    bool is_checked = !threads_are_real && world->now.is_program;
    for (size_t i = sizeof(uint32_t); is_checked && i < sizes[found->kind]; i++)
        if (bytes[i] != POISON)
            misuse((step){.object = (object *)found, .at = at},
                   "%m uses %o, which has been written over.");
}

object *known_object(const void *address)
{
    if (!threads_are_real) {
        uint32_t stamp;
        memcpy(&stamp, address, sizeof stamp);
        return stamp - STAMP < (uint32_t)world->now.objects ? &world->objects[stamp & NUMBER_BITS]
                                                            : NULL;
    }
    for (int i = world->now.objects - 1; i >= 0; i--)
        if (world->objects[i].address == address && !world->objects[i].destroyed)
            return &world->objects[i];
    return NULL;
}

static object *add_object(object_kind kind, void *address, hook_site at)
{
    if (world->now.objects == MAX_OBJECTS)
        fail_as(NOT_CHECKED, "The limit is %d locks and similar objects in one run.", MAX_OBJECTS);
    uint32_t stamp = STAMP + (uint32_t)world->now.objects;
    if (!threads_are_real) {
        memset(address, POISON, sizes[kind]);
        memcpy(address, &stamp, sizeof stamp);
    }
    object *added = &world->objects[world->now.objects++];
    *added = (object){.kind = kind, .address = address, .first_use = at};
    if ((uintptr_t)address % sizeof(int) != 0)
        misuse((step){.object = added, .at = at},
               "%m uses %o, which is not aligned. Is it in a packed struct?");
    if (kind == MUTEX)
        added->type = PTHREAD_MUTEX_DEFAULT;
    if (kind == CONDITION)
        added->type = CLOCK_REALTIME;
    return added;
}

#define HOLDS(address, type, initialiser)                                                          \
    (memcmp(address, (type[]){initialiser}, sizeof(type)) == 0)

/* The type that its static initialiser gave it, or -1 if it has had none. */
static int initial_type(object_kind kind, const void *address)
{
    /* NOLINTBEGIN: every byte of an initialiser is set */
    if (kind == MUTEX && HOLDS(address, pthread_mutex_t, PTHREAD_MUTEX_INITIALIZER))
        return PTHREAD_MUTEX_DEFAULT;
#ifdef __GLIBC__
    if (kind == MUTEX && HOLDS(address, pthread_mutex_t, PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP))
        return PTHREAD_MUTEX_RECURSIVE;
    if (kind == MUTEX && HOLDS(address, pthread_mutex_t, PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP))
        return PTHREAD_MUTEX_ERRORCHECK;
    if (kind == MUTEX && HOLDS(address, pthread_mutex_t, PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP))
        return PTHREAD_MUTEX_DEFAULT;
    if (kind == RWLOCK &&
        HOLDS(address, pthread_rwlock_t, PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP))
        return PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
#endif
    if (kind == CONDITION && HOLDS(address, pthread_cond_t, PTHREAD_COND_INITIALIZER))
        return CLOCK_REALTIME;
    if (kind == RWLOCK && HOLDS(address, pthread_rwlock_t, PTHREAD_RWLOCK_INITIALIZER))
        return 0;
    return kind == ONCE && HOLDS(address, pthread_once_t, PTHREAD_ONCE_INIT) ? 0 : -1;
    /* NOLINTEND */
}

/* One that no init call has set up. */
static object *adopt(object_kind kind, void *address, hook_site at)
{
    check_access(READ, address, sizes[kind], at);
    FOR_EACH_THREAD (t)
        for (int i = 0; i < t->locks_held; i++)
            if (world->held[NUMBER_OF(t)][i]->address == address)
                doubt_that("uses a lock that was written over while a thread held it", at);
    int type = initial_type(kind, address);
    /* Zeroed memory happens to work on Linux. A program may rely on that, but the code under a test
     * may not. */
    bool only_zeroed = !world->now.is_program && kind != ONCE && was_never_written(address);
    /* Until now a copy of it looked unused, so this must race with a copy. Every use reads byte 0.
     */
    size_t size = kind == ONCE ? sizeof(pthread_once_t) : sizes[kind];
    if (world->now.is_program && type >= 0)
        check_access(STORE, (char *)address + 1, size - 1, at);
    object *adopted = add_object(kind, address, at);
    adopted->type = type;
    if (type < 0)
        misuse((step){.object = adopted, .at = at},
               "%m uses %o, which is destroyed, freed or not initialised.");
    if (only_zeroed)
        misuse((step){.object = adopted, .at = at},
               "%m uses %o, which was never initialised.\n"
               "Call its init function once, or give it a PTHREAD_..._INITIALIZER.");
    return adopted;
}

object *object_at(object_kind kind, void *address, hook_site at)
{
    if (address == NULL)
        misuse((step){.at = at}, "%m passes NULL in place of a lock or a similar object.");
    check_access(READ, address, 1, at);
    object *found = known_object(address);
    if (found == NULL || found->kind != kind)
        return adopt(kind, address, at);
    check_intact(found, address, at);
    if (!threads_are_real && world->now.is_program &&
        kind != ONCE) /* a stray write races with it */
        check_access(LOAD, (char *)address + 1, sizes[kind] - 1, at);
    if (found->address == address)
        return found;
    object *copy = add_object(kind, address, at); /* as in glibc, it is a separate one */
    doubt_that("uses a copy of a lock or a similar object", at);
    copy->type = found->type;
    copy->count = kind == SEMAPHORE ? found->count : 0;
    return copy;
}

/* After a wait, during which another thread may have freed it. */
void use_object(const object *used, hook_site at)
{
    check_access(READ, used->address, 1, at);
    if (!used->destroyed)
        check_intact(used, used->address, at);
}

/* A waiter still uses a condition variable or a barrier after it is woken. Only destroy waits for
 * that to end. In a test, forget_objects_in checks each free. */
void leave_object(object *left, hook_site at)
{
    if (!world->now.is_program)
        return;
    if (!left->destroyed)
        use_object(left, at);
    give_order(&left->released_by_readers);
}

static bool is_using(const thread *t, const object *used, bool is_waited_for)
{
    bool is_woken = (t->next.op == WAKE || t->next.op == PASS_BARRIER) && t->woken != NOTHING;
    return (t->next.object == used && !(is_woken && is_waited_for)) || t->next.mutex == used;
}

static void forget(object *gone, const char *verb, hook_site at)
{
    FOR_EACH_THREAD (t) {
        step about = {.object = gone, .other = t, .text = verb, .at = at};
        if (holds(t, gone))
            misuse(about, "%m %s %o while %t holds it.");
        if (t != me && is_using(t, gone, strcmp(verb, "destroys") == 0))
            misuse(about, "%m %s %o while %t still uses it.");
    }
    gone->destroyed = true;
}

void forget_objects_in(const void *start, size_t size, hook_site at)
{
    for (object *o = world->objects; o < world->objects + world->now.objects; o++)
        if (!o->destroyed && (uintptr_t)o->address - (uintptr_t)start < size)
            forget(o, "frees", at);
}

object *initialise(object_kind kind, void *address, hook_site at)
{
    if (address == NULL)
        misuse((step){.at = at}, "%m passes NULL in place of a lock or a similar object.");
    if (are_steps(ACCESSES))
        take_step((step){.op = WRITE, .number = (intptr_t)address, .at = at});
    check_access(WRITE, address, sizes[kind], at);
    object *old = known_object(address);
    if (old != NULL && old->address == address) {
        if (world->now.is_program && !old->destroyed)
            doubt_that("initialises a lock or a similar object that was not destroyed", at);
        forget(old, "initialises", at);
    }
    object *added = add_object(kind, address, at);
    record((step){.op = INITIALISE, .object = added, .at = at});
    return added;
}

/* The caller then destroys the real one, if there is one, and spoils its first byte. */
void destroy_object(object_kind kind, void *address, hook_site at)
{
    enter_model();
    step next = {.op = DESTROY, .object = object_at(kind, address, at), .at = at};
    if (!is_alone(me))
        take_step(next);
    record(next);
    forget(next.object, "destroys", at);
    if (kind == CONDITION || kind == BARRIER)
        take_order(&next.object->released_by_readers);
    check_access(WRITE, address, 1, at);
    if (!threads_are_real)
        memset(address, POISON, sizeof(uint32_t));
    leave_model();
}

void name_lock(const void *lock, const char *name)
{
    enter_model();
    object_at(MUTEX, (void *)lock, (hook_site){0})->name = name;
    leave_model();
}

/* ---- Who holds what ---- */

void hold(object *lock)
{
    if (me->locks_held == MAX_HELD)
        fail_as(NOT_CHECKED, "The limit is %d locks held by one thread at once.", MAX_HELD);
    world->held[NUMBER_OF(me)][me->locks_held++] = lock;
    me->found_busy = NULL;
}

void let_go(object *lock)
{
    object **held = world->held[NUMBER_OF(me)];
    int place = --me->locks_held;
    while (held[place] != lock)
        place--;
    for (; place < me->locks_held; place++)
        held[place] = held[place + 1];
}

bool holds(const thread *t, const object *lock)
{
    for (int i = 0; i < t->locks_held; i++)
        if (world->held[NUMBER_OF(t)][i] == lock)
            return true;
    return false;
}
