/* The new call. The tests have their own copy, so leave this as it is. */
#ifndef REMOVE_H
#define REMOVE_H

#include "tpool.h"

/* Takes out of the queue the oldest task that has the same run and arg as this one, and drops it
 * on this thread, with the drop that it was submitted with. It counts as dropped. The other tasks
 * keep their order. Returns false, and changes nothing, if no such task is queued. */
bool tpool_remove(tpool *pool, tpool_task task);

#endif
