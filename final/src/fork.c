#include "fork.h"

#include <string.h>

#include "detectors.h"
#include "wait.h"

unsigned tp_generation;

/* Two threads of a child may both be the first to use a pool. */
static pthread_mutex_t adoption_lock = PTHREAD_MUTEX_INITIALIZER;

/* The parent's tasks are forgotten, and not freed: another thread may have been moving them. */
static void make_empty(tpool *pool)
{
    ANNOTATE_NEW_MEMORY(pool, sizeof *pool);
    memset(pool, 0, offsetof(tpool, config));
    tp_init_pool(pool);
    if (pool->state != TPOOL_RUNNING)
        pool->state = TPOOL_TERMINATED;
    if (pool->config.max_threads < pool->config.core_threads) /* a resize was half done */
        pool->config.max_threads = pool->config.core_threads; /* no test can reach this */
    atomic_store(&pool->generation, tp_generation);
}

void tp_adopt(tpool *pool)
{
    if (!is_inherited(atomic_load(&pool->generation)))
        return;
    pthread_mutex_lock(&adoption_lock);
    if (is_inherited(atomic_load(&pool->generation)))
        make_empty(pool);
    pthread_mutex_unlock(&adoption_lock);
}

static void enter_child(void)
{
    /* Helgrind does not know that the other threads are gone. */
    ANNOTATE_NEW_MEMORY(&tp_generation, sizeof tp_generation);
    tp_generation++;
    tp_self = (thread_state){0};
    adoption_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    ANNOTATE_NEW_MEMORY(&tp_waits_lock, sizeof tp_waits_lock);
    tp_waits_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

/* Runs before main and the program's own constructors. So in a child our handler runs first, and
 * the program's handlers may call the pool. */
__attribute__((constructor(101))) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, enter_child);
}
