/* How a run begins, and every way in which a thread or the program can end. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include "run.h"

#include <err.h>
#include <setjmp.h>
#include <stdarg.h>

#define MAX_HANDLERS 128
#define LAST_STEPS 500 /* that other threads get before the program ends, if they do not block */

/* The build moves the tested code's constructors and destructors here, to be part of each run. */
typedef void (*procedure)(void);
/* NOLINTBEGIN: the linker's names */
extern procedure __start_tested_constructors[] __attribute__((weak));
extern procedure __stop_tested_constructors[] __attribute__((weak));
extern procedure __start_tested_destructors[] __attribute__((weak));
extern procedure __stop_tested_destructors[] __attribute__((weak));
/* NOLINTEND */

bool is_exiting, is_in_exit_handler, is_last_thread;
static procedure handlers[MAX_HANDLERS];
static int handler_count;
static long exit_at_step;

void *run_test(void *unused)
{
    (void)unused;
    choose_fill();
    for (procedure *each = __start_tested_constructors; each < __stop_tested_constructors; each++)
        (*each)();
    run.test->body();
    check_nothing_is_left_behind();
    end_run(outcome->message[0] == '\0' ? FINISHED : BROKEN);
}

/* ---- The program ---- */

/* Ending sooner could only hide a failure, so the program ends as late as it can. */
static bool others_have_had_their_chance(const thread *self)
{
    FOR_EACH_THREAD (t)
        if (steps_taken < exit_at_step && t != self && t->next.op != EXIT &&
            (can_move(t) || waits_for_time(t)))
            return false;
    return true;
}

static _Noreturn void end_process(int status, hook_site at)
{
    if (status != 0 || !run.is_program)
        fail_at_step(FAIL_EXIT, (step){.number = status, .at = at},
                     at.code != NULL ? "%m ends the program with status %n." : "main returned %n.");
    if (exit_at_step == 0)
        exit_at_step = steps_taken + LAST_STEPS;
    is_exiting = true;
    is_in_exit_handler = false;
    wait_for((step){.op = EXIT, .at = at}, (blocker){.until = others_have_had_their_chance});
    run.last.cut_off |= steps_taken >= exit_at_step;
    FOR_EACH_THREAD (t)
        if (t != me && !t->joined && !is_last_thread)
            add_doubt(
                (doubt){.code = t == world->threads ? at.code : t->started_at,
                        .what = "leaves a thread unjoined, which the program's end may cut short"});
    end_run(FINISHED);
}

void exit_program(int status, hook_site at)
{
    static bool destructors_have_run;
    is_exiting = is_in_exit_handler = true;
    me->cancel_disabled = true;
    while (handler_count > 0)
        handlers[--handler_count]();
    if (!destructors_have_run) {
        destructors_have_run = true;
        for (procedure *each = __stop_tested_destructors; each > __start_tested_destructors;)
            (*--each)();
    }
    end_process(status & 0xFF, at);
}

MODELLED(int, atexit, (procedure handler))
{
    use_shared_state(CALL, CALLER);
    if (handler_count == MAX_HANDLERS)
        reach_limit("The limit is 128 exit handlers.");
    handlers[handler_count++] = handler;
    return 0;
}

MODELLED(_Noreturn void, exit, (int status))
{
    exit_program(status, CALLER);
}

MODELLED(_Noreturn void, _exit, (int status))
{
    end_process(status & 0xFF, CALLER);
}

MODELLED(_Noreturn void, _Exit, (int status))
{
    end_process(status & 0xFF, CALLER);
}

#pragma GCC diagnostic ignored "-Wformat-nonliteral"
#define WARNS_AND_EXITS(name, warn)                                                                \
    MODELLED(_Noreturn void, name, (int status, const char *format, ...))                          \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        warn(format, arguments);                                                                   \
        va_end(arguments);                                                                         \
        exit_program(status, CALLER);                                                              \
    }

WARNS_AND_EXITS(err, vwarn)
WARNS_AND_EXITS(errx, vwarnx)

MODELLED(_Noreturn void, abort, (void))
{
    fail_at_step(FAIL_CRASH, (step){.at = CALLER}, "%m calls abort.");
}

MODELLED(_Noreturn void, __assert_fail, (const char *condition))
{
    fail_at_step(FAIL_EXPECTATION, (step){.text = condition, .at = CALLER},
                 "assert(%s) is false in %m.");
}

MODELLED(_Noreturn void, __stack_chk_fail, (void))
{
    fail_at_step(FAIL_MEMORY, (step){.at = HERE_IN_PROGRAM},
                 "the function that ends here, in %m, had a local array that was overrun.");
}

/* ---- A thread's cleanup handlers. These are the calls that pthread_cleanup_push turns into. ----
 */

#ifdef __GLIBC__
static _Thread_local __pthread_unwind_buf_t *innermost;

MODELLED(void, __pthread_register_cancel, (__pthread_unwind_buf_t * handler))
{
    handler->__pad[0] = innermost;
    innermost = handler;
}

MODELLED(void, __pthread_unregister_cancel, (__pthread_unwind_buf_t * handler))
{
    innermost = handler->__pad[0];
}

/* The macro has called setjmp. Back there it runs the handler, and then asks for the next. */
static void run_next_handler(void)
{
    __pthread_unwind_buf_t *handler = innermost;
    if (handler != NULL) {
        innermost = handler->__pad[0];
        end_lending((uintptr_t)__builtin_frame_address(0), (uintptr_t)handler);
        void (*volatile jump)(jmp_buf, int) = _longjmp; /* gcc objects that it has no signal mask */
        jump((void *)handler->__cancel_jmp_buf, 1);
    }
}

MODELLED(_Noreturn void, __pthread_unwind_next, (void))
{
    unwind_thread();
}
#else /* musl */
static _Thread_local struct __ptcb *innermost;

MODELLED(void, _pthread_cleanup_push, (struct __ptcb * handler, void (*run_it)(void *), void *arg))
{
    *handler = (struct __ptcb){run_it, arg, innermost};
    innermost = handler;
}

MODELLED(void, _pthread_cleanup_pop, (struct __ptcb * handler, int must_run))
{
    innermost = handler->__next;
    if (must_run)
        handler->__f(handler->__x);
}

static void run_next_handler(void)
{
    while (innermost != NULL)
        model__pthread_cleanup_pop(innermost, 1);
}
#endif

void unwind_thread(void)
{
    run_next_handler();
    end_lending((uintptr_t)__builtin_frame_address(0), (uintptr_t)top_of_stack(me));
    end_thread();
    __builtin_unreachable(); /* a fiber that has ended is never resumed */
}
