/* The lock is held for nanoseconds, and sleeping on it costs microseconds. So a thread that finds
 * it taken stands back for a moment and tries again, a few times, before it goes to sleep. */
#include "lock.h"

#include <stdatomic.h>

#define FIRST_PAUSES 16
#define MOST_PAUSES 256

/* Spends a few nanoseconds without touching memory. */
static void pause_processor(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __asm__ volatile("pause");
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#else
    atomic_signal_fence(memory_order_seq_cst); /* only keeps the compiler from deleting the loop */
#endif
}

void tp_lock(pthread_mutex_t *lock)
{
    for (int pauses = FIRST_PAUSES; pauses <= MOST_PAUSES; pauses *= 2) {
        if (pthread_mutex_trylock(lock) == 0)
            return;
        for (int i = 0; i < pauses; i++)
            pause_processor();
    }
    pthread_mutex_lock(lock);
}
