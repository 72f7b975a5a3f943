/* GLib's GThreadPool, with threads of its own ("exclusive"), started at once. */
#include <glib.h>

#include "../contender.h"

static GThreadPool *pool;

static void call(gpointer arg, gpointer unused)
{
    (void)unused;
    run_task(arg);
}

void pool_open(int workers)
{
    pool = g_thread_pool_new(call, NULL, workers, TRUE, NULL);
    require(pool != NULL, "g_thread_pool_new");
}

void pool_submit(void *arg)
{
    require(g_thread_pool_push(pool, arg, NULL), "g_thread_pool_push");
}
