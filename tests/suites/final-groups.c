/* Rules G1 to G4. */
#include <pthread.h>

#include "counter.h"
#include "tasks.h"

#define MANY 100

static tpool *pool;
static tpool_group *group;
static counter drops[MANY]; /* call n has the address of drops[n] as its argument and its value */

static void *at_once(void *arg)
{
    return arg;
}

static void *when_released(void *arg)
{
    wait_at_gate((int)((counter *)arg - drops));
    return arg;
}

static void count_drop(void *arg)
{
    EXPECT(counter_add(arg, 1), 0);
}

static tpool_status add(void *(*run)(void *), int number)
{
    return tpool_group_submit(group, (tpool_call){run, &drops[number], count_drop});
}

static int next_number(void)
{
    void *result;
    EXPECT_OK(tpool_group_next(group, TPOOL_FOREVER, &result));
    return (int)((counter *)result - drops);
}

#define start(...) (pool = POOL(__VA_ARGS__), EXPECT_OK(tpool_group_create(&group, pool)))
#define stop() (tpool_group_destroy(group), finish(pool))
#define EXPECT_NEXT(status) EXPECT_STATUS(tpool_group_next(group, TPOOL_FOREVER, NULL), status)

static tpool_status next_within(call_plan plan)
{
    return tpool_group_next(group, SECS(plan.number), NULL);
}

TEST(results_in_order_of_ending, "G1", "Next gives the results in the order in which calls end.")
{
    start(.core_threads = 2);
    for (int number = 1; number <= 3; number++)
        EXPECT_OK(add(when_released, number));
    call *waiting = start_call(next_within, .number = 5);
    almost(5 * SECONDS);
    CHECK(!has_returned(waiting));
    pass_time(1);
    EXPECT_STATUS(result_of(waiting), TPOOL_TIMEOUT);
    release(2);
    release(3);
    EXPECT(next_number(), 2);
    EXPECT(next_number(), 3);
    release(1);
    EXPECT(next_number(), 1);
    EXPECT_NEXT(TPOOL_EMPTY);
    stop();
}

TEST(two_takers_and_one_result, "G1", "Each call is given once, and then its place is free.")
{
    start(.core_threads = 1, .hand_off = true);
    EXPECT_OK(add(at_once, 1));
    EXPECT(next_number(), 1);
    EXPECT_OK(add(at_once, 2));
    call *other = start_call(next_within, .number = 5);
    tpool_status own = tpool_group_next(group, TPOOL_FOREVER, NULL);
    EXPECT(own + result_of(other), TPOOL_OK + TPOOL_EMPTY);
    stop();
}

static void *end_thread(void *arg)
{
    pthread_exit(arg);
}

static void *end_thread_when_released(void *arg)
{
    return end_thread(when_released(arg));
}

static void wait_for_a_new_call(void *unused)
{
    (void)unused;
    allow_threads(UNLIMITED);
    EXPECT_OK(submit_held(pool, 5));
    EXPECT_OK(add(at_once, 4));
    EXPECT_NEXT(TPOOL_CANCELLED);
    EXPECT(next_number(), 4);
}

TEST(call_behind_a_dropped_queue, "G3", "Calls that are yet to be dropped do not hide a new one.")
{
    start(.core_threads = 1);
    EXPECT_OK(add(end_thread_when_released, 1));
    EXPECT_OK(tpool_group_submit(group, (tpool_call){at_once, NULL, wait_for_a_new_call}));
    EXPECT_OK(add(at_once, 3));
    allow_threads(0);
    release(1);
    settle();
    release(5);
    settle();
    stop();
}

static void wait_for_the_other_dropper(void *unused)
{
    (void)unused;
    wait_at_gate(2);
    EXPECT_NEXT(TPOOL_CANCELLED);
    EXPECT_NEXT(TPOOL_CANCELLED);
}

static void let_that_drop_wait(void *unused)
{
    (void)unused;
    release(2);
    settle();
}

TEST(two_threads_drop_calls, "G3", "Next waits for any thread that has a call to drop.")
{
    start(.core_threads = 1);
    EXPECT_OK(add(end_thread_when_released, 1));
    EXPECT_OK(tpool_group_submit(group, (tpool_call){at_once, NULL, wait_for_the_other_dropper}));
    EXPECT_OK(add(at_once, 3));
    allow_threads(0);
    release(1);
    settle();
    allow_threads(UNLIMITED);
    EXPECT_OK(submit_held(pool, 5));
    EXPECT_OK(tpool_submit(pool, (tpool_task){let_that_drop_wait, NULL, let_that_drop_wait}));
    EXPECT_OK(add(at_once, 4));
    EXPECT(tpool_shutdown_now(pool), 2);
    settle();
    stop();
}

TEST(calls_with_no_value, "G1", "Next reports a call that was dropped, or ended its thread.")
{
    start(.core_threads = 1, .queue_capacity = 1);
    EXPECT_OK(add(end_thread, 1));
    EXPECT_NEXT(TPOOL_CANCELLED);
    settle();
    EXPECT_OK(add(when_released, 2));
    EXPECT_OK(add(at_once, 3));
    EXPECT_STATUS(add(at_once, 4), TPOOL_FULL);
    settle();
    tpool_shutdown_now(pool);
    finish(pool); /* G2: the group outlives it */
    EXPECT_NEXT(TPOOL_CANCELLED);
    EXPECT(next_number(), 2);
    EXPECT_NEXT(TPOOL_EMPTY);
    tpool_group_destroy(group);
    CHECK(counter_get(&drops[3]) == 1 && counter_get(&drops[4]) == 0);
}

static tpool_status group_destroyer(call_plan plan)
{
    (void)plan;
    tpool_group_destroy(group);
    return TPOOL_OK;
}

static void *submit_when_closed(void *arg)
{
    when_released(arg);
    EXPECT_STATUS(add(at_once, 9), TPOOL_CLOSED);
    return arg;
}

TEST(destroy_ends_only_its_own_calls, "G2", "Destroy drops or waits for the group's calls only.")
{
    start(.core_threads = 2);
    EXPECT_OK(add(submit_when_closed, 1));
    fill(pool, 2, 3);
    EXPECT_OK(add(at_once, 4));
    settle();
    call *destroying = start_call(group_destroyer, .pool = pool);
    settle();
    CHECK(counter_get(&drops[4]) == 1 && !has_returned(destroying));
    release(1);
    result_of(destroying);
    settle();
    EXPECT_TEXT(running_tasks(), "2 3");
    finish(pool);
}

static void gather_many(tpool *unused)
{
    (void)unused;
    for (int number = 0; number < MANY; number++)
        EXPECT_OK(add(at_once, number));
    int sum = 0;
    for (int number = 0; number < MANY; number++)
        sum += next_number();
    EXPECT(sum, MANY * (MANY - 1) / 2);
}

TEST(group_in_the_only_worker, "G3", "In a task, next runs a call that no other worker will.")
{
    no_delays();
    start(.core_threads = 1);
    EXPECT_OK(submit_task(pool, .number = 1, .then = gather_many));
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    stop();
}

static void take_one(tpool *unused)
{
    (void)unused;
    tpool_group_next(group, TPOOL_FOREVER, NULL);
}

static void wait_for_the_next_call(void *unused)
{
    (void)unused;
    wait_at_gate(3);
}

static void *end_that_drop(void *arg)
{
    release(3);
    return arg;
}

static void *discard_the_oldest(void *unused)
{
    EXPECT_OK(submit_task(pool, .number = 4));
    return unused;
}

TEST(call_behind_a_discarded_one, "G3", "A call that is being dropped does not hide the next.")
{
    start(.core_threads = 1, .queue_capacity = 1, .on_full = TPOOL_DISCARD_OLDEST);
    EXPECT_OK(submit_task(pool, .number = 1, .held = true, .then = take_one));
    EXPECT_OK(tpool_group_submit(group, (tpool_call){at_once, drops, wait_for_the_next_call}));
    settle();
    int other = spawn(discard_the_oldest, NULL);
    while (tpool_get_stats(pool).dropped == 0)
        sched_yield();
    EXPECT_OK(add(end_that_drop, 3));
    release(1);
    join(other);
    stop();
}

static void *wait_for_own_group(void *arg)
{
    when_released(arg);
    EXPECT(next_number(), 2);
    EXPECT_NEXT(TPOOL_DEADLOCK);
    EXPECT_OK(add(at_once, 3));
    tpool_group_destroy(group);
    EXPECT(counter_get(&drops[3]), 1);
    return arg;
}

TEST(call_uses_its_own_group, "G3", "A group's own call waits for the others, but not for itself.")
{
    start(.core_threads = 1);
    EXPECT_OK(add(wait_for_own_group, 1));
    EXPECT_OK(add(at_once, 2));
    release(1);
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    finish(pool);
}

static void next_if_stolen(size_t index, void *unused)
{
    (void)unused;
    if (index == 0) {
        wait_at_gate(2);
        return;
    }
    release(2);
    EXPECT_NEXT(TPOOL_DEADLOCK);
}

static void *loop_that_waits(void *arg)
{
    EXPECT_OK(tpool_for(pool, 2, next_if_stolen, NULL));
    return arg;
}

TEST(body_uses_its_own_group, "G3", "So does a body of that call, on any thread.")
{
    start(.core_threads = 3);
    EXPECT_OK(add(loop_that_waits, 1));
    EXPECT(next_number(), 1);
    stop();
}

static void *take_next(void *arg)
{
    release(2);
    EXPECT(next_number(), 2);
    return arg;
}

static void *get_a_taker(void *arg)
{
    tpool_future *future;
    EXPECT_OK(add(when_released, 2));
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = take_next}, &future));
    EXPECT_OK(tpool_future_get(future, TPOOL_FOREVER, NULL));
    tpool_future_free(future);
    return arg;
}

TEST(nested_call_takes_a_result, "G3", "So does a call that runs inside that call.")
{
    start(.core_threads = 1);
    EXPECT_OK(add(get_a_taker, 1));
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    EXPECT(next_number(), 1);
    stop();
}

static void take_the_later_call(tpool *unused)
{
    (void)unused;
    EXPECT(next_number(), 2);
    release(1);
}

TEST(task_sees_a_later_call, "G3", "In a task, next sees a call that came after it began to wait.")
{
    start(.core_threads = 2);
    EXPECT_OK(add(when_released, 1));
    EXPECT_OK(submit_task(pool, .number = 3, .then = take_the_later_call));
    settle();
    EXPECT_OK(add(at_once, 2));
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    stop();
}

static void next_and_destroy(tpool *unused)
{
    (void)unused;
    wait_at_gate(1);
    EXPECT_NEXT(TPOOL_EMPTY);
    tpool_group_destroy(group);
}

static tpool_status add_held(call_plan plan)
{
    return add(when_released, plan.number);
}

TEST(submit_waits_for_the_taker, "G3", "A task does not wait for a submit that waits for room.")
{
    start(.core_threads = 1, .hand_off = true, .on_full = TPOOL_BLOCK);
    EXPECT_OK(submit_task(pool, .number = 3, .then = next_and_destroy));
    call *blocked = start_call(add_held, .number = 2);
    settle();
    release(1);
    EXPECT_STATUS(result_of(blocked), TPOOL_CLOSED);
    EXPECT(counter_get(&drops[2]), 0);
    finish(pool);
}

static tpool_future *outer_call;

static void *wait_for_outer_call(void *arg)
{
    when_released(arg);
    EXPECT_STATUS(tpool_future_get(outer_call, TPOOL_FOREVER, NULL), TPOOL_DEADLOCK);
    return arg;
}

static void *add_and_destroy(void *arg)
{
    EXPECT_OK(add(wait_for_outer_call, 1));
    when_released(arg);
    tpool_group_destroy(group);
    return arg;
}

TEST(call_waits_for_the_destroyer, "G3", "A call that waits for the destroyer is refused.")
{
    start(.core_threads = 2);
    tpool_call outer = {.run = add_and_destroy, .arg = &drops[2]};
    EXPECT_OK(tpool_submit_call(pool, outer, &outer_call));
    settle();
    release(1);
    release(2);
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    tpool_future_free(outer_call);
    destroy(pool);
}

static void *wait_for_outer_call_to_end(void *arg)
{
    EXPECT_OK(tpool_future_get(outer_call, TPOOL_FOREVER, NULL));
    return arg;
}

static void *take_the_callers(void *arg)
{
    wait_at_gate(4);
    EXPECT(next_number(), 2);
    return arg;
}

TEST(call_on_its_submitter, "G3", "Next is not stuck while a call runs on its submitter.")
{
    start(.core_threads = 2, .hand_off = true, .on_full = TPOOL_CALLER_RUNS);
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = take_the_callers}, &outer_call));
    settle();
    EXPECT_OK(add(wait_for_outer_call_to_end, 1));
    call *submitter = start_call(add_held, .number = 2);
    settle();
    release(4);
    settle();
    release(2);
    EXPECT_OK(result_of(submitter));
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    EXPECT(next_number(), 1);
    tpool_future_free(outer_call);
    stop();
}

static void destroy_in_drop(void *arg)
{
    count_drop(arg);
    tpool_group_destroy(group);
}

TEST(drop_destroys_its_group, "G2",
     "A drop may destroy the group, whose other calls are then dropped.")
{
    start(.core_threads = 1);
    fill(pool, 1, 1);
    EXPECT_OK(tpool_group_submit(group, (tpool_call){at_once, &drops[2], destroy_in_drop}));
    EXPECT_OK(add(at_once, 3));
    EXPECT(tpool_shutdown_now(pool), 2);
    CHECK(counter_get(&drops[2]) == 1 && counter_get(&drops[3]) == 1);
    finish(pool);
}

static void *cancel_self_and_wait(void *arg)
{
    pthread_cancel(pthread_self());
    if (arg != NULL)
        EXPECT_OK(add(at_once, 2));
    next_number();
    fail("The wait was not a cancellation point.");
}

TEST(cancelled_in_a_group, "G4", "Next and submit are cancellation points, and lose nothing.")
{
    start(.core_threads = 1, .hand_off = true, .on_full = TPOOL_BLOCK);
    EXPECT_OK(add(when_released, 1));
    join(spawn(cancel_self_and_wait, NULL));
    join(spawn(cancel_self_and_wait, group));
    EXPECT_NEXT(TPOOL_CANCELLED);
    release(1);
    EXPECT(next_number(), 1);
    stop();
}

static void free_the_worker(void *unused)
{
    (void)unused;
    release(1);
    settle();
}

TEST(none_starts_during_destroy, "G2", "No call starts while destroy is dropping another.")
{
    start(.core_threads = 1);
    fill(pool, 1, 1);
    EXPECT_OK(tpool_group_submit(group, (tpool_call){at_once, NULL, free_the_worker}));
    EXPECT_OK(add(at_once, 2));
    stop();
    EXPECT(counter_get(&drops[2]), 1);
}

static void exit_in_drop(void *unused)
{
    pthread_exit(unused);
}

static void *destroy_the_group(void *unused)
{
    tpool_group_destroy(group);
    return unused;
}

static tpool_status destroy_on_a_thread(call_plan plan)
{
    join(spawn(destroy_the_group, plan.data));
    return TPOOL_OK;
}

TEST(destroyer_ends, "G2", "Destroy waits for the calls that run, even if its thread is ending.")
{
    start(.core_threads = 1);
    EXPECT_OK(add(when_released, 1));
    EXPECT_OK(tpool_group_submit(group, (tpool_call){at_once, NULL, exit_in_drop}));
    settle();
    call *destroying = start_call(destroy_on_a_thread, .pool = pool);
    settle();
    CHECK(!has_returned(destroying));
    release(1);
    EXPECT_OK(result_of(destroying));
    finish(pool);
}

OTHER_TEST(group_refuses, "G4", "A bad argument or a shortage gets a status, and loses nothing.")
{
    start(.core_threads = 1);
    tpool_group *other = group;
    EXPECT_STATUS(tpool_group_create(&other, NULL), TPOOL_BAD_ARGUMENT);
    EXPECT_STATUS(tpool_group_submit(other, (tpool_call){.run = at_once}), TPOOL_BAD_ARGUMENT);
    EXPECT_STATUS(tpool_group_next(other, NO_WAIT, NULL), TPOOL_BAD_ARGUMENT);
    EXPECT_STATUS(add(NULL, 1), TPOOL_BAD_ARGUMENT);
    EXPECT_STATUS(tpool_group_next(group, (tpool_duration){.amount = 1}, NULL), TPOOL_BAD_DURATION);
    EXPECT_TEXT(tpool_strerror(TPOOL_EMPTY), "the group has no calls left");
    tpool_group_destroy(NULL);
    allow_allocations(0);
    EXPECT_STATUS(add(at_once, 1), TPOOL_NO_MEMORY);
    EXPECT_STATUS(tpool_group_create(&other, pool), TPOOL_NO_MEMORY);
    EXPECT_NEXT(TPOOL_EMPTY);
    EXPECT(counter_get(&drops[1]), 0);
    stop();
}
