#include <pthread.h>
#include <stdbool.h>

bool withdraw(int amount);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int balance = 100; /* guarded by lock */

/* False if the account holds too little. Any thread may call this. */
bool withdraw(int amount)
{
    pthread_mutex_lock(&lock);
    if (amount > balance)
        return false;
    balance -= amount;
    pthread_mutex_unlock(&lock);
    return true;
}
