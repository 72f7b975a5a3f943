/* The child of a fork has a copy of every pool and future, but none of the other threads. A lock
 * that one of them held stays locked for ever, and what it guards may be half changed. So each pool
 * and future notes the process that it belongs to. */
#ifndef FORK_H
#define FORK_H

#include <stdbool.h>
#include <stdlib.h>

#include "tpool.h"

/* 0 in the first process, and higher in a child than in its parent. Unlike getpid, it costs no
 * system call. It changes only while the process has one thread, so it needs no lock. */
extern unsigned tp_generation;

static inline bool is_inherited(unsigned generation)
{
    return generation != tp_generation;
}

/* For after user code. The work that it was a part of belongs to the parent. */
static inline void exit_if_forked(unsigned generation)
{
    if (is_inherited(generation))
        exit(0);
}

/* Calls a run, a drop or a hook, unless it is NULL. Hold no lock. */
static inline void call_user(void (*function)(void *), void *arg)
{
    unsigned generation = tp_generation;
    if (function != NULL)
        function(arg);
    exit_if_forked(generation);
}

/* Makes the pool this process's own, if it is not yet. */
void tp_adopt(tpool *pool);

#endif
