/* Memory that was never given a value. Reading it is no fault in itself, since a program may copy a
 * struct that is half filled. But no verdict may depend on what the memory happens to hold. So once
 * the code has read some, each run begins with a choice between garbage and zeroes. */
#include "run.h"

#include <string.h>

/* A bit for each byte of the heap: set while the tested code has allocated it and not written it.
 */
#define UNSET ((uint8_t *)START_OF(HEAP_UNSET))

/* What the compiler puts in a local variable that has no initialiser. */
#ifdef __clang__
#define LOCAL_FILL 0xAA
#else
#define LOCAL_FILL 0xFE
#endif

static uint8_t fill = POISON;

void choose_fill(void)
{
    if (are_steps(FILLS) && choose(WHETHER_TO_ZERO, &me, 2) == 1) {
        fill = 0;
        record((step){.op = NOTE, .text = "finds 0 in all that is never set"});
    }
}

void mark_as_set(const void *block_start, size_t size)
{
    size_t start = (uintptr_t)block_start - (uintptr_t)START_OF(HEAP);
    memset((uint8_t *)reserve(HEAP_UNSET, (start + size) / 8 + 1) + start / 8, 0, size / 8 + 1);
}

void leave_unset(void *address, size_t size, hook_site at)
{
    size_t start = (uintptr_t)address - (uintptr_t)START_OF(HEAP);
    if (start >= REGION_SIZE || !is_tested_code(at.code))
        return;
    *origin_of((uintptr_t)address) = at.code;
    memset(UNSET + start / 8, 0xFF, (size + 7) / 8);
    if (fill != POISON)
        memset(address, fill, size);
}

void keep_unset(const void *copy, const void *original, size_t size)
{
    size_t to = (uintptr_t)copy - (uintptr_t)START_OF(HEAP);
    size_t from = (uintptr_t)original - (uintptr_t)START_OF(HEAP);
    if (to >= REGION_SIZE || from >= REGION_SIZE)
        return;
    memcpy(UNSET + to / 8, UNSET + from / 8, size / 8);
    UNSET[(to + size) / 8] &= (uint8_t)(UNSET[(from + size) / 8] | 0xFF << size % 8);
}

/* A whole variable says more about a failure than a part of something that is being copied. */
static void note_read(uintptr_t address, bool is_whole, const hook_site *at)
{
    if (!is_tested_code(at->code))
        return;
    ask_for_steps(FILLS);
    if (run.last.unset.code != NULL && (run.last.unset_is_whole || !is_whole))
        return;
    const void *origin = owner_of_stack(address) == NULL ? *origin_of(address) : NULL;
    run.last.unset = (doubt){at->code, "reads a value that was never set", .origin = origin};
    run.last.unset_is_whole = is_whole;
    if (fill == POISON && (is_whole || run.is_program))
        add_doubt(run.last.unset);
}

/* The C library may have written a byte unseen, so it must also still hold the fill. */
void watch_unset_heap(operation op, uintptr_t address, size_t size, const hook_site *at)
{
    size_t start = address - (uintptr_t)START_OF(HEAP);
    size_t unset = 0;
    /* For a struct that is copied onto itself, gcc announces the write before the read. */
    static size_t just_set; /* the last byte that the previous access was the first to write */
    const uint8_t *heap = START_OF(HEAP);
    if (op == READ && just_set - start < size && fill == POISON && heap[just_set] == fill)
        note_read(address, false, at);
    just_set = 0;
    for (size_t i = start; i < start + size; i++) {
        uint8_t bit = (uint8_t)(1U << i % 8);
        if (UNSET[i / 8] == 0) {
            i |= 7;
        } else if ((UNSET[i / 8] & bit) && (op == WRITE || op == STORE)) {
            UNSET[i / 8] &= (uint8_t)~bit;
            just_set = i;
        } else {
            unset += (UNSET[i / 8] & bit) && heap[i] == fill;
        }
    }
    if (unset > 0)
        note_read(address, unset == size && size <= sizeof(void *), at);
}

/* The compiler fills locals, so they are known by their value, and become 0 as they are read.
 * But code that has that value as a constant may have set them to it. */
void watch_unset_local(operation op, uintptr_t address, size_t size, const hook_site *at)
{
    if (op == WRITE || op == STORE || !is_tested_code(at->code))
        return;
    uint8_t *bytes = (uint8_t *)address; /* NOLINT */
    if (!run.is_program && *bytes != LOCAL_FILL)
        return;
    size_t filled = 0; /* bytes in a row */
    for (size_t i = 0; i < size && filled < sizeof(int); i++)
        filled = bytes[i] == LOCAL_FILL ? filled + 1 : 0;
    if (filled < size && filled < sizeof(int))
        return;
    if (owner_of_stack(address) == NULL || (size != 4 && size != 8) ||
        memcmp(bytes, bytes + 1, size - 1) != 0) {
        if (run.is_program)
            doubt_that("reads a local variable, or a copy of one, that may not be wholly set", *at);
        return;
    }
    /* gcc reads a part of a function's own variable as it fills it, to clear the padding. */
    bool is_own =
        owner_of_stack(address) == me && address < *(const uintptr_t *)(const void *)at->frame;
    note_read(address, !is_own, at);
    if (fill == 0 && getenv("CODE_HAS_THE_FILL") == NULL)
        memset(bytes, 0, size);
}

void check_pointer_is_set(uintptr_t pointer, const hook_site *at)
{
    if (pointer >> 32 == POISON * 0x01010101U || pointer >> 32 == LOCAL_FILL * 0x01010101U)
        fail_at_step(FAIL_MEMORY, (step){.at = *at},
                     "%m uses a pointer that was never given a value.");
}

/* With -fsanitize=bool. */
void __ubsan_handle_load_invalid_value(void); /* NOLINT: the compiler's name */
void __ubsan_handle_load_invalid_value(void)  /* NOLINT */
{
    fail_at_step(FAIL_MEMORY, (step){.at = HERE_IN_PROGRAM},
                 "%m reads a bool that was never given a value.");
}
