/* Rules F6 to F10: a pool that is full, or is being destroyed while it is in use. */
#include "counter.h"
#include "tasks.h"

static void *echo(void *arg)
{
    return arg;
}

/* ---- F6 ---- */

TEST(value_frees_the_place, "F6", "Once get has the value, the call takes no place in the pool.")
{
    tpool *pool = POOL(.core_threads = 1, .hand_off = true);
    tpool_future *future;
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = echo}, &future));
    EXPECT_OK(tpool_future_get(future, TPOOL_FOREVER, NULL));
    EXPECT_OK(submit(pool, 1));
    settle();
    tpool_future_free(future);
    destroy(pool);
}

TEST(idle_pool_has_the_value, "F6", "Once a call takes no place, its future has the value.")
{
    tpool *pool = POOL(.core_threads = 1);
    tpool_future *future;
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = echo}, &future));
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    EXPECT_OK(tpool_future_get(future, NO_WAIT, NULL));
    tpool_future_free(future);
    destroy(pool);
}

static tpool_future *submit_echo(tpool *pool)
{
    tpool_future *future;
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = echo}, &future));
    return future;
}

TEST(cancel_frees_the_place, "F6", "A cancelled call leaves the queue, and the rest keep order.")
{
    tpool *pool = POOL(.core_threads = 1, .queue_capacity = 3, .on_full = TPOOL_BLOCK);
    fill(pool, 1, 2);
    tpool_future *future = submit_echo(pool);
    fill(pool, 3, 3);
    call *blocked = start_call(submitter, .pool = pool, .number = 4);
    settle();
    CHECK(tpool_future_cancel(future));
    CHECK(!tpool_future_cancel(future));
    EXPECT_OK(result_of(blocked));
    EXPECT_STATS(pool, "queued 3, dropped 1");
    tpool_future_free(future);
    finish(pool);
    EXPECT_TEXT(start_order(), "1 2 3 4");
}

static void get_three_calls(tpool *pool)
{
    int blocks = blocks_in_use();
    for (int i = 0; i < 3; i++) {
        tpool_future *future = submit_echo(pool);
        EXPECT_OK(tpool_future_get(future, TPOOL_FOREVER, NULL));
        tpool_future_free(future);
    }
    EXPECT(blocks_in_use(), blocks);
}

TEST(get_frees_the_place, "F6", "A call that get has run takes no place and no memory.")
{
    tpool *pool = POOL(.core_threads = 1, .queue_capacity = 1);
    EXPECT_OK(submit_task(pool, .number = 1, .then = get_three_calls));
    settle();
    EXPECT_STATS(pool, "queued 0, completed 4, rejected 0");
    destroy(pool);
}

static void start_slowly(void *unused)
{
    (void)unused;
    wait_at_gate(9);
}

TEST(cancel_before_on_start_ends, "F6", "A new worker's first call can be cancelled, too.")
{
    tpool *pool = POOL(.max_threads = 1, .hand_off = true, .thread_factory.on_start = start_slowly);
    tpool_future *future = submit_echo(pool);
    CHECK(tpool_future_cancel(future));
    EXPECT_STATS(pool, "active 0, dropped 1");
    tpool_future_free(future);
    EXPECT_OK(submit(pool, 1));
    finish(pool);
}

static tpool_future *later_call;

static void cancel_later_call(tpool *pool)
{
    (void)pool;
    CHECK(tpool_future_cancel(later_call));
    EXPECT_STATUS(tpool_future_get(later_call, TPOOL_FOREVER, NULL), TPOOL_CANCELLED);
    tpool_future_free(later_call);
}

TEST(drop_cancels_a_later_call, "9.2", "A call that a stop has yet to drop can be cancelled.")
{
    tpool *pool = POOL(.core_threads = 1);
    fill(pool, 1, 1);
    EXPECT_OK(submit_task(pool, .number = 2, .on_drop = cancel_later_call));
    later_call = submit_echo(pool);
    EXPECT(tpool_shutdown_now(pool), 2);
    EXPECT_STATS(pool, "dropped 2");
    finish(pool);
}

TEST(discard_without_memory, "A5", "A task that cannot be queued displaces no call.")
{
    tpool *pool = POOL(.core_threads = 1, .queue_capacity = 1, .on_full = TPOOL_DISCARD_OLDEST);
    fill(pool, 1, 1);
    tpool_future *future = submit_echo(pool);
    allow_allocations(0);
    EXPECT_STATUS(submit(pool, 2), TPOOL_NO_MEMORY);
    finish(pool);
    EXPECT_OK(tpool_future_get(future, NO_WAIT, NULL));
    tpool_future_free(future);
}

/* ---- F7 ---- */

/* Task 1 runs, and the submitters of tasks 2 to `last` are blocked, in that order. */
static tpool *pool_with_a_line(call *blocked[], int last)
{
    tpool *pool = POOL(.core_threads = 1, .hand_off = true, .on_full = TPOOL_BLOCK);
    fill(pool, 1, 1);
    for (int task = 2; task <= last; task++) {
        blocked[task] = start_call(held_submitter, .pool = pool, .number = task);
        settle();
    }
    return pool;
}

TEST(first_come_first_served, "F7", "Neither a later submitter nor a new one overtakes.")
{
    call *blocked[4];
    tpool *pool = pool_with_a_line(blocked, 3);
    wake_everyone_spuriously();
    settle();
    open_every_gate(AT);
    EXPECT_OK(submit(pool, 4));
    EXPECT_OK(result_of(blocked[2]));
    EXPECT_OK(result_of(blocked[3]));
    destroy(pool);
    EXPECT_TEXT(start_order(), "1 2 3 4");
}

TEST(one_wake_up_for_one_place, "F7", "A place that comes free wakes one submitter.")
{
    call *blocked[4];
    tpool *pool = pool_with_a_line(blocked, 3);
    int64_t before = wakeups();
    release(1);
    settle();
    EXPECT(wakeups() - before, 1);
    EXPECT_OK(result_of(blocked[2]));
    release(2);
    EXPECT_OK(result_of(blocked[3]));
    finish(pool);
}

/* ---- F8 ---- */

static int last_task;

/* AddressSanitizer would move the array off the stack. */
__attribute__((no_sanitize("address"))) static void submit_from_a_large_frame(tpool *pool)
{
    volatile char filler[33 * 1024];
    filler[0] = 0;
    if (++last_task <= 6)
        EXPECT_OK(submit_task(pool, .number = last_task, .then = submit_from_a_large_frame));
    filler[0]++;
}

TEST(deep_task_is_queued, "F8", "Four levels run on the submitter, and a deep fifth is queued.")
{
    tpool *pool = POOL(.core_threads = 1, .hand_off = true, .on_full = TPOOL_CALLER_RUNS);
    fill(pool, 1, 1);
    settle();
    last_task = 1;
    submit_from_a_large_frame(pool);
    EXPECT_TEXT(finished_tasks(), "2 3 4 5");
    EXPECT_STATS(pool, "queued 1, rejected 5");
    finish(pool);
    EXPECT(thread_of(6), thread_of(1));
}

static void submit_from_a_small_frame(tpool *pool)
{
    if (++last_task <= 7)
        EXPECT_OK(submit_task(pool, .number = last_task, .then = submit_from_a_small_frame));
}

TEST(small_tasks_nest_further, "F8", "More levels run there while they use little stack.")
{
    tpool *pool = POOL(.core_threads = 1, .hand_off = true, .on_full = TPOOL_CALLER_RUNS);
    fill(pool, 1, 1);
    last_task = 1;
    submit_from_a_small_frame(pool);
    EXPECT_TEXT(finished_tasks(), "2 3 4 5 6 7");
    finish(pool);
}

static void submit_another(void *pool)
{
    if (++last_task < 500)
        EXPECT_OK(tpool_submit(pool, (tpool_task){.run = submit_another, .arg = pool}));
}

static void *get_another(void *pool)
{
    tpool_future *next;
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = get_another, .arg = pool}, &next));
    if (tpool_future_get(next, TPOOL_FOREVER, NULL) == TPOOL_DEADLOCK) {
        submit_another(pool); /* that call fills the queue */
        CHECK(tpool_future_cancel(next));
    }
    tpool_future_free(next);
    return NULL;
}

OTHER_TEST(both_kinds_of_nesting, "F8", "The smallest stack holds nested calls and nested tasks.")
{
    tpool *pool = POOL(.core_threads = 1, .queue_capacity = 1, .on_full = TPOOL_CALLER_RUNS,
                       .thread_factory = {.stack_size = 1024});
    tpool_future *first;
    last_task = 0;
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = get_another, .arg = pool}, &first));
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    tpool_future_free(first);
    EXPECT(last_task, 500);
    destroy(pool);
}

/* ---- F9 ---- */

#define EXIT_GATE 100

static counter connections;

static void connect_one(void *most)
{
    EXPECT_BETWEEN(counter_add(&connections, 1) + 1, 1, *(int *)most);
}

static void disconnect_slowly(void *most)
{
    (void)most;
    wait_at_gate(EXIT_GATE);
    counter_add(&connections, -1);
}

/* Max is 1. The first worker is in on_exit, and task 2 has been given to a second. */
static tpool *pool_with_a_slow_exit(int most_connections)
{
    static int most;
    most = most_connections;
    tpool_thread_factory hooks = {
        .on_start = connect_one, .on_exit = disconnect_slowly, .context = &most};
    tpool *pool =
        POOL(.max_threads = 1, .hand_off = true, .keep_alive = SECS(0), .thread_factory = hooks);
    EXPECT_OK(submit(pool, 1));
    settle();
    EXPECT_OK(submit(pool, 2));
    settle();
    EXPECT_TEXT(finished_tasks(), "1");
    return pool;
}

TEST(hooks_keep_to_max, "F9", "No more than max workers are between their hooks.")
{
    tpool *pool = pool_with_a_slow_exit(1);
    release(EXIT_GATE);
    settle();
    EXPECT_TEXT(finished_tasks(), "1 2");
    destroy(pool);
}

TEST(higher_max_lets_hook_start, "F9", "A higher max ends a new worker's wait for an on_exit.")
{
    tpool *pool = pool_with_a_slow_exit(2);
    EXPECT_OK(tpool_resize(pool, 0, 2));
    settle();
    EXPECT_TEXT(finished_tasks(), "1 2");
    finish(pool);
}

static void exit_at_own_gate(void *exits)
{
    int earlier = (int)counter_add(exits, 1);
    if (earlier < 3)
        wait_at_gate(10 + earlier);
}

TEST(one_turn_for_one_exit, "F9", "An on_exit that returns does not wake every new worker.")
{
    static counter exits;
    tpool *pool = POOL(.max_threads = 3, .hand_off = true, .keep_alive = SECS(0),
                       .thread_factory = {.on_exit = exit_at_own_gate, .context = &exits});
    fill(pool, 1, 3);
    for (int task = 1; task <= 3; task++)
        release(task);
    settle();
    fill(pool, 4, 6);
    settle();
    int64_t before = wakeups();
    release(10);
    settle();
    EXPECT_BETWEEN(wakeups() - before, 1, 2); /* the second finds that its turn has not come */
    release(11);
    release(12);
    finish(pool);
}

TEST(termination_waits_for_hooks, "F9", "A pool is not terminated while a worker is in on_exit.")
{
    tpool *pool = POOL(.max_threads = 1, .keep_alive = SECS(0),
                       .thread_factory = {.on_exit = disconnect_slowly});
    warm_up(pool, 1);
    tpool_shutdown(pool);
    EXPECT_STATUS(tpool_await_termination(pool, NO_WAIT), TPOOL_TIMEOUT);
    release(EXIT_GATE);
    EXPECT_OK(tpool_await_termination(pool, TPOOL_FOREVER));
    EXPECT(counter_get(&connections), -1);
    destroy(pool);
}

/* ---- F10 ---- */

TEST(destroy_waits_for_blocked, "F10", "Destroy waits for a submit that was blocked.")
{
    call *blocked[3];
    tpool *pool = pool_with_a_line(blocked, 2);
    call *destroying = start_call(destroyer, .pool = pool);
    release(1);
    tpool_status status = result_of(blocked[2]);
    CHECK(status == TPOOL_CLOSED || status == TPOOL_OK);
    release(2);
    EXPECT_OK(result_of(destroying));
}

static tpool_status wait_in_pool(call_plan plan)
{
    if (plan.number == 0)
        return tpool_sleep(plan.pool, TPOOL_FOREVER);
    if (plan.number == 1)
        return tpool_wait_idle(plan.pool, TPOOL_FOREVER);
    return tpool_await_termination(plan.pool, TPOOL_FOREVER);
}

TEST(destroy_waits_for_waiters, "F10", "Destroy waits for each kind of wait, and ends a sleep.")
{
    for (int kind = 0; kind < 3; kind++) {
        tpool *pool = POOL(.core_threads = 1);
        fill(pool, kind + 1, kind + 1);
        call *waiting = start_call(wait_in_pool, .pool = pool, .number = kind);
        settle();
        release(kind + 1);
        destroy(pool);
        EXPECT_STATUS(result_of(waiting), kind == 0 ? TPOOL_CANCELLED : TPOOL_OK);
    }
}

static void use_the_pool(void *pool)
{
    wait_at_gate(2);
    CHECK(!tpool_stop_requested(pool));
    EXPECT_STATUS(tpool_destroy(pool), TPOOL_DEADLOCK);
}

/* Not a numbered task: destroy may check the ledger before this submit has returned. */
static tpool_status run_as_caller(call_plan plan)
{
    return tpool_submit(plan.pool, (tpool_task){.run = use_the_pool, .arg = plan.pool});
}

TEST(destroy_waits_for_callers, "F10", "Destroy waits for a task that runs on its submitter.")
{
    tpool *pool = POOL(.core_threads = 1, .hand_off = true, .on_full = TPOOL_CALLER_RUNS);
    fill(pool, 1, 1);
    call *running = start_call(run_as_caller, .pool = pool);
    settle();
    release(1);
    call *destroying = start_call(destroyer, .pool = pool);
    settle();
    CHECK(!has_returned(destroying));
    release(2);
    EXPECT_OK(result_of(running));
    EXPECT_OK(result_of(destroying));
}

static void destroy_a_new_pool(tpool *own)
{
    tpool *other = POOL(.core_threads = 1);
    EXPECT_STATUS(tpool_destroy(own), TPOOL_DEADLOCK);
    EXPECT_OK(tpool_destroy(other));
}

TEST(caller_destroys_another, "F10", "Such a task may destroy any pool but its own.")
{
    tpool *pool = POOL(.core_threads = 1, .hand_off = true, .on_full = TPOOL_CALLER_RUNS);
    fill(pool, 1, 1);
    EXPECT_OK(submit_task(pool, .number = 2, .then = destroy_a_new_pool));
    finish(pool);
}

static void destroy_if_stolen(size_t index, void *pool)
{
    if (index == 0)
        settle();
    else
        destroy_a_new_pool(pool);
}

static void loop_on_second_pool(void *pools)
{
    EXPECT_OK(tpool_for(((tpool **)pools)[1], 2, destroy_if_stolen, ((tpool **)pools)[0]));
}

static void submit_from_body(size_t index, void *pools)
{
    (void)index;
    tpool_task task = {.run = loop_on_second_pool, .arg = pools};
    EXPECT_OK(tpool_submit(((tpool **)pools)[0], task));
}

TEST(body_of_a_callers_task, "F10", "A body of such a task cannot destroy the pool, on any thread.")
{
    tpool *pools[] = {POOL(.core_threads = 1, .hand_off = true, .on_full = TPOOL_CALLER_RUNS),
                      POOL(.core_threads = 1)};
    fill(pools[0], 1, 1);
    EXPECT_OK(tpool_for(pools[1], 1, submit_from_body, pools));
    EXPECT_OK(tpool_destroy(pools[1]));
    finish(pools[0]);
}
