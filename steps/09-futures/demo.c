/* A result, a timeout, a cancel, and a task that starves its own pool. ARGS=speed times the
 * pool. */
#include "scenes.h"

#include "tpool.h"

#include "demo.h"

#define TINY_TASKS 200000

static const tpool_duration patience = {.amount = 200, .unit = TPOOL_MILLISECONDS};

static void *square(void *arg)
{
    int *number = arg;
    *number = *number * *number;
    return number;
}

static tpool_future *submit_square(tpool *pool, int *number)
{
    tpool_future *future;
    check(tpool_submit_call(pool, (tpool_call){.run = square, .arg = number}, &future));
    return future;
}

static void print_get(const char *label, tpool_future *future, tpool_duration timeout)
{
    void *result;
    tpool_status status = tpool_future_get(future, timeout, &result);
    if (status == TPOOL_OK)
        printf("%s: %d\n", label, *(int *)result);
    else
        printf("%s: %s\n", label, status == TPOOL_TIMEOUT ? "TPOOL_TIMEOUT" : "TPOOL_CANCELLED");
}

static void get_and_cancel(void)
{
    printf("core 1: calls to square 7 and 8 are queued behind a slow task\n");
    tpool *pool = create_pool((tpool_config){.core_threads = 1});
    check(tpool_submit(pool, held_task(1)));
    int numbers[] = {7, 8};
    tpool_future *seven = submit_square(pool, &numbers[0]);
    tpool_future *eight = submit_square(pool, &numbers[1]);

    print_get("  get 7 squared, for 200 ms", seven, patience);
    printf("  cancel 8 squared: %s\n", tpool_future_cancel(eight) ? "true" : "false");
    finish(1);
    printf("the slow task finishes\n");
    print_get("  get 7 squared", seven, TPOOL_FOREVER);
    print_get("  get 8 squared", eight, TPOOL_FOREVER);
    printf("  cancel 7 squared: %s\n", tpool_future_cancel(seven) ? "true" : "false");
    tpool_future_free(seven);
    tpool_future_free(eight);
    end_pool(pool);
}

typedef struct {
    tpool *pool;
    tpool_duration timeout;
    int number;
} parent_job;

static void parent(void *arg)
{
    parent_job *job = arg;
    tpool_future *child = submit_square(job->pool, &job->number);
    print_get("  the task gets", child, job->timeout);
    tpool_future_free(child);
}

static void wait_on_own_pool(size_t workers, tpool_duration timeout)
{
    printf("core %zu: a task submits a call to its own pool, and waits for it\n", workers);
    tpool *pool = create_pool((tpool_config){.core_threads = workers});
    parent_job job = {.pool = pool, .timeout = timeout, .number = 9};
    check(tpool_submit(pool, (tpool_task){.run = parent, .arg = &job}));
    check(tpool_wait_idle(pool, TPOOL_FOREVER));
    end_pool(pool);
}

static void futures(void)
{
    get_and_cancel();
    printf("\n");
    wait_on_own_pool(2, TPOOL_FOREVER);
    wait_on_own_pool(1, patience); /* with TPOOL_FOREVER, this would never end */
}

static void do_nothing(void *arg)
{
    (void)arg;
}

static void speed(void)
{
    for (size_t workers = 1; workers <= 64; workers *= 8) {
        tpool *pool = create_pool((tpool_config){.core_threads = workers});
        check(tpool_prestart(pool));
        double start = now_in_seconds();
        for (int i = 0; i < TINY_TASKS; i++)
            check(tpool_submit(pool, (tpool_task){.run = do_nothing}));
        check(tpool_wait_idle(pool, TPOOL_FOREVER));
        double each = (now_in_seconds() - start) * 1e9 / TINY_TASKS;
        printf("core %2zu: %5.0f ns for each empty task\n", workers, each);
        end_pool(pool);
    }
}

int main(int argc, char **argv)
{
    return play_scene(argc, argv, (scene[]){{"futures", futures}, {"speed", speed}, {0}});
}
