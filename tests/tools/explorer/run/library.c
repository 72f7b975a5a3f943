/* State that the C library or the system keeps for all threads. A call is a step, and its order
 * counts, unless it is known to use none. */
#define _GNU_SOURCE
#include "run.h"

#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

void use_shared_state(operation op, hook_site at)
{
    static uint64_t history; /* one for all, since two names may mean the same file */
    if (me == NULL)
        return;
    calls_in_a_row += op != READ_CLOCK;
    if (!is_alone(me))
        take_and_record((step){.op = op, .text = at.name, .at = at}, (blocker){0});
    if (op != READ_CLOCK) /* the time that it gives is in the history */
        share_history(&history);
}

void add_doubt(doubt added)
{
    if (run.last.doubted.code == NULL)
        run.last.doubted = added;
}

void doubt_that(const char *what, hook_site at)
{
    if (is_tested_code(at.code))
        add_doubt((doubt){.code = at.code, .what = what});
}

void doubt_call(hook_site at)
{
    if (is_tested_code(at.code) || run.is_program) /* which may have handed the function over */
        add_doubt((doubt){at.code, "uses memory that the explorer cannot see", .call = at.name});
}

/* stubs.h calls these two. */
void before_unseen_call(const char *name, const void *code, const void *frame);
void before_unseen_call(const char *name, const void *code, const void *frame)
{
    hook_site at = {.name = name, .code = code, .frame = frame};
    if (me == NULL)
        return;
    use_shared_state(CALL, at);
    doubt_call(at);
}

void before_inexact_call(const char *name, const void *code, const void *frame);
void before_inexact_call(const char *name, const void *code, const void *frame)
{
    (void)frame;
    name += strncmp(name, "__isoc", 6) == 0 ? strlen("__isoc99_") : 0;
    if (run.last.inexact.code == NULL)
        run.last.inexact = (doubt){code, "has a model that is not exact", .call = name};
}

void only_pretend(hook_site at)
{
    if (run.is_program)
        run.last.pretended = at.name;
}

/* NOLINTBEGIN: each is just as unsafe as the function that the program asked for */

/* ---- Random numbers. rand has a lock for its seed, and the others have none. ---- */

FORWARDED(int, rand, (void), (), use_shared_state(CALL, at))
FORWARDED(long, random, (void), (), use_shared_state(CALL, at))

MODELLED(void, srand, (unsigned seed))
{
    use_shared_state(CALL, CALLER);
    srand(seed);
}

MODELLED(void, srandom, (unsigned seed))
{
    use_shared_state(CALL, CALLER);
    srandom(seed);
}

static char shared_seed;
FORWARDED(double, drand48, (void), (), WRITES(&shared_seed))
FORWARDED(long, lrand48, (void), (), WRITES(&shared_seed))
FORWARDED(int, rand_r, (unsigned *seed), (seed), READS(seed), WRITES(seed))
FORWARDED(double, erand48, (unsigned short seed[3]), (seed),
          touch(WRITE, seed, 3 * sizeof *seed, &at))

/* ---- The environment has no lock either ---- */

FORWARDED(char *, getenv, (const char *name), (name), READS_TEXT(name), READS(&environ))
FORWARDED(int, unsetenv, (const char *name), (name), READS_TEXT(name), WRITES(&environ))
FORWARDED(int, setenv, (const char *name, const char *value, int replaces), (name, value, replaces),
          READS_TEXT(name), READS_TEXT(value), WRITES(&environ))
FORWARDED(int, putenv, (char *setting), (setting), WRITES(&environ), doubt_call(at))

/* ---- Dates. Those without _r return one buffer to all threads, which is a classic race. ---- */

static struct tm shared_date;
static char shared_text[26];

#define CONVERTS(name, from_type, to_type, buffer, also)                                           \
    FORWARDED(to_type, name##_r, (const from_type *from, to_type to), (from, to), READS(from),     \
              touch(WRITE, to, sizeof(buffer), &at))                                               \
    MODELLED(to_type, name, (const from_type *from))                                               \
    {                                                                                              \
        hook_site at = HERE_IN_PROGRAM;                                                            \
        READS(from), WRITES(&(buffer)), also;                                                      \
        return name##_r(from, (to_type)(void *)&(buffer));                                         \
    }

CONVERTS(gmtime, time_t, struct tm *, shared_date, (void)0)
CONVERTS(localtime, time_t, struct tm *, shared_date, READS(&environ))
CONVERTS(ctime, time_t, char *, shared_text, (READS(&environ), WRITES(&shared_date)))
CONVERTS(asctime, struct tm, char *, shared_text, (void)0)

/* ---- Calls that fill in an object ---- */

#define SETS(name, type) FORWARDED(int, name, (type * set), (set), WRITES(set))
#define ENDS(name, type) FORWARDED(int, name, (type * set), (set), READS(set), WRITES(set))
#define SETS_TO(name, type, value_type)                                                            \
    FORWARDED(int, name, (type * set, value_type value), (set, value), READS(set), WRITES(set))

SETS(pthread_attr_init, pthread_attr_t)
ENDS(pthread_attr_destroy, pthread_attr_t)
SETS(pthread_mutexattr_init, pthread_mutexattr_t)
ENDS(pthread_mutexattr_destroy, pthread_mutexattr_t)
SETS(pthread_condattr_init, pthread_condattr_t)
ENDS(pthread_condattr_destroy, pthread_condattr_t)
SETS(fegetenv, fenv_t)
SETS(sigemptyset, sigset_t)
SETS(sigfillset, sigset_t)
SETS_TO(sigaddset, sigset_t, int)
SETS_TO(sigdelset, sigset_t, int)
SETS_TO(pthread_attr_setdetachstate, pthread_attr_t, int)
SETS_TO(pthread_attr_setstacksize, pthread_attr_t, size_t)
SETS_TO(pthread_mutexattr_settype, pthread_mutexattr_t, int)
SETS_TO(pthread_condattr_setclock, pthread_condattr_t, clockid_t)
FORWARDED(int, pthread_attr_setstack, (pthread_attr_t * set, void *stack, size_t size),
          (set, stack, size), WRITES(set), only_pretend(at))
FORWARDED(int, pthread_attr_getstacksize, (const pthread_attr_t *from, size_t *size), (from, size),
          READS(from), WRITES(size))
FORWARDED(int, fesetenv, (const fenv_t *from), (from), if (from != FE_DFL_ENV) READS(from))
FORWARDED(int, __sched_cpucount, (size_t size, const cpu_set_t *set), (size, set),
          touch(READ, set, size, &at))
/* NOLINTEND */
