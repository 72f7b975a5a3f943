/* What the demos share: numbered tasks that stay on their worker until the demo lets them go.
 * Holding tasks at a gate, not sleeping, is what makes a demo print the same lines every time.
 * Include the step's own tpool.h before this. */
#ifndef DEMO_H
#define DEMO_H

#include "scenes.h"

#include <stdbool.h>

/* ---- Calls that a demo expects to work ---- */

static inline void check(tpool_status status)
{
    if (status != TPOOL_OK) {
        fprintf(stderr, "the pool says: %s\n", tpool_strerror(status));
        exit(1);
    }
}

static inline tpool *create_pool(tpool_config config)
{
    tpool *pool;
    check(tpool_create(&pool, &config));
    return pool;
}

/* ---- Held tasks, numbered from 1 to LAST_TASK ---- */

#define LAST_TASK 9

typedef enum { UNUSED, QUEUED, ACTIVE, FINISHED, DROPPED, REFUSED } task_stage;

typedef struct {
    task_stage stage;
    bool gate_open;
    int thread; /* 1 for the first thread that ever ran a held task, 2 for the next, ... */
} task_record;

static pthread_mutex_t records_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t records_changed = PTHREAD_COND_INITIALIZER;
static task_record records[LAST_TASK + 1]; /* guarded by records_lock */
static int threads_seen;                   /* guarded by records_lock */
static _Thread_local int this_thread;      /* 0 until this thread runs a held task */

static inline void run_held_task(void *arg)
{
    task_record *record = arg;
    pthread_mutex_lock(&records_lock);
    if (this_thread == 0)
        this_thread = ++threads_seen;
    record->thread = this_thread;
    record->stage = ACTIVE;
    pthread_cond_broadcast(&records_changed);
    while (!record->gate_open)
        pthread_cond_wait(&records_changed, &records_lock);
    record->stage = FINISHED;
    pthread_cond_broadcast(&records_changed);
    pthread_mutex_unlock(&records_lock);
}

static inline void set_stage(task_record *record, task_stage stage)
{
    pthread_mutex_lock(&records_lock);
    record->stage = stage;
    pthread_mutex_unlock(&records_lock);
}

/* A task's drop function, from step 06 on. */
static inline void drop_held_task(void *arg)
{
    set_stage(arg, DROPPED);
}

/* A new task with this number, and its gate shut. Submit it next. */
static inline tpool_task held_task(int number)
{
    pthread_mutex_lock(&records_lock);
    records[number] = (task_record){.stage = QUEUED};
    pthread_mutex_unlock(&records_lock);
    return (tpool_task){.run = run_held_task, .arg = &records[number]};
}

static inline task_record record_of(int number)
{
    pthread_mutex_lock(&records_lock);
    task_record record = records[number];
    pthread_mutex_unlock(&records_lock);
    return record;
}

static inline void wait_while(int number, task_stage stage)
{
    pthread_mutex_lock(&records_lock);
    while (records[number].stage == stage)
        pthread_cond_wait(&records_changed, &records_lock);
    pthread_mutex_unlock(&records_lock);
}

static inline void open_gate(int number)
{
    pthread_mutex_lock(&records_lock);
    records[number].gate_open = true;
    pthread_cond_broadcast(&records_changed);
    pthread_mutex_unlock(&records_lock);
}

/* Lets a task go, and waits until it has finished. */
static inline void finish(int number)
{
    open_gate(number);
    wait_while(number, QUEUED);
    wait_while(number, ACTIVE);
}

/* Lets every task go, destroys the pool, and forgets the tasks. */
static inline void end_pool(tpool *pool)
{
    for (int number = 1; number <= LAST_TASK; number++)
        open_gate(number);
    check(tpool_destroy(pool));
    for (int number = 1; number <= LAST_TASK; number++)
        set_stage(&records[number], UNUSED);
}

/* ---- A scene that two steps share ---- */

/* A pool made for the busiest hour, at a quiet one. Steps 01 and 02 differ here. */
static inline void idle(void)
{
    print_process_threads("before create");
    tpool *pool = create_pool((tpool_config){.core_threads = 100});
    print_process_threads("with core 100 and no task");
    end_pool(pool);
}

#endif
