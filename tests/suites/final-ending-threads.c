/* Rules F11 and F12: threads that end in the middle of a call. */
#include <pthread.h>

#include "counter.h"
#include "tasks.h"

/* ---- The thread to cancel ---- */

static pthread_mutex_t victim_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t victim;

static void become_victim(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&victim_lock);
    victim = pthread_self();
    pthread_mutex_unlock(&victim_lock);
}

static void cancel_victim(void)
{
    pthread_mutex_lock(&victim_lock);
    EXPECT(pthread_cancel(victim), 0);
    pthread_mutex_unlock(&victim_lock);
}

/* ---- Tasks that the ledger cannot follow, since they or their submits never return ---- */

typedef struct {
    counter runs;
    counter drops;
} job;

static void count_run(void *work)
{
    counter_add(&((job *)work)->runs, 1);
}

static void count_drop(void *work)
{
    counter_add(&((job *)work)->drops, 1);
}

static void *run_and_exit(void *work)
{
    count_run(work);
    pthread_exit(NULL);
}

static void drop_and_exit(void *work)
{
    count_drop(work);
    pthread_exit(NULL);
}

static tpool_status submit_job(tpool *pool, job *work)
{
    return tpool_submit(pool, (tpool_task){.run = count_run, .arg = work, .drop = count_drop});
}

static tpool_future *submit_exiting_call(tpool *pool, job *work)
{
    tpool_future *future;
    tpool_call exiting = {.run = run_and_exit, .arg = work, .drop = drop_and_exit};
    EXPECT_OK(tpool_submit_call(pool, exiting, &future));
    return future;
}

static void expect_cancelled_and_free(tpool_future *future)
{
    EXPECT_STATUS(tpool_future_get(future, TPOOL_FOREVER, NULL), TPOOL_CANCELLED);
    tpool_future_free(future);
}

static void expect_ended(call *started)
{
    result_of(started);
    CHECK(!has_returned(started));
}

/* ---- F11 ---- */

enum { WAIT_IDLE, AWAIT_TERMINATION, SLEEP, GET, DESTROY, SUBMIT };

static tpool_status wait_as_victim(call_plan plan)
{
    become_victim(NULL);
    switch (plan.number) {
    case WAIT_IDLE:
        return tpool_wait_idle(plan.pool, TPOOL_FOREVER);
    case AWAIT_TERMINATION:
        return tpool_await_termination(plan.pool, TPOOL_FOREVER);
    case SLEEP:
        return tpool_sleep(plan.pool, TPOOL_FOREVER);
    case GET:
        return tpool_future_get(plan.data, TPOOL_FOREVER, NULL);
    case DESTROY:
        return tpool_destroy(plan.pool);
    default:
        return submit_job(plan.pool, plan.data);
    }
}

static void *echo(void *arg)
{
    return arg;
}

TEST(cancelled_waiter, "F11", "A thread that is cancelled in any wait ends, and the pool goes on.")
{
    tpool *pool = POOL(.core_threads = 1);
    fill(pool, 1, 1);
    tpool_future *future;
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = echo}, &future));
    for (int kind = WAIT_IDLE; kind <= DESTROY; kind++) {
        call *waiting = start_call(wait_as_victim, .pool = pool, .number = kind, .data = future);
        settle();
        cancel_victim();
        expect_ended(waiting);
    }
    release(1);
    EXPECT_OK(tpool_future_get(future, TPOOL_FOREVER, NULL));
    tpool_future_free(future);
    destroy(pool);
}

static tpool *full_blocking_pool(void)
{
    tpool *pool = POOL(.core_threads = 1, .hand_off = true, .on_full = TPOOL_BLOCK);
    fill(pool, 1, 1);
    return pool;
}

static call *start_blocked(call *started)
{
    settle();
    return started;
}

TEST(cancelled_submitter, "F11", "A cancelled submitter leaves the line, and its task is dropped.")
{
    tpool *pool = full_blocking_pool();
    job work = {0};
    call *ahead = start_blocked(start_call(submitter, .pool = pool, .number = 2));
    call *middle = start_blocked(start_call(wait_as_victim, pool, SUBMIT, &work));
    call *behind = start_blocked(start_call(submitter, .pool = pool, .number = 3));
    cancel_victim();
    expect_ended(middle);
    EXPECT(counter_get(&work.drops), 1);
    EXPECT_STATS(pool, "dropped 1");
    release(1);
    EXPECT_OK(result_of(ahead));
    EXPECT_OK(result_of(behind));
    destroy(pool);
    EXPECT(counter_get(&work.runs), 0);
}

static void destroy_in_drop(void *pool)
{
    EXPECT_STATUS(tpool_destroy(pool), TPOOL_DEADLOCK);
}

static tpool_status submit_while_cancelled(call_plan plan)
{
    pthread_cancel(pthread_self());
    return tpool_submit(plan.pool, (tpool_task){destroy_in_drop, plan.pool, destroy_in_drop});
}

TEST(that_drop_cannot_destroy, "F10", "Destroy would wait for a cancelled submit's drop.")
{
    tpool *pool = full_blocking_pool();
    expect_ended(start_call(submit_while_cancelled, .pool = pool));
    finish(pool);
}

TEST(cancel_races_with_room, "F11", "If room comes just then, the task runs or is dropped, once.")
{
    tpool *pool = full_blocking_pool();
    job work = {0};
    call *blocked = start_blocked(start_call(wait_as_victim, pool, SUBMIT, &work));
    release(1);
    cancel_victim();
    result_of(blocked);
    destroy(pool);
    EXPECT(counter_get(&work.runs) + counter_get(&work.drops), 1);
}

TEST(cancel_races_with_destroy, "F11", "A cancel late in destroy does not leave half a pool.")
{
    tpool *pool;
    EXPECT_OK(tpool_create(&pool, &(tpool_config){.core_threads = 1}));
    fill(pool, 1, 1);
    call *destroying = start_blocked(start_call(wait_as_victim, .pool = pool, .number = DESTROY));
    release(1);
    cancel_victim();
    result_of(destroying);
    if (!has_returned(destroying))
        EXPECT_OK(tpool_destroy(pool));
    EXPECT(threads_alive() + threads_to_join(), 0);
}

/* ---- F12 ---- */

static counter exits;

static void count_exit(void *unused)
{
    (void)unused;
    counter_add(&exits, 1);
}

TEST(task_ends_its_thread, "F12", "The task has ended, its future ends, and the other tasks run.")
{
    tpool *pool = POOL(.core_threads = 1, .thread_factory = {.on_exit = count_exit});
    fill(pool, 1, 1);
    job work = {0};
    tpool_future *future = submit_exiting_call(pool, &work);
    EXPECT_OK(submit(pool, 2));
    release(1);
    expect_cancelled_and_free(future);
    settle();
    EXPECT_STATS(pool, "threads 1, active 0, queued 0, completed 3, dropped 0");
    EXPECT(counter_get(&exits), 1);
    EXPECT(counter_get(&work.drops), 0);
    destroy(pool);
}

TEST(task_ends_while_draining, "F12", "A worker that ends is replaced during destroy too.")
{
    tpool *pool = POOL(.core_threads = 1);
    job work = {0};
    tpool_future_free(submit_exiting_call(pool, &work));
    EXPECT_OK(submit(pool, 1));
    destroy(pool);
    EXPECT_TEXT(finished_tasks(), "1");
}

static void exit_after_the_gate(void *work)
{
    wait_at_gate(1);
    run_and_exit(work);
}

TEST(ended_task_frees_its_place, "F12", "A blocked submitter gets the place of a task that exits.")
{
    tpool *pool = POOL(.core_threads = 1, .hand_off = true, .on_full = TPOOL_BLOCK);
    job work = {0};
    EXPECT_OK(tpool_submit(pool, (tpool_task){.run = exit_after_the_gate, .arg = &work}));
    call *blocked = start_call(submitter, .pool = pool, .number = 2);
    release(1);
    EXPECT_OK(result_of(blocked));
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    EXPECT_TEXT(finished_tasks(), "2");
    destroy(pool);
}

TEST(no_replacement_to_be_had, "F12", "With no worker left and none available, tasks are dropped.")
{
    tpool *pool = POOL(.core_threads = 1);
    fill(pool, 1, 1);
    job work = {0};
    tpool_future_free(submit_exiting_call(pool, &work));
    EXPECT_OK(submit(pool, 2));
    allow_threads(0);
    release(1);
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    settle();
    EXPECT_TEXT(dropped_tasks(), "2");
    allow_threads(UNLIMITED);
    EXPECT_OK(submit(pool, 3));
    destroy(pool);
}

TEST(idle_worker_is_cancelled, "F12", "A worker that is cancelled in its sleep strands no task.")
{
    tpool *pool = POOL(.core_threads = 1, .thread_factory = {.on_start = become_victim});
    warm_up(pool, 1);
    cancel_victim();
    job work = {0};
    EXPECT_OK(submit_job(pool, &work));
    settle();
    EXPECT_OK(submit_job(pool, &work));
    settle();
    EXPECT(counter_get(&work.runs), 2);
    destroy(pool);
}

static void cancel_own_thread(void *unused)
{
    (void)unused;
    wait_at_gate(1);
    pthread_cancel(pthread_self());
}

static void run_unless_cancelled(void *work)
{
    pthread_testcancel();
    count_run(work);
}

TEST(cancel_spares_the_next_task, "F12", "A cancel that a task did not notice hits no other task.")
{
    tpool *pool = POOL(.core_threads = 1);
    job next = {0};
    EXPECT_OK(tpool_submit(pool, (tpool_task){.run = cancel_own_thread}));
    EXPECT_OK(tpool_submit(pool, (tpool_task){.run = run_unless_cancelled, .arg = &next}));
    finish(pool);
    EXPECT(counter_get(&next.runs), 1);
}

static void exit_thread(void *unused)
{
    count_exit(unused);
    pthread_exit(NULL);
}

TEST(on_start_ends_its_thread, "F12", "A worker that ends in on_start drops its task.")
{
    tpool *pool = POOL(.core_threads = 1, .thread_factory = {.on_start = exit_thread});
    EXPECT_OK(submit(pool, 1));
    EXPECT_OK(submit(pool, 2));
    settle();
    EXPECT_STATS(pool, "threads 0, active 0, queued 0, dropped 2");
    destroy(pool);
}

static void expect_a_free_place(void *pool)
{
    EXPECT_STATS(pool, "active 0, dropped 1");
}

TEST(its_place_is_free_first, "F6", "That task's place is free before a cancel could find it.")
{
    tpool *pool = POOL(.core_threads = 1, .thread_factory = {.on_start = exit_thread});
    EXPECT_OK(tpool_submit(pool, (tpool_task){exit_thread, pool, expect_a_free_place}));
    settle();
    destroy(pool);
}

static void leave_a_cancel_pending(void *unused)
{
    (void)unused;
    int old_state;
    pthread_cancel(pthread_self());
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &old_state);
}

TEST(cancel_outlasts_on_exit, "F12", "Every worker is joined, even by one that has been cancelled.")
{
    tpool *pool = POOL(.core_threads = 2, .thread_factory = {.on_exit = leave_a_cancel_pending});
    EXPECT_OK(tpool_prestart(pool));
    destroy(pool);
}

TEST(on_exit_ends_its_thread, "F12", "A worker that ends in on_exit has left like any other.")
{
    tpool *pool = POOL(.core_threads = 1, .thread_factory = {.on_exit = exit_thread});
    EXPECT_OK(submit(pool, 1));
    destroy(pool);
    EXPECT(counter_get(&exits), 1);
}

static tpool_status stop_now(call_plan plan)
{
    tpool_shutdown_now(plan.pool);
    return TPOOL_OK;
}

TEST(drop_ends_its_thread, "F12", "The other tasks are dropped, and the future ends.")
{
    tpool *pool = POOL(.core_threads = 1);
    fill(pool, 1, 1);
    job work = {0};
    tpool_future *future = submit_exiting_call(pool, &work);
    EXPECT_OK(submit(pool, 2));
    expect_ended(start_call(stop_now, .pool = pool));
    EXPECT_TEXT(dropped_tasks(), "2");
    expect_cancelled_and_free(future);
    finish(pool);
}

static tpool_status run_exiting_call(call_plan plan)
{
    static job work;
    return tpool_submit_call(plan.pool, (tpool_call){.run = run_and_exit, .arg = &work}, plan.data);
}

TEST(task_ends_its_submitter, "F12", "A call that ends its submitter's thread ends its future.")
{
    tpool *pool = POOL(.core_threads = 1, .hand_off = true, .on_full = TPOOL_CALLER_RUNS);
    fill(pool, 1, 1);
    tpool_future *future;
    expect_ended(start_call(run_exiting_call, .pool = pool, .data = &future));
    expect_cancelled_and_free(future);
    finish(pool);
}

static tpool_future *exiting_call;

static void get_exiting_call(void *pool)
{
    static job work;
    exiting_call = submit_exiting_call(pool, &work);
    tpool_future_get(exiting_call, TPOOL_FOREVER, NULL);
}

TEST(call_ends_its_getter, "F12", "So does one that ends the worker that was waiting for it.")
{
    tpool *pool = POOL(.core_threads = 1);
    EXPECT_OK(tpool_submit(pool, (tpool_task){.run = get_exiting_call, .arg = pool}));
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    EXPECT_STATS(pool, "completed 2");
    expect_cancelled_and_free(exiting_call);
    destroy(pool);
}
