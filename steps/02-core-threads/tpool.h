/* A thread pool: you hand it tasks, and its own threads, the workers, run them. */
#ifndef TPOOL_H
#define TPOOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct tpool tpool;

/* What a call reports. tpool_strerror puts it in words. */
typedef enum {
    TPOOL_OK = 0,
    TPOOL_BAD_ARGUMENT,
    TPOOL_BAD_THREADS,
    TPOOL_NO_MEMORY,
    TPOOL_NO_THREAD,
    TPOOL_CLOSED,
    TPOOL_DEADLOCK,
} tpool_status;

/* One piece of work: the call run(arg), to be made later.
 * Name the fields you set, as in {.run = f, .arg = p}. The others are then zero. */
typedef struct {
    void (*run)(void *arg);
    void *arg;
} tpool_task;

typedef struct {
    /* Each submit starts a worker until there are this many. At most 32768. */
    size_t core_threads;
} tpool_config;

typedef struct {
    size_t threads;     /* workers, busy or idle */
    size_t active;      /* tasks that workers hold */
    size_t queued;      /* tasks accepted that no worker holds yet */
    uint64_t completed; /* tasks that workers have finished */
} tpool_stats;

/* Makes a pool and stores it in *pool. On failure *pool is NULL. */
tpool_status tpool_create(tpool **pool, const tpool_config *config);

/* TPOOL_OK means that the pool owns the task and will run it exactly once.
 * After any other status the task never runs, and arg is still yours. */
tpool_status tpool_submit(tpool *pool, tpool_task task);

/* Refuses new tasks, waits for the accepted ones, and frees the pool. Once this begins, only
 * the pool's own tasks may use the pool. A task cannot destroy its own pool: TPOOL_DEADLOCK. */
tpool_status tpool_destroy(tpool *pool);

/* What a status means, and what to correct. Never NULL. */
const char *tpool_strerror(tpool_status status);

/* Starts the missing core threads now, so that no submit has to. */
tpool_status tpool_prestart(tpool *pool);

/* The pool's counts, all from one instant. They may have changed by the time you read them. */
tpool_stats tpool_get_stats(tpool *pool);

#endif
