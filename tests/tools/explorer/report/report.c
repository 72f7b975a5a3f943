/* The verdict in words: why a run failed, or what a search that found nothing has shown. */
#define _POSIX_C_SOURCE 200809L
#include "report.h"
#include "runner.h"

#include <string.h>
#include <unistd.h>

void print_output(void)
{
    char text[4096];
    ssize_t length;
    for (off_t at = 0; (length = pread(output_of_trace(), text, sizeof text, at)) > 0; at += length)
        fwrite(text, 1, (size_t)length, stdout);
}

static void print_race(FILE *file)
{
    for (const row *r = run.last.race; r < run.last.race + 2; r++) {
        place where = place_of(r->what.at);
        fprintf(file, "  %s ", thread_name(r->who));
        if (r->what.op == END)
            fprintf(file, "ends, and that memory is on its stack\n");
        else
            fprintf(file, "%s at %s: %s\n", step_text(&r->what), short_place(where),
                    source_line(where));
    }
    if (run.last.race[0].what.op == RETURN || run.last.race[1].what.op == RETURN) {
        fprintf(file, "That memory is a local variable, which ends when its function returns.\n"
                      "The function must wait until no other thread will use it.\n");
        return;
    }
    fprintf(file,
            "If they need not share that memory, give each thread its own.\n"
            "If they must, both must hold the same lock, or a join must come between them.\n");
    if (run.last.has_weak_orders)
        fprintf(file, "An atomic orders them only if its store releases, and its load acquires.\n");
    for (const object *o = world->objects; o < world->objects + world->now.objects; o++) {
        if (o->kind == RWLOCK) {
            fprintf(file, "A lock that is held only for reading does not protect a write.\n");
            break;
        }
    }
}

static void print_doubt(FILE *file, const doubt *about)
{
    place where = look_up(about->code);
    fprintf(file, "  %s ", short_place(where));
    if (about->call != NULL)
        fprintf(file, "calls %s, which ", about->call);
    if (strcmp(source_line(where), "{") == 0)
        fprintf(file, "%s.\n", about->what);
    else
        fprintf(file, "%s: %s\n", about->what, source_line(where));
    where = look_up(about->origin);
    if (where.file != NULL)
        fprintf(file, "  %s allocated it: %s\n", short_place(where), source_line(where));
}

void print_verdict(FILE *file)
{
    fprintf(file, "%s\n", outcome->message);
    place where = place_of(world->now.fault.at);
    if (outcome->kind == FAIL_RACE) {
        print_race(file);
    } else if (outcome->kind == FAIL_MEMORY || outcome->kind == FAIL_CRASH ||
               outcome->kind == FAIL_LEAK) {
        if (where.file != NULL)
            fprintf(file, "  %s: %s\n", short_place(where), source_line(where));
    } else if (outcome->stuck) {
        print_threads(file, NULL);
    } else if (!is_alone(run.last.running)) {
        fprintf(file, "The other threads, at that moment:\n");
        print_threads(file, run.last.running);
    }
    if (outcome->kind != FAIL_RACE && run.last.race[0].who != NULL) {
        fprintf(file, "The cause may be a data race, which came earlier in this run:\n");
        print_race(file);
    }
    if (run.last.unset.code != NULL) {
        fprintf(file, "The cause may be memory that was never given a value:\n");
        print_doubt(file, &run.last.unset);
    }
    fprintf(file, "%s\n", world->now.remark);
}

static void print_replay(const char *label, const char *extra)
{
    printf("%s ", label);
    print_command(run.test);
    printf(" SCHEDULE=");
    print_schedule(stdout);
    printf("%s%s\n", run.stop_at_race ? " RACE=1" : "", extra);
}

static void print_order(void)
{
    int delays = delays_in_last_run();
    if (delays == 0)
        printf("It fails in the usual order, with no delay:\n\n");
    else
        printf("It fails with %d %s, marked >:\n\n", delays, delays == 1 ? "delay" : "delays");
    print_table();
    printf("\n");
}

static verdict report_not_checked(void)
{
    outcome->kind = NOT_CHECKED;
    print_heading(run.test);
    printf("%s\n", outcome->message);
    return UNCHECKED;
}

verdict report_too_long(void)
{
    snprintf(outcome->message, sizeof outcome->message,
             "The program runs for too long to explore, or never ends. No failure was found in\n"
             "the part that was run. Keep its loops short: two rounds show what a million would.");
    return report_not_checked();
}

/* A program's output is in the table. It is printed in full only if the table cannot hold it. */
static bool table_holds_all_output(void)
{
    for (const row *r = TRACE; r < LAST_ROW; r++)
        if (r->what.op == PRINT && !is_shown(r))
            return false;
    return run.is_program && world->now.threads > 1;
}

/* Not with one thread, or if a test has ended all the others unseen before it fails. */
static bool order_explains_failure(void)
{
    return world->now.threads > 1 && !(world->now.in_bulk && is_alone(run.last.running));
}

verdict report(ending result)
{
    if (result != BROKEN) {
        snprintf(outcome->message, sizeof outcome->message,
                 "A schedule failed once, and not when it was run again. So the code depends on\n"
                 "something that the explorer cannot put back, such as a file.");
        return report_not_checked();
    }
    explain_failure();
    if (outcome->kind == NOT_CHECKED)
        return report_not_checked();
    if (setting("FULL", 0))
        choose_every_row();
    else
        choose_rows();
    if (!table_holds_all_output())
        print_output();
    test blamed = with_broken_rule(run.test);
    print_heading(&blamed);
    if (order_explains_failure())
        print_order();
    print_verdict(stdout);
    if (order_explains_failure())
        print_replay("Replay, unfolded:", " FULL=1");
    print_replay("Replay under gdb:", " GDB=1");
    return outcome->kind == FAIL_TIMEOUT ? TIMED_OUT : FAILED;
}

/* ---- A pass ---- */

static const char *plural(long count)
{
    return count == 1 ? "" : "s";
}

static void print_what_was_missed(const coverage *all)
{
    if (all->doubted.code != NULL) {
        printf("A fault could hide here, so run make tsan and make valgrind too:\n");
        print_doubt(stdout, &all->doubted);
    }
    if (all->has_weak_orders)
        printf("Some atomics have an order weaker than seq_cst. Races were judged by those orders, "
               "but\n"
               "every load saw the last store. A real processor may also show an older value.\n");
}

/* Begins what is said of `part` of the tests. False if there are none. */
static bool begin_part(int part, int count)
{
    if (part > 0)
        printf(part < count ? "\n  in %d test%s, " : " ", part, plural(part));
    return part > 0;
}

void print_coverage(const coverage *each, int count)
{
    coverage all = {.delays = settings.most_delays == NO_BOUND ? INT32_MAX : settings.most_delays};
    int complete = 0;
    int doubted = 0;
    int once = 0;
    for (const coverage *c = each; c < each + count; c++) {
        all.schedules += c->schedules;
        all.samples += c->samples;
        all.has_weak_orders |= c->has_weak_orders;
        if (all.doubted.code == NULL)
            all.doubted = c->doubted;
        if (c->is_too_large)
            once++;
        else if (c->is_complete && (c->doubted.code != NULL || c->has_weak_orders))
            doubted++;
        else if (c->is_complete)
            complete++;
        if (!c->is_complete && c->delays < all.delays)
            all.delays = c->delays;
    }
    int bounded = count - complete - doubted - once;

    printf("No failure in %ld schedule%s:", all.schedules, plural(all.schedules));
    if (begin_part(complete, count))
        printf("every order.");
    if (begin_part(doubted, count))
        printf("all that the explorer can tell apart.");
    if (begin_part(bounded, count)) {
        printf("all that have up to %d delay%s", all.delays, plural(all.delays));
        printf(all.samples > 0 ? ", and %ld picked at random." : ".", all.samples);
    }
    if (bounded > 0 && all.delays < settings.most_delays)
        printf("\nThere were too many orders with more delays to keep in memory.");
    if (once > 0)
        printf("\n  in %d test%s too large to search, one delay at most.", once, plural(once));
    printf("\n");
    if (bounded > 0 && all.delays <= 0 && settings.most_delays != 0)
        printf("That proves little: the program is too long to try even one delay in each place.\n"
               "Shorten its loops and use fewer threads: two of each show what a million would.\n");
    print_what_was_missed(&all);
}
