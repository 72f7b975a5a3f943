/* Creating, ending, joining and detaching. */
#define _GNU_SOURCE
#include "model.h"

#include <errno.h>
#include <stdio.h>

static thread *add_thread(thread added)
{
    if (world->now.threads == MAX_THREADS)
        fail_as(world->now.is_program ? NOT_CHECKED : FAIL_EXPECTATION,
                "More than %d threads were started in one run, which is the limit.", MAX_THREADS);
    thread *t = &world->threads[world->now.threads++];
    *t = added;
    thread_added(t);
    return t;
}

void add_main_thread(void *(*start)(void *), void *arg)
{
    add_thread((thread){.start = start, .arg = arg, .is_tests_own = true});
}

void run_as_main_thread(void (*body)(void))
{
    add_main_thread(NULL, NULL);
    me = world->threads;
    me->id = pthread_self();
    me->has_id = true;
    body();
    check_nothing_is_left_behind();
}

void check_nothing_is_left_behind(void)
{
    if (world->now.allows_leftovers)
        return;
    enter_model();
    FOR_EACH_THREAD (t)
        if (t != me && !t->joined && !t->detached)
            fail_at_step(FAIL_LEFT_BEHIND, (step){.other = t},
                         "main has ended, and nobody joined %t.");
    leave_model();

    /* Not fail: the process must end as usual, for a detector to say where they came from. */
    if (blocks_in_use() > 0) {
        outcome->kind = FAIL_LEAK;
        world->now.at_fault = me;
        world->now.fault = (step){.at.code = world->blocks[0].code};
        snprintf(outcome->message, sizeof outcome->message,
                 "a block that is allocated here is never freed.\n"
                 "Blocks left at the end of the test: %d, of %zu bytes in all.",
                 blocks_in_use(), bytes_in_use());
    }
}

void run_thread(thread *self)
{
    me = self;
    wait_for_first_turn();
    me->id = pthread_self();
    me->has_id = true;
    me->next.op = NOTHING;
    take_order(&me->news);
    thread plan = *me;
    leave_model();
    void *result = plan.start != NULL ? plan.start(plan.arg)
                                      : (void *)(intptr_t)plan.start_c11(plan.arg); /* NOLINT */
    enter_model();
    me->result = result;
    me->cancel_disabled = true;
    leave_model();
}

void end_thread(void)
{
    run_key_destructors();
    enter_model();
    if (are_steps(ENDINGS) || are_steps(ACCESSES) || (are_steps(UNLOCKS) && me->locks_held > 0))
        take_step((step){.op = END});
    abandon_locks();
    record((step){.op = END});
    me->ended = true;
    give_order(&me->news);
    give_up_turn();
}

int create_thread(pthread_t *id, const pthread_attr_t *attributes, thread plan, hook_site at)
{
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes != NULL)
        pthread_attr_getdetachstate(attributes, &state);
    plan.detached = state == PTHREAD_CREATE_DETACHED;
    plan.started_at = at.code;
    plan.next = (step){.op = START, .at = at};

    enter_model();
    bool refused = !plan.is_tests_own && world->now.threads_allowed == 0;
    world->now.threads_allowed -= !plan.is_tests_own && world->now.threads_allowed > 0;
    world->now.refusals += refused;
    if (refused && world->now.limits_are_brief)
        world->now.threads_allowed = UNLIMITED;
    if (refused) {
        record((step){.op = NOTE, .text = "is refused a new thread", .at = at});
        leave_model();
        return EAGAIN;
    }
    check_access(WRITE, id, sizeof *id, at);
    thread *t = add_thread(plan);
    give_order(&t->news);
    /* The thread may start while the attributes are in use. Only C11 sets the id before that. */
    check_access(READ, attributes, attributes != NULL ? sizeof *attributes : 0, at);
    if (plan.start != NULL)
        check_access(WRITE, id, sizeof *id, at);
    leave_model();

    int error = launch_thread(t, id, attributes);

    enter_model();
    if (error == 0) {
        t->id = *id;
        t->has_id = true;
        record((step){.op = CREATE, .other = t, .at = at});
        if (are_steps(ACCESSES))
            take_step((step){.op = GO_ON, .at = at});
    } else {
        t->ended = t->joined = t->is_tests_own = true; /* it never was, and counts nowhere */
    }
    leave_model();
    return error;
}

/* The system reuses ids, so the newest thread with this one is meant. */
thread *thread_with(pthread_t id, hook_site at)
{
    for (int i = world->now.threads - 1; i >= 0; i--)
        if (world->threads[i].has_id && pthread_equal(world->threads[i].id, id))
            return &world->threads[i];
    misuse((step){.at = at}, "%m names a thread that was never started.");
}

static void check_joinable(step about)
{
    if (about.other->joined || about.other->detached)
        misuse(about, about.other->joined ? "%m joins or detaches %t a second time."
                                          : "%m joins or detaches %t, which is detached.");
}

static bool other_has_ended(const thread *t)
{
    return t->next.other->ended;
}

int join_thread(pthread_t id, void **result, time_limit limit, hook_site at)
{
    enter_model();
    thread *t = thread_with(id, at);
    step next = {.op = JOIN, .other = t, .at = at};
    if (t == me && !world->now.is_program)
        misuse(next, "%m joins itself.");
    if (t == me) {
        doubt_that("joins its own thread, which not every system answers with EDEADLK", at);
        leave_model();
        return EDEADLK;
    }
    check_joinable(next);
    if ((uintptr_t)result % _Alignof(void *) != 0)
        misuse(next, "%m stores the result of %t in a variable that is not a pointer.");
    if (limit.kind != NO_LIMIT)
        ask_for_steps(ENDINGS);
    int error = wait_for(next, (blocker){other_has_ended, limit, limit.kind != NO_WAITING});
    check_joinable(next);
    observe(error);
    void *value = t->result;
    if (error == 0) {
        t->joined = true;
        take_order(&t->news);
        record(next);
        if (result != NULL)
            check_access(WRITE, result, sizeof *result, at);
    }
    leave_model();
    if (error == 0 && threads_are_real)
        pthread_join(id, NULL);
    if (error == 0 && result != NULL)
        *result = value;
    return error;
}

int detach_thread(pthread_t id, hook_site at)
{
    enter_model();
    step next = {.op = DETACH, .other = thread_with(id, at), .at = at};
    check_joinable(next);
    next.other->detached = true;
    record(next);
    leave_model();
    return REAL(pthread_detach(id));
}

MODELLED(int, pthread_create,
         (pthread_t * id, const pthread_attr_t *attributes, void *(*start)(void *), void *arg))
{
    return create_thread(id, attributes, (thread){.start = start, .arg = arg}, CALLER);
}

MODELLED(int, pthread_join, (pthread_t id, void **result))
{
    return join_thread(id, result, FOR_EVER, CALLER);
}

MODELLED(int, pthread_tryjoin_np, (pthread_t id, void **result))
{
    return join_thread(id, result, TRY_ONLY, CALLER);
}

MODELLED(int, pthread_timedjoin_np, (pthread_t id, void **result, const struct timespec *end))
{
    return join_thread(id, result, deadline_at(CLOCK_REALTIME, end, CALLER), CALLER);
}

MODELLED(int, pthread_detach, (pthread_t id))
{
    return detach_thread(id, CALLER);
}

MODELLED(int, sched_yield, (void))
{
    take_and_record((step){.op = YIELD, .at = CALLER}, (blocker){0});
    return 0;
}
