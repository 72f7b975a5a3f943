/* Timers. One thread sleeps until the earliest deadline, and submits what is due. To the pool it
 * is one more submitter. Each time that a task is submitted is a turn:
 *
 *     WAITING --due--> SUBMITTED --> RUNNING --> freed, or WAITING again if it is periodic
 */
#include "loop.h"

#define LEAST_ROOM 64
#define CHILDREN 4 /* a wide heap has fewer levels, and each level may miss the cache */

typedef struct {
    tpool_timer *timer;
    tpool_task task; /* its drop becomes NULL once it has been called */
    uint64_t id;     /* 0 once no more runs may start */
    deadline due;
    int64_t period; /* in nanoseconds, or 0 */
    size_t place;   /* in the heap, while it is WAITING */
    enum { WAITING, SUBMITTED, RUNNING } stage;
} entry;

typedef struct {
    deadline due; /* a copy, so that comparing two nodes reads no entry */
    entry *entry;
} node;

struct tpool_timer {
    tpool *pool;
    pthread_t thread;
    unsigned generation;
    pthread_mutex_t lock; /* it guards all that follows */
    pthread_cond_t changed;
    size_t owners; /* the user, the thread, each turn and each drop, which may outlast destroy */
    bool closed;
    const thread_state *thread_self;
    node *heap; /* the one at place p is due before those at 4p + 1 to 4p + 4 */
    size_t waiting;
    entry **by_id; /* each entry that has an id, at id % room */
    size_t known;
    size_t room; /* of by_id: a power of two, and at least twice `known` */
    uint64_t last_id;
    deadline wake_at; /* the thread needs no signal for a later deadline than this */
};

/* ---- Finding an entry by its deadline or its id. All of this needs the lock. ---- */

static bool is_before(node a, node b)
{
    return a.due != b.due ? a.due < b.due : a.entry->id < b.entry->id;
}

static void put(node *heap, size_t place, node moved)
{
    heap[place] = moved;
    moved.entry->place = place;
}

/* Moves a gap in the heap up or down to where the node belongs, and puts the node there. */
static void fill_gap(tpool_timer *timer, size_t gap, node moved)
{
    node *heap = timer->heap;
    for (; gap > 0 && is_before(moved, heap[(gap - 1) / CHILDREN]); gap = (gap - 1) / CHILDREN)
        put(heap, gap, heap[(gap - 1) / CHILDREN]);
    while (CHILDREN * gap + 1 < timer->waiting) {
        size_t first = CHILDREN * gap + 1;
        size_t earliest = first;
        for (size_t i = first + 1; i < first + CHILDREN && i < timer->waiting; i++)
            earliest = is_before(heap[i], heap[earliest]) ? i : earliest;
        if (is_before(moved, heap[earliest]))
            break;
        put(heap, gap, heap[earliest]);
        gap = earliest;
    }
    put(heap, gap, moved);
}

static void start_waiting(tpool_timer *timer, entry *added)
{
    added->stage = WAITING;
    fill_gap(timer, timer->waiting++, (node){added->due, added});
    if (added->due < timer->wake_at) { /* the thread would sleep too long */
        timer->wake_at = added->due;
        pthread_cond_signal(&timer->changed);
    }
}

static void stop_waiting(tpool_timer *timer, const entry *removed)
{
    node last = timer->heap[--timer->waiting];
    if (last.entry != removed)
        fill_gap(timer, removed->place, last);
}

static entry **slot_of(const tpool_timer *timer, uint64_t id)
{
    return &timer->by_id[id & (timer->room - 1)];
}

/* Ids that had different slots still do when the room doubles. The heap gets a place for each id,
 * so that a later turn needs no memory. */
static bool set_room(tpool_timer *timer, size_t room)
{
    entry **by_id = calloc(room, sizeof(entry *));
    node *heap = by_id != NULL ? realloc(timer->heap, room / 2 * sizeof *heap) : NULL;
    if (heap == NULL) {
        free(by_id);
        return false;
    }
    for (size_t i = 0; i < timer->room && timer->known > 0; i++) {
        if (timer->by_id[i] != NULL)
            by_id[timer->by_id[i]->id & (room - 1)] = timer->by_id[i];
    }
    free(timer->by_id);
    timer->by_id = by_id;
    timer->heap = heap;
    timer->room = room;
    return true;
}

static tpool_status give_id(tpool_timer *timer, entry *added)
{
    if (2 * timer->known == timer->room && !set_room(timer, 2 * timer->room))
        return TPOOL_NO_MEMORY;
    do
        added->id = ++timer->last_id;
    while (*slot_of(timer, added->id) != NULL);
    *slot_of(timer, added->id) = added;
    timer->known++;
    return TPOOL_OK;
}

static void forget_id(tpool_timer *timer, entry *spent)
{
    if (spent->id == 0)
        return;
    *slot_of(timer, spent->id) = NULL;
    spent->id = 0;
    if (--timer->known == 0 && timer->room > LEAST_ROOM)
        set_room(timer, LEAST_ROOM); /* if that fails, the large arrays still work */
}

/* ---- A turn ---- */

/* Needs the lock, and unlocks it. */
static void leave(tpool_timer *timer)
{
    bool was_last = --timer->owners == 0;
    pthread_mutex_unlock(&timer->lock);
    if (was_last) {
        pthread_cond_destroy(&timer->changed);
        pthread_mutex_destroy(&timer->lock);
        free(timer->heap);
        free(timer->by_id);
        free(timer);
    }
}

static void lock_and_leave(void *timer)
{
    tp_lock(&((tpool_timer *)timer)->lock);
    leave(timer);
}

static void free_entry(void *self)
{
    tpool_timer *timer = ((entry *)self)->timer;
    free(self);
    lock_and_leave(timer);
}

/* Only here does a periodic task get its next deadline, so it cannot overlap itself. */
static void end_turn(void *arg)
{
    entry *self = arg;
    tpool_timer *timer = self->timer;
    tp_lock(&timer->lock);
    if (self->id != 0 && self->period > 0) {
        int64_t late = tp_deadline_after((tpool_duration){0}) - self->due;
        self->due += (late / self->period + 1) * self->period;
        start_waiting(timer, self);
        leave(timer);
        return;
    }
    forget_id(timer, self);
    pthread_mutex_unlock(&timer->lock);
    tp_call_finally(self->task.drop, self->task.arg, free_entry, self);
}

static void run_turn(void *arg)
{
    entry *self = arg;
    tpool_timer *timer = self->timer;
    tp_lock(&timer->lock);
    void (*run)(void *) = self->id != 0 ? self->task.run : NULL; /* it may be cancelled */
    self->stage = RUNNING;
    if (self->period == 0)
        forget_id(timer, self);
    pthread_mutex_unlock(&timer->lock);
    tp_call_finally(run, self->task.arg, self->period > 0 ? end_turn : free_entry, self);
}

/* Needs the lock, and lets go of it meanwhile: submit may wait, or call a run or a drop. */
static void submit_turn(tpool_timer *timer, entry *due)
{
    stop_waiting(timer, due);
    due->stage = SUBMITTED;
    timer->owners++;
    pthread_mutex_unlock(&timer->lock);
    tpool_task turn = {.run = run_turn, .arg = due, .drop = end_turn};
    tpool_status status = tpool_submit(timer->pool, turn);
    if (status == TPOOL_CLOSED)
        due->period = 0; /* no later turn could run either */
    if (status != TPOOL_OK)
        end_turn(due);
    tp_lock(&timer->lock);
}

/* No more runs will start. A task that is running is dropped at the end of its turn.
 * Needs the lock, and unlocks it. */
static void cancel(tpool_timer *timer, entry *cancelled)
{
    tpool_task task = {0};
    if (cancelled->stage != RUNNING) {
        task = cancelled->task;
        cancelled->task.drop = NULL;
    }
    if (cancelled->stage == WAITING)
        stop_waiting(timer, cancelled);
    forget_id(timer, cancelled);
    if (cancelled->stage == WAITING)
        free(cancelled);
    timer->owners += task.drop != NULL; /* it may use the timer after a destroy */
    pthread_mutex_unlock(&timer->lock);
    if (task.drop != NULL)
        tp_call_finally(task.drop, task.arg, lock_and_leave, timer);
}

/* ---- The thread ---- */

static void unlock_timer(void *timer)
{
    pthread_mutex_unlock(&((tpool_timer *)timer)->lock);
}

/* Needs the lock. If the thread is cancelled here, it unlocks it. */
static void sleep_until_due(tpool_timer *timer)
{
    pthread_cleanup_push(unlock_timer, timer);
    tp_cond_wait_until(&timer->changed, &timer->lock, timer->wake_at);
    pthread_cleanup_pop(0);
}

static void submit_until_closed(void *arg)
{
    tpool_timer *timer = arg;
    tp_lock(&timer->lock);
    timer->thread_self = &tp_self;
    while (!timer->closed) {
        timer->wake_at = timer->waiting > 0 ? timer->heap[0].due : NEVER;
        if (tp_deadline_has_passed(timer->wake_at))
            submit_turn(timer, timer->heap[0].entry);
        else
            sleep_until_due(timer);
    }
    pthread_mutex_unlock(&timer->lock);
}

static void close_timer(void *arg)
{
    tpool_timer *timer = arg;
    tp_lock(&timer->lock);
    timer->closed = true;
    pthread_cond_signal(&timer->changed);
    for (size_t slot = 0; slot < timer->room; slot++) {
        if (timer->by_id[slot] != NULL) {
            cancel(timer, timer->by_id[slot]);
            tp_lock(&timer->lock);
        }
    }
    pthread_mutex_unlock(&timer->lock);
}

/* A run or a drop may end the thread that calls it. Even then, no task is left without its drop. */
static void close_and_leave(void *timer)
{
    close_timer(timer);
    lock_and_leave(timer);
}

/* Once a destroy has begun, the drops are left to it. */
static void end_thread(void *arg)
{
    tpool_timer *timer = arg;
    tp_lock(&timer->lock);
    if (!timer->closed) {
        pthread_mutex_unlock(&timer->lock);
        close_timer(timer);
        tp_lock(&timer->lock);
    }
    leave(timer);
}

static void *timer_main(void *timer)
{
    tp_try_finally(submit_until_closed, end_thread, timer);
    return NULL;
}

/* ---- The public calls ---- */

static bool is_usable(const tpool_timer *timer)
{
    return timer != NULL && !is_inherited(timer->generation);
}

tpool_status tpool_timer_create(tpool_timer **timer_out, tpool *pool)
{
    if (timer_out != NULL)
        *timer_out = NULL;
    if (timer_out == NULL || pool == NULL)
        return TPOOL_BAD_ARGUMENT;
    tpool_timer *timer = calloc(1, sizeof *timer);
    if (timer == NULL || !set_room(timer, LEAST_ROOM)) {
        free(timer);
        return TPOOL_NO_MEMORY;
    }
    timer->pool = pool;
    timer->generation = tp_generation;
    timer->owners = 2;
    pthread_mutex_init(&timer->lock, NULL);
    tp_cond_init_monotonic(&timer->changed);
    if (pthread_create(&timer->thread, NULL, timer_main, timer) != 0) {
        timer->owners = 1;
        close_and_leave(timer);
        return TPOOL_NO_THREAD;
    }
    *timer_out = timer;
    return TPOOL_OK;
}

static tpool_status add(tpool_timer *timer, tpool_duration delay, bool repeats, tpool_task task,
                        uint64_t *id)
{
    if (timer == NULL || task.run == NULL)
        return TPOOL_BAD_ARGUMENT;
    if (!tp_duration_is_valid(delay) || (repeats && delay.amount <= 0))
        return TPOOL_BAD_DURATION;
    if (!is_usable(timer))
        return TPOOL_CLOSED;
    entry *added = malloc(sizeof *added);
    if (added == NULL)
        return TPOOL_NO_MEMORY;
    *added = (entry){.timer = timer, .task = task, .due = tp_deadline_after(delay)};
    added->period = repeats ? tp_deadline_from(0, delay) : 0;

    tp_lock(&timer->lock);
    tpool_status status = timer->closed ? TPOOL_CLOSED : give_id(timer, added);
    if (status == TPOOL_OK && id != NULL)
        *id = added->id; /* under the lock, so that the task can read it */
    if (status == TPOOL_OK)
        start_waiting(timer, added);
    else
        free(added);
    pthread_mutex_unlock(&timer->lock);
    return status;
}

tpool_status tpool_timer_after(tpool_timer *timer, tpool_duration delay, tpool_task task,
                               uint64_t *id)
{
    return add(timer, delay, false, task, id);
}

tpool_status tpool_timer_every(tpool_timer *timer, tpool_duration period, tpool_task task,
                               uint64_t *id)
{
    return add(timer, period, true, task, id);
}

bool tpool_timer_cancel(tpool_timer *timer, uint64_t id)
{
    if (!is_usable(timer))
        return false;
    tp_lock(&timer->lock);
    entry *found = *slot_of(timer, id);
    bool is_known = found != NULL && found->id == id;
    if (is_known)
        cancel(timer, found);
    else
        pthread_mutex_unlock(&timer->lock);
    return is_known;
}

static void join_and_leave(void *arg)
{
    tpool_timer *timer = arg;
    tp_lock(&timer->lock);
    bool waits_for_us = tp_works_for_thread(timer->thread_self);
    pthread_mutex_unlock(&timer->lock);
    if (waits_for_us)
        pthread_detach(timer->thread);
    else
        tp_join_without_cancel(timer->thread);
    close_and_leave(timer);
}

void tpool_timer_destroy(tpool_timer *timer)
{
    if (is_usable(timer))
        tp_try_finally(close_timer, join_and_leave, timer);
}
