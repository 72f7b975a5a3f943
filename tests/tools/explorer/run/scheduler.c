/* Decides whose turn it is. In the usual order a thread runs until it has to wait, and then the
 * next in line takes over. Every departure from that is up to the chooser. */
#include "run.h"

#include <string.h>

/* After this many steps the usual order becomes irregular, as a real one is. Otherwise two threads
 * that keep giving way to each other could do so for ever. */
#define REGULAR_STEPS 10000

#define MOST_STEPS_ALONE 25000

KEPT struct run run;
KEPT static int (*choose_option)(const choice *);
KEPT static ending result;
KEPT int runs_begun;

long steps_taken;
static bool just_started;
static bool next_row_is_unusual;
static bool turn_is_over;
static int steps_alone; /* that are left to a thread that persists */
static ending ends_as;  /* if it is finished only for the sake of its files */

/* With one thread running at a time, the model needs no lock. */
void enter_model(void)
{
}

void leave_model(void)
{
}

/* A run that has made a file goes on in the usual order, so that it can remove the file again. */
static void stop_early(ending how)
{
    if (!has_made_files || run.is_traced)
        end_run(how);
    ends_as = how;
}

int which_case(int count)
{
    run.last.cases = count;
    return run.case_number;
}

bool are_steps(optional_steps kind)
{
    return (run.steps & kind) != 0;
}

void ask_for_steps(optional_steps kind)
{
    if (run.may_add_steps && !are_steps(kind) && !world->now.no_delays &&
        ends_as != NEEDS_MORE_STEPS) {
        run.last.steps_wanted = kind;
        stop_early(NEEDS_MORE_STEPS);
    }
}

void record(step taken)
{
    just_started &= taken.op == NOTE;
    add_to_history(&taken);
    note_step_of_retry(taken.op);
    if (taken.op == CREATE)
        note_pointer((uintptr_t)taken.other->arg, A_THREAD, taken.at.code);
    if (taken.op == END)
        end_stack();
    if (run.is_traced)
        add_row((row){.who = me, .what = taken, .mark = next_row_is_unusual ? UNUSUAL : TAKEN});
    next_row_is_unusual = false;
}

static void note_departure(const choice *made, int option)
{
    int picked = ASKS_WHO(made->asked) ? NUMBER_OF(made->about[option]) : option;
    departure *list = reserve(DEPARTURES, ((size_t)run.last.departure_count + 1) * sizeof *list);
    list[run.last.departure_count++] =
        (departure){made->index, option, made->asked, NUMBER_OF(me), made->own_steps, picked};
}

int choose(question asked, thread *const *about, int count)
{
    bool is_spurious = asked == WHETHER_TO_WAKE || asked == WHETHER_TO_SWAP;
    if ((is_spurious && !may_be_spurious()) || count == 1 || world->now.in_bulk ||
        world->now.no_delays || ends_as != FINISHED)
        return 0;
    if (world->now.one_delay && run.last.departure_count > 0)
        return 0;
    if (seems_stuck()) { /* the usual order is fair, so no livelock comes from delays alone */
        run.last.cut_off = true;
        return 0;
    }
    choice next = {asked, about, count, run.last.choices++, own_steps, turn_is_over};
    int option = choose_option(&next);
    if (option == ABANDON)
        stop_early(ABANDONED);
    if (option >= count)
        fail_as(NOT_CHECKED, "This schedule does not fit: the code has changed, or it does not do\n"
                             "the same thing every time that it is run in the same order.");
    if (option <= 0)
        return 0;
    note_departure(&next, option);
    if (asked != WHO_MOVES) {
        observe(NUMBER_OF(about[ASKS_WHO(asked) ? option : 0]) + 1);
        if (is_spurious)
            note_spurious_event();
        next_row_is_unusual = true;
    }
    return option;
}

/* A sleep orders nothing, because the others may be slower still. So those that wait only for
 * time are options too. They come last, the one that is due first in front. */
static int add_sleepers(thread **line, int count)
{
    int first = count;
    FOR_EACH_THREAD (t) {
        if (t->blocked_by.limit.kind != DEADLINE || !waits_for_time(t))
            continue;
        int place = count++;
        for (; place > first && time_to_wake(line[place - 1]) > time_to_wake(t); place--)
            line[place] = line[place - 1];
        line[place] = t;
    }
    return count;
}

/* How many turns from now it is this thread's, if turns go round from `first`. */
static int distance(const thread *t, int first)
{
    return (NUMBER_OF(t) - first + world->now.threads) % world->now.threads;
}

/* The threads that could move, in the order of their turns. */
static int line_up(thread **line)
{
    int threads = world->now.threads;
    int first = NUMBER_OF(me) + turn_is_over;
    uint64_t chance = mix(0, (uint64_t)steps_taken) >> 32;
    if (steps_taken > REGULAR_STEPS && !world->now.in_bulk && chance % 16 == 0) {
        turn_is_over = true;
        first = (int)(chance / 16 % (uint64_t)threads);
    }
    int awake = 0;
    for (int i = first; i < first + threads; i++) {
        thread *t = &world->threads[i < threads ? i : i - threads];
        if (can_move(t))
            line[awake++] = t;
    }
    int count = add_sleepers(line, awake);

    /* While threads spin or yield, time passes: the first sleeper takes its turn with the rest. */
    for (int place = awake; turn_is_over && place > 0 && place < count; place--) {
        thread *sleeper = line[place];
        if (distance(line[place - 1], first) < distance(sleeper, first))
            break;
        line[place] = line[place - 1];
        line[place - 1] = sleeper;
    }
    return count;
}

static thread *pick_next(void)
{
    KEPT static thread *line[MAX_THREADS];
    int count = line_up(line);
    if (count == 0)
        pass_time_or_fail(); /* no sleeper is in line, so it fails */
    int option = choose(WHO_MOVES, line, count);
    for (int i = 0; i < option && run.is_traced; i++)
        add_row((row){.who = line[i], .what = line[i]->next, .mark = PASSED_OVER});

    thread *next = line[option];
    if (waits_for_time(next))
        world->now.elapsed += time_to_wake(next);
    run.last.running = next;
    return next;
}

/* A thread that keeps finding a lock busy usually lets the others move. But the holder may be very
 * slow, and then a loop that counts its tries gives up. This costs so many steps that only a
 * schedule with few other delays may do it. */
static bool persists(void)
{
    bool would_give_way = me->found_busy != NULL && (turn_is_over || waits_for_time(me));
    if (would_give_way && run.last.departure_count <= 1 && steps_alone == 0 &&
        choose(WHETHER_TO_PERSIST, &me, 2) == 1)
        steps_alone = MOST_STEPS_ALONE;
    if (steps_alone > 0 && waits_for_time(me))
        world->now.elapsed += time_to_wake(me);
    if (steps_alone > 0)
        steps_alone = can_move(me) && !is_repeating_itself() ? steps_alone - 1 : 0;
    return steps_alone > 0;
}

void wait_for_turn(void)
{
    if (run.is_traced)
        catch_up_trace();
    finish_write();
    steps_taken++;
    observe(me->next.op);
    turn_is_over = count_step();
    /* Delaying a thread's first step would be the same as delaying its start. */
    bool keeps_turn = just_started && !turn_is_over && can_move(me);
    just_started = false;
    thread *next = keeps_turn || persists() ? me : pick_next();
    if (next != me) {
        end_retry(!can_move(me));
        switch_to(next);
    }
    begin_turn();
}

void wait_for_first_turn(void)
{
    just_started = true;
    begin_stack(me);
    begin_turn();
}

void give_up_turn(void)
{
    finish_write();
    end_retry(true);
    just_started = turn_is_over = false;
    if (is_alone(me)) {
        FOR_EACH_THREAD (t)
            take_order(&t->news);
        is_last_thread = true;
        me->ended = false;
        exit_program(0, (hook_site){0});
    }
    switch_to(pick_next());
}

static ending withhold_verdict(const char *why, const char *call)
{
    world->now.at_fault = NULL;
    outcome->kind = NOT_CHECKED;
    snprintf(outcome->message, sizeof outcome->message, "The program %s%s.", why, call);
    return BROKEN;
}

/* With no delay to blame, a check of the program's own may have failed on our answer. */
static bool may_have_been_deceived(void)
{
    return run.last.pretended != NULL && run.last.departure_count == 0 &&
           (outcome->kind == FAIL_EXPECTATION || outcome->kind == FAIL_EXIT);
}

void end_run(ending how)
{
    if (how == BROKEN && may_have_been_deceived())
        withhold_verdict("fails, but the explorer has only pretended to call ", run.last.pretended);
    if (run.is_program && !rewind_input())
        how = withhold_verdict("reads its standard input, and every schedule needs the same.\n"
                               "Put the input in a file, which may be empty, and add INPUT=file",
                               "");
    end_retry(how == FINISHED);
    doubt_files_left();
    add_doubt(run.last.inexact); /* last, since any other reason says more */
    if (run.is_traced)
        catch_up_trace();
    if (run.in_debugger)
        stop_in_debugger(how);
    result = how == BROKEN || ends_as == FINISHED ? how : ends_as;
    leave_fibers();
}

static void end_broken_run(void)
{
    end_run(BROKEN);
}

ending run_schedule(int (*chooser)(const choice *))
{
    choose_option = chooser;
    on_failure = end_broken_run;
    memset(&run.last, 0, sizeof run.last);
    outcome->message[0] = outcome->thread[0] = '\0';
    outcome->stuck = false;
    reset_world();
    runs_begun++;
    world->now.is_program = run.is_program;
    run.last.running = world->threads;
    add_main_thread(run_test, NULL);
    run_fibers();
    rewind_process();
    return result;
}
