/* A model of pthreads, the clock and the heap. It knows what every thread is about to do, so it
 * can tell who is blocked, who holds what, and when nobody can move.
 *
 * The build points each call that the code under test makes, such as sem_wait, at the model's
 * function of that name, model_sem_wait. Each family of calls has a file of its own.
 *
 * The model does not decide who moves. That is the job of a scheduler: see scheduler.h. */
#ifndef MODEL_H
#define MODEL_H

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#include "child.h"
#include "control.h"
#include "test.h"

#ifdef TOOL_explore
#define MAX_THREADS 1024
#define MAX_OBJECTS 65536
#else /* the detectors pay for every byte of the world */
#define MAX_THREADS 256
#define MAX_OBJECTS 2048
#endif
#define MAX_HELD 256
#define MAX_KEYS 64
#define MAX_BLOCKS 65536
#define NEVER INT64_MAX
#define YEAR (8760 * HOURS) /* a wait of that long is taken to mean for ever */
#define POISON 0xA5         /* fills memory that is not yet, or no longer, fit to use */

/* Defines the model's answer to the C library's function `name`. */
#define MODELLED(type, name, parameters)                                                           \
    type model_##name parameters;                                                                  \
    type model_##name parameters

/* In such a function: where it was called. The build keeps frame pointers, so this is safe. */
#pragma GCC diagnostic ignored "-Wframe-address"
#define CALLER                                                                                     \
    ((hook_site){.name = __func__ + sizeof "model",                                                \
                 .code = __builtin_return_address(0),                                              \
                 .caller = __builtin_return_address(1),                                            \
                 .frame = __builtin_frame_address(0)})

/* What is sure to have happened before. Only the explorer looks inside. */
typedef struct vector_clock *order;

typedef enum { MUTEX, SPIN_LOCK, RWLOCK, ONCE, CONDITION, SEMAPHORE, BARRIER } object_kind;

typedef struct object {
    object_kind kind;
    const void *address;
    bool destroyed;
    hook_site first_use;
    const char *name; /* if a test has given it one */

    struct thread *holder;
    const struct thread *last_holder;
    int count; /* a mutex's depth, a semaphore's value, or the threads that read or have arrived */
    int type;  /* a mutex's type, a condition variable's clock, or a barrier's size */
    enum { NOT_ROBUST, ROBUST, OWNER_DIED, UNUSABLE } robustness;
    struct object *mutex; /* the one that a condition variable is used with */

    order released, released_by_readers; /* the second also by waiters that have woken */
    uint64_t history;                    /* see run/history.c */
} object;

/* describe.c has the words for each. */
typedef enum {
    NOTHING, /* it is between two steps */
    /* Threads */
    START,
    CREATE,
    GO_ON,
    END,
    JOIN,
    DETACH,
    CANCEL,
    TEST_CANCEL,
    BE_CANCELLED,
    EXIT,
    YIELD,
    COMPUTE,
    SLEEP,
    END_SLEEP,
    /* Locks, semaphores and barriers */
    INITIALISE,
    DESTROY,
    LOCK,
    READ_LOCK,
    UNLOCK,
    FIND_BUSY,
    TIME_OUT,
    DECREMENT,
    POST,
    GET_VALUE,
    ARRIVE,
    PASS_BARRIER,
    /* Condition variables */
    WAIT,
    WAKE,
    WAKE_FOR_NO_REASON,
    WAKE_BY_TIMEOUT,
    WAKE_BY_BOTH,
    WAKE_BY_CANCEL,
    SIGNAL,
    SIGNAL_ONE,
    SIGNAL_NOBODY,
    BROADCAST,
    BROADCAST_SOME,
    BROADCAST_NOBODY,
    /* Memory. The number is the address. */
    READ,
    WRITE,
    FREE,
    LOAD,
    STORE,
    UPDATE,
    FAIL_TO_SWAP,
    RETURN,
    /* The C library, and what a test does */
    CALL,
    READ_CLOCK,
    USE_FILE,
    PRINT,
    NOTE,
    GATE,
    CUE,
    SETTLE,
    OUTLIVE,
} operation;

/* One thing that a thread does. */
typedef struct {
    operation op;
    object *object;
    object *mutex; /* the one that a wait unlocks, and that waking locks again */
    struct thread *other;
    int64_t number;
    const char *text; /* for PRINT and NOTE */
    hook_site at;
} step;

typedef struct {
    enum { NO_LIMIT, NO_WAITING, DEADLINE } kind;
    int clock;
    int64_t moment;
} time_limit;

#define FOR_EVER ((time_limit){.kind = NO_LIMIT})
#define TRY_ONLY ((time_limit){.kind = NO_WAITING})

/* When a step can be taken: once `until` is true, or the limit is reached. */
typedef struct {
    bool (*until)(const struct thread *); /* NULL if it never has to wait */
    time_limit limit;
    bool is_cancellation_point;
} blocker;

typedef struct thread {
    pthread_t id;
    void *(*start)(void *);
    int (*start_c11)(void *);
    void *arg, *result;
    const char *role; /* if a test has named the start function */
    const void *started_at;
    bool is_tests_own;
    bool has_id, ended, joined, detached;
    bool cancelled, cancel_disabled, cancel_at_once, was_asynchronous;
    int locks_held;
    order news; /* for it when it starts or passes a barrier, and from it when it ends */

    step next; /* NOTHING between steps, with the place of the last */
    blocker blocked_by;
    operation woken;     /* how its wait for a signal or at a barrier ends; NOTHING until then */
    int64_t wait_number; /* orders the waiters */
    object *found_busy;  /* the lock that it has just failed to get */
    int timed_waits;
    time_limit last_reading; /* of a clock */
    uint64_t history;        /* see run/history.c */
} thread;

typedef struct {
    uintptr_t inverted_address; /* a true pointer here would hide a leak from the detectors */
    size_t size;
    const void *code; /* that allocated it */
    bool is_spare;
} block;

/* It outlasts the run, so that a failure can be described afterwards. */
typedef struct {
    struct {
        int threads, objects, blocks;
        int64_t waits, wakeups, timed_waits, sleeps, lock_handovers;
        int64_t elapsed, wall_clock_shift, clock_readings, time_in_readings;
        int threads_allowed, allocations_allowed, refusals;
        bool is_program; /* no test is in charge, so time has to pass by itself */
        bool limits_are_brief, allows_timeouts, allows_leftovers, is_rule_certain;
        bool in_bulk, no_delays, one_delay;
        bool every_gate_open;
        bool gate_open[MAX_GATES];
        const char *gate_nouns[MAX_GATES];
        int gate_numbers[MAX_GATES];
        char remark[256];
        const char *suspected_rule, *suspected_promise;
        struct {
            bool exists;
            int generation; /* how many keys have had this number */
            void (*destructor)(void *);
        } keys[MAX_KEYS];
        thread *at_fault; /* after fail_at_step */
        step fault;
    } now;
    thread threads[MAX_THREADS];
    object *held[MAX_THREADS][MAX_HELD]; /* by each thread, in the order of locking */
    object objects[MAX_OBJECTS];
    block blocks[MAX_BLOCKS];
} model_world;

extern model_world *world;
extern _Thread_local thread *me;

#define FOR_EACH_THREAD(t)                                                                         \
    for (thread *t = world->threads; t < world->threads + world->now.threads; t++)
#define NUMBER_OF(t) ((int)((t)-world->threads))

#include "scheduler.h"

/* world.c: steps, and when they can be taken. */
void reset_world(void);
int wait_for(step next, blocker blocked_by); /* 0, EBUSY or ETIMEDOUT */
void take_step(step next);
void take_and_record(step next, blocker blocked_by);
bool can_move(const thread *t);
bool waits_for_time(const thread *t);
bool others_are_blocked(const thread *self);
bool is_alone(const thread *self);
void pass_time_or_fail(void); /* for when nobody can move */

/* In `wording`, %m is this thread; and %o, %t and %n are the step's object, thread and number. */
_Noreturn void fail_at_step(failure_kind kind, step about, const char *wording);
_Noreturn void misuse(step about, const char *wording);
_Noreturn void refuse_call(const char *name, const void *code);

/* objects.c: from an address to the object that models it. */
object *initialise(object_kind kind, void *address, hook_site at);
object *object_at(object_kind kind, void *address, hook_site at);
object *known_object(const void *address); /* or NULL */
void destroy_object(object_kind kind, void *address, hook_site at);
void forget_objects_in(const void *start, size_t size, hook_site at);
void use_object(const object *used, hook_site at);
void leave_object(object *left, hook_site at);
void hold(object *lock);
void let_go(object *lock);
bool holds(const thread *t, const object *lock);

/* mutex.c */
int init_mutex(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes, hook_site at);
int lock_mutex(pthread_mutex_t *mutex, time_limit limit, hook_site at);
int unlock_mutex(pthread_mutex_t *mutex, hook_site at);
int destroy_mutex(pthread_mutex_t *mutex, hook_site at);
int lock_in_model(object_kind kind, void *address, time_limit limit, hook_site at);
int unlock_in_model(object_kind kind, void *address, hook_site at);
int acquire(object *mutex);
bool checks_owner(const object *mutex);
void release_mutex(object *mutex);
void abandon_locks(void);

/* condition.c */
int wait_on(pthread_cond_t *cond, pthread_mutex_t *mutex, const struct timespec *end, hook_site at);
int wake_waiters(pthread_cond_t *cond, operation how, hook_site at);

/* threads.c */
void run_as_main_thread(void (*body)(void)); /* for a scheduler with real threads */
void add_main_thread(void *(*start)(void *), void *arg);
void check_nothing_is_left_behind(void);
void run_thread(thread *self);
void end_thread(void);
int create_thread(pthread_t *id, const pthread_attr_t *attributes, thread plan, hook_site at);
thread *thread_with(pthread_t id, hook_site at);
int join_thread(pthread_t id, void **result, time_limit limit, hook_site at);
int detach_thread(pthread_t id, hook_site at);

/* cancel.c */
bool must_cancel(const thread *t);
void test_cancel(hook_site at);
_Noreturn void exit_thread(void *result);

/* keys.c */
int run_once(pthread_once_t *once, void (*function)(void), hook_site at);
int create_key(pthread_key_t *key, void (*destructor)(void *), hook_site at);
int delete_key(pthread_key_t key, hook_site at);
void *get_value(pthread_key_t key, hook_site at);
int set_value(pthread_key_t key, const void *value, hook_site at);
void run_key_destructors(void);

/* clock.c */
time_limit deadline_at(int clock, const struct timespec *time, hook_site at);
time_limit deadline_in(const struct timespec *length, hook_site at);
int64_t time_left(const thread *t);
int64_t time_to_wake(const thread *t);
int sleep_until(time_limit end, hook_site at);

#endif
