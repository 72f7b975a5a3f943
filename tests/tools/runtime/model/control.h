/* What a test can do to the world that its pool lives in, and ask of it. */
#ifndef CONTROL_H
#define CONTROL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where a call was made. A test gives the file and the line. For other code, only addresses are
 * known, and the report looks them up. */
typedef struct {
    const char *file;
    int line;
    const char *name;   /* of the function that is called, or started */
    const void *code;   /* where the call returns to */
    const void *caller; /* where the function that made the call returns to */
    const char *frame;  /* the end of that function's stack frame */
} hook_site;

#define HOOK_SITE(text) ((hook_site){.file = __FILE__, .line = __LINE__, .name = text})

/* Waits until every other thread is blocked. After it, what has not happened will not. */
#define settle() settle_at(HOOK_SITE(""))
void settle_at(hook_site at);

/* The same where a thread may spin for ever, so it may return too soon. True if it has not. */
bool let_others_run(void);

void await_other_threads(void); /* until they have all ended */
void allow_leftovers(void);     /* threads and memory may outlast this test */

/* A line in the explorer's report, with the number in place of %n. */
void note(hook_site at, const char *text, int64_t number);

/* If the test fails later, the explorer's report ends with this text. */
void remark(const char *text);

/* If the test ends in a deadlock, its report cites this rule in place of the test's own. */
void suspect_rule(const char *rule, const char *promise);

/* The same, for any failure from now on. */
void blame_rule(const char *rule, const char *promise);

_Noreturn void cannot_check(const char *why);

/* What reports call this lock. Otherwise they quote the first call that used it. */
void name_lock(const void *lock, const char *name);

/* While this is on, the explorer delays no thread, and neither reports nor limits the steps. */
void bulk_work(bool on);

/* For a test too wide to search: the explorer runs it once, in the usual order. */
void no_delays(void);
void one_delay(void); /* the same, and also each order that departs from the usual one once */

/* The explorer tries the test once for each number below `count`. Other tools try one. */
int which_case(int count);

/* A gate holds threads until it is opened, and then stays open. Unlike a mutex, it orders no
 * memory in a race detector's eyes, so it hides no race. */
#define MAX_GATES 512
void wait_at_gate(int number);
void pass_gate(int number); /* does not wait, but the explorer may delay a thread here */
void open_gate(int number, hook_site at);
void open_every_gate(hook_site at);
void wait_for_cue(int gate); /* these two are for a gate that has nothing to do with a task */
void give_cue(int gate);

/* Reports call gate 11 "task 11". After name_gate(11, "index", 1), they call it "index 1". */
void name_gate(int gate, const char *noun, int number);

/* The clock stands still unless the test moves it. Neither of these settles. */
#define MILLISECONDS INT64_C(1000000)
#define SECONDS (1000 * MILLISECONDS)
#define HOURS (3600 * SECONDS)
#define advance_clock(nanoseconds) advance_clock_at(nanoseconds, HOOK_SITE(""))
#define shift_wall_clock(nanoseconds) shift_wall_clock_at(nanoseconds, HOOK_SITE(""))
void advance_clock_at(int64_t nanoseconds, hook_site at);
void shift_wall_clock_at(int64_t nanoseconds, hook_site at);
int64_t elapsed_time(void);
void allow_timeouts(bool on); /* a wait with a time limit may then end by itself, as a sleep does */

/* Makes every wait on a condition variable return, as POSIX allows at any time. */
#define wake_everyone_spuriously() wake_everyone_at(HOOK_SITE(""))
void wake_everyone_at(hook_site at);
int64_t wakeups(void);     /* how many waits have returned so far, but not spuriously */
int64_t timed_waits(void); /* how many sleeps and waits with a time limit have begun */
int64_t sleeps(void);      /* how many sleeps, apart from those that follow a failed trylock */

int locks_held(void);         /* by this thread */
int64_t lock_handovers(void); /* how often a mutex has gone from one thread to another */

/* How many of the C library's semaphores, barriers and read-write locks have been used so far. */
int ready_made_objects(void);

/* Lets this many more succeed, and fails all after them. */
#define UNLIMITED (-1)
void allow_allocations(int count);
void allow_threads(int count);
void lift_limits_at_refusal(bool on); /* so that only one fails */
int refusals(void);                   /* how many of either have been failed so far */

size_t bytes_in_use(void);
int blocks_in_use(void);
void free_spare_blocks(void); /* those that are left from spare_malloc and spare_calloc */

/* The threads that the code under test has started. */
int threads_started(void);
int threads_alive(void);
int threads_to_join(void); /* ended, and not joined yet */

/* 0 on the main thread, and then in the order in which threads were started. */
int thread_number(void);

/* A thread of the test's own. The limits and counts above leave it out. */
#define spawn(function, arg) spawn_at(function, arg, HOOK_SITE(#function))
#define join(number) join_at(number, HOOK_SITE(""))
int spawn_at(void *(*function)(void *), void *arg, hook_site at);
void join_at(int number, hook_site at);

#endif
