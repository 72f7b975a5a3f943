/* Two threads add to one counter, and a mutex makes them take turns. */
#include "basics.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long counter; /* guarded by lock */

static void *adder(void *arg)
{
    long additions = *(long *)arg;
    for (long i = 0; i < additions; i++) {
        pthread_mutex_lock(&lock);
        counter++;
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    long additions = count_argument(argc, argv, 10000000);
    pthread_t first;
    pthread_t second;
    must(pthread_create(&first, NULL, adder, &additions));
    must(pthread_create(&second, NULL, adder, &additions));
    pthread_join(first, NULL);
    pthread_join(second, NULL);

    printf("expected %ld, counted %ld\n", 2 * additions, counter);
    return counter == 2 * additions ? 0 : 1;
}
