/* The cost of a run, and noticing one that will never end.
 *
 * Cost is counted in units of effort and never in seconds, so a verdict is the same on a fast
 * machine and a busy one. The compiler puts a call in each block of the code under test. */
#include "run.h"

#include <string.h>

#define STEP_EFFORT 16
#define LONGEST_COMPUTATION 10000 /* effort; then the other threads get a turn */
#define LONGEST_TURN 200          /* steps */
#define QUIET_EFFORT 50000        /* with no write; then states are compared */
#define LIVELOCK_EFFORT 1000000   /* with no write and no new state */
#define MAX_FINGERPRINTS 8192
#define DEEPEST_FINGERPRINT 65536 /* bytes of stack */

const char *start_of_main;
_Thread_local int own_steps;
_Thread_local uint64_t calls_in_a_row;
static int64_t turn_ends, last_write, last_new_state, effort_in_bulk;
static int fingerprint_count;

/* Since this thread's last write: its steps, one of them, and how often that has come again. */
static _Thread_local struct {
    int steps, repeats;
    uint64_t landmark;
} idle;

void begin_turn(void)
{
    turn_ends = run.last.effort + LONGEST_COMPUTATION;
}

/* A loop's counter may be in a register. Saving those puts it on the stack, with the rest. */
__attribute__((noinline)) static void keep_computing(const void *code)
{
    __builtin_unwind_init();
    const char *below_registers = __builtin_alloca(sizeof(uint64_t));
    take_step((step){.op = COMPUTE, .at = {.code = code, .frame = below_registers}});
}

void __sanitizer_cov_trace_pc(void); /* NOLINT: the compiler's name */
void __sanitizer_cov_trace_pc(void)  /* NOLINT */
{
    if (run.is_traced)
        trace_block(__builtin_return_address(0), __builtin_frame_address(1));
    if (++run.last.effort >= turn_ends && me != NULL)
        keep_computing(__builtin_return_address(0));
}

void make_progress(void)
{
    last_write = run.last.effort;
    idle.steps = idle.repeats = 0;
}

/* ---- Loops ---- */

/* A guess, which only changes the usual order: it is back at one step for the third time. */
static bool is_spinning(const step *next)
{
    uint64_t here = mix(mix((uintptr_t)next->at.code, (uintptr_t)next->at.caller),
                        (uintptr_t)next->object + (uint64_t)next->number);
    idle.steps++;
    if (next->at.code != NULL && idle.steps > 1 && here == idle.landmark)
        return ++idle.repeats >= 2;
    if ((idle.steps & (idle.steps - 1)) == 0) /* at 1, 2, 4, ..., to catch a loop of any length */
        idle.landmark = here;
    return false;
}

/* 0 if the stack is too deep. */
uint64_t hash_of_stack(void)
{
    const char *top =
        me == world->threads && start_of_main != NULL ? start_of_main : top_of_stack(me);
    const char *frame = me->next.at.frame != NULL ? me->next.at.frame : top;
    if (top - frame > DEEPEST_FINGERPRINT)
        return 0;
    uint64_t hash = mix((uintptr_t)me->next.at.code, (uint64_t)NUMBER_OF(me));
    for (uint64_t word; frame < top; frame += sizeof word) {
        memcpy(&word, frame, sizeof word);
        hash = mix(hash, word);
    }
    return hash;
}

/* With nothing written elsewhere, a thread's state is its place in the code and its stack. A loop
 * may also end by using up a semaphore, a file or the numbers of rand. */
static bool is_in_new_state(void)
{
    uint64_t fingerprint = hash_of_stack();
    if (fingerprint == 0)
        return true;
    fingerprint = mix(mix(fingerprint, (uint64_t)last_write), calls_in_a_row);
    if (me->next.op == DECREMENT)
        fingerprint = mix(fingerprint, (uint64_t)me->next.object->count);

    uint64_t *seen = reserve(FINGERPRINTS, MAX_FINGERPRINTS * sizeof *seen);
    if (fingerprint_count == 0)
        memset(seen, 0, MAX_FINGERPRINTS * sizeof *seen);
    size_t i = (fingerprint >> 32) % MAX_FINGERPRINTS;
    for (; seen[i] != 0; i = (i + 1) % MAX_FINGERPRINTS)
        if (seen[i] == fingerprint)
            return false;
    seen[i] = fingerprint;
    fingerprint_count = (fingerprint_count + 1) % (MAX_FINGERPRINTS / 2);
    return true;
}

static _Noreturn void fail_as_livelock(const char *why)
{
    outcome->stuck = true;
    fail_as(FAIL_LIVELOCK, "Livelock: %s", why);
}

static void watch_for_livelock(void)
{
    int64_t now = run.last.effort;
    if (now - last_write < QUIET_EFFORT)
        return;
    if (last_new_state < last_write || is_in_new_state())
        last_new_state = now;
    if (now - last_new_state > LIVELOCK_EFFORT)
        fail_as_livelock("the threads keep running, but nothing changes any more.");
}

bool is_repeating_itself(void)
{
    return last_new_state != run.last.effort && !is_in_new_state();
}

bool seems_stuck(void)
{
    int64_t last_change = last_new_state > last_write ? last_new_state : last_write;
    return run.last.effort - last_change > LIVELOCK_EFFORT / 2;
}

bool count_step(void)
{
    KEPT static int64_t at_last_step;
    spend(STEP_EFFORT + world->now.threads);
    if (world->now.in_bulk)
        effort_in_bulk += run.last.effort - at_last_step;
    at_last_step = run.last.effort;
    operation op = me->next.op;
    if (op != CALL && op != USE_FILE && op != COMPUTE)
        calls_in_a_row = 0;
    watch_for_livelock();
    if (run.last.effort - effort_in_bulk > run.most_effort) {
        run.last.cut_off = true;
        if (run.is_program)
            end_run(is_exiting ? FINISHED : TOO_LONG);
        fail_as_livelock("still busy long after any test would have ended.\n"
                         "Look for a loop that never ends, or that spins where it should sleep.");
    }
    bool backs_off = op == END_SLEEP && can_move(me);
    bool spins = is_spinning(&me->next);
    return ++own_steps % LONGEST_TURN == 0 || op == YIELD || op == COMPUTE || backs_off || spins;
}
