/* Makes a test of any program: it passes if it exits with status 0. */
#define _GNU_SOURCE
#include "search.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define MAX_ARGUMENTS 32

int tested_main(int argc, char **argv, char **environment); /* the build gives main this name */

/* The program may change these, and each run puts them back. */
static char words[4096];
static char name[] = "program";
static char *argv[MAX_ARGUMENTS + 1] = {name};
static int argc = 1;

__attribute__((constructor)) static void read_arguments(void)
{
    run.is_program = true;
    const char *given = getenv("ARGS");
    size_t length = (size_t)snprintf(words, sizeof words, "%s", given != NULL ? given : "");
    char *rest;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (argc == MAX_ARGUMENTS || length >= sizeof words) {
            fprintf(stderr, "ARGS has more than %d words or %zu bytes.\n", MAX_ARGUMENTS - 1,
                    sizeof words - 1);
            exit(2);
        }
        argv[argc++] = word;
    }
}

/* The program may change it, and the next schedule must not see that. As with the real one, no
 * part of the copy can be freed, and it follows the arguments. Returns those. */
static char **copy_environment(void)
{
    size_t count = 0, bytes = 0;
    while (environ[count] != NULL)
        bytes += strlen(environ[count++]) + 1;
    size_t before = 1 + (size_t)argc + 1;
    char **slots = malloc((before + count + 1) * sizeof *slots + bytes); /* NOLINT: never fails */
    char **copy = slots + before;
    char *text = (char *)(copy + count + 1);
    for (size_t i = 0; i < count; i++) {
        copy[i] = text;
        text = stpcpy(text, environ[i]) + 1; /* NOLINT: there is room */
    }
    copy[count] = NULL;
    environ = copy;
    return memcpy(slots + 1, argv, (before - 1) * sizeof *slots); /* NOLINT: there is room */
}

/* Other threads still run after main has returned, and may use its variables. So it is called far
 * down the stack, where what happens next will not write over them. */
__attribute__((noinline)) static int call_main(void)
{
    char room[ROOM_FOR_EXIT];
    __asm__ volatile("" : : "r"(room) : "memory");
    start_of_main = room;
    char **arguments = copy_environment();
    program_invocation_name = program_invocation_short_name = name;
    return tested_main(argc, arguments, environ);
}

TEST(program, "", "")
{
    exit_program(call_main(), (hook_site){0});
}
