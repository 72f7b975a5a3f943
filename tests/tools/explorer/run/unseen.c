/* Functions that do something for which the compiler adds no call. check/unseen.awk lists them. */
#include "run.h"

#include <string.h>

#define MAX_LISTED 4096

KEPT static struct listed {
    char letter;
    uintptr_t start, size;
} listed[MAX_LISTED];
KEPT static int listed_count;

__attribute__((constructor)) static void read_list(void)
{
    extern const char __start_tested_code[]; /* NOLINT: the linker's name */
    char *rest = getenv("UNSEEN");
    while (rest != NULL && *(rest += strspn(rest, "\n")) != '\0' && listed_count < MAX_LISTED) {
        struct listed *added = &listed[listed_count++];
        added->letter = *rest++;
        added->start = (uintptr_t)__start_tested_code + strtoul(rest, &rest, 16);
        added->size = strtoul(rest, &rest, 16);
    }
}

bool has_proper_start(const thread *t)
{
    uintptr_t start = t->start != NULL ? (uintptr_t)t->start : (uintptr_t)t->start_c11;
    char returns = t->start != NULL ? 'P' : 'I'; /* a pointer, or an int */
    for (const struct listed *each = listed; each < listed + listed_count; each++)
        if (each->start == start && each->letter == returns)
            return true;
    return false;
}

void check_function(const hook_site *at, uintptr_t top)
{
    for (const struct listed *each = listed; each < listed + listed_count; each++) {
        if ((uintptr_t)at->code - each->start >= each->size)
            continue;
        if (each->letter == 'a')
            doubt_that(
                "begins a function that has assembly code, which the compiler may have added", *at);
        if (each->letter == 'b' && run.is_program)
            doubt_that("begins a function that points to a parameter, a variable-length array or "
                       "a variable of an inner block",
                       *at);
        else if (each->letter == 'b')
            note_inner_block(top);
        if (each->letter == 'c')
            doubt_that("begins a function that copies shared memory unseen, as f(*task) does", *at);
        if (each->letter == 'f' && run.is_program)
            doubt_that("begins a program that has bit-fields, of which some may never be set", *at);
        /* A caller may get an address in this frame: as a pointer, or within some other value. */
        if ((each->letter == 'r' || (each->letter == 'w' && run.is_program)) &&
            is_tested_local(me, top))
            note_pointer(top - 1, ANYWHERE, at->code);
        if (each->letter == 'e')
            doubt_that("begins a program that reads a writable const variable unseen", *at);
        if (each->letter == 'u')
            doubt_that("begins a function that may use a variable before it sets it", *at);
        if (each->letter == 'k')
            doubt_that("begins a function whose weak compare-and-swap clang has made strong", *at);
        if (each->letter == 'x' && run.is_program)
            doubt_that("begins code that uses an extension of C, or a built-in function", *at);
    }
}
