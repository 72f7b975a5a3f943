/* Every order, those with the fewest delays first, so the first failure is a simplest one.
 *
 * A run follows an earlier one up to some choice, takes another option there, and then takes the
 * usual ones. Each option that it passes on the way is a branch to be run later. A move is an
 * option in a state. No move is made twice, because what follows it is already taken care of, and
 * that is what skips equivalent orders.
 *
 * Counting delays is from Emmi, Qadeer and Rakamaric, "Delay-Bounded Scheduling" (2011). */
#include "search.h"

#include <string.h>

#define MAX_DELAYS 4096
#define MAX_BRANCHES (1 << 23)
#define MAX_MOVES (1 << 24)
#define FIRST_CAPACITY 2048
#define NONE_DROPPED INT32_MAX

typedef struct {
    uint64_t move;
    int parent; /* branch 0 is the usual order */
    int index, option;
    int next; /* with as many delays; 0 at the end */
} branch;

#define BRANCH ((branch *)START_OF(BRANCHES))

KEPT static struct {
    int branch_count;
    int current;       /* the branch that is being run */
    int delays;        /* that it has */
    int most_waiting;  /* no branch has more delays than this */
    int least_dropped; /* the fewest delays of a branch that there was no room or no call for */
    int path_left;
    bool has_begun;
} at;

KEPT static struct {
    int first, last;
} waiting[MAX_DELAYS];

KEPT static int path[MAX_DELAYS]; /* from the current branch back to the usual order */

/* ---- The moves that have been made: a hash table that moves between two regions to grow ---- */

KEPT static struct {
    region home;
    size_t count, capacity;
} made = {.home = TRIED_EVEN};

static uint64_t *slot_for(uint64_t move)
{
    uint64_t *table = START_OF(made.home);
    size_t i = (move >> 24) & (made.capacity - 1);
    while (table[i] != 0 && table[i] != move)
        i = (i + 1) & (made.capacity - 1);
    return &table[i];
}

static void move_table(size_t capacity)
{
    region old_home = made.home;
    size_t old_capacity = made.capacity;
    made.home = old_home == TRIED_EVEN ? TRIED_ODD : TRIED_EVEN;
    made.capacity = capacity;
    reserve(made.home, capacity * sizeof(uint64_t));
    const uint64_t *old = START_OF(old_home);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i] != 0)
            *slot_for(old[i]) = old[i];
    release_region(old_home);
}

static bool was_made(uint64_t move)
{
    return settings.is_reduced && *slot_for(move) != 0;
}

static void make(uint64_t move)
{
    if (!settings.is_reduced || made.count == MAX_MOVES)
        return;
    *slot_for(move) = move;
    if (++made.count > made.capacity / 2)
        move_table(made.capacity * 4);
}

/* Who moves next does not depend on who asks, or on that thread's place in the line. */
static uint64_t move_for(const choice *next, uint64_t state, int option)
{
    uint64_t asker = next->asked == WHO_MOVES ? 0 : (uint64_t)NUMBER_OF(me);
    int subject = NUMBER_OF(next->about[ASKS_WHO(next->asked) ? option : 0]);
    uint64_t answer = ASKS_WHO(next->asked) ? 0 : (uint64_t)option;
    return mix(state, asker << 32 | (uint64_t)subject << 16 | next->asked << 8 | answer) | 1;
}

/* ---- Branches ---- */

static void add_branch(branch added)
{
    int delays = at.delays + added.option;
    bool is_wanted = settings.most_delays == NO_BOUND || delays <= settings.most_delays;
    if (!is_wanted || delays >= MAX_DELAYS || at.branch_count == MAX_BRANCHES) {
        at.least_dropped = delays < at.least_dropped ? delays : at.least_dropped;
        return;
    }
    int number = at.branch_count++;
    reserve(BRANCHES, (size_t)at.branch_count * sizeof added);
    BRANCH[number] = added;
    if (waiting[delays].first == 0)
        waiting[delays].first = number;
    else
        BRANCH[waiting[delays].last].next = number;
    waiting[delays].last = number;
    at.most_waiting = delays > at.most_waiting ? delays : at.most_waiting;
}

static void begin(void)
{
    memset(waiting, 0, ((size_t)at.most_waiting + 1) * sizeof *waiting);
    memset(&at, 0, sizeof at);
    at.branch_count = 1;
    at.least_dropped = NONE_DROPPED;
    made.count = made.capacity = 0;
    move_table(FIRST_CAPACITY);
}

static bool prepare_run(void)
{
    while (at.has_begun) {
        while (at.delays <= at.most_waiting && waiting[at.delays].first == 0)
            at.delays++;
        if (at.delays > at.most_waiting)
            return false;
        at.current = waiting[at.delays].first;
        waiting[at.delays].first = BRANCH[at.current].next;
        if (!was_made(BRANCH[at.current].move)) {
            make(BRANCH[at.current].move);
            break;
        }
    }
    at.has_begun = true;
    at.path_left = 0;
    for (int each = at.current; each != 0; each = BRANCH[each].parent)
        path[at.path_left++] = each;
    return true;
}

static int choose_next(const choice *next)
{
    if (at.path_left > 0) {
        const branch *ahead = &BRANCH[path[at.path_left - 1]];
        at.path_left -= ahead->index == next->index;
        return ahead->index == next->index ? ahead->option : 0;
    }
    uint64_t state = state_hash();
    for (int option = 1; option < next->count; option++) {
        uint64_t move = move_for(next, state, option);
        if (!was_made(move))
            add_branch((branch){move, at.current, next->index, option, 0});
    }
    spend(next->count);
    uint64_t usual = move_for(next, state, 0);
    if (was_made(usual))
        return ABANDON;
    make(usual);
    return 0;
}

const strategy by_delays = {begin, prepare_run, choose_next};

/* Both are for between prepare_run and the run. */
int delays_covered(void)
{
    bool ran_out = at.delays > at.most_waiting && at.least_dropped != NONE_DROPPED;
    return (ran_out || at.least_dropped < at.delays ? at.least_dropped : at.delays) - 1;
}

bool tried_every_order(void)
{
    return at.delays > at.most_waiting && at.least_dropped == NONE_DROPPED;
}
