/* Rules F15 and F17: who runs the call that a thread waits for, and which future is named. */
#include <pthread.h>

#include "loops.h"

/* ---- A body that waits for its pool ---- */

static counter thread_of_call;

static void *held_call(void *gate)
{
    counter_add(&thread_of_call, thread_number());
    wait_at_gate(*(int *)gate);
    return gate;
}

static tpool_future *futures[3];
static int gates[3] = {10, 11, 12};

static void submit_call(tpool *pool, int which)
{
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = held_call, .arg = &gates[which]},
                                &futures[which]));
}

static void free_futures(void)
{
    for (int i = 0; i < 3; i++)
        tpool_future_free(futures[i]);
}

static void get_in_last_body(size_t index, void *pool)
{
    if (index == 0) {
        wait_at_gate(1);
        return;
    }
    submit_call(pool, 0);
    release(1);
    EXPECT_OK(tpool_future_get(futures[0], TPOOL_FOREVER, NULL));
}

static void fork_on_the_worker(size_t index, void *pool)
{
    if (index == 0)
        settle();
    else
        EXPECT_OK(tpool_for(pool, 2, get_in_last_body, pool));
}

TEST(body_asks_the_worker, "F17", "The worker that waits for a body runs that body's call.")
{
    tpool *pool = POOL(.core_threads = 1);
    release(10);
    EXPECT_OK(tpool_for(pool, 2, fork_on_the_worker, pool));
    CHECK(counter_get(&thread_of_call) != thread_number());
    free_futures();
    destroy(pool);
}

static void get_in_body(size_t index, void *pool)
{
    (void)index;
    submit_call(pool, 0);
    EXPECT_OK(tpool_future_get(futures[0], TPOOL_FOREVER, NULL));
}

static tpool_status loop_that_gets(call_plan plan)
{
    return tpool_for(plan.pool, 1, get_in_body, plan.pool);
}

TEST(only_workers_run_calls, "F17", "A body on another thread leaves its call to the workers.")
{
    tpool *pool = POOL(.core_threads = 1);
    fill(pool, 1, 1);
    release(10);
    call *caller = start_call(loop_that_gets, .pool = pool);
    settle();
    CHECK(!has_returned(caller));
    finish_job(pool, caller);
    EXPECT(counter_get(&thread_of_call), thread_of(1));
    free_futures();
}

static void get_if_stolen(size_t index, void *pool)
{
    if (index == 0)
        wait_at_gate(1);
    else
        get_in_body(index, pool);
}

static tpool_status loop_whose_thief_gets(call_plan plan)
{
    return tpool_for(plan.pool, 2, get_if_stolen, plan.pool);
}

TEST(idle_waits_for_that_call, "F17", "The pool is not idle while a get runs one of its calls.")
{
    tpool *pool = POOL(.core_threads = 1);
    call *caller = start_call(loop_whose_thief_gets, .pool = pool);
    settle();
    EXPECT_STATS(pool, "active 0, queued 0");
    EXPECT_STATUS(tpool_wait_idle(pool, NO_WAIT), TPOOL_TIMEOUT);
    release(10);
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    EXPECT_OK(tpool_future_get(futures[0], NO_WAIT, NULL));
    finish_job(pool, caller);
    free_futures();
}

static tpool *other_pool;

static void destroy_when_idle(tpool *pool)
{
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    free_futures();
    destroy(other_pool);
    destroy(pool);
}

static void get_from_afar(size_t index, void *pool)
{
    if (index == 0) {
        wait_at_gate(1);
        return;
    }
    release(1);
    EXPECT_STATUS(tpool_wait_idle(pool, TPOOL_FOREVER), TPOOL_DEADLOCK);
    get_in_body(index, pool);
}

static void loop_on_the_other_pool(tpool *pool)
{
    EXPECT_OK(tpool_for(other_pool, 2, get_from_afar, pool));
}

TEST(body_on_another_pool, "F17", "A stolen body waits as it would on the task that started it.")
{
    tpool *pool = POOL(.core_threads = 1);
    other_pool = POOL(.core_threads = 1);
    release(10);
    EXPECT_OK(submit_task(pool, .number = 2, .then = loop_on_the_other_pool));
    destroy_when_idle(pool);
    EXPECT(counter_get(&thread_of_call), thread_of(2));
}

/* Each body waits for a call that only the other body's thread can run. */
static void get_crosswise(size_t index, void *pool)
{
    release(1 + (int)index);
    wait_at_gate(2 - (int)index);
    submit_call(index == 0 ? other_pool : pool, (int)index);
    EXPECT_OK(tpool_future_get(futures[index], TPOOL_FOREVER, NULL));
}

static void loop_crosswise(tpool *pool)
{
    EXPECT_OK(tpool_for(other_pool, 2, get_crosswise, pool));
}

TEST(bodies_wait_crosswise, "F17", "A worker that waits for the other pool still helps its thief.")
{
    tpool *pool = POOL(.core_threads = 1);
    other_pool = POOL(.core_threads = 1);
    release(10);
    release(11);
    EXPECT_OK(submit_task(pool, .number = 3, .then = loop_crosswise));
    destroy_when_idle(pool);
}

/* Index 1 goes to the pool's second worker, and waits for the other pool. */
static void inner_gets(size_t index, void *unused)
{
    (void)unused;
    if (index == 0) {
        wait_at_gate(2);
        return;
    }
    release(1);
    submit_call(other_pool, 1);
    EXPECT_OK(tpool_future_get(futures[1], TPOOL_FOREVER, NULL));
}

static void outer_forks_or_gets(size_t index, void *pool)
{
    if (index == 0) {
        wait_at_gate(4);
        EXPECT_OK(tpool_for(pool, 2, inner_gets, NULL));
        return;
    }
    release(4);
    wait_at_gate(1);
    get_in_body(index, pool);
}

static void nest_crosswise(tpool *pool)
{
    EXPECT_OK(tpool_for(other_pool, 2, outer_forks_or_gets, pool));
}

TEST(inner_body_serves, "F17", "It does so from an inner loop too.")
{
    tpool *pool = POOL(.core_threads = 2);
    other_pool = POOL(.core_threads = 1);
    release(10);
    release(11);
    EXPECT_OK(submit_task(pool, .number = 3, .then = nest_crosswise));
    settle();
    release(2);
    destroy_when_idle(pool);
}

static void *get_from_the_other_pool(void *arg)
{
    release(2);
    submit_call(other_pool, 1);
    EXPECT_OK(tpool_future_get(futures[1], TPOOL_FOREVER, NULL));
    return arg;
}

static void *get_the_first_call(void *arg)
{
    EXPECT_OK(tpool_future_get(futures[0], TPOOL_FOREVER, NULL));
    return arg;
}

/* The worker has index 0. Index 1 goes to the main thread, which must ask it for help. */
static void get_first_or_second(size_t index, void *pool)
{
    tpool_call first = {.run = get_from_the_other_pool}, second = {.run = get_the_first_call};
    if (index == 0)
        release(1);
    else
        wait_at_gate(2);
    EXPECT_OK(tpool_submit_call(pool, index == 0 ? first : second, &futures[2 * index]));
    EXPECT_OK(tpool_future_get(futures[2 * index], TPOOL_FOREVER, NULL));
}

static void fork_if_stolen(size_t index, void *pool)
{
    if (index == 0)
        wait_at_gate(1);
    else
        EXPECT_OK(tpool_for(pool, 2, get_first_or_second, pool));
}

static tpool_status loop_that_nests(call_plan plan)
{
    return tpool_for(plan.pool, 2, fork_if_stolen, plan.pool);
}

TEST(no_help_on_top, "F17", "While its wait can end, a worker runs no call that it does not need.")
{
    tpool *pool = POOL(.core_threads = 1);
    other_pool = POOL(.core_threads = 1);
    fill(other_pool, 3, 3);
    release(11);
    call *caller = start_call(loop_that_nests, .pool = pool);
    settle();
    release(3);
    EXPECT_OK(result_of(caller));
    destroy_when_idle(pool);
}

static void exit_or_get(size_t index, void *pool)
{
    if (index == 0) {
        wait_at_gate(1);
        pthread_exit(NULL);
    }
    release(1);
    submit_call(pool, 0);
    EXPECT_STATUS(tpool_future_get(futures[0], TPOOL_FOREVER, NULL), TPOOL_DEADLOCK);
}

static void loop_and_exit(void *pool)
{
    tpool_for(other_pool, 2, exit_or_get, pool);
}

TEST(asked_worker_is_ending, "F17", "If the only worker is ending, the body is told so.")
{
    tpool *pool = POOL(.core_threads = 1);
    other_pool = POOL(.core_threads = 1);
    release(10);
    EXPECT_OK(tpool_submit(pool, (tpool_task){.run = loop_and_exit, .arg = pool}));
    destroy_when_idle(pool);
}

static void wait_for_outer_index(size_t index, void *unused)
{
    (void)index;
    (void)unused;
    release(1);
    wait_at_gate(2);
}

static void loop_back(size_t index, void *pool)
{
    (void)index;
    EXPECT_OK(tpool_for(pool, 1, wait_for_outer_index, NULL));
}

static void leave_and_come_back(size_t index, void *pool)
{
    if (index == 0)
        EXPECT_OK(tpool_for(other_pool, 1, loop_back, pool));
    else
        release(2);
}

TEST(outer_loop_stays_open, "11.3", "A loop is helped while its caller nests on two pools.")
{
    tpool *pool = POOL(.core_threads = 1);
    other_pool = POOL(.core_threads = 1);
    fill(pool, 1, 1);
    EXPECT_OK(tpool_for(pool, 2, leave_and_come_back, pool));
    destroy_when_idle(pool);
}

static void race_if_stolen(size_t index, void *pool)
{
    if (index == 0) {
        wait_at_gate(1);
        return;
    }
    submit_call(pool, 0);
    EXPECT_OK(tpool_future_wait_any(futures, 3, TPOOL_FOREVER, &(size_t){0}));
}

static void loop_and_race(tpool *pool)
{
    EXPECT_OK(tpool_for(other_pool, 2, race_if_stolen, pool));
}

/* A thief has asked the worker of task 3 to run call 0, but that worker is in its own body.
 * With two workers, task 2 holds the other. */
static tpool *start_request(size_t workers)
{
    tpool *pool = POOL(.core_threads = workers);
    other_pool = POOL(.core_threads = 2);
    submit_call(other_pool, 1);
    if (workers > 1)
        fill(pool, 2, 2);
    EXPECT_OK(submit_task(pool, .number = 3, .then = loop_and_race));
    settle();
    return pool;
}

static void end_request(tpool *pool)
{
    settle();
    release(1);
    release(10);
    release(11);
    destroy_when_idle(pool);
}

TEST(request_is_withdrawn, "F17", "If the body's wait ends first, its call stays in the queue.")
{
    tpool *pool = start_request(1);
    release(11);
    settle();
    EXPECT_STATS(pool, "active 1, queued 1");
    end_request(pool);
}

TEST(request_is_being_served, "F17", "A worker that has begun a body's call runs it to its end.")
{
    tpool *pool = start_request(1);
    release(1);
    settle();
    release(11);
    settle();
    EXPECT_STATS(pool, "active 1, queued 0, completed 0");
    end_request(pool);
}

TEST(request_comes_too_late, "F17", "If another worker has started the call, it runs only there.")
{
    tpool *pool = start_request(2);
    release(2);
    settle();
    release(1);
    settle();
    EXPECT_STATS(pool, "active 2, queued 0, completed 1");
    end_request(pool);
}

static void exit_or_get_in_time(size_t index, void *pool)
{
    if (index == 0) {
        wait_at_gate(1);
        pthread_exit(NULL);
    }
    release(1);
    get_in_body(index, pool);
}

static void loop_and_exit_in_time(void *pool)
{
    tpool_for(other_pool, 2, exit_or_get_in_time, pool);
}

TEST(ending_worker_waits, "F17", "A worker that is ending leaves a body's call to another.")
{
    tpool *pool = POOL(.core_threads = 2);
    other_pool = POOL(.core_threads = 1);
    fill(pool, 2, 2);
    release(10);
    EXPECT_OK(tpool_submit(pool, (tpool_task){.run = loop_and_exit_in_time, .arg = pool}));
    settle();
    release(2);
    destroy_when_idle(pool);
    EXPECT(counter_get(&thread_of_call), thread_of(2));
}

static void try_to_wait(size_t index, void *pool)
{
    (void)index;
    EXPECT_STATUS(submit(pool, 2), TPOOL_DEADLOCK);
    EXPECT_STATUS(tpool_wait_idle(pool, TPOOL_FOREVER), TPOOL_DEADLOCK);
    EXPECT_STATUS(tpool_await_termination(pool, TPOOL_FOREVER), TPOOL_DEADLOCK);
}

TEST(body_waits_as_a_worker, "F14", "A wait that a worker is refused is refused in any body.")
{
    tpool *pool = POOL(.core_threads = 1, .hand_off = true, .on_full = TPOOL_BLOCK);
    fill(pool, 1, 1);
    EXPECT_OK(tpool_for(pool, 1, try_to_wait, pool));
    finish(pool);
}

/* ---- A chain of calls, each of which waits for the one before ---- */

#define LINKS 6

static tpool_future *chain[LINKS];
static counter deadlocks;

/* AddressSanitizer would move the array off the stack. */
__attribute__((no_sanitize("address"))) static void *get_previous(void *own_place)
{
    volatile char filler[12 * 1024];
    filler[0] = 0;
    tpool_future **place = own_place;
    tpool_status status = place > chain ? tpool_future_get(place[-1], TPOOL_FOREVER, NULL) : 0;
    CHECK(status == TPOOL_OK || status == TPOOL_DEADLOCK);
    counter_add(&deadlocks, status == TPOOL_DEADLOCK);
    return place + filler[0];
}

static void get_end_of_chain(tpool *pool)
{
    for (int i = 0; i < LINKS; i++)
        EXPECT_OK(tpool_submit_call(pool, (tpool_call){get_previous, &chain[i], NULL}, &chain[i]));
    EXPECT_OK(tpool_future_get(chain[LINKS - 1], TPOOL_FOREVER, NULL));
}

/* Four links fill half of a stack. With two workers, task 1 holds the first. */
static tpool *start_chain(size_t workers)
{
    tpool *pool = POOL(.core_threads = workers, .thread_factory.stack_size = 56 * 1024);
    if (workers > 1)
        fill(pool, 1, 1);
    EXPECT_OK(submit_task(pool, .number = 2, .then = get_end_of_chain));
    settle();
    return pool;
}

static void expect_deadlocks(tpool *pool, int count)
{
    release(1);
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    destroy(pool);
    EXPECT(counter_get(&deadlocks), count);
    for (int i = 0; i < LINKS; i++)
        tpool_future_free(chain[i]);
}

TEST(deep_get_waits, "F17", "Deep in its stack, a worker leaves the call to another.")
{
    tpool *pool = start_chain(2);
    EXPECT_STATS(pool, "queued 2");
    expect_deadlocks(pool, 0);
}

TEST(deep_get_is_refused, "F17", "If there is no other, the wait gets TPOOL_DEADLOCK.")
{
    expect_deadlocks(start_chain(1), 1);
}

TEST(other_worker_leaves, "F17", "So it does if the other worker leaves.")
{
    tpool *pool = start_chain(2);
    EXPECT_OK(tpool_resize(pool, 1, 1));
    expect_deadlocks(pool, 1);
}

static void get_last_link(tpool *pool)
{
    wait_at_gate(3);
    EXPECT(tpool_get_stats(pool).queued, 2); /* its lock also lets us read the chain */
    EXPECT_OK(tpool_future_get(chain[LINKS - 1], TPOOL_FOREVER, NULL));
}

TEST(chain_goes_on_elsewhere, "F17", "A worker that waits for the chain runs the rest of it.")
{
    tpool *pool = POOL(.core_threads = 2, .thread_factory.stack_size = 56 * 1024);
    EXPECT_OK(submit_task(pool, .number = 1, .then = get_last_link));
    EXPECT_OK(submit_task(pool, .number = 2, .then = get_end_of_chain));
    settle();
    release(3);
    expect_deadlocks(pool, 0);
}

/* ---- Waits that only each other could end ---- */

static tpool_status get(int which)
{
    return tpool_future_get(futures[which], TPOOL_FOREVER, NULL);
}

static void start(tpool *pool, int which, void *(*run)(void *), void *arg)
{
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = run, .arg = arg}, &futures[which]));
}

static void *call_and_get(void *pool)
{
    tpool_future *future;
    wait_at_gate(1);
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = held_call, .arg = &gates[0]}, &future));
    EXPECT_OK(tpool_future_get(future, TPOOL_FOREVER, NULL));
    tpool_future_free(future);
    return NULL;
}

static void *ask_for_a_call_back(void *pool)
{
    start(other_pool, 1, call_and_get, pool);
    EXPECT_OK(get(1));
    return NULL;
}

TEST(call_back, "F17", "A worker runs the call that its own call on another pool waits for.")
{
    tpool *pool = POOL(.core_threads = 2);
    other_pool = POOL(.core_threads = 1);
    fill(pool, 2, 2);
    release(10);
    start(pool, 0, ask_for_a_call_back, pool);
    release(1);
    EXPECT_OK(get(0));
    release(2);
    destroy_when_idle(pool);
}

TEST(pools_wait_crosswise, "F17", "Two full pools whose tasks wait for each other's calls finish.")
{
    tpool *pool = POOL(.core_threads = 1);
    other_pool = POOL(.core_threads = 1);
    start(pool, 0, call_and_get, other_pool);
    start(other_pool, 1, call_and_get, pool);
    release(10);
    release(1);
    EXPECT_OK(get(0));
    EXPECT_OK(get(1));
    destroy_when_idle(pool);
}

static void *get_the_other(void *own_place)
{
    wait_at_gate(1);
    tpool_get_stats(other_pool); /* its lock lets us read the second future */
    counter_add(&deadlocks, get(own_place == &futures[0]) == TPOOL_DEADLOCK);
    return NULL;
}

TEST(circle_of_two_pools, "F17", "In a circle one wait is refused, though other workers are free.")
{
    tpool *pool = POOL(.core_threads = 2);
    other_pool = POOL(.core_threads = 2);
    start(pool, 0, get_the_other, &futures[0]);
    start(other_pool, 1, get_the_other, &futures[1]);
    EXPECT_OK(tpool_prestart(pool));
    release(1);
    EXPECT_OK(get(0));
    EXPECT_OK(get(1));
    EXPECT(counter_get(&deadlocks), 1);
    destroy_when_idle(pool);
}

static tpool_status submit_first_call(call_plan plan)
{
    submit_call(plan.pool, 0);
    return TPOOL_OK;
}

static tpool_status get_first_call(call_plan plan)
{
    tpool_get_stats(plan.pool); /* its lock lets us read the future */
    return get(0);
}

TEST(call_waits_for_room, "F17", "A call whose submit is still waiting for room is no deadlock.")
{
    tpool *pool = POOL(.core_threads = 1, .hand_off = true, .on_full = TPOOL_BLOCK);
    fill(pool, 1, 1);
    call *submitting = start_call(submit_first_call, .pool = pool);
    settle();
    call *getting = start_call(get_first_call, .pool = pool);
    settle();
    release(1);
    release(10);
    EXPECT_OK(result_of(submitting));
    EXPECT_OK(result_of(getting));
    free_futures();
    destroy(pool);
}

static void get_own_call(size_t index, void *unused)
{
    (void)unused;
    if (index == 0) {
        wait_at_gate(2);
        return;
    }
    release(2);
    EXPECT_STATUS(get(0), TPOOL_DEADLOCK);
}

static void *loop_that_gets_itself(void *pool)
{
    wait_at_gate(1);
    EXPECT_OK(tpool_for(pool, 2, get_own_call, NULL));
    return NULL;
}

TEST(body_gets_its_own_call, "F17", "A body is refused the call that started its loop.")
{
    tpool *pool = POOL(.core_threads = 2);
    other_pool = POOL(.core_threads = 1);
    start(pool, 0, loop_that_gets_itself, other_pool);
    release(1);
    destroy_when_idle(pool);
}

static void *race_with_own_pool(void *pool)
{
    submit_call(pool, 1);
    submit_call(other_pool, 2);
    size_t index;
    EXPECT_OK(tpool_future_wait_any(futures + 1, 2, TPOOL_FOREVER, &index));
    EXPECT(index, 1);
    return NULL;
}

static void get_the_race(tpool *pool)
{
    start(other_pool, 0, race_with_own_pool, pool);
    EXPECT_OK(get(0));
}

static void expect_call_to_stay(void (*task)(tpool *))
{
    tpool *pool = POOL(.core_threads = 1);
    other_pool = POOL(.core_threads = 2);
    EXPECT_OK(submit_task(pool, .number = 1, .then = task));
    settle();
    EXPECT_STATS(pool, "active 1, queued 1");
    release(12);
    settle();
    release(11);
    destroy_when_idle(pool);
}

TEST(race_elsewhere_needs_no_call, "F17", "A worker runs no call for another task's wait_any.")
{
    expect_call_to_stay(get_the_race);
}

static void get_the_race_if_stolen(size_t index, void *pool)
{
    if (index == 0) {
        wait_at_gate(2);
        return;
    }
    release(2);
    get_the_race(pool);
}

static void loop_and_get_the_race(tpool *pool)
{
    EXPECT_OK(tpool_for(other_pool, 2, get_the_race_if_stolen, pool));
}

TEST(race_above_a_body, "F17", "Nor does it if that task runs on top of one of its bodies.")
{
    expect_call_to_stay(loop_and_get_the_race);
}

static void ask(tpool *pool, void *(*run)(void *), void *arg)
{
    tpool_future *future;
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = run, .arg = arg}, &future));
    EXPECT_OK(tpool_future_get(future, TPOOL_FOREVER, NULL));
    tpool_future_free(future);
}

static void *do_nothing(void *arg)
{
    return arg;
}

static void *ask_the_other_pool(void *arg)
{
    ask(other_pool, do_nothing, NULL);
    return arg;
}

static tpool *first_pool;
static _Thread_local int items_on_stack;

static void *run_item(void *pool)
{
    CHECK(++items_on_stack <= 2);
    ask(pool, ask_the_other_pool, NULL);
    items_on_stack--;
    return NULL;
}

static void fan_out(tpool *pool)
{
    tpool_group *group;
    EXPECT_OK(tpool_group_create(&group, other_pool));
    for (int i = 0; i < 3; i++)
        EXPECT_OK(tpool_group_submit(group, (tpool_call){.run = run_item, .arg = pool}));
    for (int i = 0; i < 3; i++)
        EXPECT_OK(tpool_group_next(group, TPOOL_FOREVER, NULL));
    tpool_group_destroy(group);
}

TEST(deepest_wait_first, "F17", "Calls that wait for another pool do not pile up on one stack.")
{
    tpool *pool = POOL(.core_threads = 1);
    other_pool = POOL(.core_threads = 1);
    EXPECT_OK(submit_task(pool, .number = 1, .then = fan_out));
    destroy_when_idle(pool);
}

static void *cancel_twin_and_run(void *own_place)
{
    wait_at_gate(1);
    tpool_get_stats(other_pool); /* its lock lets us read the chain */
    tpool_future_cancel(((tpool_future **)own_place)[1]);
    return run_item(first_pool);
}

static void take_each_twin(tpool *pool)
{
    (void)pool;
    tpool_future *left[LINKS];
    for (int i = 0; i < LINKS; i++) {
        tpool_call twin = {.run = i % 2 ? do_nothing : cancel_twin_and_run, .arg = &chain[i]};
        EXPECT_OK(tpool_submit_call(other_pool, twin, &chain[i]));
        left[i] = chain[i];
    }
    release(1);
    for (size_t i = 0, ended; i < LINKS; i++) {
        EXPECT_OK(tpool_future_wait_any(left, LINKS, TPOOL_FOREVER, &ended));
        left[ended] = NULL;
        settle();
    }
    for (int i = 0; i < LINKS; i++)
        tpool_future_free(chain[i]);
}

TEST(new_wait_of_an_old_task, "F17", "Nor do they if the task that takes their results waits anew.")
{
    first_pool = POOL(.core_threads = 1);
    other_pool = POOL(.core_threads = 1);
    EXPECT_OK(submit_task(first_pool, .number = 2, .then = take_each_twin));
    destroy_when_idle(first_pool);
}

static tpool_group *items;

static void *take_the_items(void *unused)
{
    wait_at_gate(1);
    while (tpool_group_next(items, TPOOL_FOREVER, NULL) == TPOOL_OK)
        continue;
    return unused;
}

static void *take_them_deeper(void *pool)
{
    ask(pool, take_the_items, NULL);
    return NULL;
}

TEST(deep_wait_for_shallow_calls, "F17", "Nor do they if a deeper call takes their results.")
{
    tpool *pool = POOL(.core_threads = 1);
    other_pool = POOL(.core_threads = 1);
    EXPECT_OK(tpool_group_create(&items, other_pool));
    start(pool, 0, take_them_deeper, pool);
    for (int i = 0; i < 3; i++)
        EXPECT_OK(tpool_group_submit(items, (tpool_call){.run = run_item, .arg = pool}));
    release(1);
    EXPECT_OK(get(0));
    tpool_group_destroy(items);
    destroy_when_idle(pool);
}

static void *use_shared_input(void *arg)
{
    CHECK(++items_on_stack <= 2);
    get_the_first_call(NULL);
    items_on_stack--;
    return arg;
}

static void *submit_and_take_items(void *unused)
{
    wait_at_gate(1);
    tpool_get_stats(first_pool); /* its lock lets the items read the future */
    for (int i = 0; i < 3; i++)
        EXPECT_OK(tpool_group_submit(items, (tpool_call){.run = use_shared_input}));
    return take_the_items(unused);
}

TEST(items_share_a_shallow_call, "F17", "Nor do they if they all wait for one older call.")
{
    first_pool = POOL(.core_threads = 1);
    other_pool = POOL(.core_threads = 1);
    EXPECT_OK(tpool_group_create(&items, other_pool));
    start(first_pool, 1, submit_and_take_items, NULL);
    start(first_pool, 0, do_nothing, NULL);
    release(1);
    EXPECT_OK(get(1));
    tpool_group_destroy(items);
    destroy_when_idle(first_pool);
}

static void *use_own_input(void *input)
{
    CHECK(++items_on_stack <= 2);
    EXPECT_OK(tpool_future_get(*(tpool_future **)input, TPOOL_FOREVER, NULL));
    items_on_stack--;
    return NULL;
}

static void *submit_users_of_inputs(void *unused)
{
    for (int i = 0; i < 3; i++)
        EXPECT_OK(
            tpool_group_submit(items, (tpool_call){.run = use_own_input, .arg = &futures[i]}));
    release(1);
    return take_the_items(unused);
}

static void *ask_for_a_report(void *unused)
{
    ask(other_pool, submit_users_of_inputs, unused);
    return NULL;
}

static void *ask_at_the_gate(void *unused)
{
    wait_at_gate(1);
    return ask_the_other_pool(unused);
}

TEST(items_have_shallow_inputs, "F17", "Nor do they if each runs an older call inside its wait.")
{
    tpool *pool = POOL(.core_threads = 1);
    other_pool = POOL(.core_threads = 1);
    EXPECT_OK(tpool_group_create(&items, pool));
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = ask_at_the_gate}, &chain[0]));
    for (int i = 0; i < 3; i++)
        start(pool, i, ask_at_the_gate, NULL);
    ask(other_pool, ask_for_a_report, NULL);
    tpool_future_free(chain[0]);
    tpool_group_destroy(items);
    destroy_when_idle(pool);
}

static void *load(void *pool)
{
    ask(pool, do_nothing, NULL);
    return NULL;
}

static void load_and_use(tpool *pool)
{
    start(other_pool, 0, load, pool);
    start(other_pool, 1, get_the_first_call, NULL);
    settle();
    EXPECT_OK(get(1));
}

TEST(newer_wait_is_not_deeper, "F17", "A call that has begun is served before its submitter is.")
{
    tpool *pool = POOL(.core_threads = 1);
    other_pool = POOL(.core_threads = 1);
    EXPECT_OK(submit_task(pool, .number = 1, .then = load_and_use));
    destroy_when_idle(pool);
}

/* ---- Waits before a worker's first task, and after its last ---- */

static _Thread_local bool is_in_hook;

/* Only the first hook asks. */
static void ask_in_hook(void *asked)
{
    if (counter_get(asked) > 0)
        return;
    counter_add(asked, 1);
    is_in_hook = true;
    release(1);
    ask_the_other_pool(NULL);
    is_in_hook = false;
}

static void *expect_no_hook(void *arg)
{
    CHECK(!is_in_hook);
    return arg;
}

static void *ask_twice(void *pool)
{
    ask(pool, expect_no_hook, NULL);
    wait_at_gate(1);
    ask(pool, expect_no_hook, NULL);
    return NULL;
}

static void ask_beside_a_hook(tpool *pool)
{
    other_pool = POOL(.core_threads = 1);
    ask(other_pool, ask_twice, pool);
    destroy_when_idle(pool);
}

TEST(hook_helps_nobody, "F17", "No other thread's call runs inside on_start.")
{
    static counter asked;
    ask_beside_a_hook(
        POOL(.core_threads = 1, .thread_factory = {.on_start = ask_in_hook, .context = &asked}));
}

TEST(new_worker_waits_for_hook, "F17",
     "A worker that waits for an on_exit does not count as awake.")
{
    static counter asked;
    ask_beside_a_hook(POOL(.max_threads = 1, .keep_alive = SECS(0),
                           .thread_factory = {.on_exit = ask_in_hook, .context = &asked}));
}

static void wait_if_last(void *to_start)
{
    size_t index;
    if (counter_add(to_start, -1) == 1) {
        wait_at_gate(5);
        EXPECT_OK(tpool_future_wait_any(futures, 1, TPOOL_FOREVER, &index));
    }
}

/* After release(5), the on_start of its last worker waits for futures[0]. */
static tpool *pool_with_a_waiting_hook(int workers)
{
    static counter to_start;
    counter_add(&to_start, workers);
    return POOL(.core_threads = (size_t)workers,
                .thread_factory = {.on_start = wait_if_last, .context = &to_start});
}

TEST(on_start_waits_for_its_call, "F17", "A free worker takes the call that on_start waits for.")
{
    tpool *pool = pool_with_a_waiting_hook(2);
    release(10);
    ask(pool, do_nothing, NULL);
    submit_call(pool, 0);
    settle();
    release(5);
    EXPECT_OK(tpool_future_get(futures[0], TPOOL_FOREVER, NULL));
    destroy(pool);
    free_futures();
}

static void *race_for_own_call(void *pool)
{
    size_t index;
    submit_call(pool, 1);
    release(5);
    EXPECT_OK(tpool_future_wait_any(&futures[1], 1, TPOOL_FOREVER, &index));
    return NULL;
}

TEST(waiter_takes_held_up_call, "F17", "If no worker is free, the one that needs it does.")
{
    tpool *pool = pool_with_a_waiting_hook(3);
    fill(pool, 1, 1);
    settle();
    release(11);
    EXPECT_OK(
        tpool_submit_call(pool, (tpool_call){.run = race_for_own_call, .arg = pool}, futures));
    EXPECT_OK(tpool_future_get(futures[0], TPOOL_FOREVER, NULL));
    finish(pool);
    free_futures();
}

TEST(held_up_call_comes_first, "F17", "A queued task does not overtake that call.")
{
    tpool *pool = pool_with_a_waiting_hook(2);
    fill(pool, 1, 1);
    settle();
    release(10);
    submit_call(pool, 0);
    fill(pool, 2, 3);
    release(5);
    settle();
    release(1);
    settle();
    EXPECT_TEXT(running_tasks(), "2 3");
    finish(pool);
    free_futures();
}

static void exit_in_body(size_t index, void *unused)
{
    (void)index;
    pthread_exit(unused);
}

static void exit_in_a_loop(void *pool)
{
    tpool_for(pool, 1, exit_in_body, NULL);
}

static tpool *hooked_pool;

static void *ask_the_hooked_pool(void *arg)
{
    settle();
    ask(hooked_pool, do_nothing, NULL);
    release(1);
    return arg;
}

static void ask_from_afar(void *exited)
{
    counter_add(exited, 1);
    if (counter_get(exited) == 1)
        ask(other_pool, ask_the_hooked_pool, NULL);
}

TEST(on_exit_waits_for_new_worker, "F17", "So it does if the call's worker waits for that on_exit.")
{
    static counter exited;
    other_pool = POOL(.core_threads = 1);
    hooked_pool =
        POOL(.core_threads = 2, .thread_factory = {.on_exit = ask_from_afar, .context = &exited});
    EXPECT_OK(tpool_prestart(hooked_pool));
    EXPECT_OK(tpool_submit(hooked_pool, (tpool_task){.run = exit_in_a_loop, .arg = hooked_pool}));
    wait_at_gate(1);
    destroy_when_idle(hooked_pool);
}

TEST(hook_after_a_loop, "F17", "on_exit may get a call, even if a body has ended its thread.")
{
    static counter asked;
    other_pool =
        POOL(.core_threads = 1, .thread_factory = {.on_exit = ask_in_hook, .context = &asked});
    EXPECT_OK(tpool_submit(other_pool, (tpool_task){.run = exit_in_a_loop, .arg = other_pool}));
    settle();
    destroy(other_pool);
}

static pthread_key_t key;

static void ask_in_destructor(void *pool)
{
    ask(pool, held_call, &gates[0]);
    CHECK(counter_get(&thread_of_call) != thread_number());
    EXPECT_STATUS(tpool_destroy(pool), TPOOL_DEADLOCK);
    release(1);
}

static void set_key(tpool *pool)
{
    pthread_setspecific(key, pool);
}

TEST(destructor_is_no_worker, "F17", "A worker that has left runs no call in a key's destructor.")
{
    tpool *pool = POOL(.max_threads = 1, .keep_alive = SECS(0));
    pthread_key_create(&key, ask_in_destructor);
    release(10);
    EXPECT_OK(submit_task(pool, .number = 2, .then = set_key));
    wait_at_gate(1);
    destroy(pool);
    pthread_key_delete(key);
}

/* ---- Waiting for any future ---- */

/* For start_call. `number` is the timeout in seconds, and 0 is none. */
static tpool_status any_waiter(call_plan plan)
{
    tpool_duration timeout = plan.number > 0 ? SECS(plan.number) : TPOOL_FOREVER;
    return tpool_future_wait_any(futures, 3, timeout, plan.data);
}

TEST(first_to_end_is_named, "F15", "Every waiter learns of the call that ends first, in any pool.")
{
    tpool *pools[2] = {POOL(.core_threads = 1), POOL(.core_threads = 1)};
    submit_call(pools[0], 0);
    submit_call(pools[1], 2);
    size_t index[2] = {9, 9};
    call *waiting = start_call(any_waiter, .data = &index[0]);
    settle();
    CHECK(!has_returned(waiting));
    release(12);
    EXPECT_OK(any_waiter((call_plan){.data = &index[1]}));
    EXPECT_OK(result_of(waiting));
    EXPECT(index[0], 2);
    EXPECT(index[1], 2);
    release(10);
    free_futures();
    destroy(pools[0]);
    destroy(pools[1]);
}

TEST(cancelled_future_has_ended, "F15", "A future that is cancelled ends the wait too.")
{
    tpool *pool = POOL(.core_threads = 1);
    submit_call(pool, 0);
    submit_call(pool, 1);
    submit_call(pool, 2);
    size_t index = 9;
    call *waiting = start_call(any_waiter, .data = &index);
    settle();
    CHECK(tpool_future_cancel(futures[1]));
    EXPECT_OK(result_of(waiting));
    EXPECT(index, 1);
    free_futures();
    finish(pool);
}

TEST(wait_any_times_out, "F15", "It gives up when its time has passed, and sleeps until then.")
{
    tpool *pool = POOL(.core_threads = 1);
    submit_call(pool, 1);
    size_t index = 9;
    call *first = start_call(any_waiter, .number = 10, .data = &index);
    settle();
    call *second = start_call(any_waiter, .number = 20, .data = &(size_t){0});
    almost(10 * SECONDS);
    CHECK(!has_returned(first));
    outlast(1);
    EXPECT_STATUS(result_of(first), TPOOL_TIMEOUT);
    EXPECT(index, 9);
    release(11);
    EXPECT_OK(result_of(second));
    free_futures();
    destroy(pool);
}

TEST(bad_wait_any, "F15", "A mistake or a shortage is named, and no wait needs no memory.")
{
    tpool *pool = POOL(.core_threads = 1);
    size_t index;
    EXPECT_STATUS(tpool_future_wait_any(futures, 3, NO_WAIT, &index), TPOOL_BAD_ARGUMENT);
    EXPECT_STATUS(tpool_future_wait_any(NULL, 3, NO_WAIT, &index), TPOOL_BAD_ARGUMENT);
    submit_call(pool, 0);
    EXPECT_STATUS(tpool_future_wait_any(futures, 0, NO_WAIT, &index), TPOOL_BAD_ARGUMENT);
    EXPECT_STATUS(tpool_future_wait_any(futures, 3, NO_WAIT, NULL), TPOOL_BAD_ARGUMENT);
    EXPECT_STATUS(tpool_future_wait_any(futures, 3, (tpool_duration){5, 0}, &index),
                  TPOOL_BAD_DURATION);
    allow_allocations(0);
    EXPECT_STATUS(tpool_future_wait_any(futures, 3, NO_WAIT, &index), TPOOL_TIMEOUT);
    EXPECT_STATUS(tpool_future_wait_any(futures, 3, SECS(1), &index), TPOOL_NO_MEMORY);
    free_futures();
    finish(pool);
}

static void wait_for_own_call(tpool *pool)
{
    size_t index = 9;
    submit_call(pool, 1);
    EXPECT_OK(any_waiter((call_plan){.data = &index}));
    EXPECT(index, 1);
    free_futures();
}

TEST(worker_waits_for_any, "F15", "The only worker runs a call itself, and does not starve.")
{
    tpool *pool = POOL(.core_threads = 1);
    release(11);
    EXPECT_OK(submit_task(pool, .number = 1, .then = wait_for_own_call));
    settle();
    EXPECT_TEXT(finished_tasks(), "1");
    destroy(pool);
}

static void race_two_pools(tpool *pool)
{
    size_t index = 9;
    submit_call(other_pool, 2);
    submit_call(pool, 1);
    EXPECT_OK(any_waiter((call_plan){.data = &index}));
    EXPECT(index, 2);
}

TEST(free_worker_runs_the_call, "F15", "A worker leaves a slow call to one that is free.")
{
    tpool *pool = POOL(.core_threads = 2);
    other_pool = POOL(.core_threads = 1);
    warm_up(pool, 2);
    EXPECT_OK(submit_task(pool, .number = 1, .then = race_two_pools));
    settle();
    release(12);
    settle();
    EXPECT_STATS(pool, "active 1, completed 3");
    finish(pool);
    destroy(other_pool);
    free_futures();
}

static void stand_by(tpool *pool)
{
    (void)pool;
    ask(other_pool, held_call, &gates[0]);
}

TEST(bystander_sleeps_on, "A6", "A call that is left to a free worker wakes no other waiter.")
{
    tpool *pool = POOL(.core_threads = 3);
    other_pool = POOL(.core_threads = 1);
    warm_up(pool, 3);
    EXPECT_OK(submit_task(pool, .number = 1, .then = stand_by));
    settle();
    int64_t before = wakeups();
    EXPECT_OK(submit_task(pool, .number = 2, .then = wait_for_own_call));
    settle();
    EXPECT_BETWEEN(wakeups() - before, 1, 3); /* the two workers, and the first once more */
    release(10);
    release(11);
    finish(pool);
    destroy(other_pool);
}

static void queue_behind_a_task(tpool *pool)
{
    fill(pool, 2, 2);
    wait_for_own_call(pool);
}

TEST(free_worker_takes_another, "F15", "If that worker takes another task, the waiter runs it.")
{
    tpool *pool = POOL(.core_threads = 2);
    warm_up(pool, 2);
    release(11);
    EXPECT_OK(submit_task(pool, .number = 1, .then = queue_behind_a_task));
    settle();
    EXPECT_STATS(pool, "active 1, queued 0");
    finish(pool);
}

static void *name_one(void *named)
{
    size_t index;
    EXPECT_OK(any_waiter((call_plan){.data = &index}));
    *(unsigned *)named |= 1U << index;
    return NULL;
}

TEST(none_is_passed_over, "F15", "Each future that has ended is named in time.")
{
    no_delays();
    tpool *pool = POOL(.core_threads = 1);
    for (int i = 0; i < 3; i++) {
        submit_call(pool, i);
        release(10 + i);
    }
    destroy(pool);
    unsigned named = 0;
    for (int turn = 0; turn < 24; turn++) {
        size_t index;
        EXPECT_OK(any_waiter((call_plan){.data = &index}));
        named |= turn % 3 == 0 ? 1U << index : 0; /* as if the other turns were on other arrays */
    }
    EXPECT(named, 7);
    named = 0;
    for (int turn = 0; turn < 6; turn++)
        join(spawn(name_one, &named));
    EXPECT(named, 7);
    free_futures();
}

static void *cancel_self_and_wait(void *unused)
{
    size_t index;
    pthread_cancel(pthread_self());
    any_waiter((call_plan){.data = &index});
    fail("tpool_future_wait_any is not a cancellation point.");
    return unused;
}

TEST(cancelled_in_wait_any, "F15", "A waiter that is cancelled leaves nothing behind.")
{
    tpool *pool = POOL(.core_threads = 1);
    submit_call(pool, 0);
    join(spawn(cancel_self_and_wait, NULL));
    release(10);
    settle();
    free_futures();
    destroy(pool);
}
