/* Timeouts in timespec arithmetic, which trust the wait to say when time is up. */
#ifndef TIMEOUT_H
#define TIMEOUT_H

#include <errno.h>
#include <pthread.h>
#include <time.h>

#include "tpool.h"

#define BILLION 1000000000
#define LONGEST_SECONDS (INT32_MAX / 2)

static inline bool is_duration(tpool_duration length)
{
    return (length.unit >= TPOOL_NANOSECONDS && length.unit <= TPOOL_HOURS) ||
           (length.unit == 0 && length.amount == 0);
}

static inline struct timespec end_of(tpool_duration length)
{
    static const int64_t per_second[] = {1, BILLION, 1000000, 1000, 1, 1, 1};
    static const int64_t seconds_each[] = {1, 1, 1, 1, 1, 60, 3600};
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    if (length.amount <= 0)
        return end;
    int64_t parts = per_second[length.unit];
    int64_t whole = length.amount / parts;
    int64_t each = seconds_each[length.unit];
    end.tv_nsec += length.amount % parts * (BILLION / parts);
    end.tv_sec += (whole > LONGEST_SECONDS / each ? LONGEST_SECONDS : whole * each);
    end.tv_sec += end.tv_nsec / BILLION;
    end.tv_nsec %= BILLION;
    return end;
}

static inline bool times_out(pthread_cond_t *cond, pthread_mutex_t *lock,
                             const struct timespec *end)
{
    return pthread_cond_clockwait(cond, lock, CLOCK_MONOTONIC, end) == ETIMEDOUT;
}

#endif
