/* One run: the program from start to end, one thread at a time, in an order that somebody else
 * chooses. Runs follow one another in one process, and each starts from the same state.
 *
 *   scheduler.c   whose turn it is
 *   spurious.c    waits that return for no reason
 *   fibers.c      threads that take turns without the kernel
 *   process.c     putting the process back as it was
 *   history.c     a hash that is the same for equivalent orders
 *   progress.c    the cost of a run, and noticing one that will never end
 *   watchdog.c    crashes, and code that stops without taking a step
 *   memory.c      reads and writes, with atomics.c, strings.c, parsing.c, files.c and allocator.c
 *   stacks.c      local variables, and their end
 *   pointers.c    pointers that outlive what they point to
 *   unseen.c      functions that do what the compiler adds no call for
 *   unset.c       memory that was never given a value
 *   library.c     state that the C library keeps for all threads, with streams.c for its files
 *   races.c       two accesses that nothing put in order
 *   exit.c        ending a thread or the program
 *   system.c      what else would differ from thread to thread, or from machine to machine
 *   trace.c       a row for each step, in the run that is reported
 */
#ifndef RUN_H
#define RUN_H

#include <stdio.h>

#include "model.h"

/* Every variable is put back after a run, unless it is marked with this. */
#define KEPT __attribute__((section("kept")))

/* Large tables live at fixed addresses, so a program sees the same addresses on every run. */
typedef enum {
    HEAP,
    HEAP_STATES,
    HEAP_UNSET,
    OWN_HEAP,
    WORLD,
    SNAPSHOT,
    FIBERS,
    STACKS,
    LENDERS,
    TRAITS,
    BUCKETS,
    CHUNKS,
    PAST_ACCESSES,
    VECTOR_CLOCKS,
    FINGERPRINTS,
    ROWS,
    DEPARTURES,
    BRANCHES,
    TRIED_EVEN,
    TRIED_ODD,
    REGION_COUNT,
} region;

#define GIGABYTE ((uintptr_t)1 << 30)
#define STACK_SLOT (GIGABYTE / 16)
#define FIRST_STACK (64 * GIGABYTE)
#define REGION_SIZE (2 * GIGABYTE)
#define START_OF(name) ((void *)(128 * GIGABYTE + (name)*REGION_SIZE)) /* NOLINT: see above */

/* A point at which a run could go more than one way. Option 0 is the usual one. Taking option k
 * passes over k others, and counts as k delays. */
typedef struct {
    question asked;
    thread *const *about; /* a thread for each option if the question is "who"; otherwise one */
    int count;
    int index;         /* how many choices came before it */
    int own_steps;     /* how many steps the thread that asks has taken */
    bool turn_is_over; /* that thread yields, spins, or has run for long */
} choice;

#define ASKS_WHO(asked) ((asked) == WHO_MOVES || (asked) == WHO_IS_WOKEN)
#define ABANDON (-1) /* in place of an option: the rest of this run is of no interest */

/* A choice that did not take option 0. A schedule is the list of these. */
typedef struct {
    int index, option;
    question asked;
    int asker, own_steps, picked; /* the same in terms that stay true if earlier ones change */
} departure;

typedef enum { FINISHED, BROKEN, ABANDONED, NEEDS_MORE_STEPS, TOO_LONG } ending;

typedef struct {
    thread *who;
    step what;
    enum { TAKEN, PASSED_OVER, UNUSUAL } mark; /* UNUSUAL: taken, and the result of a delay */
    bool has_values;
    int before, after;  /* of an access */
    const void *within; /* for a step with no place: the tested code's call that led to it */
    long number;        /* its place in the run, of which the middle may be left out */
} row;

/* Something that a run did, for which trying other orders may not be enough. */
typedef struct {
    const void *code;   /* NULL if there is none */
    const char *what;   /* the code does */
    const char *call;   /* that does it, if any */
    const void *origin; /* the code that allocated the memory, if any */
} doubt;

#define MAIN_BLOCKS 16

extern struct run {
    /* Set these before a run. */
    const test *test;
    bool is_program;
    int case_number;    /* what which_case tells the test */
    unsigned steps;     /* the optional_steps that are on */
    bool may_add_steps; /* a run that needs more of them ends, with NEEDS_MORE_STEPS */
    bool stop_at_race;
    bool is_traced;
    bool in_debugger;
    int64_t most_effort;

    /* What the last run did. */
    struct {
        int choices, departure_count, row_count, cases;
        unsigned steps_wanted;
        int64_t effort; /* about one for each block of code and each access */
        bool cut_off;   /* it left out choices that it could have made */
        bool has_weak_orders, unset_is_whole;
        doubt doubted, inexact, unset;
        const char *pretended; /* a call that was not carried out as asked */
        thread *running;
        const void *last_seen;                /* the last access, which is where a crash happened */
        const char *main_blocks[MAIN_BLOCKS]; /* if traced: its own, the latest first */
        row race[2];                          /* `who` is NULL if there was none */
    } last;
} run;

#define DEPARTURES_TAKEN ((departure *)START_OF(DEPARTURES))
#define TRACE ((row *)START_OF(ROWS))

/* ---- For a search ---- */

/* Runs happen between these two. What the code prints goes to `output`. */
void begin_runs(int output);
void end_runs(void);
ending run_schedule(int (*chooser)(const choice *));

/* Two runs with the same hash have reached the same state. */
uint64_t state_hash(void);

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ (hash >> 29) ^ (value * UINT64_C(0xBF58476D1CE4E5B9))) + 1;
    return (hash ^ (hash >> 32)) * UINT64_C(0x9E3779B97F4A7C15);
}

/* Makes sure that the first bytes of a region exist, and returns its start. */
void *reserve(region name, size_t bytes);
void release_region(region name);

/* Under gdb, the thread that ends the run calls this. */
_Noreturn void stop_in_debugger(ending how);

/* ---- Within this folder ---- */

/* scheduler.c */
_Noreturn void end_run(ending how);
extern long steps_taken;
extern int runs_begun;

/* spurious.c */
bool may_be_spurious(void);
void note_spurious_event(void);
void note_step_of_retry(operation op);
void end_retry(bool is_blocked); /* when the thread's turn is over */

/* fibers.c */
void prepare_fibers(void);
void run_fibers(void); /* returns after leave_fibers */
_Noreturn void leave_fibers(void);
void switch_to(thread *next);
const char *top_of_stack(const thread *t);
size_t stack_size_of(const thread *t);
#define LARGEST_STACK ((size_t)20 << 20) /* of which a program can use all */
size_t size_of_thread_locals(void);

/* process.c */
void map_at(uintptr_t address, size_t bytes);
void rewind_process(void);
bool rewind_input(void); /* false if the program has read input, and none was given */
_Noreturn void reach_limit(const char *what);

/* history.c */
void add_to_history(const step *taken);
void share_history(uint64_t *shared);

/* progress.c */
void make_progress(void);
bool count_step(void);  /* true if this thread's turn is over */
bool seems_stuck(void); /* on the way to a livelock */
bool is_repeating_itself(void);
uint64_t hash_of_stack(void);
void begin_turn(void);
extern _Thread_local int own_steps;
extern _Thread_local uint64_t calls_in_a_row; /* on the C library's state */
extern const char *start_of_main;             /* on its stack, if that is not the top */

/* watchdog.c */
void start_watchdog(void);
void stop_watchdog(void);

/* The rest is the tests, which order their threads with gates and so seem full of races. */
static inline bool is_tested_code(const void *code)
{
    extern const char __start_tested_code[], __stop_tested_code[]; /* NOLINT: the linker's names */
    return (const char *)code >= __start_tested_code && (const char *)code < __stop_tested_code;
}

static inline thread *owner_of_stack(uintptr_t address)
{
    uintptr_t slot = (address - FIRST_STACK) / STACK_SLOT;
    return slot < (uintptr_t)world->now.threads ? &world->threads[slot] : NULL;
}

/* One that has only ended may still hold a pointer, and its writes need not be visible yet. */
static inline bool others_are_gone(void)
{
    FOR_EACH_THREAD (t)
        if (t != me && !t->joined && !(t->ended && t->detached))
            return false;
    return true;
}

static inline void spend(int64_t effort)
{
    run.last.effort += effort;
}

/* In a function that the compiler calls: the place in the program. */
#define HERE_IN_PROGRAM                                                                            \
    ((hook_site){.code = __builtin_return_address(0), .frame = __builtin_frame_address(0)})

/* A model that makes the real call, after the expressions that say what the call uses. */
#define FORWARDED(type, function, parameters, arguments, ...)                                      \
    MODELLED(type, function, parameters)                                                           \
    {                                                                                              \
        hook_site at = HERE_IN_PROGRAM;                                                            \
        at.name = #function;                                                                       \
        __VA_ARGS__;                                                                               \
        return (type)function arguments;                                                           \
    }
#define READS(object) touch(READ, object, sizeof *(object), &at)
#define WRITES(object) touch(WRITE, object, sizeof *(object), &at)
#define READS_TEXT(text) read_string(text, TO_THE_END, at)

/* memory.c */
void touch(operation op, const volatile void *address, size_t size, const hook_site *at);
void check_address(operation op, uintptr_t address, size_t size, const hook_site *at);

/* stacks.c */
#define ROOM_FOR_EXIT (256 << 10) /* above the frame of a program's main: see program.c */
void begin_stack(const thread *t);
void check_own_stack(operation op, uintptr_t address, const hook_site *at);
void check_others_stack(operation op, uintptr_t address, thread *owner, const hook_site *at);
void end_stack(void);
bool is_tested_local(const thread *owner, uintptr_t address);

/* pointers.c. A pointer's holder is the address at which it is stored, or one of these. */
enum { ANYWHERE = 1, A_THREAD };
void begin_lending(const thread *t);
void note_pointer(uintptr_t target, uintptr_t holder, const void *code);
void note_inner_block(uintptr_t top);
void watch_pointers(operation op, uintptr_t address, size_t size, const hook_site *at);
void finish_write(void);
uint64_t take_written_values(void);                /* a hash of them, since the last call */
void end_lending(uintptr_t bottom, uintptr_t top); /* of a frame */

/* unseen.c */
bool has_proper_start(const thread *t);
void check_function(const hook_site *at, uintptr_t top); /* of the frame that it begins */

/* unset.c */
void choose_fill(void);
void mark_as_set(const void *block_start, size_t size);
void keep_unset(const void *copy, const void *original, size_t size); /* both are blocks */
void watch_unset_heap(operation op, uintptr_t address, size_t size, const hook_site *at);
void watch_unset_local(operation op, uintptr_t address, size_t size, const hook_site *at);
void check_pointer_is_set(uintptr_t pointer, const hook_site *at);

/* library.c */
void add_doubt(doubt added);
void doubt_call(hook_site at); /* it uses memory unseen */
void only_pretend(hook_site at);

/* allocator.c */
extern bool is_own_allocation; /* while set, a block is the explorer's and outlasts the run */
void check_heap(operation op, uintptr_t address, size_t size, const hook_site *at);
bool is_freed(uintptr_t address);
const void **origin_of(uintptr_t address); /* the code that allocated its block */

/* races.c */
uint32_t this_moment(void);
void compare_with_return(thread *owner, uint32_t moment, const void *code, operation op,
                         const hook_site *at);
void watch_access(operation op, uintptr_t address, size_t size, const hook_site *at);
order *order_of_atomic(uintptr_t address);
bool take_over_atomic(uintptr_t address); /* true if another thread wrote it last */
void merge_order(order *into, order from);
void clear_order(order *cleared);

/* exit.c */
void *run_test(void *unused);
_Noreturn void exit_program(int status, hook_site at);
extern bool is_exiting, is_in_exit_handler;
extern bool is_last_thread; /* main has called pthread_exit, and all the others have ended */

/* strings.c */
#define TO_THE_END ((size_t)1 << 40)
size_t read_string(const char *text, size_t most, hook_site at); /* returns its length */

/* system.c */
void inherit_traits(const thread *child);

/* files.c */
void take_input(const char *bytes, size_t size, hook_site at);

/* streams.c */
#define ANY_FILE (-1)
void use_file(int file, hook_site at);
void use_stream(FILE *file, hook_site at);
void doubt_files_left(void);
extern bool has_made_files;

/* trace.c */
void begin_trace(int output);
void add_row(row added);
void trace_access(operation op, const volatile void *address, size_t size, hook_site at);
void trace_values(int64_t before, int64_t after);
void trace_block(const void *code, const void *frame);
void catch_up_trace(void);
extern hook_site last_print;

#endif
