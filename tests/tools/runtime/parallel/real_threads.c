/* For a scheduler that uses the system's own threads, and does not search. */
#include "model.h"

#include <string.h>

const bool threads_are_real = true;

static void end(void *unused)
{
    (void)unused;
    end_thread();
}

static void *thread_main(void *self)
{
    pthread_cleanup_push(end, NULL);
    run_thread(self);
    pthread_cleanup_pop(1);
    return NULL;
}

int launch_thread(thread *launched, pthread_t *id, const pthread_attr_t *attributes)
{
    return pthread_create(id, attributes, thread_main, launched);
}

void unwind_thread(void)
{
    pthread_exit(NULL);
}

void leave_unset(void *address, size_t size, hook_site at)
{
    (void)address, (void)size, (void)at;
#ifndef TOOL_valgrind /* Memcheck knows better which bytes were never set */
    memset(address, POISON, size);
#endif
}

void free_block(void *address, hook_site at)
{
    (void)at;
    free(address);
}

/* The rest of scheduler.h is for the explorer. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* clang-format off */
void record(step taken) {}
void observe(int64_t value) {}
void give_order(order *carrier) {}
void take_order(const order *carrier) {}
void check_access(operation op, const volatile void *address, size_t size, hook_site at) {}
bool was_never_written(const void *address) { return false; }
void use_shared_state(operation op, hook_site at) {}
void doubt_that(const char *what, hook_site at) {}
bool are_steps(optional_steps kind) { return false; }
void ask_for_steps(optional_steps kind) {}
int which_case(int count) { return count / 2; }
/* clang-format on */
