#include <pthread.h>
#include <stdbool.h>

void put(int new_item);
int take(void);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

/* Guarded by lock. */
static bool full;
static int item;

void put(int new_item)
{
    pthread_mutex_lock(&lock);
    while (full)
        pthread_cond_wait(&changed, &lock);
    item = new_item;
    full = true;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
}

int take(void)
{
    pthread_mutex_lock(&lock);
    while (!full)
        pthread_cond_wait(&changed, &lock);
    int taken = item;
    full = false;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    return taken;
}
