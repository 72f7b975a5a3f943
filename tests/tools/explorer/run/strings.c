/* The C library's common functions on memory and strings. Its own code has no calls before its
 * reads and writes, so these say what each will touch, and then call it. */
#define _GNU_SOURCE
#include "run.h"

#include <string.h>
#include <strings.h>

/* NOLINTBEGIN: each is just as unsafe as the function that the program asked for */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

/* The string's length, having read it to its end or to `most` bytes. */
size_t read_string(const char *text, size_t most, hook_site at)
{
    touch(READ, text, most > 0, &at); /* other threads may move here, so measure it afterwards */
    size_t length = strnlen(text, most);
    check_access(READ, text, length + (length < most), at);
    return length;
}

static void *copy(void *to, const void *from, size_t size, hook_site at)
{
    touch(READ, from, size, &at);
    touch(WRITE, to, size, &at);
    return memmove(to, from, size);
}

static void check_apart(const void *to, size_t written, const void *from, size_t read, hook_site at)
{
    uintptr_t a = (uintptr_t)to, b = (uintptr_t)from;
    if (a < b ? b - a < written : a - b < read)
        fail_at_step(FAIL_MEMORY, (step){.at = at}, "%m copies bytes that overlap. Use memmove.");
}

static void *copy_apart(void *to, const void *from, size_t size, hook_site at)
{
    if (to != from) /* compilers themselves copy a struct onto itself with memcpy */
        check_apart(to, size, from, size, at);
    return copy(to, from, size, at);
}

static void *fill(void *to, int byte, size_t size, hook_site at)
{
    touch(WRITE, to, size, &at);
    return memset(to, byte, size);
}

/* Newer compilers call the second name for their own copies. */
#define UNDER_BOTH_NAMES(name, parameters, call)                                                   \
    MODELLED(void *, name, parameters)                                                             \
    {                                                                                              \
        return call;                                                                               \
    }                                                                                              \
    void *__tsan_##name parameters __attribute__((alias("model_" #name)));

UNDER_BOTH_NAMES(memcpy, (void *to, const void *from, size_t size),
                 copy_apart(to, from, size, HERE_IN_PROGRAM))
UNDER_BOTH_NAMES(memmove, (void *to, const void *from, size_t size),
                 copy(to, from, size, HERE_IN_PROGRAM))
UNDER_BOTH_NAMES(memset, (void *to, int byte, size_t size), fill(to, byte, size, HERE_IN_PROGRAM))

MODELLED(void, bzero, (void *to, size_t size))
{
    fill(to, 0, size, HERE_IN_PROGRAM);
}

MODELLED(int, memcmp, (const void *a, const void *b, size_t size))
{
    touch(READ, a, size, &HERE_IN_PROGRAM);
    touch(READ, b, size, &HERE_IN_PROGRAM);
    return memcmp(a, b, size);
}

MODELLED(void *, memchr, (const void *bytes, int byte, size_t size))
{
    char *found = (char *)memchr(bytes, byte, size);
    check_access(READ, bytes, found ? (size_t)(found - (const char *)bytes) + 1 : size,
                 HERE_IN_PROGRAM);
    return found;
}

MODELLED(size_t, strlen, (const char *text))
{
    return read_string(text, TO_THE_END, HERE_IN_PROGRAM);
}

MODELLED(size_t, strnlen, (const char *text, size_t most))
{
    return read_string(text, most, HERE_IN_PROGRAM);
}

static int compare(const char *a, const char *b, size_t most, hook_site at)
{
    touch(READ, a, most > 0, &at);
    touch(READ, b, most > 0, &at);
    size_t same = 0;
    while (same < most && a[same] == b[same] && a[same] != '\0')
        same++;
    check_access(READ, a, same + (same < most), at);
    check_access(READ, b, same + (same < most), at);
    return strncmp(a, b, most);
}

MODELLED(int, strcmp, (const char *a, const char *b))
{
    return compare(a, b, TO_THE_END, HERE_IN_PROGRAM);
}

MODELLED(int, strncmp, (const char *a, const char *b, size_t most))
{
    return compare(a, b, most, HERE_IN_PROGRAM);
}

static char *append(char *end, const char *from, size_t most, hook_site at)
{
    size_t length = read_string(from, most, at);
    check_apart(end, length + 1, from, length + (length < most), at);
    touch(WRITE, end, length + 1, &at);
    end[length] = '\0';
    return memmove(end, from, length);
}

MODELLED(char *, strcpy, (char *to, const char *from))
{
    return append(to, from, TO_THE_END, HERE_IN_PROGRAM);
}

MODELLED(char *, strncpy, (char *to, const char *from, size_t size))
{
    size_t length = read_string(from, size, HERE_IN_PROGRAM);
    check_apart(to, size, from, length + (length < size), HERE_IN_PROGRAM);
    touch(WRITE, to, size, &HERE_IN_PROGRAM);
    return strncpy(to, from, size);
}

MODELLED(char *, strcat, (char *to, const char *from))
{
    append(to + read_string(to, TO_THE_END, HERE_IN_PROGRAM), from, TO_THE_END, HERE_IN_PROGRAM);
    return to;
}

MODELLED(char *, strncat, (char *to, const char *from, size_t most))
{
    append(to + read_string(to, TO_THE_END, HERE_IN_PROGRAM), from, most, HERE_IN_PROGRAM);
    return to;
}

MODELLED(char *, strchr, (const char *text, int wanted))
{
    read_string(text, (size_t)(strchrnul(text, wanted) - text) + 1, HERE_IN_PROGRAM);
    return (char *)strchr(text, wanted);
}

FORWARDED(char *, strrchr, (const char *text, int wanted), (text, wanted), READS_TEXT(text))
FORWARDED(char *, strstr, (const char *text, const char *part), (text, part), READS_TEXT(text),
          READS_TEXT(part))

/* In a test, the call goes to model/heap.c. This one replaces the C library's own, for a program.
 */
char *strdup(const char *text)
{
    return strndup(text, read_string(text, TO_THE_END, HERE_IN_PROGRAM));
}

MODELLED(size_t, strftime, (char *to, size_t size, const char *format, const struct tm *date))
{
    touch(WRITE, to, size > 0, &HERE_IN_PROGRAM);
    read_string(format, TO_THE_END, HERE_IN_PROGRAM);
    check_access(READ, date, sizeof *date, HERE_IN_PROGRAM);
    size_t length = strftime(to, size, format, date);
    check_access(WRITE, to, length + (length > 0), HERE_IN_PROGRAM);
    return length;
}

int __xpg_strerror_r(int error, char *to, size_t size); /* strerror_r, as POSIX has it */

MODELLED(int, __xpg_strerror_r, (int error, char *to, size_t size))
{
    int result = __xpg_strerror_r(error, to, size);
    check_access(WRITE, to, size > 0 ? strlen(to) + 1 : 0, HERE_IN_PROGRAM);
    return result;
}

MODELLED(void, qsort,
         (void *items, size_t count, size_t size, int (*order_of)(const void *, const void *)))
{
    touch(WRITE, items, count * size, &HERE_IN_PROGRAM);
    qsort(items, count, size, order_of);
}
/* NOLINTEND */
