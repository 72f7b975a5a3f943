/* Lets a person make the choices. Each answer reruns the test from its start with one more
 * choice made, so undo is only a shorter list. */
#define _POSIX_C_SOURCE 200809L
#include "report.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#define ROWS_SHOWN 12
#define MAX_ANSWERS 4096

KEPT static int answers[MAX_ANSWERS], answer_count;
KEPT static choice open_question; /* its count is 0 if the run got to its end */
KEPT static thread *about[MAX_THREADS];

static int follow_answers(const choice *next)
{
    if (next->index < answer_count || next->index >= MAX_ANSWERS)
        return next->index < answer_count ? answers[next->index] : 0;
    open_question = *next;
    for (int i = 0; i < (ASKS_WHO(next->asked) ? next->count : 1); i++)
        about[i] = next->about[i];
    return ABANDON;
}

const char *answer_text(question asked, int option)
{
    static const char *const either[][2] = {
        [WHETHER_TO_WAKE] = {"stays asleep", "wakes for no reason"},
        [WHETHER_TO_SWAP] = {"swaps", "fails to swap for no reason"},
        [WHETHER_TO_TIME_OUT] = {"reports the signal", "has just timed out"},
        [TIMEOUT_OR_SIGNAL] = {"reports the timeout", "reports the signal"},
        [SIGNAL_OR_CANCEL] = {"reports the signal", "is cancelled in its wait"},
        [WHETHER_TO_PERSIST] = {"lets the others move", "keeps trying the lock"},
        [WHETHER_TO_ZERO] = {"finds garbage in unset memory", "finds 0 in unset memory"},
    };
    return asked == WHO_IS_WOKEN ? "gets the signal" : either[asked][option];
}

static void print_option(int option)
{
    printf("  %d) ", option + 1);
    if (open_question.asked == WHO_MOVES) {
        const step *next = &about[option]->next;
        printf("%s ", thread_name(about[option]));
        fputs(row_text(&(row){.what = *next}), stdout);
        const char *where = short_place(place_of(next->at));
        printf(where[0] != '\0' && next->op != START ? " (%s)\n" : "\n", where);
    } else if (open_question.asked == WHO_IS_WOKEN) {
        printf("the signal wakes %s\n", thread_name(about[option]));
    } else {
        printf("%s %s\n", thread_name(about[0]), answer_text(open_question.asked, option));
    }
}

static void print_question(void)
{
    printf("\n");
    print_last_rows(ROWS_SHOWN);
    printf("\nChoice %d. What happens next?\n", answer_count + 1);
    for (int option = 0; option < open_question.count; option++)
        print_option(option);
}

/* What the failure that the explorer found does at this choice. */
static int failing_option(int index)
{
    for (int i = 0; i < plan.length; i++)
        if (plan.departures[i].index == index)
            return plan.departures[i].option;
    return 0;
}

/* True if the choices so far are those of the known failure. If not, says where they part. */
static bool is_on_track(void)
{
    for (int i = 0; i < answer_count; i++) {
        if (answers[i] != failing_option(i)) {
            printf("The failure that the explorer knows goes another way at choice %d.\n", i + 1);
            return false;
        }
    }
    return true;
}

/* Takes the usual option up to the next choice that matters, or else to the end. */
static void skip_ahead(void)
{
    while (answer_count < MAX_ANSWERS && failing_option(answer_count) == 0)
        answers[answer_count++] = 0;
}

/* Changes the answers as the person asks. False if they want to stop. */
static bool take_answer(FILE *keyboard)
{
    int options = open_question.count;
    for (;;) {
        if (options > 0)
            printf("1-%d (Enter: 1), u undo, h hint, s skip to what matters, q quit: ", options);
        else
            printf("u to undo, r to restart, q to quit: ");
        char line[256];
        if (fgets(line, sizeof line, keyboard) == NULL)
            return false;
        const char *answer = line + strspn(line, " \t\r\n");
        long number = *answer == '\0' ? 1 : strtol(answer, NULL, 10);
        int letter = tolower((unsigned char)*answer);

        if (letter == 'q')
            return false;
        if (letter == 'h' && options > 0) {
            if (is_on_track())
                printf("The explorer would take %d.\n", failing_option(answer_count) + 1);
        } else if (letter == 's' && options > 0) {
            if (!is_on_track())
                continue;
            if (failing_option(answer_count) != 0) {
                printf("This choice matters. Type h for a hint.\n");
            } else {
                skip_ahead();
                return true;
            }
        } else if (letter == 'u' || letter == 'r') {
            answer_count = letter == 'u' && answer_count > 0 ? answer_count - 1 : 0;
            return true;
        } else if (number >= 1 && number <= options) {
            answers[answer_count++] = (int)number - 1;
            return true;
        } else {
            printf("That is not one of the choices.\n");
        }
    }
}

int drive(void)
{
    FILE *keyboard = fdopen(dup(STDIN_FILENO), "r"); /* stdin is the program's */
    printf("You are the scheduler for %s. Make it fail.\n", run.test->name);
    if (run.test->rule[0] != '\0')
        printf("Rule %s: %s\n", run.test->rule, run.test->promise);
    do {
        open_question.count = 0;
        ending result = trace_run(follow_answers);
        if (result == ABANDONED) {
            print_question();
        } else if (result == BROKEN) {
            printf("\nYou broke it.\n\n");
            report(result);
            return 0;
        } else {
            printf("\nThe test passed in that order. The bug needs another.\n");
        }
    } while (take_answer(keyboard));
    printf("\n");
    return 0;
}
