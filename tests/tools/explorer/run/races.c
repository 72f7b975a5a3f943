/* Notices a data race even in a schedule where it does no harm.
 *
 * Each thread has a vector clock: for every thread, the latest moment in that one's life which is
 * sure to have come before. Locks, atomics, starts and joins carry this knowledge from thread to
 * thread. Two accesses race if the later one's thread has not heard of the earlier one. */
#include "run.h"

#include <string.h>

#define CELL_BYTES 8
#define CHUNK_CELLS 32
#define BUCKET_COUNT 65536

struct vector_clock {
    int length;
    uint32_t moments[];
};

typedef struct {
    const void *code;
    uint32_t moment;
    uint32_t next; /* in its cell's list; 0 at the end */
    uint16_t thread;
    uint8_t bytes; /* a bit for each in the cell */
    uint8_t op;
} past_access;

/* What is known about eight bytes of the program's memory. */
typedef struct {
    uint64_t history; /* of the last write */
    union {
        uint32_t accesses; /* those that a later one could still race with */
        order released;    /* in the cell that order_of_atomic uses */
    };
} cell;

typedef struct chunk {
    uintptr_t number;
    struct chunk *next;
    cell cells[CHUNK_CELLS];
} chunk;

typedef struct {
    int run; /* a bucket from an earlier run is empty */
    chunk *first;
} bucket;

#define PAST ((past_access *)START_OF(PAST_ACCESSES))

static _Thread_local order heard;
static size_t clock_bytes, chunk_count;
static uint32_t past_count, spare_past;

/* ---- Vector clocks ---- */

static void lengthen(order *clock, int length)
{
    length = (length + 7) & ~7;
    size_t size = sizeof **clock + (size_t)length * sizeof(uint32_t);
    order longer =
        (order)(void *)((char *)reserve(VECTOR_CLOCKS, clock_bytes + size) + clock_bytes);
    clock_bytes += size;
    memset(longer, 0, size);
    longer->length = length;
    merge_order(&longer, *clock);
    *clock = longer;
}

void merge_order(order *into, order from)
{
    if (from == NULL)
        return;
    if (*into == NULL || (*into)->length < from->length)
        lengthen(into, from->length);
    uint32_t *moments = (*into)->moments;
    for (int i = 0, length = from->length; i < length; i++)
        moments[i] = from->moments[i] > moments[i] ? from->moments[i] : moments[i];
}

void clear_order(order *cleared)
{
    if (*cleared != NULL)
        memset((*cleared)->moments, 0, (size_t)(*cleared)->length * sizeof(uint32_t));
}

/* How many of this thread's moments have ended. */
static uint32_t *own_moments(void)
{
    if (heard == NULL || heard->length <= NUMBER_OF(me))
        lengthen(&heard, NUMBER_OF(me) + 1);
    return &heard->moments[NUMBER_OF(me)];
}

uint32_t this_moment(void)
{
    return *own_moments() + 1;
}

void give_order(order *carrier)
{
    ++*own_moments(); /* what this thread does next is not covered */
    merge_order(carrier, heard);
}

void take_order(const order *carrier)
{
    merge_order(&heard, *carrier);
}

/* ---- Cells ---- */

static cell *cell_at(uintptr_t number, bool may_add)
{
    KEPT static bucket *buckets;
    if (buckets == NULL)
        buckets = reserve(BUCKETS, BUCKET_COUNT * sizeof *buckets);
    uintptr_t wanted = number / CHUNK_CELLS;
    bucket *home = &buckets[(wanted + (wanted >> 18) * 61) % BUCKET_COUNT];
    if (home->run != runs_begun)
        *home = (bucket){runs_begun, NULL};
    for (chunk *c = home->first; c != NULL; c = c->next)
        if (c->number == wanted)
            return &c->cells[number % CHUNK_CELLS];
    if (!may_add)
        return NULL;
    chunk *added = (chunk *)reserve(CHUNKS, (chunk_count + 1) * sizeof *added) + chunk_count;
    chunk_count++;
    *added = (chunk){.number = wanted, .next = home->first};
    home->first = added;
    return &added->cells[number % CHUNK_CELLS];
}

static cell *cell_of_atomic(uintptr_t address)
{
    return cell_at(address | (uintptr_t)1 << 62, true); /* no real cell is that high */
}

order *order_of_atomic(uintptr_t address)
{
    return &cell_of_atomic(address)->released;
}

bool take_over_atomic(uintptr_t address)
{
    uint64_t *writer = &cell_of_atomic(address)->history;
    bool was_another = *writer != (uint64_t)NUMBER_OF(me);
    *writer = (uint64_t)NUMBER_OF(me);
    return was_another;
}

bool was_never_written(const void *address)
{
    extern const char __bss_start[], _end[]; /* NOLINT: variables with no initialiser lie here */
    bool starts_as_zero = ((const char *)address >= __bss_start && (const char *)address < _end) ||
                          (uintptr_t)address - (uintptr_t)START_OF(HEAP) < REGION_SIZE;
    return starts_as_zero && cell_at((uintptr_t)address / CELL_BYTES, true)->history == 0;
}

/* ---- Accesses ---- */

static bool only_reads(operation op)
{
    return op == READ || op == LOAD;
}

static bool is_atomic(operation op)
{
    return op == LOAD || op == STORE;
}

static void report_race(const past_access *earlier, const past_access *later)
{
    if (run.last.race[0].who != NULL)
        return;
    const past_access *both[] = {earlier, later};
    for (int i = 0; i < 2; i++)
        run.last.race[i] = (row){.who = &world->threads[both[i]->thread],
                                 .what = {.op = (operation)both[i]->op, .at.code = both[i]->code}};
    if (run.stop_at_race || world->now.no_delays)
        fail_as(FAIL_RACE,
                "Data race: two threads use the same memory, and nothing makes one go first.");
    ask_for_steps(ACCESSES);
}

static bool has_heard_of(const past_access *past)
{
    return past->thread < heard->length && past->moment <= heard->moments[past->thread];
}

void compare_with_return(thread *owner, uint32_t moment, const void *code, operation op,
                         const hook_site *at)
{
    past_access past = {code, moment, 0, (uint16_t)NUMBER_OF(owner), 0, RETURN};
    past_access access = {at->code, this_moment(), 0, (uint16_t)NUMBER_OF(me), 0, (uint8_t)op};
    if (is_tested_code(at->code) && !world->now.in_bulk && !has_heard_of(&past))
        report_race(&past, &access);
}

/* An atomic access is a step, so another run tries it after the return, if it can come there. */
static bool conflict(operation earlier, operation later)
{
    return !(only_reads(earlier) && only_reads(later)) &&
           !(is_atomic(earlier) && (is_atomic(later) || later == RETURN));
}

/* Checks a new access against a cell's list, and drops from it those that the new one covers. */
static void compare(cell *used, past_access *access)
{
    for (uint32_t *link = &used->accesses; *link != 0;) {
        past_access *past = &PAST[*link];
        bool is_ordered = past->thread == access->thread || has_heard_of(past);
        if (!is_ordered && (past->bytes & access->bytes) != 0 && conflict(past->op, access->op))
            report_race(past, access);
        bool is_covered = (is_ordered || access->op == RETURN) &&
                          (past->bytes & ~access->bytes) == 0 &&
                          (only_reads(past->op) || !only_reads(access->op)) &&
                          (is_atomic(past->op) || !is_atomic(access->op));
        if (is_covered) {
            uint32_t dropped = *link;
            *link = past->next;
            past->next = spare_past;
            spare_past = dropped;
        } else {
            link = &past->next;
        }
    }
}

static void remember(cell *used, const past_access *access)
{
    past_access *newest = used->accesses != 0 ? &PAST[used->accesses] : NULL;
    if (newest != NULL && newest->code == access->code && newest->op == access->op &&
        newest->thread == access->thread && newest->moment == access->moment) {
        newest->bytes |= access->bytes; /* as in a loop over a string */
        return;
    }
    uint32_t place = spare_past;
    if (place != 0)
        spare_past = PAST[place].next;
    else
        reserve(PAST_ACCESSES, ((size_t)(place = ++past_count) + 1) * sizeof *access);
    PAST[place] = *access;
    PAST[place].next = used->accesses;
    used->accesses = place;
}

/* FREE, RETURN and END give the memory up. They race with any use, and no cell keeps them. */
void watch_access(operation op, uintptr_t address, size_t size, const hook_site *at)
{
    if (world->now.threads == 1 && run.is_program) /* all this comes before any other thread */
        return;
    bool gives_up = op == FREE || op == RETURN || op == END;
    bool may_race =
        (op == END || run.is_program || is_tested_code(at->code)) && !world->now.in_bulk;
    if (!may_race && only_reads(op) && world->now.no_delays) /* no order to tell this one from */
        return;
    past_access access = {at->code,   may_race ? this_moment() : 0, 0, (uint16_t)NUMBER_OF(me), 0,
                          (uint8_t)op};
    for (uintptr_t end = address + size, next; address < end; address = next) {
        next = (address | (CELL_BYTES - 1)) + 1;
        next = next < end ? next : end;
        cell *used = cell_at(address / CELL_BYTES, !gives_up);
        if (used == NULL) {
            next = (address | (CELL_BYTES * CHUNK_CELLS - 1)) + 1;
            continue;
        }
        if (only_reads(op))
            me->history = mix(me->history, used->history);
        else if (!gives_up)
            used->history = me->history = mix(me->history, used->history);
        if (!may_race)
            continue;
        access.bytes = (uint8_t)(((1U << (next - address)) - 1) << address % CELL_BYTES);
        compare(used, &access);
        if (!gives_up)
            remember(used, &access);
    }
}
