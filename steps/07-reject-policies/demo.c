/* Seven tasks meet a pool that holds six, under each policy. ARGS=names asks the workers who
 * they are. */
#include "scenes.h"

#include "tpool.h"

#include "demo_rows.h"

static tpool *create_small_pool(tpool_policy policy)
{
    return create_pool((tpool_config){
        .core_threads = 2, .queue_capacity = 2, .max_threads = 4, .on_full = policy});
}

static void seven_tasks(void)
{
    printf("A pool with core 2, queue 2 and max 4 gets seven tasks that take a long time.\n\n");
    tpool *pool = create_small_pool(TPOOL_ABORT);
    for (int number = 1; number <= 7; number++)
        show_submit(pool, held_task(number));
    print_tasks("\nran at once", ACTIVE);
    print_tasks("   waited", QUEUED);
    print_tasks("   refused", REFUSED);
    printf("\n");
    end_pool(pool);
}

/* A blocked submitter needs another thread to make room for it. */
static void *finish_1_when_full(void *pool)
{
    while (tpool_get_stats(pool).rejected == 0)
        sleep_ms(1);
    finish(1);
    return NULL;
}

static tpool_status submit(tpool *pool, int number)
{
    tpool_task task = held_task(number);
    task.drop = drop_held_task;
    if (number == 7)
        open_gate(7); /* this thread may be the one that runs it */
    tpool_status status = tpool_submit(pool, task);
    if (status != TPOOL_OK)
        set_stage(task.arg, REFUSED);
    return status;
}

static const char *fate(int number)
{
    task_record record = record_of(number);
    if (record.stage != FINISHED)
        return record.stage == DROPPED ? "dropped" : "refused";
    return record.thread == this_thread ? "ran on the submitter" : "ran";
}

static void try_policy(const char *name, tpool_policy policy)
{
    tpool *pool = create_small_pool(policy);
    for (int number = 1; number <= 6; number++)
        check(submit(pool, number));

    pthread_t helper;
    if (policy == TPOOL_BLOCK)
        must(pthread_create(&helper, NULL, finish_1_when_full, pool));
    const char *answer = submit(pool, 7) == TPOOL_OK ? "TPOOL_OK" : "TPOOL_FULL";
    const char *when = record_of(1).stage == FINISHED ? "after task 1" : "at once";
    if (record_of(7).stage == FINISHED && record_of(7).thread == this_thread)
        when = "after task 7";
    if (policy == TPOOL_BLOCK)
        pthread_join(helper, NULL);

    for (int number = 1; number <= 6; number++)
        open_gate(number);
    check(tpool_wait_idle(pool, TPOOL_FOREVER));
    printf("%-16s%-12s%-15s%-10s%s\n", name, answer, when, fate(3), fate(7));
    end_pool(pool);
}

static void policies(void)
{
    seven_tasks();
    printf("\nThe pool was full for task 7. A policy says what happens then.\n\n");
    printf("%-16s%-27s%-10s%s\n", "policy", "submit 7 returns", "task 3", "task 7");
    try_policy("abort", TPOOL_ABORT);
    try_policy("caller-runs", TPOOL_CALLER_RUNS);
    try_policy("discard", TPOOL_DISCARD);
    try_policy("discard-oldest", TPOOL_DISCARD_OLDEST);
    try_policy("block", TPOOL_BLOCK);
}

static void print_name(void *job)
{
    printf("a worker of the %s pool is called '%s'\n", (const char *)job, own_name().text);
}

static void names(void)
{
    printf("the main thread is called '%s'\n", own_name().text);
    char jobs[][16] = {"download", "thumbnail"};
    for (int i = 0; i < 2; i++) {
        tpool *pool = create_pool((tpool_config){.core_threads = 1});
        check(tpool_submit(pool, (tpool_task){.run = print_name, .arg = jobs[i]}));
        end_pool(pool);
    }
}

int main(int argc, char **argv)
{
    return play_scene(argc, argv, (scene[]){{"policies", policies}, {"names", names}, {0}});
}
