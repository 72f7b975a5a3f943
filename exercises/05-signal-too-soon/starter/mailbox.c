#include <pthread.h>
#include <stdbool.h>

void post(int new_letter);
int collect(void);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posted = PTHREAD_COND_INITIALIZER;
static int letter; /* guarded by lock */

/* Called once. */
void post(int new_letter)
{
    pthread_mutex_lock(&lock);
    letter = new_letter;
    pthread_cond_signal(&posted);
    pthread_mutex_unlock(&lock);
}

/* Called once, on another thread. Sleeps until the letter is there. */
int collect(void)
{
    pthread_mutex_lock(&lock);
    pthread_cond_wait(&posted, &lock);
    int collected = letter;
    pthread_mutex_unlock(&lock);
    return collected;
}
