/* The linker's --wrap=malloc sends calls of malloc to __wrap_malloc, and so on. */
#include "allocations.h"

#include <stddef.h>

_Atomic bool counting_allocations;
_Atomic long allocations;

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *block, size_t size) __asm__("__real_realloc");
void *counted_malloc(size_t size) __asm__("__wrap_malloc");
void *counted_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *counted_realloc(void *block, size_t size) __asm__("__wrap_realloc");

static void count_one(void)
{
    if (counting_allocations)
        allocations++;
}

void *counted_malloc(size_t size)
{
    count_one();
    return real_malloc(size);
}

void *counted_calloc(size_t count, size_t size)
{
    count_one();
    return real_calloc(count, size);
}

void *counted_realloc(void *block, size_t size)
{
    count_one();
    return real_realloc(block, size);
}
