/* Workers with names, and with a set-up of their own. ARGS=result tries to get one task's answer
 * back. */
#include "scenes.h"

#include "tpool.h"

#include "demo.h"

#define BUFFER_SIZE 100

static _Thread_local char *buffer; /* each worker has its own, so it needs no lock */

static void make_buffer(void *context)
{
    (void)context;
    buffer = malloc(BUFFER_SIZE);
    check(buffer == NULL ? TPOOL_NO_MEMORY : TPOOL_OK);
    printf("%s: on_start makes a buffer\n", own_name().text);
}

static void free_buffer(void *context)
{
    (void)context;
    free(buffer);
    printf("a worker's on_exit frees its buffer\n");
}

static void use_buffer(void *number)
{
    snprintf(buffer, BUFFER_SIZE, "%s: task %d uses it", own_name().text, *(int *)number);
    puts(buffer);
}

static void hooks(void)
{
    tpool *pool = create_pool((tpool_config){
        .core_threads = 2,
        .thread_factory = {.name = "thumbnail", .on_start = make_buffer, .on_exit = free_buffer},
    });
    for (int number = 1; number <= 2; number++) {
        check(tpool_submit(pool, (tpool_task){.run = use_buffer, .arg = &number}));
        check(tpool_wait_idle(pool, TPOOL_FOREVER));
    }
    printf("main calls destroy\n");
    end_pool(pool);
    printf("destroy has returned\n");
}

static void square(void *arg)
{
    int *number = arg;
    *number = *number * *number;
}

static void result(void)
{
    tpool *pool = create_pool((tpool_config){.core_threads = 2});
    int number = 7;
    check(tpool_submit(pool, held_task(1)));
    check(tpool_submit(pool, (tpool_task){.run = square, .arg = &number}));
    printf("task 1 is slow, task 2 squares 7, and main wants only the square\n");

    tpool_duration patience = {.amount = 300, .unit = TPOOL_MILLISECONDS};
    printf("wait_idle for 300 ms: %s\n", tpool_strerror(tpool_wait_idle(pool, patience)));
    finish(1);
    check(tpool_wait_idle(pool, TPOOL_FOREVER));
    printf("only when task 1 has finished too may main read %d\n", number);
    end_pool(pool);
}

int main(int argc, char **argv)
{
    return play_scene(argc, argv, (scene[]){{"hooks", hooks}, {"result", result}, {0}});
}
