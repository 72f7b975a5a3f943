/* Ending a thread early: cancellation and pthread_exit. */
#define _GNU_SOURCE
#include "model.h"

#include <errno.h>

bool must_cancel(const thread *t)
{
    return t->cancelled && !t->cancel_disabled &&
           (t->cancel_at_once || t->blocked_by.is_cancellation_point);
}

void exit_thread(void *result)
{
    enter_model();
    if (me == world->threads) /* the last thread to end will now call the exit handlers */
        ask_for_steps(ENDINGS);
    me->result = result;
    me->cancel_disabled = true; /* its cleanup handlers must run to their end */
    leave_model();
    unwind_thread();
}

MODELLED(_Noreturn void, pthread_exit, (void *result))
{
    exit_thread(result);
}

/* It could land between any two instructions, and the explorer stops a thread only at a step. */
static void refuse_if_asynchronous(const thread *t, hook_site at)
{
    if (t->cancelled && t->was_asynchronous && !threads_are_real)
        fail_at_step(NOT_CHECKED, (step){.at = at},
                     "asynchronous cancellation, which can stop a thread at any instruction.\n"
                     "Almost no code is safe under it. Keep the default, PTHREAD_CANCEL_DEFERRED.");
}

MODELLED(int, pthread_cancel, (pthread_t id))
{
    enter_model();
    step next = {.op = CANCEL, .other = thread_with(id, CALLER), .at = CALLER};
    ask_for_steps(ENDINGS);
    take_step(next);
    if (next.other->joined)
        misuse(next, "%m cancels %t, which has been joined.");
    if (next.other->detached && next.other != me)
        doubt_that("cancels a detached thread, whose id ends with it", next.at);
    next.other->cancelled = true;
    refuse_if_asynchronous(next.other, next.at);
    record(next);
    leave_model();
    return 0;
}

void test_cancel(hook_site at)
{
    enter_model();
    if (are_steps(ENDINGS) || me->cancelled)
        wait_for((step){.op = TEST_CANCEL, .at = at}, (blocker){.is_cancellation_point = true});
    leave_model();
}

MODELLED(void, pthread_testcancel, (void))
{
    test_cancel(CALLER);
}

/* Sets one of this thread's two switches, each of which has one value for off and one for on. */
static int set_switch(bool *flag, int value, int *old, int off, int on, hook_site at)
{
    if (value != off && value != on)
        return EINVAL;
    enter_model();
    int before = *flag ? on : off;
    *flag = value == on;
    check_access(WRITE, old, old != NULL ? sizeof *old : 0, at);
    leave_model();
    if (old != NULL)
        *old = before;
    return 0;
}

MODELLED(int, pthread_setcancelstate, (int state, int *old))
{
    return set_switch(&me->cancel_disabled, state, old, PTHREAD_CANCEL_ENABLE,
                      PTHREAD_CANCEL_DISABLE, CALLER);
}

/* On real threads, an asynchronous cancel takes effect at the next step, whatever that is. */
MODELLED(int, pthread_setcanceltype, (int type, int *old))
{
    enter_model();
    me->was_asynchronous |= type == PTHREAD_CANCEL_ASYNCHRONOUS;
    refuse_if_asynchronous(me, CALLER);
    leave_model();
    return set_switch(&me->cancel_at_once, type, old, PTHREAD_CANCEL_DEFERRED,
                      PTHREAD_CANCEL_ASYNCHRONOUS, CALLER);
}
