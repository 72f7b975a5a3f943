/* Calls whose real answer would be the same for all fibers, or would differ between machines. */
#define _GNU_SOURCE
#include "run.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PROCESSORS 2
#define PROCESS_ID 1000
#define NAME_SIZE 16

struct traits {
    sigset_t blocked;
    char name[NAME_SIZE];
};

#define TRAITS_OF(t) (((struct traits *)START_OF(TRAITS))[NUMBER_OF(t)])

void inherit_traits(const thread *child)
{
    reserve(TRAITS, MAX_THREADS * sizeof(struct traits));
    TRAITS_OF(child) = me != NULL ? TRAITS_OF(me) : (struct traits){.name = "program"};
}

/* No signal is ever sent, so a mask is only something to remember. */
MODELLED(int, pthread_sigmask, (int how, const sigset_t *set, sigset_t *old))
{
    check_access(READ, set, set != NULL, CALLER);
    check_access(WRITE, old, old != NULL ? sizeof *old : 0, CALLER);
    sigset_t *mask = &TRAITS_OF(me).blocked;
    sigset_t before = *mask;
    if (set != NULL && how == SIG_SETMASK)
        *mask = *set;
    for (int number = 1; number < NSIG && set != NULL && how != SIG_SETMASK; number++)
        if (sigismember(set, number) == 1)
            (how == SIG_BLOCK ? sigaddset : sigdelset)(mask, number);
    if (old != NULL)
        *old = before;
    return 0;
}

__typeof__(sigprocmask) model_sigprocmask __attribute__((alias("model_pthread_sigmask")));

/* Nor is a handler ever called. */
static struct sigaction actions[NSIG];

MODELLED(int, sigaction, (int number, const struct sigaction *action, struct sigaction *old))
{
    use_shared_state(CALL, CALLER);
    check_access(READ, action, action != NULL ? sizeof *action : 0, CALLER);
    check_access(WRITE, old, old != NULL ? sizeof *old : 0, CALLER);
    struct sigaction *current = &actions[(unsigned)number % NSIG];
    struct sigaction before = *current;
    if (action != NULL)
        *current = *action;
    if (old != NULL)
        *old = before;
    return 0;
}

MODELLED(sighandler_t, signal, (int number, sighandler_t handler))
{
    use_shared_state(CALL, CALLER);
    sighandler_t old = actions[(unsigned)number % NSIG].sa_handler;
    actions[(unsigned)number % NSIG] = (struct sigaction){.sa_handler = handler};
    return old;
}

/* Its name in strict C. */
__typeof__(model_signal) model___sysv_signal __attribute__((alias("model_signal")));

static char *name_of(pthread_t id, hook_site at)
{
    const thread *named = thread_with(id, at);
    if (named != me)
        doubt_that("uses the name of another thread, which may have ended", at);
    return TRAITS_OF(named).name;
}

MODELLED(int, pthread_setname_np, (pthread_t id, const char *name))
{
    if (read_string(name, TO_THE_END, CALLER) >= NAME_SIZE)
        return ERANGE;
    snprintf(name_of(id, CALLER), NAME_SIZE, "%s", name);
    return 0;
}

MODELLED(int, pthread_getname_np, (pthread_t id, char *name, size_t size))
{
    snprintf(name, size, "%s", name_of(id, CALLER));
    check_access(WRITE, name, size > 0 ? strlen(name) + 1 : 0, CALLER);
    return size < NAME_SIZE ? ERANGE : 0;
}

MODELLED(int, prctl, (int option, char *name))
{
    char *own = name_of(me->id, CALLER);
    if (option != PR_SET_NAME && option != PR_GET_NAME)
        refuse_call("prctl", __builtin_return_address(0));
    snprintf(option == PR_SET_NAME ? own : name, NAME_SIZE, "%s",
             option == PR_SET_NAME ? name : own);
    check_access(option == PR_SET_NAME ? READ : WRITE, name, strlen(own), CALLER);
    return 0;
}

MODELLED(int, pthread_getattr_np, (pthread_t id, pthread_attr_t *attributes))
{
    const thread *t = thread_with(id, CALLER);
    pthread_attr_init(attributes);
    pthread_attr_setdetachstate(attributes,
                                t->detached ? PTHREAD_CREATE_DETACHED : PTHREAD_CREATE_JOINABLE);
    return pthread_attr_setstack(attributes, (void *)(top_of_stack(t) - stack_size_of(t)),
                                 stack_size_of(t));
}

/* ---- The machine ---- */

MODELLED(long, sysconf, (int name))
{
    return name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF ? PROCESSORS
                                                                        : sysconf(name);
}

MODELLED(int, sched_getaffinity, (uintptr_t id, size_t size, cpu_set_t *processors))
{
    (void)id;
    check_access(WRITE, processors, size, CALLER);
    CPU_ZERO_S(size, processors);
    for (size_t i = 0; i < PROCESSORS; i++)
        CPU_SET_S(i, size, processors);
    return 0;
}

MODELLED(int, pthread_getaffinity_np, (uintptr_t id, size_t size, cpu_set_t *processors))
{
    return model_sched_getaffinity(id, size, processors);
}

MODELLED(int, sched_getparam, (int id, struct sched_param *parameters))
{
    (void)id;
    *parameters = (struct sched_param){0};
    return 0;
}

MODELLED(int, pthread_getschedparam, (pthread_t id, int *policy, struct sched_param *parameters))
{
    (void)id;
    check_access(WRITE, policy, sizeof *policy, CALLER);
    *policy = SCHED_OTHER;
    return model_sched_getparam(0, parameters);
}

MODELLED(int, pthread_getcpuclockid, (pthread_t id, clockid_t *clock))
{
    (void)id;
    *clock = CLOCK_THREAD_CPUTIME_ID;
    return 0;
}

#define ALWAYS(name, value)                                                                        \
    MODELLED(int, name, (void))                                                                    \
    {                                                                                              \
        return value;                                                                              \
    }

ALWAYS(get_nprocs, PROCESSORS)
ALWAYS(getpid, PROCESS_ID)
ALWAYS(gettid, PROCESS_ID + NUMBER_OF(me))
ALWAYS(sched_getscheduler, SCHED_OTHER)
ALWAYS(getpriority, 0)

/* Priorities and processors only make some orders likelier, and the explorer tries them all. */
#define PRETENDED(name) ALWAYS(name, (only_pretend(CALLER), 0))
PRETENDED(setpriority)
PRETENDED(sched_setaffinity)
PRETENDED(pthread_setaffinity_np)
PRETENDED(pthread_setschedparam)

MODELLED(int, sched_getcpu, (void))
{
    doubt_that("asks for its processor, which can change at any moment", CALLER);
    return 0;
}

/* Any other locale would be loaded again in each run, and never unloaded. */
MODELLED(const char *, setlocale, (void))
{
    doubt_call(CALLER);
    return "C";
}

MODELLED(long, syscall, (long number))
{
    if (number != SYS_gettid)
        refuse_call("syscall", __builtin_return_address(0));
    return model_gettid();
}
