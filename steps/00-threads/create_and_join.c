/* Three threads each square a number. Main waits for them, and then reads the answers. */
#include "basics.h"

#include <pthread.h>

#define THREADS 3

static void *square(void *arg)
{
    int *number = arg;
    printf("a thread squares %d\n", *number);
    *number = *number * *number;
    return NULL;
}

int main(void)
{
    int numbers[THREADS] = {2, 3, 4};
    pthread_t threads[THREADS];

    for (int i = 0; i < THREADS; i++)
        must(pthread_create(&threads[i], NULL, square, &numbers[i]));
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    printf("main reads %d %d %d\n", numbers[0], numbers[1], numbers[2]);
    return numbers[0] + numbers[1] + numbers[2] == 29 ? 0 : 1;
}
