/* One thread sleeps until another has something for it. */
#include "basics.h"

#include <pthread.h>
#include <stdbool.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t letter_arrived = PTHREAD_COND_INITIALIZER; /* the reader waits here */

/* Guarded by lock. */
static bool has_letter;
static int letter;

static void *reader(void *arg)
{
    int *received = arg;
    pthread_mutex_lock(&lock);
    while (!has_letter)
        pthread_cond_wait(&letter_arrived, &lock);
    *received = letter;
    pthread_mutex_unlock(&lock);
    return NULL;
}

int main(void)
{
    int received = 0;
    pthread_t thread;
    must(pthread_create(&thread, NULL, reader, &received));

    pthread_mutex_lock(&lock);
    letter = 42;
    has_letter = true;
    pthread_cond_signal(&letter_arrived);
    pthread_mutex_unlock(&lock);

    pthread_join(thread, NULL);
    printf("the reader received %d\n", received);
    return received == 42 ? 0 : 1;
}
