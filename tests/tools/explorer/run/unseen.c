/* Functions that do something for which the compiler adds no call. check/unseen.awk lists them. */
#include "run.h"

#include <ctype.h>
#include <inttypes.h>

struct listed {
    char letter;
    uintptr_t start, size;
};

/* A capital letter is no doubt. It says what the function returns. */
KEPT static struct list {
    struct listed *first, *end;
} doubted, typed;

__attribute__((constructor)) static void read_lists(void)
{
    extern const char __start_tested_code[]; /* NOLINT: the linker's name */
    const char *path = getenv("UNSEEN");
    FILE *file = path != NULL ? fopen(path, "r") : NULL;
    if (file == NULL)
        return;
    struct listed next;
    size_t count = 0;
    for (int c = getc(file); c != EOF; c = getc(file))
        count += c == '\n';
    rewind(file);
    doubted.first = doubted.end = calloc(count + 1, sizeof next);
    typed.first = typed.end = calloc(count + 1, sizeof next);
    /* NOLINTNEXTLINE: our own script wrote the numbers */
    while (fscanf(file, " %c %" SCNxPTR " %" SCNxPTR, &next.letter, &next.start, &next.size) == 3) {
        next.start += (uintptr_t)__start_tested_code;
        *(isupper(next.letter) ? &typed : &doubted)->end++ = next;
    }
    fclose(file);
}

bool has_proper_start(const thread *t)
{
    uintptr_t start = t->start != NULL ? (uintptr_t)t->start : (uintptr_t)t->start_c11;
    char returns = t->start != NULL ? 'P' : 'I'; /* a pointer, or an int */
    for (const struct listed *each = typed.first; each != typed.end; each++)
        if (each->start == start && each->letter == returns)
            return true;
    return false;
}

void check_function(const hook_site *at, uintptr_t top)
{
    for (const struct listed *each = doubted.first; each != doubted.end; each++) {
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
