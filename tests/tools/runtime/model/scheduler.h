/* What the model needs from a scheduler. Include model.h, which includes this.
 *
 * parallel/ leaves the order to the system. The explorer, in run/, picks every step itself. */
#ifndef SCHEDULER_H
#define SCHEDULER_H

/* ---- Whose turn it is ---- */

/* The world may be touched only between these two. */
void enter_model(void);
void leave_model(void);

void thread_added(thread *added);

/* Returns when this thread may take the step in me->next. */
void wait_for_turn(void);

/* The same for a new thread's START, and its opposite for a thread that has ended. */
void wait_for_first_turn(void);
void give_up_turn(void);

/* ---- What threads are made of ---- */

/* With real threads, the model also makes the real call once that is sure not to block. This is
 * how ThreadSanitizer and Helgrind see the locks. */
extern const bool threads_are_real;
#define REAL(call) (threads_are_real ? (call) : 0)

/* Arranges for a new thread to call run_thread and then end_thread. Returns as pthread_create. */
int launch_thread(thread *launched, pthread_t *id, const pthread_attr_t *attributes);

/* Runs this thread's cleanup handlers, and then end_thread. */
_Noreturn void unwind_thread(void);

void leave_unset(void *address, size_t size, hook_site at); /* a block that is new */
void free_block(void *address, hook_site at);

/* ---- What only the explorer cares about ---- */

typedef enum {
    WHO_MOVES,
    WHO_IS_WOKEN,
    WHETHER_TO_WAKE,     /* for no reason */
    WHETHER_TO_SWAP,     /* a weak compare-and-swap may fail for no reason */
    WHETHER_TO_TIME_OUT, /* although there is a signal, and time has not run out yet */
    TIMEOUT_OR_SIGNAL,   /* when both have come */
    SIGNAL_OR_CANCEL,    /* the same */
    WHETHER_TO_PERSIST,  /* in trying a busy lock, before its holder moves again */
    WHETHER_TO_ZERO,     /* the memory that the code never sets */
} question;

/* Settles something that POSIX leaves open: a number below `count`, of which 0 is the usual. */
int choose(question asked, thread *const *about, int count);

void record(step taken);

/* This thread has learnt something that no recorded step accounts for. */
void observe(int64_t value);

/* What a thread did before it gives comes before what the next taker does afterwards. */
void give_order(order *carrier);
void take_order(const order *carrier);

/* The model reads or writes the program's memory on this thread's behalf. */
void check_access(operation op, const volatile void *address, size_t size, hook_site at);
bool was_never_written(const void *address);

/* A step that uses what the C library or the system keeps for all threads. */
void use_shared_state(operation op, hook_site at);

/* The code does something for which trying every order is not enough, so a pass will say that. */
void doubt_that(const char *what, hook_site at);

/* In most programs nothing is gained by delaying a thread before these operations, so they are
 * not steps until the program does something that could tell the difference. */
typedef enum {
    UNLOCKS = 1,      /* once it tries a lock, and so can see it being held */
    SIGNALS = 2,      /* once it uses a condition variable without the mutex */
    ENDINGS = 4,      /* once it cancels a thread, looks whether one has ended, or ends main */
    ACCESSES = 8,     /* once it has a data race */
    QUIET_CALLS = 16, /* printing, keys and a test's clock, once their order could show */
    FILLS = 32,       /* the choice of what unset memory holds, once it reads some */
} optional_steps;
bool are_steps(optional_steps kind);
void ask_for_steps(optional_steps kind);

#endif
