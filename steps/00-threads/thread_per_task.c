/* What it costs to give every task a thread of its own. */
#include "basics.h"

#include <pthread.h>

static void *task(void *arg)
{
    long *done = arg;
    (*done)++;
    return NULL;
}

int main(int argc, char **argv)
{
    long tasks = count_argument(argc, argv, 10000);
    long done = 0;

    double start = now_in_seconds();
    for (long i = 0; i < tasks; i++)
        task(&done);
    double middle = now_in_seconds();
    for (long i = 0; i < tasks; i++) {
        pthread_t thread;
        must(pthread_create(&thread, NULL, task, &done));
        pthread_join(thread, NULL);
    }
    double end = now_in_seconds();

    printf("a task as a plain call:  %8.0f ns\n", (middle - start) * 1e9 / (double)tasks);
    printf("a task on a new thread:  %8.0f ns\n", (end - middle) * 1e9 / (double)tasks);
    return done == 2 * tasks ? 0 : 1;
}
