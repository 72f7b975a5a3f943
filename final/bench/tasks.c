#define _GNU_SOURCE

#include "tasks.h"

#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "contender.h"

#define KINDS (POST + MOST_SUBMITTERS)
#define TALLIES 128
#define PATIENCE_SECONDS 60

/* Each has cache lines to itself, so that the workers do not meet here. */
typedef struct {
    _Alignas(128) _Atomic uint64_t sum;
} tally;

_Alignas(128) long work_steps;
_Alignas(128) _Atomic long burst_left;
_Alignas(128) _Atomic int64_t started_at;

static tally tallies[TALLIES];
static _Alignas(128) sem_t semaphores[MOST_SUBMITTERS];
static _Atomic unsigned tallies_given;
static _Atomic uint64_t expected_sum;

static _Thread_local tally *own_tally;
static _Thread_local uint64_t last_number;
static _Thread_local uint64_t submitted_sum;

void fail(const char *what)
{
    fprintf(stderr, "%s failed\n", what);
    _exit(1);
}

int64_t now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* Each step needs the one before, so the processor cannot overlap them. */
__attribute__((noinline)) void work(long steps)
{
    uint64_t x = 1;
    for (long i = 0; i < steps; i++) {
        x = x * x + 1;
        __asm__ volatile("" : "+r"(x));
    }
}

void tasks_init(void)
{
    for (int i = 0; i < MOST_SUBMITTERS; i++)
        sem_init(&semaphores[i], 0, 0);
}

void post(int semaphore)
{
    sem_post(&semaphores[semaphore]);
}

void await(int semaphore)
{
    while (sem_wait(&semaphores[semaphore]) != 0)
        continue;
}

/* The argument is no pointer: it holds the task's number and its kind. */
void submit(int kind)
{
    submitted_sum += ++last_number;
    pool_submit((void *)(uintptr_t)(last_number * KINDS + (uint64_t)kind)); /* NOLINT */
}

void run_task(void *arg)
{
    int kind = (int)((uintptr_t)arg % KINDS);
    if (kind == COUNT_DOWN) {
        if (--burst_left == 0)
            post(0);
    } else if (kind == NOTE_START) {
        started_at = now_ns();
    } else if (kind == HOLD) {
        post(0);
        await(1);
    } else {
        work(work_steps);
        if (kind >= POST)
            post(kind - POST);
    }
    if (own_tally == NULL)
        own_tally = &tallies[tallies_given++ % TALLIES];
    own_tally->sum += (uintptr_t)arg / KINDS;
}

void done_submitting(void)
{
    expected_sum += submitted_sum;
    submitted_sum = 0;
}

static uint64_t sum_of_tallies(void)
{
    uint64_t sum = 0;
    for (int i = 0; i < TALLIES; i++)
        sum += tallies[i].sum;
    return sum;
}

void await_all_tasks(void)
{
    done_submitting();
    time_t give_up_at = time(NULL) + PATIENCE_SECONDS;
    while (sum_of_tallies() < expected_sum && time(NULL) < give_up_at)
        sched_yield();
    require(sum_of_tallies() == expected_sum, "the check that every task ran once");
}
