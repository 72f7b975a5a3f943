/* Each status in words that say what to correct. */
#include "tpool.h"

const char *tpool_strerror(tpool_status status)
{
    switch (status) {
    case TPOOL_OK:
        return "success";
    case TPOOL_BAD_ARGUMENT:
        return "a pointer is NULL, the task has no run function, or on_full is not a policy";
    case TPOOL_BAD_THREADS:
        return "a pool needs 1 to 32768 threads, and max_threads cannot be below core_threads";
    case TPOOL_NO_MEMORY:
        return "out of memory";
    case TPOOL_NO_THREAD:
        return "the system refused to start another thread";
    case TPOOL_CLOSED:
        return "the pool is closed and takes no more tasks";
    case TPOOL_DEADLOCK:
        return "this wait could never end: let no task wait for itself or its pool, and raise "
               "stack_size if calls wait for each other in a long chain";
    case TPOOL_FULL:
        return "the pool is full: try again later, or raise queue_capacity";
    case TPOOL_BAD_QUEUE:
        return "queue_capacity must be at most 2^30; hand_off allows no queue_capacity "
               "and no TPOOL_DISCARD_OLDEST";
    case TPOOL_MAX_UNREACHABLE:
        return "an unbounded queue never fills, so max_threads would never be used: "
               "set queue_capacity or hand_off";
    case TPOOL_BAD_DURATION:
        return "a duration needs a unit such as TPOOL_SECONDS; keep_alive cannot be negative, "
               "and a period must be above zero";
    case TPOOL_TIMEOUT:
        return "the timeout passed first";
    case TPOOL_CANCELLED:
        return "cancelled: the pool was asked to stop, or the call was dropped";
    case TPOOL_EMPTY:
        return "the group has no calls left";
    }
    return "not a tpool_status";
}
