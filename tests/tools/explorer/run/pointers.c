/* Pointers that outlive what they point to. A stack uses its addresses again, so an old pointer can
 * seem to mean a newer variable. The heap here never does, so an old pointer never equals a new
 * one, as it could in the C library. In both cases a pass must say that it could not tell. */
#include "run.h"

#include <string.h>

#define MAX_COPIES 256

/* The pointers into a thread's stack that have been stored or handed over. */
typedef struct {
    int count;
    struct {
        uintptr_t target, holder;
    } copies[MAX_COPIES];
    uintptr_t inner_blocks;    /* the top of the first frame that lends a variable of one */
    uintptr_t lowest, highest; /* of the frames that a pointer may have outlived */
} lender;

#define LENDER(t) ((lender *)START_OF(LENDERS) + NUMBER_OF(t))

/* A write's value is known only once the program has gone on. */
static _Thread_local struct {
    uintptr_t address;
    size_t size;
    const void *code;
} last_write;

static uint64_t written_values;

static uintptr_t word_at(uintptr_t address)
{
    uintptr_t word;
    memcpy(&word, (const void *)address, sizeof word); /* NOLINT */
    return word;
}

void begin_lending(const thread *t)
{
    reserve(LENDERS, ((size_t)NUMBER_OF(t) + 1) * sizeof(lender));
    lender *begun = LENDER(t);
    begun->count = 0;
    begun->inner_blocks = begun->highest = 0;
    begun->lowest = UINTPTR_MAX;
}

void note_inner_block(uintptr_t top)
{
    if (top > LENDER(me)->inner_blocks)
        LENDER(me)->inner_blocks = top;
}

void note_pointer(uintptr_t target, uintptr_t holder, const void *code)
{
    const thread *owner = owner_of_stack(target);
    if (owner == NULL || !is_tested_local(owner, target))
        return;
    lender *from = LENDER(owner);
    bool stays_in_stack = owner_of_stack(holder) == owner;
    if (!stays_in_stack && owner_of_stack(holder) != NULL)
        holder = A_THREAD;
    if (target < from->inner_blocks && !stays_in_stack)
        doubt_that("shares a local variable, and cannot be told from one of an inner block",
                   (hook_site){.code = code});
    if (stays_in_stack && holder < target) /* that one ends first */
        return;
    for (int i = 0; i < from->count; i++)
        if (from->copies[i].target == target && from->copies[i].holder == holder)
            return;
    if (from->count == MAX_COPIES) {
        doubt_that("stores more pointers to local variables than can be followed",
                   (hook_site){.code = code});
        return;
    }
    from->copies[from->count].target = target;
    from->copies[from->count++].holder = holder;
}

/* `holder` is 0 if the bytes themselves hold the pointers. */
static void note_pointers_in(uintptr_t address, size_t size, uintptr_t holder, const void *code)
{
    size_t stride = run.is_program ? 1 : sizeof address; /* a struct may be packed */
    for (uintptr_t end = address + size; address + sizeof end <= end; address += stride)
        if (owner_of_stack(word_at(address)) != NULL)
            note_pointer(word_at(address), holder != 0 ? holder : address, code);
}

void finish_write(void)
{
    size_t size = last_write.size;
    last_write.size = 0;
    if (size == 0 || (run.steps & ACCESSES)) /* then a step may come before the write is made */
        return;
    note_pointers_in(last_write.address, size, 0, last_write.code);
    written_values = mix(written_values, last_write.address);
    for (size_t i = 0; i < size && run.is_program; i++)
        written_values = mix(written_values, ((const uint8_t *)last_write.address)[i]); /* NOLINT */
}

uint64_t take_written_values(void)
{
    finish_write();
    uint64_t hash = written_values;
    written_values = 0;
    return hash;
}

/* A pointer that is read in pieces may be put together again anywhere. */
static void watch_edge(uintptr_t edge, const hook_site *at)
{
    if (!run.is_program || edge % sizeof edge == 0)
        return;
    uintptr_t target = word_at(edge & -sizeof edge);
    const thread *owner = owner_of_stack(target);
    if (owner != NULL && target >= (uintptr_t)(owner == me ? at : &owner->next.at)->frame)
        note_pointer(target, ANYWHERE, at->code);
}

static bool has_ended(uintptr_t target)
{
    const thread *owner = owner_of_stack(target);
    return owner != NULL ? owner->ended && (owner->joined || owner->detached) : is_freed(target);
}

void watch_pointers(operation op, uintptr_t address, size_t size, const hook_site *at)
{
    if (!is_tested_code(at->code))
        return;
    const thread *owner = owner_of_stack(address);
    if (owner != NULL && address + size > LENDER(owner)->lowest && address < LENDER(owner)->highest)
        doubt_that("uses a local variable, in a place that an older pointer may still mean", *at);
    if (op != READ && op != LOAD) {
        finish_write();
        last_write.address = address;
        last_write.size = size;
        last_write.code = at->code;
    }
    if (op == WRITE || op == STORE)
        return;
    watch_edge(address, at);
    watch_edge(address + size, at);
    if (owner != NULL && owner != me)
        note_pointers_in(address, size, A_THREAD, at->code);
    if (size == sizeof address && run.is_program && has_ended(word_at(address)))
        doubt_that("reads an old address or thread id, which a new one could equal", *at);
}

void end_lending(uintptr_t bottom, uintptr_t top)
{
    finish_write();
    lender *own = LENDER(me);
    if (own->inner_blocks <= top)
        own->inner_blocks = 0;
    for (int i = own->count - 1; i >= 0; i--) {
        uintptr_t target = own->copies[i].target, holder = own->copies[i].holder;
        if (target >= top)
            continue;
        own->copies[i] = own->copies[--own->count];
        if (holder == A_THREAD ? others_are_gone() : owner_of_stack(holder) == me && holder < top)
            continue;
        if (target < bottom && !run.is_program) /* a test's own, in a task that has returned */
            continue;
        bottom = target < bottom ? target : bottom;
        own->lowest = bottom < own->lowest ? bottom : own->lowest;
        own->highest = top > own->highest ? top : own->highest;
    }
}
