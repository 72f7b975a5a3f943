/* What needs a real process: stacks (F4, F8, F14), a thread's traits (F5), and fork (F13). */
#define _GNU_SOURCE

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

#ifdef TOOL_valgrind
#include <valgrind/valgrind.h>
#endif

#include "test.h"
#include "tpool.h"

#define EXPECT_OK(call) EXPECT_STATUS(call, TPOOL_OK)
#define KIB 1024

static tpool *pool;

static void create(tpool_config config)
{
    EXPECT_OK(tpool_create(&pool, &config));
}

static void submit(void (*run)(void *), void *arg)
{
    EXPECT_OK(tpool_submit(pool, (tpool_task){.run = run, .arg = arg}));
}

/* ---- Stacks ---- */

static _Thread_local volatile char large_thread_local[300 * KIB];

static void use_250_kib(void *used)
{
    volatile char room[250 * KIB];
    for (size_t end = sizeof room; end > 0; end -= KIB) /* downwards, so as to hit any guard */
        room[end - 1] = ++large_thread_local[0];
    *(bool *)used = true;
}

TEST(stack_size_is_room, "F4", "A task can use all of stack_size, whatever the thread-locals take.")
{
    bool used = false;
    create((tpool_config){.core_threads = 1, .thread_factory = {.stack_size = 250 * KIB}});
    submit(use_250_kib, &used);
    EXPECT_OK(tpool_destroy(pool));
    CHECK(used);
}

#define CHAIN_LENGTH 20000

static void take_step(void *steps)
{
    if (++*(int *)steps < CHAIN_LENGTH)
        submit(take_step, steps);
}

TEST(long_chain_on_a_small_stack, "F8", "A long chain of caller-run tasks fits the smallest stack.")
{
    int steps = 0;
    create((tpool_config){.core_threads = 1,
                          .hand_off = true,
                          .on_full = TPOOL_CALLER_RUNS,
                          .thread_factory = {.stack_size = 1}});
    submit(take_step, &steps);
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    EXPECT(steps, CHAIN_LENGTH);
    EXPECT_OK(tpool_destroy(pool));
}

/* ---- Traits ---- */

#ifdef __linux__
#define TEXT_SIZE 128

static void describe_thread(void *text)
{
    char name[16];
    pthread_getname_np(pthread_self(), name, sizeof name);
    cpu_set_t processors;
    sched_getaffinity(0, sizeof processors, &processors);
    int policy;
    struct sched_param priority;
    pthread_getschedparam(pthread_self(), &policy, &priority);
    volatile double one = 1;
    snprintf(text, TEXT_SIZE, "%s, %d processors, policy %d, niceness %d, 1/3 = %a", name,
             CPU_COUNT(&processors), policy, getpriority(PRIO_PROCESS, 0), one / 3);
}

static void become_odd(void)
{
    pthread_setname_np(pthread_self(), "odd");
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
#ifdef __SSE__
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP); /* fesetround would need libm */
#endif
}

static void *submit_as_odd_thread(void *text)
{
    become_odd();
    submit(describe_thread, text);
    return NULL;
}

static void *create_as_odd_thread(void *text)
{
    become_odd();
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 1); /* anyone may go this way */
    describe_thread(text);
    create((tpool_config){.core_threads = 1});
    return NULL;
}

static void on_another_thread(void *(*function)(void *), void *arg)
{
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, function, arg), 0);
    pthread_join(thread, NULL);
}

TEST(odd_submitter, "F5", "A worker takes no trait from the submitter that started it.")
{
    char creator[TEXT_SIZE];
    char worker[TEXT_SIZE];
    describe_thread(creator);
    create((tpool_config){.core_threads = 1});
    on_another_thread(submit_as_odd_thread, worker);
    EXPECT_OK(tpool_destroy(pool));
    EXPECT_TEXT(worker, creator);
}

TEST(odd_creator, "F5", "A worker has the traits that the creator had, even once it has ended.")
{
    char creator[TEXT_SIZE];
    char worker[TEXT_SIZE];
    on_another_thread(create_as_odd_thread, creator);
    submit(describe_thread, worker);
    EXPECT_OK(tpool_destroy(pool));
    EXPECT_TEXT(worker, creator);
}
#endif

/* ---- Fork. A failed expectation in a child fails the test too. ---- */

static void *echo(void *arg)
{
    return arg;
}

static void *sleep_until_stopped(void *arg)
{
    tpool_sleep(pool, TPOOL_FOREVER);
    return arg;
}

static void hold_worker(void *unused)
{
    sleep_until_stopped(unused);
}

static void never_runs(void *arg)
{
    (void)arg;
    fail("A child ran a task of its parent's pool.");
}

/* False in the child. True in the parent, once the child has ended. */
static bool fork_and_wait(void)
{
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        alarm(60); /* so that a child that hangs does not outlive the tests */
        return false;
    }
    int status;
    EXPECT(waitpid(child, &status, 0), child);
    CHECK(WIFEXITED(status) || WTERMSIG(status) == SIGKILL);
    return true;
}

static void end_child(void)
{
#ifdef TOOL_valgrind
    EXPECT(VALGRIND_COUNT_ERRORS, 0);
#endif
#ifdef TOOL_test
    exit(0);
#else
    raise(SIGKILL); /* or a detector would report the parent's threads and memory */
#endif
}

static void try_every_call(tpool_future *ended, tpool_future *running)
{
    tpool_stats stats = tpool_get_stats(pool);
    EXPECT(stats.state, TPOOL_RUNNING);
    EXPECT(stats.threads + stats.active + stats.queued + stats.completed, 0);
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));

    void *result = NULL;
    EXPECT_OK(tpool_future_wait_any(&running, 1, TPOOL_FOREVER, &(size_t){0}));
    EXPECT_OK(tpool_future_get(ended, TPOOL_FOREVER, &result));
    CHECK(result == &pool);
    CHECK(!tpool_future_cancel(running));

    EXPECT(tpool_shutdown_now(pool), 0);
    EXPECT_OK(tpool_destroy(pool));
    EXPECT_STATUS(tpool_future_get(running, TPOOL_FOREVER, NULL), TPOOL_CANCELLED);
    tpool_future_free(running);
}

TEST(calls_in_a_child, "F13", "A child's pool is empty, and the parent's calls have ended.")
{
    create((tpool_config){.core_threads = 1});
    tpool_future *ended;
    tpool_future *running;
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = echo, .arg = &pool}, &ended));
    EXPECT_OK(tpool_future_get(ended, TPOOL_FOREVER, NULL));
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = sleep_until_stopped}, &running));
    submit(never_runs, NULL);
    if (!fork_and_wait()) {
        try_every_call(ended, running);
        end_child();
    }
    CHECK(tpool_shutdown_now(pool) >= 1);
    EXPECT_OK(tpool_destroy(pool));
    tpool_future_free(ended);
    tpool_future_free(running);
}

TEST(closed_in_a_child, "F13", "A pool that was shut down stays closed.")
{
    create((tpool_config){.core_threads = 1});
    submit(hold_worker, NULL);
    tpool_shutdown(pool);
    if (!fork_and_wait()) {
        EXPECT_STATUS(tpool_submit(pool, (tpool_task){.run = never_runs}), TPOOL_CLOSED);
        EXPECT_OK(tpool_await_termination(pool, TPOOL_FOREVER));
        end_child();
    }
    tpool_shutdown_now(pool);
    EXPECT_OK(tpool_destroy(pool));
}

static void set_flag(void *flag)
{
    atomic_fetch_add((atomic_int *)flag, 1);
}

/* Helgrind sees no order in an atomic, so to it the worker is still using the child's pool. */
TEST(child_has_no_race, "F13", "A detector reports no race with a thread that the child lacks.")
{
    static atomic_int has_run;
    create((tpool_config){.core_threads = 1});
    submit(set_flag, &has_run);
    while (atomic_load(&has_run) == 0)
        sched_yield();
    if (!fork_and_wait()) {
        EXPECT(tpool_get_stats(pool).threads, 0);
        end_child();
    }
    EXPECT_OK(tpool_destroy(pool));
}

TEST(timer_and_group_in_a_child, "G4", "An inherited timer or group runs and drops nothing.")
{
    create((tpool_config){.core_threads = 1});
    tpool_timer *timer;
    tpool_group *group;
    uint64_t id;
    tpool_task task = {.run = never_runs};
    EXPECT_OK(tpool_timer_create(&timer, pool));
    EXPECT_OK(tpool_timer_after(timer, TPOOL_FOREVER, task, &id));
    EXPECT_OK(tpool_group_create(&group, pool));
    EXPECT_OK(tpool_group_submit(group, (tpool_call){.run = sleep_until_stopped}));
    bool is_parent = fork_and_wait();
    EXPECT(tpool_timer_cancel(timer, id), is_parent);
    if (!is_parent) {
        EXPECT_STATUS(tpool_timer_after(timer, TPOOL_FOREVER, task, NULL), TPOOL_CLOSED);
        EXPECT_STATUS(tpool_group_submit(group, (tpool_call){.run = echo}), TPOOL_CLOSED);
        EXPECT_STATUS(tpool_group_next(group, TPOOL_FOREVER, NULL), TPOOL_CLOSED);
    }
    tpool_shutdown_now(pool);
    tpool_timer_destroy(timer);
    tpool_group_destroy(group);
    EXPECT_OK(tpool_destroy(pool));
    if (!is_parent)
        end_child();
}

/* The detectors do not follow threads that start or end in the child of a threaded process. */
#ifdef TOOL_test
static void use_pool_in_a_child(void *unused)
{
    (void)unused;
    if (fork_and_wait())
        return;
    tpool_future *future;
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = echo}, &future));
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    EXPECT_OK(tpool_future_get(future, TPOOL_FOREVER, NULL));
    tpool_future_free(future);
    EXPECT_OK(tpool_destroy(pool));
    end_child();
}

TEST(child_uses_the_pool, "F13", "A child can use the pool, even if a task has forked.")
{
    create((tpool_config){.core_threads = 1});
    use_pool_in_a_child(NULL);
    submit(use_pool_in_a_child, NULL);
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    EXPECT_OK(tpool_destroy(pool));
}

static pid_t parent;

static void run_only_in_parent(void *arg)
{
    if (getpid() != parent)
        never_runs(arg);
}

static void *submit_and_fork(void *arg)
{
    submit(run_only_in_parent, NULL);
    fork_and_wait();
    return arg;
}

static void fork_in_a_call(void *unused)
{
    (void)unused;
    tpool_future *future;
    submit(run_only_in_parent, NULL); /* fills the queue */
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = submit_and_fork, .arg = pool}, &future));
    tpool_future_free(future);
}

static void fork_in_parent(void *unused)
{
    run_only_in_parent(unused);
    fork_and_wait();
}

TEST(task_forks, "F13", "A child that returns from a task or a hook runs no other task, and ends.")
{
    parent = getpid();
    create(
        (tpool_config){.core_threads = 1,
                       .queue_capacity = 1,
                       .on_full = TPOOL_CALLER_RUNS,
                       .thread_factory = {.on_start = fork_in_parent, .on_exit = fork_in_parent}});
    submit(fork_in_a_call, NULL);
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    EXPECT(tpool_get_stats(pool).completed, 2);
    EXPECT_OK(tpool_destroy(pool));
}

static void *fork_and_exit_thread(void *arg)
{
    if (!fork_and_wait())
        pthread_exit(arg);
    return arg;
}

TEST(group_call_forks, "G4",
     "A child that ends its thread in a group's call leaves the group alone.")
{
    create((tpool_config){.core_threads = 1, .hand_off = true, .on_full = TPOOL_CALLER_RUNS});
    submit(hold_worker, NULL);
    tpool_group *group;
    EXPECT_OK(tpool_group_create(&group, pool));
    EXPECT_OK(tpool_group_submit(group, (tpool_call){.run = fork_and_exit_thread}));
    EXPECT_OK(tpool_group_next(group, TPOOL_FOREVER, NULL));
    tpool_group_destroy(group);
    tpool_shutdown_now(pool);
    EXPECT_OK(tpool_destroy(pool));
}

static void submit_forking_drops(int count)
{
    for (int i = 0; i < count; i++)
        EXPECT_OK(tpool_submit(pool, (tpool_task){.run = never_runs, .drop = fork_in_parent}));
}

TEST(drop_forks, "F13", "A child that returns from a drop drops no other task, and ends.")
{
    parent = getpid();
    create((tpool_config){.core_threads = 1});
    submit(hold_worker, NULL);
    submit_forking_drops(2);
    EXPECT(tpool_shutdown_now(pool), 2);
    run_only_in_parent(NULL);
    EXPECT_OK(tpool_destroy(pool));
}

TEST(timers_drop_forks, "F13", "So does one that returns from a drop in a timer's cancel.")
{
    parent = getpid();
    create((tpool_config){.core_threads = 1});
    tpool_timer *timer;
    uint64_t id;
    tpool_task task = {.run = never_runs, .drop = fork_in_parent};
    EXPECT_OK(tpool_timer_create(&timer, pool));
    EXPECT_OK(tpool_timer_after(timer, TPOOL_FOREVER, task, &id));
    CHECK(tpool_timer_cancel(timer, id));
    run_only_in_parent(NULL);
    tpool_timer_destroy(timer);
    EXPECT_OK(tpool_destroy(pool));
}

static void *submit_until_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    submit_forking_drops(1);
    return unused;
}

TEST(cancelled_submitter_forks, "F13", "A child of a submitter that is cancelled ends too.")
{
    parent = getpid();
    create((tpool_config){.core_threads = 1, .hand_off = true, .on_full = TPOOL_BLOCK});
    submit(hold_worker, NULL);
    pthread_t submitter;
    EXPECT(pthread_create(&submitter, NULL, submit_until_cancelled, NULL), 0);
    pthread_join(submitter, NULL);
    EXPECT(tpool_get_stats(pool).dropped, 1);
    tpool_shutdown_now(pool);
    EXPECT_OK(tpool_destroy(pool));
}

static void exit_at_shutdown(void *unused)
{
    run_only_in_parent(unused);
    while (tpool_get_stats(pool).state == TPOOL_RUNNING)
        sched_yield();
    pthread_exit(unused);
}

TEST(ending_worker_forks, "F13", "A child of a worker that is ending starts no worker either.")
{
    parent = getpid();
    create((tpool_config){.core_threads = 1, .thread_factory = {.on_start = exit_at_shutdown}});
    submit_forking_drops(1);
    EXPECT_OK(tpool_submit(pool, (tpool_task){.run = never_runs, .drop = run_only_in_parent}));
    EXPECT_OK(tpool_destroy(pool));
}
#endif

/* ---- Loops and processors ---- */

#ifdef TOOL_test
static void fork_and_return(size_t index, void *unused)
{
    run_only_in_parent(unused);
    if (index == 0)
        fork_and_wait();
}

static void fork_and_exit(size_t index, void *unused)
{
    if (index == 0 && !fork_and_wait())
        pthread_exit(unused);
}

/* The caller stays in index 0 until the worker has stolen index 1. */
static void fork_if_stolen(size_t index, void *ends)
{
    char byte = 0;
    if (index == 0)
        EXPECT(read(((int *)ends)[0], &byte, 1), 1);
    else if (fork_and_wait())
        EXPECT(write(((int *)ends)[1], &byte, 1), 1);
}

static void fill_stack(void *unused)
{
    (void)unused;
    volatile char room[32 * KIB];
    for (size_t i = 0; i < sizeof room; i++)
        room[i] = 'A';
}

static void wait_for_thief(size_t index, void *ends)
{
    char byte = 0;
    EXPECT(index == 0 ? read(((int *)ends)[0], &byte, 1) : write(((int *)ends)[1], &byte, 1), 1);
}

/* The loop is on another worker's stack, which the child gives to a new worker. */
static void loop_in_child_of_thief(size_t index, void *ends)
{
    if (index == 1 && !fork_and_wait()) {
        create((tpool_config){.core_threads = 1});
        submit(fill_stack, NULL);
        EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
        int own_ends[2];
        CHECK(pipe(own_ends) == 0);
        EXPECT_OK(tpool_for(pool, 2, wait_for_thief, own_ends));
        end_child();
    }
    wait_for_thief(index, ends);
}

static void loop_on_a_worker(void *ends)
{
    volatile char deep_stack[8 * KIB];
    deep_stack[0] = 0;
    EXPECT_OK(tpool_for(pool, 2, loop_in_child_of_thief, (char *)ends + deep_stack[0]));
}

TEST(child_forgets_the_loop, "F13", "The child of a stolen body can run loops on a new pool.")
{
    create((tpool_config){.core_threads = 2});
    int ends[2];
    CHECK(pipe(ends) == 0);
    submit(loop_on_a_worker, ends);
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    EXPECT_OK(tpool_destroy(pool));
}

static void *fork_in_call(void *unused)
{
    fork_and_wait();
    return unused;
}

static void get_forking_call(void *unused)
{
    (void)unused;
    tpool_future *future;
    EXPECT_OK(tpool_submit_call(pool, (tpool_call){.run = fork_in_call}, &future));
    EXPECT_OK(tpool_future_get(future, TPOOL_FOREVER, NULL));
    run_only_in_parent(NULL);
    tpool_future_free(future);
}

TEST(child_leaves_a_loop, "F13",
     "A child that leaves a body, or a call that get ran, waits for nobody.")
{
    create((tpool_config){.core_threads = 1});
    int ends[2];
    CHECK(pipe(ends) == 0);
    EXPECT_OK(tpool_for(pool, 2, fork_if_stolen, ends));
    EXPECT_OK(tpool_for(pool, 2, fork_and_exit, NULL));
    parent = getpid();
    EXPECT_OK(tpool_for(pool, 2, fork_and_return, NULL));
    submit(get_forking_call, NULL);
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    EXPECT_OK(tpool_destroy(pool));
}
#endif

#ifdef TOOL_test /* a detector's own stack is not this deep */
#define LEVELS 20000

static atomic_int leaves;

/* Index 0 goes deeper, and index 1 is a leaf. So the thief must steal from every level. */
static void go_deeper(size_t index, void *outer_level)
{
    int level = *(int *)outer_level + 1;
    if (index == 1)
        atomic_fetch_add(&leaves, 1);
    else if (level <= LEVELS)
        EXPECT_OK(tpool_for(pool, 2, go_deeper, &level));
    while (index == 0 && atomic_load(&leaves) < LEVELS)
        sched_yield();
}

static void start_going_deeper(void *unused)
{
    (void)unused;
    go_deeper(0, &(int){0});
}

/* A search that walks the levels again for each steal would take half an hour. */
TEST(thief_of_a_deep_loop, "F14", "A thief empties loops that nest 20,000 deep.")
{
    create((tpool_config){.core_threads = 2, .thread_factory.stack_size = 64 << 20});
    submit(start_going_deeper, NULL);
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    EXPECT(atomic_load(&leaves), LEVELS);
    EXPECT_OK(tpool_destroy(pool));
}

static void *give_back(void *arg)
{
    return arg;
}

static tpool *by_turns[2];
static clock_t time_of_searches;

/* After each call, the worker searches the pool for a loop to help. */
static void nest_and_search(size_t index, void *levels)
{
    int left = *(int *)levels - 1;
    if (left >= 0) {
        EXPECT_OK(tpool_for(by_turns[left % 2], 1, nest_and_search, &left));
        return;
    }
    clock_t start = clock();
    for (; index < 1000; index++) {
        tpool_future *future;
        EXPECT_OK(tpool_submit_call(by_turns[0], (tpool_call){.run = give_back}, &future));
        EXPECT_OK(tpool_future_get(future, TPOOL_FOREVER, NULL));
        tpool_future_free(future);
    }
    time_of_searches = clock() - start;
}

static void start_nesting(void *levels)
{
    nest_and_search(0, levels);
}

TEST(loops_on_two_pools_by_turns, "F14", "A search for work does not slow down with the depth.")
{
    create((tpool_config){.core_threads = 1, .thread_factory.stack_size = 256 << 20});
    for (int i = 0; i < 2; i++)
        EXPECT_OK(tpool_create(&by_turns[i], &(tpool_config){.core_threads = 1}));
    submit(start_nesting, &(int){2});
    EXPECT_OK(tpool_wait_idle(pool, TPOOL_FOREVER));
    clock_t shallow = time_of_searches;
    submit(start_nesting, &(int){5 * LEVELS});
    EXPECT_OK(tpool_destroy(pool));
    CHECK(time_of_searches < 3 * shallow + CLOCKS_PER_SEC / 10);
    for (int i = 0; i < 2; i++)
        EXPECT_OK(tpool_destroy(by_turns[i]));
}
#endif

size_t tp_cgroup_quota(const char *membership, const char *root); /* from processors.c */

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    CHECK(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

TEST(cgroup_quota, "F16", "The lowest cpu.max of a group and those around it counts, rounded up.")
{
    char folder[] = "/tmp/tpool-cgroup-XXXXXX";
    CHECK(mkdtemp(folder) != NULL && chdir(folder) == 0 && mkdir("pod", 0700) == 0);
    CHECK(tp_cgroup_quota("cgroup", ".") == SIZE_MAX);
    write_file("cgroup", "1:name=old:/\n0::/pod/gone\n");
    write_file("pod/cpu.max", "max 100000\n");
    CHECK(tp_cgroup_quota("cgroup", ".") == SIZE_MAX);
    write_file("cpu.max", "250000 100000\n");
    EXPECT(tp_cgroup_quota("cgroup", "."), 3);
    write_file("pod/cpu.max", "50000 100000\n");
    EXPECT(tp_cgroup_quota("cgroup", "."), 1);
    EXPECT(remove("pod/cpu.max") + remove("pod") + remove("cpu.max") + remove("cgroup"), 0);
    EXPECT(remove(folder), 0);
}

TEST(processors, "F16", "The count follows the processors that the process is allowed.")
{
    CHECK(tpool_processors() >= 1);
#ifdef __linux__
    cpu_set_t allowed;
    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    size_t quota = tp_cgroup_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    EXPECT(tpool_processors(), MIN(quota, (size_t)CPU_COUNT(&allowed)));
    CPU_ZERO(&allowed);
    CPU_SET((size_t)sched_getcpu(), &allowed);
    CHECK(sched_setaffinity(0, sizeof allowed, &allowed) == 0);
    EXPECT(tpool_processors(), 1);
#endif
}
