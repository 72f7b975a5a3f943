/* A second correct pool, built unlike the course's. The suites must accept it: if one of them
 * does not, that test asks for more than the contract does.
 *
 *   - The queue is a linked list.
 *   - Each worker has a condition variable, and submit hands a task straight to an idle one.
 *   - Submit signals after it has unlocked. That is safe because a worker's record is used again,
 *     never freed, until destroy: at worst a late signal is a spurious wake-up.
 *   - A helper takes the oldest loop, and its indexes from the last to the first.
 *   - Every other waiter shares one condition variable.
 *
 * It is a pool for step 10, so check it with STEP=10. */
#define _GNU_SOURCE

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pool.h"
#include "timeout.h"

#define LONGEST_NAME 15

typedef struct node {
    tpool_task task;
    struct node *next;
} node;

typedef struct loop {
    void (*body)(size_t, void *);
    void *arg;
    size_t untaken;    /* indexes 1 to this */
    size_t unfinished; /* leaving out index 0 */
    const struct loop *outer;
    const tpool *employer; /* of its caller */
    struct loop *next;
} loop;

typedef struct worker {
    tpool *pool;
    pthread_t thread;
    pthread_cond_t wake;
    size_t number;
    tpool_task in_hand;  /* run is NULL if there is none */
    struct worker *next; /* among the idle, or among the spare */
} worker;

struct tpool {
    tpool_thread_factory factory; /* these two never change */
    sigset_t signal_mask;

    pthread_mutex_t lock;
    pthread_cond_t changed;

    /* Guarded by lock. */
    tpool_config config;
    tpool_stats now;
    bool stop;
    size_t ever_started;
    node *head, **tail;
    loop *loops;      /* the oldest first; each stays until it has finished */
    worker *idle;     /* the most recently idle first */
    worker *unjoined; /* the last to leave */
    worker *spare;    /* records whose threads have been joined */

    char name[LONGEST_NAME + 1];
};

static _Thread_local tpool *employer;
static _Thread_local const loop *inside;

/* A static function that takes a pool or a worker needs the lock, unless it says otherwise. */

/* ---- The queue ---- */

static void append(tpool *pool, node *last, tpool_task task)
{
    *last = (node){.task = task};
    *pool->tail = last;
    pool->tail = &last->next;
    pool->now.queued++;
}

static node *remove_head(tpool *pool)
{
    node *first = pool->head;
    pool->head = first->next;
    if (pool->head == NULL)
        pool->tail = &pool->head;
    pool->now.queued--;
    return first;
}

/* ---- Loops ---- */

/* One with an index to take. Unless `root` is NULL, it must be that loop or inside it. */
static loop *open_loop(const tpool *pool, const loop *root)
{
    for (loop *each = pool->loops; each != NULL; each = each->next)
        for (const loop *up = each; each->untaken > 0 && up != NULL; up = up->outer)
            if (root == NULL || up == root)
                return each;
    return NULL;
}

static void run_index(tpool *pool, loop *from, size_t index)
{
    const loop *before = inside;
    inside = from;
    pthread_mutex_unlock(&pool->lock);
    from->body(index, from->arg);
    pthread_mutex_lock(&pool->lock);
    inside = before;
    if (index > 0 && --from->unfinished == 0)
        pthread_cond_broadcast(&pool->changed);
}

/* ---- Workers ---- */

static void hand_over(worker *to, tpool_task task)
{
    to->in_hand = task;
    to->pool->now.active++;
}

static bool must_leave(const tpool *pool)
{
    return pool->now.state != TPOOL_RUNNING && pool->head == NULL;
}

static void stand_idle(worker *self)
{
    tpool *pool = self->pool;
    struct timespec end = end_of(pool->config.keep_alive);
    self->next = pool->idle;
    pool->idle = self;
    bool expired = false;
    while (self->in_hand.run == NULL && pool->head == NULL && !must_leave(pool) &&
           open_loop(pool, NULL) == NULL) {
        if (pool->now.threads <= pool->config.core_threads && !pool->config.core_timeout)
            pthread_cond_wait(&self->wake, &pool->lock);
        else if (expired)
            break;
        else
            expired = times_out(&self->wake, &pool->lock, &end);
    }
    if (self->in_hand.run != NULL)
        return; /* the submitter took us off the list */
    worker **link = &pool->idle;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
}

/* False if the worker should leave. */
static bool find_task(worker *self)
{
    tpool *pool = self->pool;
    while (self->in_hand.run == NULL && pool->head == NULL) {
        stand_idle(self);
        loop *open = open_loop(pool, NULL);
        if (open == NULL || self->in_hand.run != NULL || pool->head != NULL)
            break;
        run_index(pool, open, open->untaken--);
    }
    if (self->in_hand.run == NULL && pool->head != NULL) {
        node *first = remove_head(pool);
        hand_over(self, first->task);
        free(first);
    }
    return self->in_hand.run != NULL;
}

static void shelve(worker *record)
{
    record->next = record->pool->spare;
    record->pool->spare = record;
}

/* Needs no lock. */
static void set_up_thread(const worker *self)
{
    const tpool *pool = self->pool;
    pthread_sigmask(SIG_SETMASK, &pool->signal_mask, NULL);
    if (pool->factory.name != NULL) {
        char name[64];
        int kept = LONGEST_NAME - snprintf(NULL, 0, "-%zu", self->number);
        snprintf(name, sizeof name, "%.*s-%zu", kept, pool->name, self->number);
        pthread_setname_np(pthread_self(), name);
    }
    if (pool->factory.on_start != NULL)
        pool->factory.on_start(pool->factory.context);
}

/* Returns the worker that left before this one, if any: this one must join it. */
static worker *leave(worker *self)
{
    tpool *pool = self->pool;
    worker *before = pool->unjoined;
    pool->unjoined = self;
    if (--pool->now.threads == 0 && pool->now.state != TPOOL_RUNNING) {
        pool->now.state = TPOOL_TERMINATED;
        pthread_cond_broadcast(&pool->changed);
    }
    return before;
}

static void *work(void *arg)
{
    worker *self = arg;
    tpool *pool = employer = self->pool;
    set_up_thread(self);

    pthread_mutex_lock(&pool->lock);
    while (find_task(self)) {
        pthread_mutex_unlock(&pool->lock);
        self->in_hand.run(self->in_hand.arg);
        pthread_mutex_lock(&pool->lock);
        self->in_hand.run = NULL;
        pool->now.active--;
        pool->now.completed++;
        pthread_cond_broadcast(&pool->changed);
    }
    worker *before = leave(self);
    pthread_mutex_unlock(&pool->lock);

    if (pool->factory.on_exit != NULL)
        pool->factory.on_exit(pool->factory.context);
    if (before != NULL) {
        pthread_join(before->thread, NULL);
        pthread_mutex_lock(&pool->lock);
        shelve(before);
        pthread_mutex_unlock(&pool->lock);
    }
    return NULL;
}

static bool start_thread(worker *record, size_t stack_size)
{
    size_t page = (size_t)getpagesize();
    if (stack_size > SIZE_MAX / 2)
        return false;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_size > 0) {
        size_t least = (size_t)PTHREAD_STACK_MIN;
        size_t pages = ((stack_size < least ? least : stack_size) - 1) / page + 1;
        pthread_attr_setstacksize(&attributes, pages * page);
    }
    int error = pthread_create(&record->thread, &attributes, work, record);
    pthread_attr_destroy(&attributes);
    return error == 0;
}

static tpool_status hire(tpool *pool, tpool_task task)
{
    worker *record = pool->spare;
    if (record != NULL) {
        pool->spare = record->next;
    } else {
        record = calloc(1, sizeof *record);
        if (record == NULL)
            return TPOOL_NO_MEMORY;
        record->pool = pool;
        pthread_cond_init(&record->wake, NULL);
    }
    record->number = pool->ever_started + 1;
    if (!start_thread(record, pool->factory.stack_size)) {
        shelve(record);
        return TPOOL_NO_THREAD;
    }
    pool->ever_started++;
    if (++pool->now.threads > pool->now.peak_threads)
        pool->now.peak_threads = pool->now.threads;
    if (task.run != NULL)
        hand_over(record, task);
    return TPOOL_OK;
}

static tpool_status hire_core(tpool *pool)
{
    while (pool->now.threads < pool->config.core_threads) {
        tpool_status status = hire(pool, (tpool_task){0});
        if (status != TPOOL_OK)
            return status;
    }
    return TPOOL_OK;
}

static void wake_everyone(tpool *pool)
{
    for (worker *each = pool->idle; each != NULL; each = each->next)
        pthread_cond_signal(&each->wake);
    pthread_cond_broadcast(&pool->changed);
}

/* ---- Submitting ---- */

static bool is_unbounded(const tpool_config *config)
{
    return !config->hand_off && config->queue_capacity == 0;
}

static bool has_room(const tpool *pool)
{
    return is_unbounded(&pool->config) ||
           pool->now.active + pool->now.queued < pool->now.threads + pool->config.queue_capacity;
}

/* Sets *chosen if the task went to an idle worker, which the caller must then signal. */
static tpool_status place(tpool *pool, tpool_task task, worker **chosen)
{
    if (pool->now.state != TPOOL_RUNNING)
        return TPOOL_CLOSED;
    size_t threads = pool->now.threads;
    bool room = threads > 0 && has_room(pool);
    if (threads < (room ? pool->config.core_threads : pool->config.max_threads)) {
        tpool_status status = hire(pool, task);
        if (status == TPOOL_OK || !room)
            return status;
    }
    if (!room)
        return TPOOL_FULL;
    if (pool->idle != NULL && pool->head == NULL) {
        *chosen = pool->idle;
        pool->idle = pool->idle->next;
        hand_over(*chosen, task);
        return TPOOL_OK;
    }
    node *last = malloc(sizeof *last);
    if (last == NULL)
        return TPOOL_NO_MEMORY;
    append(pool, last, task);
    return TPOOL_OK;
}

/* Queues the task in the oldest one's node, and returns that one. */
static tpool_task swap_for_oldest(tpool *pool, tpool_task task)
{
    node *first = remove_head(pool);
    tpool_task oldest = first->task;
    append(pool, first, task);
    return oldest;
}

tpool_status tpool_submit(tpool *pool, tpool_task task)
{
    if (!pool || !task.run)
        return TPOOL_BAD_ARGUMENT;
    worker *chosen = NULL;
    pthread_mutex_lock(&pool->lock);
    tpool_policy policy = pool->config.on_full;
    tpool_status status = place(pool, task, &chosen);
    pool->now.rejected += status == TPOOL_FULL;
    while (status == TPOOL_FULL && policy == TPOOL_BLOCK && !works_for(pool)) {
        pthread_cond_wait(&pool->changed, &pool->lock);
        status = place(pool, task, &chosen);
    }
    if (status == TPOOL_FULL && policy == TPOOL_DISCARD_OLDEST)
        task = swap_for_oldest(pool, task);
    if (status == TPOOL_FULL && (policy == TPOOL_DISCARD || policy == TPOOL_DISCARD_OLDEST))
        pool->now.dropped++;
    pthread_mutex_unlock(&pool->lock);

    if (chosen != NULL)
        pthread_cond_signal(&chosen->wake);
    if (status != TPOOL_FULL || policy == TPOOL_ABORT)
        return status;
    if (policy == TPOOL_BLOCK)
        return TPOOL_DEADLOCK;
    if (policy == TPOOL_CALLER_RUNS)
        task.run(task.arg);
    else if (task.drop != NULL)
        task.drop(task.arg);
    return TPOOL_OK;
}

tpool_status tpool_for(tpool *pool, size_t count, void (*body)(size_t, void *), void *arg)
{
    if (!pool || !body)
        return TPOOL_BAD_ARGUMENT;
    if (count == 0)
        return TPOOL_OK;
    loop self = {body, arg, count - 1, count - 1, inside, employer, NULL};
    pthread_mutex_lock(&pool->lock);
    loop **link = &pool->loops;
    while (*link != NULL)
        link = &(*link)->next;
    *link = &self;
    size_t wanted = pool->config.core_threads > 0 ? pool->config.core_threads : 1;
    for (size_t i = 1; i < count && pool->now.threads < wanted; i++)
        if (pool->now.state != TPOOL_RUNNING || hire(pool, (tpool_task){0}) != TPOOL_OK)
            break;
    wake_everyone(pool);
    run_index(pool, &self, 0);
    while (self.unfinished > 0) {
        loop *open = open_loop(pool, &self);
        if (open != NULL)
            run_index(pool, open, open->untaken--);
        else
            pthread_cond_wait(&pool->changed, &pool->lock);
    }
    for (link = &pool->loops; *link != &self;)
        link = &(*link)->next;
    *link = self.next;
    pthread_mutex_unlock(&pool->lock);
    return TPOOL_OK;
}

bool is_worker_of(const tpool *pool)
{
    return employer == pool;
}

bool works_for(const tpool *pool)
{
    const loop *around = inside;
    while (around != NULL && around->employer != pool)
        around = around->outer;
    return around != NULL || employer == pool;
}

/* ---- Sizes ---- */

/* Fills in a max of zero, and checks. Needs no lock. */
static tpool_status complete_sizes(tpool_config *config)
{
    if (config->max_threads == 0)
        config->max_threads = config->core_threads;
    size_t core = config->core_threads;
    size_t max = config->max_threads;
    if (max < 1 || max > 32768 || core > max)
        return TPOOL_BAD_THREADS;
    return is_unbounded(config) && max > 1 && max > core ? TPOOL_MAX_UNREACHABLE : TPOOL_OK;
}

tpool_status tpool_prestart(tpool *pool)
{
    if (!pool)
        return TPOOL_BAD_ARGUMENT;
    pthread_mutex_lock(&pool->lock);
    bool open = pool->now.state == TPOOL_RUNNING;
    tpool_status status = open ? hire_core(pool) : TPOOL_CLOSED;
    pthread_mutex_unlock(&pool->lock);
    return status;
}

tpool_stats tpool_get_stats(tpool *pool)
{
    tpool_stats stats = {0};
    if (pool) {
        pthread_mutex_lock(&pool->lock);
        stats = pool->now;
        pthread_mutex_unlock(&pool->lock);
    }
    return stats;
}

/* ---- Stopping and waiting ---- */

static void close_pool(tpool *pool, tpool_state at_least)
{
    if (pool->now.state < at_least)
        pool->now.state = pool->now.threads > 0 ? at_least : TPOOL_TERMINATED;
    wake_everyone(pool);
}

void tpool_shutdown(tpool *pool)
{
    if (pool) {
        pthread_mutex_lock(&pool->lock);
        close_pool(pool, TPOOL_DRAINING);
        pthread_mutex_unlock(&pool->lock);
    }
}

size_t tpool_shutdown_now(tpool *pool)
{
    if (!pool)
        return 0;
    pthread_mutex_lock(&pool->lock);
    node *doomed = pool->head;
    size_t count = pool->now.queued;
    pool->head = NULL;
    pool->tail = &pool->head;
    pool->now.queued = 0;
    pool->now.dropped += count;
    pool->stop = true;
    close_pool(pool, TPOOL_STOPPING);
    pthread_mutex_unlock(&pool->lock);

    while (doomed != NULL) {
        node first = *doomed;
        free(doomed);
        doomed = first.next;
        if (first.task.drop != NULL)
            first.task.drop(first.task.arg);
    }
    return count;
}

typedef enum { IDLE, ENDED, STOPPED } event;

static bool has_come(const tpool *pool, event awaited)
{
    if (awaited == IDLE)
        return pool->now.active + pool->now.queued == 0;
    return awaited == ENDED ? pool->now.state == TPOOL_TERMINATED : pool->stop;
}

/* Takes the lock itself. */
static tpool_status await(tpool *pool, event awaited, tpool_duration timeout)
{
    if (!pool)
        return TPOOL_BAD_ARGUMENT;
    if (!is_duration(timeout))
        return TPOOL_BAD_DURATION;
    if (awaited != STOPPED && works_for(pool))
        return TPOOL_DEADLOCK;
    struct timespec end = end_of(timeout);
    bool expired = false;
    pthread_mutex_lock(&pool->lock);
    while (!has_come(pool, awaited) && !expired)
        expired = times_out(&pool->changed, &pool->lock, &end);
    bool came = has_come(pool, awaited);
    pthread_mutex_unlock(&pool->lock);
    if (awaited == STOPPED)
        return came ? TPOOL_CANCELLED : TPOOL_OK;
    return came ? TPOOL_OK : TPOOL_TIMEOUT;
}

tpool_status tpool_wait_idle(tpool *pool, tpool_duration timeout)
{
    return await(pool, IDLE, timeout);
}

tpool_status tpool_await_termination(tpool *pool, tpool_duration timeout)
{
    return await(pool, ENDED, timeout);
}

tpool_status tpool_sleep(tpool *pool, tpool_duration duration)
{
    return await(pool, STOPPED, duration);
}

bool tpool_stop_requested(tpool *pool)
{
    return await(pool, STOPPED, (tpool_duration){0}) == TPOOL_CANCELLED;
}

/* ---- Making and ending a pool ---- */

static tpool_status complete_config(tpool_config *config)
{
    if (config->on_full < TPOOL_ABORT || config->on_full > TPOOL_BLOCK)
        return TPOOL_BAD_ARGUMENT;
    if (config->keep_alive.amount < 0 || !is_duration(config->keep_alive))
        return TPOOL_BAD_DURATION;
    if (config->keep_alive.unit == 0)
        config->keep_alive = (tpool_duration){1, TPOOL_MINUTES};
    if (config->queue_capacity > (config->hand_off ? 0 : 1U << 30) ||
        (config->hand_off && config->on_full == TPOOL_DISCARD_OLDEST))
        return TPOOL_BAD_QUEUE;
    return complete_sizes(config);
}

tpool_status tpool_create(tpool **pool, const tpool_config *config)
{
    if (pool)
        *pool = NULL;
    if (!pool || !config)
        return TPOOL_BAD_ARGUMENT;
    tpool_config completed = *config;
    tpool_status status = complete_config(&completed);
    if (status != TPOOL_OK)
        return status;
    tpool *made = malloc(sizeof *made);
    if (made == NULL)
        return TPOOL_NO_MEMORY;
    *made = (tpool){.factory = config->thread_factory, .config = completed, .tail = &made->head};
    if (made->factory.name != NULL)
        strncpy(made->name, made->factory.name, LONGEST_NAME);
    pthread_sigmask(SIG_BLOCK, NULL, &made->signal_mask);
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->changed, NULL);
    *pool = made;
    return TPOOL_OK;
}

tpool_status tpool_destroy(tpool *pool)
{
    if (!pool)
        return TPOOL_OK;
    if (works_for(pool))
        return TPOOL_DEADLOCK;
    tpool_shutdown(pool);
    await(pool, ENDED, TPOOL_FOREVER);
    if (pool->unjoined != NULL) {
        pthread_join(pool->unjoined->thread, NULL);
        shelve(pool->unjoined); /* no other thread is left, so this needs no lock */
    }
    while (pool->spare != NULL) {
        worker *record = pool->spare;
        pool->spare = record->next;
        pthread_cond_destroy(&record->wake);
        free(record);
    }
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
    return TPOOL_OK;
}

const char *tpool_strerror(tpool_status status)
{
    static const char *const words[] = {
        [TPOOL_OK] = "no error",
        [TPOOL_BAD_ARGUMENT] = "pass no NULL, and a known policy",
        [TPOOL_BAD_THREADS] = "keep max_threads from 1 to 32768, and at least core_threads",
        [TPOOL_NO_MEMORY] = "no memory left",
        [TPOOL_NO_THREAD] = "no thread left",
        [TPOOL_CLOSED] = "the pool has been shut down",
        [TPOOL_DEADLOCK] = "wait from a thread outside the pool",
        [TPOOL_FULL] = "no room: submit later",
        [TPOOL_BAD_QUEUE] = "keep the capacity within 2^30, and ask no queue of hand_off",
        [TPOOL_MAX_UNREACHABLE] = "bound the queue, or lower max_threads",
        [TPOOL_BAD_DURATION] = "give a known unit, and no negative keep_alive",
        [TPOOL_TIMEOUT] = "time ran out",
        [TPOOL_CANCELLED] = "stopped or dropped",
    };
    return (size_t)status < sizeof words / sizeof *words ? words[status] : "unknown status";
}
