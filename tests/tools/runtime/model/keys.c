/* Things that are done once: for the process, and for each thread through a key. */
#define _GNU_SOURCE
#include "model.h"

#include <errno.h>

#define DESTRUCTOR_ROUNDS 4 /* PTHREAD_DESTRUCTOR_ITERATIONS */

static _Thread_local struct value {
    void *pointer;
    int generation; /* of the key that it was set for */
} values[MAX_KEYS];

/* Helgrind does not know pthread_once, so the detectors are shown a lock in its place. */
static void show_detectors(int (*lock)(pthread_rwlock_t *))
{
    static pthread_rwlock_t shown = PTHREAD_RWLOCK_INITIALIZER;
    if (threads_are_real && lock(&shown) == 0)
        pthread_rwlock_unlock(&shown);
}

static bool is_done(pthread_once_t *once, hook_site at)
{
    enter_model();
    const object *gate = object_at(ONCE, once, at);
    bool done = gate->type != 0;
    if (done)
        take_order(&gate->released_by_readers);
    observe(done);
    leave_model();
    if (done)
        show_detectors(pthread_rwlock_rdlock);
    return done;
}

/* While the function runs, other callers wait as they would for a mutex. */
int run_once(pthread_once_t *once, void (*function)(void), hook_site at)
{
    if (is_done(once, at))
        return 0;
    enter_model();
    bool has_ended_inside = me->cancel_disabled && object_at(ONCE, once, at)->holder == me;
    leave_model();
    if (!has_ended_inside) /* or else a cleanup handler is trying again */
        lock_in_model(ONCE, once, FOR_EVER, at);
    if (!is_done(once, at)) {
        function();
        show_detectors(pthread_rwlock_wrlock);
        enter_model();
        object *gate = object_at(ONCE, once, at);
        gate->type = -1;
        give_order(&gate->released_by_readers);
        leave_model();
    }
    return unlock_in_model(ONCE, once, at);
}

MODELLED(int, pthread_once, (pthread_once_t * once, void (*function)(void)))
{
    return run_once(once, function, CALLER);
}

/* ---- Keys. The order of their uses can matter only in a program that deletes one. ---- */

static bool exists(pthread_key_t key, hook_site at)
{
    if (are_steps(QUIET_CALLS))
        use_shared_state(CALL, at);
    enter_model();
    bool found = key < MAX_KEYS && world->now.keys[key].exists;
    if (found && values[key].generation != world->now.keys[key].generation)
        values[key] = (struct value){NULL, world->now.keys[key].generation};
    observe(found);
    leave_model();
    return found;
}

int create_key(pthread_key_t *key, void (*destructor)(void *), hook_site at)
{
    if (are_steps(QUIET_CALLS) || world->now.is_program) /* destructors run in this order */
        use_shared_state(CALL, at);
    check_access(WRITE, key, sizeof *key, at);
    enter_model();
    pthread_key_t made = 0;
    while (made < MAX_KEYS && world->now.keys[made].exists)
        made++;
    if (made == MAX_KEYS)
        fail_as(NOT_CHECKED, "The limit is %d keys at a time.", MAX_KEYS);
    world->now.keys[made].exists = true;
    world->now.keys[made].generation++;
    world->now.keys[made].destructor = destructor;
    observe((int64_t)made);
    leave_model();
    *key = made;
    return 0;
}

int delete_key(pthread_key_t key, hook_site at)
{
    ask_for_steps(QUIET_CALLS);
    if (!exists(key, at))
        return EINVAL;
    enter_model();
    world->now.keys[key].exists = false;
    leave_model();
    return 0;
}

void *get_value(pthread_key_t key, hook_site at)
{
    return exists(key, at) ? values[key].pointer : NULL;
}

int set_value(pthread_key_t key, const void *value, hook_site at)
{
    if (!exists(key, at))
        return EINVAL;
    check_access(WRITE, &values[key].pointer, sizeof value, at);
    values[key].pointer = (void *)value;
    return 0;
}

void run_key_destructors(void)
{
    bool any_ran = true;
    for (int round = 0; round < DESTRUCTOR_ROUNDS && any_ran; round++) {
        any_ran = false;
        for (pthread_key_t key = 0; key < MAX_KEYS; key++) {
            if (values[key].pointer == NULL)
                continue;
            void *value = get_value(key, (hook_site){.name = "a key's destructor"});
            if (value == NULL || world->now.keys[key].destructor == NULL)
                continue;
            values[key].pointer = NULL;
            world->now.keys[key].destructor(value);
            any_ran = true;
        }
    }
}

MODELLED(int, pthread_key_create, (pthread_key_t * key, void (*destructor)(void *)))
{
    return create_key(key, destructor, CALLER);
}

MODELLED(int, pthread_key_delete, (pthread_key_t key))
{
    return delete_key(key, CALLER);
}

MODELLED(void *, pthread_getspecific, (pthread_key_t key))
{
    return get_value(key, CALLER);
}

MODELLED(int, pthread_setspecific, (pthread_key_t key, const void *value))
{
    return set_value(key, value, CALLER);
}
