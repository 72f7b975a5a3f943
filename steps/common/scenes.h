/* What the demos share that needs no pool: choosing a scene, and asking the system about threads.
 * Include this first: its first lines have to come before any system header. */
#ifndef SCENES_H
#define SCENES_H

#define _GNU_SOURCE      /* for pthread_getname_np on Linux */
#define _DARWIN_C_SOURCE /* and on macOS */
#include "basics.h"

#include <pthread.h>
#include <strings.h>

/* ---- Choosing a scene with ARGS= ---- */

typedef struct {
    const char *name;
    void (*play)(void);
} scene;

/* Plays the scene that the argument names, or the first. The list ends with {0}. */
static inline int play_scene(int argc, char **argv, const scene *scenes)
{
    const char *wanted = argc > 1 ? argv[1] : scenes[0].name;
    for (const scene *each = scenes; argc <= 2 && each->name != NULL; each++) {
        if (strcasecmp(each->name, wanted) == 0) {
            each->play();
            return 0;
        }
    }
    fprintf(stderr, "ARGS must be one of:");
    for (const scene *each = scenes; each->name != NULL; each++)
        fprintf(stderr, " %s", each->name);
    fprintf(stderr, "\n");
    return 2;
}

/* ---- The system ---- */

static inline void sleep_ms(long ms)
{
    nanosleep(&(struct timespec){.tv_sec = ms / 1000, .tv_nsec = ms % 1000 * 1000000}, NULL);
}

typedef struct {
    char text[64];
} thread_name;

/* The name that a debugger, ps or top shows for the calling thread. */
static inline thread_name own_name(void)
{
    thread_name name = {{0}};
    must(pthread_getname_np(pthread_self(), name.text, sizeof name.text));
    return name;
}

static inline void print_process_threads(const char *when)
{
    FILE *status = fopen("/proc/self/status", "r");
    if (status == NULL) {
        printf("%s, the threads cannot be counted: that needs Linux's /proc\n", when);
        return;
    }
    char line[256];
    while (fgets(line, sizeof line, status) != NULL) {
        if (strncmp(line, "Threads:", 8) == 0)
            printf("%s, threads in this process: %ld\n", when, strtol(line + 8, NULL, 10));
    }
    fclose(status);
}

#endif
