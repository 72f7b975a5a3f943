/* Taking an index costs as much as ten tiny bodies. So while a thread's pieces are quick, each is
 * twice as long as the last. Slow bodies may come in the middle of a long piece, so the thread
 * gives the rest back as soon as it is interrupted: by a thread that wants work, or by a new task.
 */
#include "loop.h"

#define QUICK_PIECE 50000 /* nanoseconds */
#define PARTS 4 /* a piece is at most this part of what is left, so others can start too */

/* The loop is so short that its place in a cache line shows in the time. */
__attribute__((aligned(64))) void tp_run_piece(piece *work)
{
    const loop *from = work->from;
    void (*body)(size_t, void *) = from->body;
    void *arg = from->arg;
    const tpool *pool = from->home->pool;
    unsigned generation = tp_generation;
    size_t index = work->next;
    do {
        work->next = index + 1; /* first: the body may end the thread */
        body(index++, arg);
    } while (index < work->end && !is_inherited(generation) &&
             atomic_load(&pool->interruptions) == work->interruptions);
    exit_if_forked(generation);
}

static size_t next_size(piece *work, size_t left)
{
    if (left / PARTS < 2)
        return 1;
    deadline now = tp_deadline_after((tpool_duration){0});
    work->limit = now < work->slow_at ? 2 * work->limit : work->limit / 2;
    work->slow_at = now + QUICK_PIECE;
    if (work->limit > left / PARTS)
        work->limit = left / PARTS;
    if (work->limit > 1 && work->spare == NULL)
        work->spare = malloc(sizeof *work->spare);
    if (work->limit == 0 || work->spare == NULL)
        work->limit = 1;
    return work->limit;
}

void tp_take_piece(piece *work)
{
    range *untaken = &work->from->untaken;
    work->next = untaken->next;
    untaken->next += next_size(work, untaken->end - untaken->next);
    work->end = untaken->next;
    work->interruptions = atomic_load(&work->from->home->pool->interruptions);
}

void tp_skip_range(loop *from)
{
    range *later = from->untaken.later;
    from->untaken = later != NULL ? *later : (range){0};
    if (later == NULL)
        list_remove(&from->home->pool->open_loops, &from->node);
    free(later);
}

bool tp_take_shared(piece *work)
{
    tp_give_back(work);
    if (!has_untaken(work->from))
        return false;
    tp_take_piece(work);
    if (!has_untaken(work->from))
        tp_skip_range(work->from);
    return true;
}

void tp_give_back(piece *work)
{
    loop *to = work->from;
    tpool *pool = to->home->pool;
    range rest = {work->next, work->end, NULL};
    work->end = work->next;
    if (rest.next == rest.end || to->is_abandoned)
        return;
    if (has_untaken(to)) {
        rest.later = work->spare;
        *rest.later = to->untaken;
        work->spare = NULL;
    } else {
        list_insert(&pool->open_loops, NULL, &to->node);
    }
    to->untaken = rest;
    tp_call_for_help(to, rest.end - rest.next);
}
