/* What the workloads need of a pool. Each file in pools/ provides it for one pool. */
#ifndef CONTENDER_H
#define CONTENDER_H

#ifdef __cplusplus
extern "C" {
#endif

/* A process opens one pool, and ends without closing it. */
void pool_open(int workers);

/* Has a worker call run_task(arg). Several threads may submit at once. */
void pool_submit(void *arg);

/* The workloads provide these two. fail says what failed, and ends the process. */
void run_task(void *arg);
__attribute__((noreturn)) void fail(const char *what);

static inline void require(int succeeded, const char *what)
{
    if (!succeeded)
        fail(what);
}

#ifdef __cplusplus
}
#endif

#endif
