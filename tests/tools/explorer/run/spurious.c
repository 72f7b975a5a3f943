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
} retry;

bool may_be_spurious(void)
{
    return !has_happened;
}

void note_spurious_event(void)
{
    has_happened = true;
    retry.code = run.is_program && !is_alone(me) ? me->next.at.code : NULL;
    take_written_values();
}

void end_retry(bool is_blocked)
{
    if (is_blocked && retry.code != NULL)
        doubt_that(
            "does more than try again when this fails for no reason, and that can happen twice",
            (hook_site){.code = retry.code});
    retry.code = NULL;
}

bool repeats_spurious_event(void)
{
    if (retry.code == NULL || retry.code != me->next.at.code)
        return false;
    uint64_t state = mix(hash_of_stack(), take_written_values());
    if (retry.is_repeated) {
        end_retry(state != retry.state);
        return false;
    }
    retry.state = state;
    return retry.is_repeated = true;
}
