/* Rules T1 to T4, and G4 for timers. */
#include <pthread.h>

#include "counter.h"
#include "tasks.h"

#define MANY 200

typedef struct {
    int gate;           /* unless this is 0, a run waits for release(gate) */
    void (*then)(void); /* called last thing in a run */
    uint64_t id;
    counter runs, running, drops, rank;
} job;

static tpool *pool;
static tpool_timer *timer;
static job a, b, c;
static counter all_runs;

static void run_job(void *arg)
{
    job *self = arg;
    EXPECT(counter_get(&self->drops), 0);
    EXPECT(counter_add(&self->running, 1), 0);
    if (counter_add(&self->runs, 1) == 0)
        counter_add(&self->rank, counter_add(&all_runs, 1));
    if (self->gate != 0)
        wait_at_gate(self->gate);
    counter_add(&self->running, -1);
    if (self->then != NULL)
        self->then();
}

static void drop_job(void *arg)
{
    job *self = arg;
    EXPECT(counter_get(&self->running), 0);
    EXPECT(counter_add(&self->drops, 1), 0);
}

#define TASK(work) ((tpool_task){.run = run_job, .arg = &(work), .drop = drop_job})
#define after(seconds, work) tpool_timer_after(timer, SECS(seconds), TASK(work), &(work).id)
#define every(seconds, work) tpool_timer_every(timer, SECS(seconds), TASK(work), &(work).id)
#define start(...) (pool = POOL(__VA_ARGS__), EXPECT_OK(tpool_timer_create(&timer, pool)))
#define stop() (tpool_timer_destroy(timer), finish(pool))
#define EXPECT_COUNTS(work, run_count, drop_count)                                                 \
    (EXPECT(counter_get(&(work).runs), run_count), EXPECT(counter_get(&(work).drops), drop_count))

TEST(earlier_task_wakes_the_timer, "T1", "A task is submitted when it is due, and not before.")
{
    start(.core_threads = 1);
    EXPECT_OK(after(60, a));
    settle();
    EXPECT_OK(after(1, b));
    shift_wall_clock(HOURS);
    pass_time(SECONDS - 1);
    EXPECT_COUNTS(b, 0, 0);
    pass_time(1);
    EXPECT_COUNTS(b, 1, 0);
    almost(59 * SECONDS);
    EXPECT_COUNTS(a, 0, 0);
    stop();
    EXPECT_COUNTS(a, 0, 1);
}

TEST(many_tasks_in_order_of_deadline, "T1", "Tasks go in order of deadline, and then of the calls.")
{
    static job jobs[MANY];
    no_delays();
    start(.core_threads = 1);
    for (int i = 0; i < MANY; i++)
        EXPECT_OK(after(1 + i * 7 % 50, jobs[i]));
    for (int i = 0; i < MANY; i += 3)
        CHECK(tpool_timer_cancel(timer, jobs[i].id));
    pass_time(HOURS);
    int rank = 0;
    for (int second = 0; second < 50; second++) {
        for (int i = 0; i < MANY; i++) {
            if (i % 3 != 0 && i * 7 % 50 == second)
                CHECK(counter_get(&jobs[i].rank) == rank++);
        }
    }
    EXPECT(counter_get(&all_runs), rank);
    stop();
}

TEST(timer_sleeps_while_nothing_is_due, "T1", "The timer's thread does not poll.")
{
    start(.core_threads = 1);
    EXPECT_OK(after(7200, a));
    settle();
    int64_t before = wakeups();
    EXPECT_OK(tpool_timer_every(timer, TPOOL_FOREVER, TASK(b), NULL));
    pass_time(HOURS);
    EXPECT(wakeups(), before);
    stop();
    EXPECT_COUNTS(b, 0, 1);
}

TEST(slow_periodic_task_skips_turns, "T2", "A periodic task neither overlaps nor catches up.")
{
    start(.core_threads = 2);
    a.gate = 1;
    EXPECT_OK(every(10, a));
    pass_time(10 * SECONDS);
    pass_time(35 * SECONDS);
    release(1);
    almost(5 * SECONDS);
    EXPECT_COUNTS(a, 1, 0);
    pass_time(1);
    EXPECT_COUNTS(a, 2, 0);
    stop();
    EXPECT_COUNTS(a, 2, 1);
}

TEST(cancel_races_with_the_run, "T2", "A delayed task is run or dropped, exactly once.")
{
    start(.core_threads = 1);
    EXPECT_OK(after(0, a));
    EXPECT_OK(after(0, b));
    bool cancelled = tpool_timer_cancel(timer, a.id);
    stop();
    EXPECT_COUNTS(a, !cancelled, cancelled);
    EXPECT(counter_get(&b.runs) + counter_get(&b.drops), 1);
}

TEST(cancel_at_each_stage, "T3", "Cancel drops a task at once, or when its run ends.")
{
    start(.core_threads = 1);
    a.gate = 1;
    EXPECT_OK(every(1, a));
    EXPECT_OK(after(1, b));
    EXPECT_OK(after(9, c));
    pass_time(SECONDS);
    CHECK(tpool_timer_cancel(timer, a.id) && tpool_timer_cancel(timer, b.id));
    CHECK(tpool_timer_cancel(timer, c.id) && !tpool_timer_cancel(timer, a.id));
    EXPECT_COUNTS(a, 1, 0);
    EXPECT_COUNTS(b, 0, 1);
    EXPECT_COUNTS(c, 0, 1);
    release(1);
    pass_time(HOURS);
    EXPECT_COUNTS(a, 1, 1);
    stop();
}

TEST(old_ids_and_memory, "T3", "An old id is harmless, and cancel frees the task at once.")
{
    static job jobs[MANY];
    no_delays();
    start(.core_threads = 1);
    EXPECT_OK(after(0, a));
    settle();
    size_t before = bytes_in_use();
    for (int i = 0; i < MANY; i++) {
        EXPECT_OK(after(9, jobs[i]));
        CHECK(!tpool_timer_cancel(timer, a.id) && !tpool_timer_cancel(timer, 0));
        CHECK(i >= MANY / 2 || tpool_timer_cancel(timer, jobs[i].id));
    }
    for (int i = 0; i < MANY; i++)
        EXPECT(tpool_timer_cancel(timer, jobs[i].id), i >= MANY / 2);
    EXPECT(bytes_in_use(), before);
    stop();
}

static void destroy_timer(void)
{
    tpool_timer_destroy(timer);
    EXPECT_STATUS(after(1, c), TPOOL_CLOSED);
}

static void destroy_in_drop(void *unused)
{
    (void)unused;
    destroy_timer();
}

TEST(drop_destroys_its_timer, "T3", "A drop that cancel calls may destroy the timer, and use it.")
{
    start(.core_threads = 1);
    EXPECT_OK(tpool_timer_after(timer, SECS(1), (tpool_task){run_job, &a, destroy_in_drop}, &a.id));
    CHECK(tpool_timer_cancel(timer, a.id));
    finish(pool);
}

TEST(task_destroys_its_timer, "T3", "A timer's own task may destroy it, and use it afterwards.")
{
    start(.core_threads = 1, .hand_off = true, .on_full = TPOOL_CALLER_RUNS);
    a.then = b.then = destroy_timer;
    EXPECT_OK(every(1, a)); /* on the worker */
    pass_time(SECONDS);
    fill(pool, 1, 1);
    EXPECT_OK(tpool_timer_create(&timer, pool));
    EXPECT_OK(every(1, b)); /* on the timer's thread */
    pass_time(SECONDS);
    EXPECT_COUNTS(a, 1, 1);
    EXPECT_COUNTS(b, 1, 1);
    release(1);
    EXPECT_OK(tpool_destroy(pool)); /* not finish: a thread cannot have joined itself */
    EXPECT(threads_alive() + blocks_in_use(), 0);
}

static void destroy_in_first_body(size_t index, void *unused)
{
    (void)unused;
    if (index == 0)
        tpool_timer_destroy(timer);
}

static void destroy_if_stolen(size_t index, void *unused)
{
    if (index == 0) {
        release(1);
        wait_at_gate(2);
        return;
    }
    EXPECT_OK(tpool_for(pool, 2, destroy_in_first_body, unused));
    release(2);
}

static void loop_that_destroys(void *unused)
{
    EXPECT_OK(tpool_for(pool, 2, destroy_if_stolen, unused));
}

TEST(body_destroys_its_timer, "T3", "So may a body of a task that runs on the timer's thread.")
{
    start(.core_threads = 1, .hand_off = true, .on_full = TPOOL_CALLER_RUNS);
    fill(pool, 1, 1);
    EXPECT_OK(tpool_timer_after(timer, SECS(1), (tpool_task){.run = loop_that_destroys}, NULL));
    pass_time(SECONDS);
    settle();
    EXPECT_OK(tpool_destroy(pool));
    EXPECT(threads_alive() + blocks_in_use(), 0);
}

/* A delayed task and a periodic one come due while the pool is full. Then it has room again. */
static void expect_with_full_pool(tpool_policy policy, int delayed_runs, int periodic_runs)
{
    a = b = (job){0};
    start(.core_threads = 1, .queue_capacity = 1, .on_full = policy);
    int first = 1 + 2 * (int)policy;
    fill(pool, first, first + 1);
    EXPECT_OK(after(1, a));
    EXPECT_OK(every(1, b));
    pass_time(SECONDS);
    release(first);
    release(first + 1);
    pass_time(SECONDS);
    EXPECT_COUNTS(a, delayed_runs, 1 - delayed_runs);
    EXPECT_COUNTS(b, periodic_runs, 0);
    tpool_timer_destroy(timer);
    destroy(pool);
}

TEST(timer_on_a_full_pool, "T4", "A task that is due meets the pool's policy, and is not lost.")
{
    one_delay();
    expect_with_full_pool(TPOOL_ABORT, 0, 1);
    expect_with_full_pool(TPOOL_DISCARD, 0, 1);
    expect_with_full_pool(TPOOL_DISCARD_OLDEST, 0, 2);
    expect_with_full_pool(TPOOL_CALLER_RUNS, 1, 2);
    expect_with_full_pool(TPOOL_BLOCK, 1, 2);
}

TEST(timer_on_a_closed_pool, "T4", "A task that finds the pool closed is dropped.")
{
    start(.core_threads = 1);
    EXPECT_OK(after(1, a));
    EXPECT_OK(every(1, b));
    tpool_shutdown(pool);
    pass_time(SECONDS);
    EXPECT_COUNTS(a, 0, 1);
    EXPECT_COUNTS(b, 0, 1);
    stop();
}

static void end_thread(void)
{
    pthread_exit(NULL);
}

static void cancel_thread(void)
{
    pthread_cancel(pthread_self());
}

static void expect_all_dropped(void (*last_act)(void))
{
    start(.core_threads = 1, .hand_off = true, .on_full = TPOOL_CALLER_RUNS);
    fill(pool, 1, 1);
    a.then = last_act;
    EXPECT_OK(every(1, a));
    EXPECT_OK(after(9, b));
    pass_time(SECONDS);
    EXPECT_COUNTS(a, 1, 1);
    EXPECT_COUNTS(b, 0, 1);
    EXPECT_STATUS(after(1, c), TPOOL_CLOSED);
    stop();
}

TEST(task_ends_the_timers_thread, "T4", "If the timer's thread ends, every task is dropped.")
{
    expect_all_dropped(end_thread);
}

TEST(timers_thread_is_cancelled, "T4", "So they are if it is cancelled in its sleep.")
{
    expect_all_dropped(cancel_thread);
}

static void drop_slowly(void *destroyer_thread)
{
    EXPECT(thread_number(), *(int *)destroyer_thread);
    settle();
}

TEST(destroy_drops_them_all, "T3", "Destroy leaves no drop to the timer's thread.")
{
    start(.core_threads = 1);
    tpool_task task = {.run = run_job, .arg = &(int){thread_number()}, .drop = drop_slowly};
    EXPECT_OK(tpool_timer_after(timer, SECS(1), task, NULL));
    EXPECT_OK(tpool_timer_after(timer, SECS(1), task, NULL));
    stop();
}

OTHER_TEST(timer_refuses, "G4", "A bad argument or a shortage gets a status, and loses nothing.")
{
    start(.core_threads = 1);
    tpool_timer *other = timer;
    EXPECT_STATUS(tpool_timer_create(&other, NULL), TPOOL_BAD_ARGUMENT);
    EXPECT_STATUS(tpool_timer_after(other, NO_WAIT, TASK(a), NULL), TPOOL_BAD_ARGUMENT);
    EXPECT_STATUS(tpool_timer_after(timer, NO_WAIT, (tpool_task){0}, NULL), TPOOL_BAD_ARGUMENT);
    EXPECT_STATUS(tpool_timer_after(timer, (tpool_duration){.amount = 1}, TASK(a), NULL),
                  TPOOL_BAD_DURATION);
    EXPECT_STATUS(every(0, a), TPOOL_BAD_DURATION);
    CHECK(!tpool_timer_cancel(NULL, 1));
    tpool_timer_destroy(NULL);
    allow_threads(0);
    EXPECT_STATUS(tpool_timer_create(&other, pool), TPOOL_NO_THREAD);
    for (int allowed = 0; allowed < 3; allowed++) {
        allow_allocations(allowed);
        EXPECT_STATUS(tpool_timer_create(&other, pool), TPOOL_NO_MEMORY);
    }
    allow_allocations(UNLIMITED);
    for (int i = 0; i < 32; i++) /* the next one needs larger arrays */
        EXPECT_OK(tpool_timer_after(timer, SECS(9), (tpool_task){.run = run_job}, NULL));
    for (int allowed = 0; allowed < 3; allowed++) {
        allow_allocations(allowed);
        EXPECT_STATUS(after(1, a), TPOOL_NO_MEMORY);
    }
    allow_allocations(UNLIMITED);
    EXPECT_OK(after(0, b)); /* no worker can start for it */
    settle();
    stop();
    EXPECT_COUNTS(a, 0, 0);
    EXPECT_COUNTS(b, 0, 1);
}
