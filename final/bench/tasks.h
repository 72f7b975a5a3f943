/* The tasks that the workloads submit, and the proof that each one ran. */
#ifndef TASKS_H
#define TASKS_H

#include <stdint.h>

#define MOST_SUBMITTERS 4

/* What a task does, besides adding its number to the tally. */
typedef enum {
    WORK,       /* work_steps of arithmetic */
    COUNT_DOWN, /* take one from burst_left; the last posts semaphore 0 */
    NOTE_START, /* store the time in started_at */
    HOLD,       /* post semaphore 0, then block until semaphore 1 is posted */
    POST,       /* WORK, then post semaphore 0; POST + n posts semaphore n */
} task_kind;

extern long work_steps;
extern _Atomic long burst_left;
extern _Atomic int64_t started_at;

int64_t now_ns(void);
void work(long steps);

void tasks_init(void);
void submit(int kind);
void post(int semaphore);
void await(int semaphore);

/* Every thread that has submitted calls this before anyone calls await_all_tasks. */
void done_submitting(void);

/* Returns once every task has run. Ends the process if one is lost or runs twice. */
void await_all_tasks(void);

#endif
