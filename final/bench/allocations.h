/* Counts calls to malloc, calloc and realloc. Those made inside a shared library are not seen. */
#ifndef ALLOCATIONS_H
#define ALLOCATIONS_H

#include <stdbool.h>

extern _Atomic bool counting_allocations;
extern _Atomic long allocations;

#endif
