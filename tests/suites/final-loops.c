/* Rule F14, and the spin that rule A6 allows the library. */
#include <pthread.h>
#include <stdint.h>

#include "loops.h"

/* ---- Loops ---- */

TEST(destroy_waits_for_a_loop, "F14", "Destroy waits for a loop whose caller is no worker.")
{
    tpool *pool = POOL(.core_threads = 1);
    job work = {.pool = pool, .count = 2, .gate = 10};
    call *caller = start_job(&work);
    settle();
    call *destroying = start_call(destroyer, .pool = pool);
    release(11);
    settle();
    CHECK(!has_returned(destroying));
    release(10);
    EXPECT_OK(result_of(caller));
    EXPECT_OK(result_of(destroying));
}

TEST(destroy_waits_for_one_body, "F14", "It does so even if the loop has only one index.")
{
    tpool *pool = POOL(.core_threads = 1);
    job work = {.pool = pool, .count = 1, .gate = 10};
    call *caller = start_job(&work);
    settle();
    call *destroying = start_call(destroyer, .pool = pool);
    settle();
    CHECK(!has_returned(destroying));
    release(10);
    EXPECT_OK(result_of(caller));
    EXPECT_OK(result_of(destroying));
}

TEST(loop_inside_one_body, "F14", "A sleeping worker helps with a loop inside such a loop.")
{
    tpool *pool = POOL(.core_threads = 1);
    warm_up(pool, 1);
    job inner = {.pool = pool, .count = 2, .gate = 10};
    call *caller = start_job(&((job){.pool = pool, .count = 1, .inner = {&inner}}));
    settle();
    EXPECT(started(&inner), 2);
    finish_job(pool, caller);
}

/* Each index is inside the first pool's loop too, even on a worker of the second. */
static void destroy_in_body(size_t index, void *pool)
{
    EXPECT_STATUS(tpool_destroy(pool), TPOOL_DEADLOCK);
    if (index == 0)
        settle();
}

static void loop_on_other_pool(size_t index, void *pools)
{
    if (index == 0)
        EXPECT_OK(tpool_for(((tpool **)pools)[1], 2, destroy_in_body, ((tpool **)pools)[0]));
}

TEST(body_cannot_destroy, "F14", "A body that destroys its pool would wait for itself.")
{
    tpool *pools[2] = {POOL(.core_threads = 1), POOL(.core_threads = 1)};
    EXPECT_OK(tpool_for(pools[0], 2, loop_on_other_pool, pools));
    destroy(pools[1]);
    destroy(pools[0]);
}

static counter bodies_run;

/* Index 1 ends its thread, once index 0 has made sure that it was stolen. */
static void exit_if_stolen(size_t index, void *unused)
{
    (void)unused;
    counter_add(&bodies_run, 1);
    if (index == 0)
        settle();
    if (index == 1)
        pthread_exit(NULL);
}

TEST(body_ends_a_worker, "F14", "A body that ends a worker has returned, and the rest still run.")
{
    tpool *pool = POOL(.core_threads = 1);
    EXPECT_OK(tpool_for(pool, 3, exit_if_stolen, NULL));
    EXPECT(counter_get(&bodies_run), 3);
    EXPECT_OK(submit(pool, 1));
    destroy(pool);
}

static void end_own_thread(void *unused)
{
    wait_at_gate(2);
    pthread_exit(unused);
}

static void exit_then_fork(size_t index, void *pool)
{
    (void)index;
    EXPECT_OK(tpool_submit(pool, (tpool_task){.run = end_own_thread}));
    settle();
    run_job(&(job){.pool = pool, .count = 2});
    release(2);
    settle();
    run_job(&(job){.pool = pool, .count = 2});
    EXPECT_STATS(pool, "threads 1");
}

TEST(loop_replaces_a_worker, "F14", "An inner loop starts a worker in place of one that has ended.")
{
    tpool *pool = POOL(.core_threads = 1);
    EXPECT_OK(tpool_for(pool, 1, exit_then_fork, pool));
    destroy(pool);
}

TEST(resize_beside_a_loop, "F1", "A higher core starts a worker for a task that waits for a body.")
{
    tpool *pool = POOL(.core_threads = 1);
    job work = {.pool = pool, .count = 2, .gate = 10};
    call *caller = start_job(&work);
    settle();
    EXPECT_OK(submit(pool, 1));
    EXPECT_OK(tpool_resize(pool, 2, 2));
    settle();
    EXPECT_TEXT(finished_tasks(), "1");
    finish_job(pool, caller);
}

static counter caller_is_gone;

static void exit_on_caller(size_t index, void *unused)
{
    (void)unused;
    counter_add(&bodies_run, 1);
    wait_at_gate(10 + (int)index);
    if (index == 0)
        pthread_exit(NULL);
}

static void note_end(void *unused)
{
    (void)unused;
    counter_add(&caller_is_gone, 1);
}

static void *loop_and_exit(void *pool)
{
    pthread_cleanup_push(note_end, NULL);
    tpool_for(pool, 3, exit_on_caller, NULL);
    fail("tpool_for returned on a thread that had ended.");
    pthread_cleanup_pop(0);
    return NULL;
}

TEST(body_ends_its_caller, "F14", "A caller that ends in a body first waits for the other bodies.")
{
    tpool *pool = POOL(.core_threads = 1);
    int caller = spawn(loop_and_exit, pool);
    settle();
    release(10);
    settle();
    EXPECT(counter_get(&caller_is_gone), 0);
    release(11);
    join(caller);
    EXPECT(counter_get(&bodies_run), 2);
    destroy(pool);
}

static void pause_in_first_bodies(size_t index, void *unused)
{
    (void)unused;
    if (counter_add(&bodies_run, 1) >= 3)
        fail("Index %zu began after the loop's caller had ended.", index);
    wait_at_gate(10 + (int)index);
    if (index == 0)
        pthread_exit(NULL);
}

static void *loop_for_ever(void *pool)
{
    tpool_for(pool, SIZE_MAX, pause_in_first_bodies, NULL);
    return NULL;
}

TEST(longest_loop_ends_too, "F14", "The rest never run, even if the count is SIZE_MAX.")
{
    tpool *pool = POOL(.core_threads = 2);
    int caller = spawn(loop_for_ever, pool);
    settle();
    release(10);
    settle();
    release(11);
    release(12);
    join(caller);
    destroy(pool);
}

TEST(task_gets_a_stand_in, "F14", "A task waits for no body while a worker may be started.")
{
    tpool *pool = POOL(.max_threads = 8, .hand_off = true);
    job work = {.pool = pool, .count = 4, .gate = 10};
    call *caller = start_job(&work);
    settle();
    for (int task = 1; task <= 2; task++) {
        EXPECT_OK(submit(pool, task));
        settle();
    }
    EXPECT_STATS(pool, "threads 2, completed 2"); /* the new worker has stayed free */
    int64_t before = wakeups();
    release(11);
    settle();
    EXPECT(wakeups() - before, 0); /* and asleep (A6) */
    finish_job(pool, caller);
}

/* ---- Pieces. The clock stands still, so every body is short unless a test says otherwise. ---- */

#define LONG_LOOP 64

static counter runs_of[LONG_LOOP];
static int gate_of[LONG_LOOP]; /* 0: none. -1: the body ends its thread. */

static void long_body(size_t index, void *unused)
{
    counter_add(&runs_of[index], 1);
    if (gate_of[index] > 0)
        wait_at_gate(gate_of[index]);
    if (gate_of[index] < 0)
        pthread_exit(unused);
}

static tpool_status long_loop(call_plan plan)
{
    return tpool_for(plan.pool, LONG_LOOP, long_body, NULL);
}

static int indexes_run(void)
{
    int sum = 0;
    for (int index = 0; index < LONG_LOOP; index++) {
        EXPECT_BETWEEN(counter_get(&runs_of[index]), 0, 1);
        sum += counter_get(&runs_of[index]);
    }
    return sum;
}

/* A thread that is alone takes 1, 2..3, 4..7, 8..15 and so on. */
TEST(piece_is_given_back, "F14", "The rest of a piece goes to a thread that wants work.")
{
    one_delay();
    tpool *pool = POOL(.core_threads = 1);
    fill(pool, 1, 1);
    gate_of[8] = 10;
    gate_of[9] = 11;
    call *caller = start_call(long_loop, .pool = pool);
    settle();
    release(1);
    settle();
    release(10);
    settle();
    CHECK(indexes_run() >= LONG_LOOP - 1); /* one may be in the same piece as index 9 */
    finish_job(pool, caller);
    EXPECT(indexes_run(), LONG_LOOP);
}

TEST(task_interrupts_a_piece, "10.6", "A worker takes a task before the next index of its piece.")
{
    one_delay();
    tpool *pool = POOL(.core_threads = 1);
    gate_of[0] = 10;
    gate_of[8] = 11;
    call *caller = start_call(long_loop, .pool = pool);
    settle();
    fill(pool, 1, 1);
    release(11);
    settle();
    EXPECT(indexes_run(), 9);
    finish_job(pool, caller);
    EXPECT(indexes_run(), LONG_LOOP);
}

TEST(thief_ends_in_a_piece, "F14", "The rest of its piece runs, even if there is no memory.")
{
    one_delay();
    tpool *pool = POOL(.core_threads = 1);
    gate_of[0] = 10;
    gate_of[8] = 11;
    gate_of[9] = -1;
    call *caller = start_call(long_loop, .pool = pool);
    settle();
    allow_allocations(0);
    finish_job(pool, caller);
    EXPECT(indexes_run(), LONG_LOOP);
}

static void slow_body(size_t index, void *unused)
{
    if (index < 8)
        advance_clock(MILLISECONDS);
    long_body(index, unused);
}

static tpool_status slow_loop(call_plan plan)
{
    return tpool_for(plan.pool, LONG_LOOP, slow_body, NULL);
}

TEST(slow_bodies_go_one_by_one, "F14", "After slow bodies, a thread takes one index at a time.")
{
    no_delays();
    tpool *pool = POOL(.core_threads = 1);
    fill(pool, 1, 1);
    gate_of[8] = 10;
    call *caller = start_call(slow_loop, .pool = pool);
    settle();
    release(1);
    settle();
    EXPECT(indexes_run(), LONG_LOOP);
    finish_job(pool, caller);
}

/* ---- Spinning ---- */

static void nothing(void *unused)
{
    (void)unused;
}

/* The library's first spin is at a worker's 17th wait. These are the first 16. */
static tpool *pool_about_to_spin(void)
{
    tpool *pool = POOL(.core_threads = 2);
    bulk_work(true);
    EXPECT_OK(tpool_prestart(pool));
    settle();
    for (int waits = 2; waits < 16; waits++) {
        EXPECT_OK(tpool_submit(pool, (tpool_task){.run = nothing}));
        settle();
    }
    bulk_work(false);
    return pool;
}

TEST(spinner_misses_no_task, "1.3", "Tasks that come while a worker spins each get a worker.")
{
    tpool *pool = pool_about_to_spin();
    EXPECT_OK(submit(pool, 1));
    fill(pool, 2, 3);
    settle();
    EXPECT_TEXT(running_tasks(), "2 3");
    finish(pool);
}

TEST(spinner_beside_a_waker, "1.3", "So do those that come while one spins and another is waking.")
{
    tpool *pool = pool_about_to_spin();
    EXPECT_OK(submit(pool, 1));
    EXPECT_OK(submit(pool, 2));
    fill(pool, 3, 4);
    settle();
    EXPECT_TEXT(running_tasks(), "3 4");
    finish(pool);
}

static void fork_beside_a_caller(size_t index, void *pool)
{
    if (index == 1) {
        run_job(&(job){.pool = pool, .count = 2, .gate = 10});
        return;
    }
    settle();
    release(10);
    settle();
    int64_t before = wakeups();
    run_job(&(job){.pool = pool, .count = 2});
    settle();
    EXPECT(wakeups() - before, 0);
    release(11);
}

TEST(other_loops_wake_no_caller, "A6", "A caller sleeps on through loops that it may not help.")
{
    tpool *pool = POOL(.core_threads = 2);
    EXPECT_OK(tpool_for(pool, 2, fork_beside_a_caller, pool));
    finish(pool);
}

TEST(spinner_goes_to_sleep, "A6", "A spin ends, and the worker still leaves at a shutdown.")
{
    tpool *pool = pool_about_to_spin();
    EXPECT_OK(submit(pool, 1));
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    destroy(pool);
}
