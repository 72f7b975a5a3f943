/* Small things that the example programs share, so that each can stick to its one idea.
 * Include this first: its first line has to come before any system header. */
#ifndef BASICS_H
#define BASICS_H

#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A pthread function returns 0, or an error number. It does not set errno. */
static inline void must(int error)
{
    if (error != 0) {
        fprintf(stderr, "a pthread call failed: %s\n", strerror(error));
        exit(2);
    }
}

/* The program's argument, a count from 1 to 100 million, or `otherwise` if it has none. */
static inline long count_argument(int argc, char **argv, long otherwise)
{
    if (argc < 2)
        return otherwise;
    char *end;
    long count = strtol(argv[1], &end, 10);
    if (*end != '\0' || count < 1 || count > 100000000) {
        fprintf(stderr, "'%s' is not a count from 1 to 100000000\n", argv[1]);
        exit(2);
    }
    return count;
}

static inline double now_in_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif
