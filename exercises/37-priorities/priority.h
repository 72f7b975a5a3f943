/* The new call. The tests have their own copy, so leave this as it is. */
#ifndef PRIORITY_H
#define PRIORITY_H

#include "tpool.h"

/* As tpool_submit, whose tasks have priority 0. Of the queued tasks, the one with the highest
 * priority leaves first. Among equals, the oldest does. TPOOL_DISCARD_OLDEST drops the oldest of
 * the queued tasks that have the lowest priority, and then queues the new one. */
tpool_status tpool_submit_priority(tpool *pool, tpool_task task, int priority);

#endif
