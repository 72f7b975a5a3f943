/* The clocks, and sleeping on them. In a test they move only when told to. In a program they jump
 * to the end of a sleep when the sleeper's turn comes. */
#define _GNU_SOURCE
#include "model.h"

#include <sys/time.h>

/* Far apart, so that mixing the clocks shows; a nanosecond short of a whole second, so that a
 * forgotten carry shows. */
#define MONOTONIC_START (1000 * SECONDS - 1)
#define WALL_START (1700000000 * SECONDS - 1)
#define PUNCTUAL_WAITS 10

static bool is_wall_clock(int clock)
{
#ifdef __linux__
    if (clock == CLOCK_REALTIME_COARSE || clock == CLOCK_REALTIME_ALARM || clock == CLOCK_TAI)
        return true;
#endif
    return clock == CLOCK_REALTIME;
}

static bool is_processor_time(int clock)
{
    return clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
}

static int64_t clock_now(int clock)
{
    if (is_processor_time(clock))
        return world->now.is_program ? world->now.time_in_readings : world->now.elapsed;
    int64_t start =
        is_wall_clock(clock) ? WALL_START + world->now.wall_clock_shift : MONOTONIC_START;
    if (world->now.is_program) /* where each reading takes a little time */
        start -= MILLISECONDS;
    return start + world->now.elapsed;
}

static int64_t at_most(int64_t most, int64_t value)
{
    return value < most ? value : most;
}

/* In a program each reading takes longer than the last, so a loop that watches the clock ends. */
static int64_t read_clock(int clock, hook_site at)
{
    enter_model();
    if (world->now.is_program || are_steps(QUIET_CALLS))
        use_shared_state(READ_CLOCK, at);
    if (world->now.is_program) {
        int64_t takes = INT64_C(1000) << at_most(14, world->now.clock_readings++ / 8);
        world->now.elapsed += takes;
        world->now.time_in_readings += takes;
        doubt_that("reads the clock, which could show other times", at);
    }
    int64_t time = clock_now(clock);
    if (!is_processor_time(clock))
        me->last_reading = (time_limit){DEADLINE, clock, time};
    observe(time);
    leave_model();
    return time;
}

int64_t time_left(const thread *t)
{
    return t->blocked_by.limit.moment - clock_now(t->blocked_by.limit.clock);
}

/* A sleep may always last longer than asked. A thread that keeps polling is made later and later,
 * so that it cannot take a million turns while another sleeps for a second. */
int64_t time_to_wake(const thread *t)
{
    int polls = t->timed_waits - PUNCTUAL_WAITS;
    bool is_late = polls > 0 && world->now.is_program && world->now.elapsed < YEAR;
    return time_left(t) + (is_late ? MILLISECONDS << at_most(22, polls) : 0);
}

static int64_t moment_of(const struct timespec *time, int64_t start, hook_site at)
{
    if (time->tv_nsec < 0 || time->tv_nsec >= SECONDS)
        misuse((step){.number = time->tv_nsec, .at = at},
               "%m passes a tv_nsec of %n; it must be from 0 to 999999999.");
    if (time->tv_sec >= (NEVER - start) / SECONDS - 1)
        return NEVER;
    return time->tv_sec < 0 ? 0 : start + time->tv_sec * SECONDS + time->tv_nsec;
}

time_limit deadline_at(int clock, const struct timespec *time, hook_site at)
{
    struct timespec copy = *time; /* here, where the detectors are watching */
    enter_model();
    check_access(READ, time, sizeof *time, at);
    if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC)
        misuse((step){.at = at}, "%m waits on a clock that a wait cannot use.\n"
                                 "Only CLOCK_MONOTONIC and CLOCK_REALTIME are allowed.");
    time_limit end = {DEADLINE, clock, moment_of(&copy, 0, at)};
    time_limit read = me->last_reading;
    if (read.kind == DEADLINE && is_wall_clock(read.clock) != is_wall_clock(clock) &&
        end.moment >= read.moment - SECONDS && end.moment < read.moment + YEAR)
        misuse((step){.at = at},
               is_wall_clock(clock)
                   ? "%m has a deadline on the wrong clock.\n"
                     "It was computed from CLOCK_MONOTONIC, but this wait uses CLOCK_REALTIME."
                   : "%m has a deadline on the wrong clock.\n"
                     "It was computed from CLOCK_REALTIME, but this wait uses CLOCK_MONOTONIC.");
    leave_model();
    return end;
}

time_limit deadline_in(const struct timespec *length, hook_site at)
{
    struct timespec copy = *length;
    enter_model();
    check_access(READ, length, sizeof *length, at);
    if (copy.tv_sec < 0)
        doubt_that("waits for a negative time, which the system refuses", at);
    time_limit end = {DEADLINE, CLOCK_MONOTONIC, moment_of(&copy, clock_now(CLOCK_MONOTONIC), at)};
    observe(end.moment);
    leave_model();
    return end;
}

/* A test's clock stands still, so there a back-off ends when the lock that was busy is free. */
static bool has_backed_off(const thread *t)
{
    const object *lock = t->found_busy;
    return !world->now.is_program && lock != NULL && lock->holder == NULL && lock->count == 0;
}

int sleep_until(time_limit end, hook_site at)
{
    enter_model();
    world->now.sleeps += me->found_busy == NULL;
    record((step){.op = SLEEP, .at = at});
    step next = {.op = END_SLEEP, .at = at};
    wait_for(next, (blocker){has_backed_off, end, .is_cancellation_point = true});
    me->found_busy = NULL;
    record(next);
    leave_model();
    return 0; /* no signal ever cuts it short */
}

MODELLED(int, nanosleep, (const struct timespec *length, struct timespec *left))
{
    (void)left;
    return sleep_until(deadline_in(length, CALLER), CALLER);
}

MODELLED(int, clock_nanosleep,
         (int clock, int absolute, const struct timespec *time, struct timespec *left))
{
    (void)left;
    clock = is_wall_clock(clock) ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    return sleep_until(absolute ? deadline_at(clock, time, CALLER) : deadline_in(time, CALLER),
                       CALLER);
}

MODELLED(unsigned, sleep, (unsigned seconds))
{
    return (unsigned)sleep_until(deadline_in(&(struct timespec){seconds, 0}, CALLER), CALLER);
}

MODELLED(int, usleep, (unsigned microseconds))
{
    struct timespec length = {microseconds / 1000000, microseconds % 1000000 * 1000L};
    return sleep_until(deadline_in(&length, CALLER), CALLER);
}

/* With no file to watch, these two are sleeps. */
MODELLED(int, poll, (void *files, unsigned long count, int milliseconds))
{
    (void)files;
    if (count != 0 || milliseconds < 0)
        refuse_call("poll", __builtin_return_address(0));
    struct timespec length = {milliseconds / 1000, milliseconds % 1000 * MILLISECONDS};
    return sleep_until(deadline_in(&length, CALLER), CALLER);
}

MODELLED(int, select, (int count, void *in, void *out, void *odd, struct timeval *time))
{
    if ((count != 0 && (in != NULL || out != NULL || odd != NULL)) || time == NULL)
        refuse_call("select", __builtin_return_address(0));
    check_access(WRITE, time, sizeof *time, CALLER);
    struct timespec length = {time->tv_sec + time->tv_usec / 1000000,
                              time->tv_usec % 1000000 * 1000};
    *time = (struct timeval){0}; /* Linux leaves the time that is left */
    return sleep_until(deadline_in(&length, CALLER), CALLER);
}

static void store_time(int clock, struct timespec *time, hook_site at)
{
    int64_t now = read_clock(clock, at);
    check_access(WRITE, time, sizeof *time, at);
    *time = (struct timespec){.tv_sec = now / SECONDS, .tv_nsec = now % SECONDS};
}

MODELLED(int, clock_gettime, (clockid_t clock, struct timespec *time))
{
    store_time((int)clock, time, CALLER);
    return 0;
}

MODELLED(int, timespec_get, (struct timespec * time, int base))
{
    store_time(base == TIME_UTC ? CLOCK_REALTIME : CLOCK_MONOTONIC, time, CALLER);
    return base;
}

MODELLED(int, gettimeofday, (struct timeval * time, void *zone))
{
    (void)zone;
    int64_t now = read_clock(CLOCK_REALTIME, CALLER);
    check_access(WRITE, time, sizeof *time, CALLER);
    time->tv_sec = now / SECONDS;
    time->tv_usec = (suseconds_t)(now % SECONDS / 1000);
    return 0;
}

MODELLED(time_t, time, (time_t * copy))
{
    time_t now = read_clock(CLOCK_REALTIME, CALLER) / SECONDS;
    check_access(WRITE, copy, copy != NULL ? sizeof *copy : 0, CALLER);
    if (copy != NULL)
        *copy = now;
    return now;
}

MODELLED(clock_t, clock, (void))
{
    return (clock_t)(read_clock(CLOCK_PROCESS_CPUTIME_ID, CALLER) / (SECONDS / CLOCKS_PER_SEC));
}
