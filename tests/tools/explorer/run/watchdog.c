/* Crashes, and code that stops without taking a step. */
#define _GNU_SOURCE
#include "run.h"

#include <signal.h>
#include <string.h>
#include <ucontext.h>

KEPT static timer_t watchdog;
KEPT static bool has_watchdog;
KEPT static int seconds_allowed;

static const void *instruction_of(const ucontext_t *context)
{
#ifdef __x86_64__
    return (const void *)context->uc_mcontext.gregs[REG_RIP]; /* NOLINT */
#else
    return (const void *)context->uc_mcontext.pc; /* NOLINT */
#endif
}

static void on_crash(int signal_number, siginfo_t *cause, void *context)
{
    if (me == NULL) { /* the explorer's own, which must not be hidden */
        signal(signal_number, SIG_DFL);
        return;
    }
    const char *code = instruction_of(context);
    step about = {.text = strsignal(signal_number), .at.code = run.last.last_seen};
    if (is_tested_code(code))
        about.at = (hook_site){.code = code + 1};
    bool overflows = signal_number == SIGSEGV && owner_of_stack((uintptr_t)cause->si_addr) == me;
    if (overflows && stack_size_of(me) > LARGEST_STACK)
        reach_limit("A thread uses more than 20 MB of its stack, which is the limit.");
    fail_at_step(FAIL_CRASH, about, overflows ? "%m overflows its stack." : "%s in %m.");
}

/* It counts ticks in which nothing moved. However long the process is suspended, that is one. */
static void on_tick(int signal_number)
{
    KEPT static int64_t effort_before;
    KEPT static int stalled;
    KEPT static clock_t processor_time_before;
    KEPT static int runs_before;
    (void)signal_number;
    if (me == NULL || run.last.effort != effort_before || runs_begun != runs_before) {
        effort_before = run.last.effort;
        runs_before = runs_begun;
        processor_time_before = clock();
        stalled = 0;
    } else if (++stalled >= seconds_allowed) {
        stalled = 0;
        outcome->stuck = true;
        if (clock() - processor_time_before < CLOCKS_PER_SEC / 100)
            fail_as(NOT_CHECKED,
                    "A thread is blocked in a call that is not modelled, such as read.");
        if (run.is_program && !is_alone(me))
            fail_as(NOT_CHECKED,
                    "A thread is in an empty loop that the explorer cannot interrupt.");
        fail_as(FAIL_TIMEOUT, "Hang: a thread is in an endless loop that takes no step.");
    }
}

void start_watchdog(void)
{
    if (!has_watchdog) {
        has_watchdog = true;
        seconds_allowed = setting("TIME_LIMIT", 5);
        sigaltstack(&(stack_t){.ss_sp = malloc(1 << 17), .ss_size = 1 << 17}, NULL);
        timer_create(CLOCK_MONOTONIC,
                     &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMAX - 1},
                     &watchdog);
    }
    int flags = SA_ONSTACK | SA_NODEFER | SA_RESTART;
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        sigaction(fatal[i],
                  &(struct sigaction){.sa_sigaction = on_crash, .sa_flags = flags | SA_SIGINFO},
                  NULL);
    sigaction(SIGRTMAX - 1, &(struct sigaction){.sa_handler = on_tick, .sa_flags = flags}, NULL);
    timer_settime(watchdog, 0, &(struct itimerspec){{1, 0}, {1, 0}}, NULL);
}

void stop_watchdog(void)
{
    if (has_watchdog)
        timer_settime(watchdog, 0, &(struct itimerspec){{0, 0}, {0, 0}}, NULL);
}
