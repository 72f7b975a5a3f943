/* Taking the pool's lock. */
#ifndef LOCK_H
#define LOCK_H

#include <pthread.h>

/* pthread_mutex_lock, for a lock that is held very briefly and very often. */
void tp_lock(pthread_mutex_t *lock);

#endif
