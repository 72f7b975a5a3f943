#define _GNU_SOURCE /* for dl_iterate_phdr */

#include "stack.h"

#include <limits.h>
#include <unistd.h>

/* glibc takes a thread's _Thread_local variables out of its stack: those of the program, and of
 * every library that it was started with. musl and macOS keep them apart. */
static size_t thread_local_bytes;

#ifdef __GLIBC__
#include <link.h>

static int add_thread_locals(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == PT_TLS)
            thread_local_bytes += segment->p_memsz + 4 * segment->p_align; /* with padding */
    }
    return 0;
}

/* Runs before main, and before the program's own constructors. */
__attribute__((constructor(101))) static void measure_thread_locals(void)
{
    dl_iterate_phdr(add_thread_locals, NULL);
}
#endif

size_t tp_usual_stack_size(void)
{
    pthread_attr_t attributes;
    size_t size = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
    return size;
}

bool tp_set_stack_room(pthread_attr_t *attributes, size_t room)
{
    /* The system's minimum covers what the C library and the pool put on the stack. Tasks may nest
     * in submits on top of calls that have nested in waits, which get half as much again. */
    size_t extra = (size_t)PTHREAD_STACK_MIN + thread_local_bytes + NESTING_BYTES * 3 / 2;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (room > SIZE_MAX - extra - page)
        return false;
    return pthread_attr_setstacksize(attributes, (room + extra + page - 1) / page * page) == 0;
}
