/* A wait may return, and a weak compare-and-swap may fail, for no reason. A schedule has one such
 * event, which stands for any number of them if the code only tries again. In a program that is
 * put to the test: the event is repeated, and the second must leave all as the first did. */
#include "run.h"

static bool has_happened;

/* Until another thread moves. */
static struct {
    const void *code; /* NULL if there is no test */
    bool is_repeated;
    uint64_t state;
    uint64_t other_steps; /* than those of a wait, or on memory */
} retry;

void note_spurious_event(void)
{
    has_happened = true;
    retry.code = run.is_program ? me->next.at.code : NULL;
    take_written_values();
}

void note_step_of_retry(operation op)
{
    retry.other_steps += op != WAIT && op != WAKE_FOR_NO_REASON && (op < READ || op > FAIL_TO_SWAP);
}

void end_retry(bool is_blocked)
{
    if (is_blocked && retry.code != NULL)
        doubt_that(
            "does more than try again when this fails for no reason, and that can happen twice",
            (hook_site){.code = retry.code});
    retry.code = NULL;
}

bool may_be_spurious(void)
{
    if (retry.code == NULL || retry.code != me->next.at.code)
        return !has_happened;
    uint64_t stack = hash_of_stack();
    uint64_t state = mix(mix(stack, take_written_values()), calls_in_a_row + retry.other_steps);
    if (retry.is_repeated) {
        end_retry(state != retry.state || stack == 0);
        return false;
    }
    retry.code = NULL; /* the test goes on only in the schedule that repeats the event */
    retry.state = state;
    return retry.is_repeated = true;
}
