/* Formatting, input and output. As in strings.c, each says what it will touch, and then does it. */
#define _GNU_SOURCE
#include "run.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PRINT_EFFORT 50

/* NOLINTBEGIN: each is just as unsafe as the function that the program asked for */

/* Reads a string. `room` becomes the most that can be written at `to` without changing it. */
static void read_beside(const char *text, size_t most, uintptr_t to, size_t *room, hook_site at)
{
    size_t length = read_string(text, most, at);
    if (to - (uintptr_t)text < length + (length < most))
        *room = 0;
    else if ((uintptr_t)text - to < *room && most > 0)
        *room = (uintptr_t)text - to;
}

/* Passes the flags, the width, the precision and the length, which must come in that order. */
static const char *skip_to_conversion(const char *c)
{
    c += strspn(c, "-+ #'0");
    c += *c == '*' ? 1 : strspn(c, "0123456789");
    if (*c == '.')
        c += c[1] == '*' ? 2 : 1 + strspn(c + 1, "0123456789");
    return c + strspn(c, "hlLjzt");
}

/* Follows the format's arguments, to read each string among them. Returns the room at `to`. */
static size_t read_arguments(const char *format, va_list given, const char *to, hook_site at)
{
    va_list arguments;
    va_copy(arguments, given);
    size_t room = TO_THE_END;
    read_beside(format, TO_THE_END, (uintptr_t)to, &room, at);
    for (const char *c = strchr(format, '%'); c != NULL; c = strchr(c + 1, '%')) {
        size_t most = TO_THE_END;
        for (const char *conversion = skip_to_conversion(++c); c < conversion; c++) {
            int number = *c == '*' ? va_arg(arguments, int) : atoi(c);
            if (*c == '.' || c[-1] == '.') /* a dot alone means 0 */
                most = number >= 0 ? (size_t)number : TO_THE_END;
            if (number > 999) /* it may then need much of the stack */
                doubt_call(at);
        }
        bool is_wide = *c == 's' && strchr("ljzt", c[-1]) != NULL;
        if (strchr("diouxXcspaAeEfFgG%", *c) == NULL || c[-1] == 'L' || is_wide ||
            (strchr("aAeEfFgG", *c) && c[-1] == 'l' && c[-2] == 'l'))
            doubt_call(at);
        if (*c == '\0' || *c == '$')
            break;
        const char *text = NULL;
        if (strchr("aAeEfFgG", *c) != NULL && c[-1] == 'L')
            (void)va_arg(arguments, long double);
        else if (strchr("aAeEfFgG", *c) != NULL)
            (void)va_arg(arguments, double);
        else if (*c != '%' && *c != 'm')
            text = va_arg(arguments, const char *); /* an integer takes the same room */
        if (*c == 's' && !is_wide && text != NULL)
            read_beside(text, most, (uintptr_t)to, &room, at);
        else if (*c == 's' && !is_wide)
            doubt_that("prints NULL as a string, which crashes in some builds", at);
    }
    va_end(arguments);
    return room;
}

static void begin_printing(hook_site at)
{
    spend(PRINT_EFFORT);
    if (run.is_traced && me != NULL)
        catch_up_trace();
    last_print = at;
}

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

static int print(FILE *file, const char *format, va_list arguments, hook_site at)
{
    read_arguments(format, arguments, NULL, at);
    use_stream(file, at);
    begin_printing(at);
    return vfprintf(file, format, arguments);
}

static int format_into(char *to, size_t size, const char *format, va_list arguments, hook_site at)
{
    size_t room = read_arguments(format, arguments, to, at);
    spend(PRINT_EFFORT);
    touch(WRITE, to, size > 0, &at);
    int length = size == TO_THE_END ? vsprintf(to, format, arguments)
                                    : vsnprintf(to, size, format, arguments);
    if (length < 0)
        doubt_call(at);
    size_t written = (size_t)length < size ? (size_t)length + 1 : size;
    check_access(WRITE, to, written, at);
    if (written > room)
        fail_at_step(FAIL_MEMORY, (step){.at = at},
                     "%m formats a string into bytes that overlap it. Use another buffer.");
    return length;
}

#define VARIADIC(name, parameters, call)                                                           \
    MODELLED(int, name, parameters)                                                                \
    {                                                                                              \
        va_list list;                                                                              \
        va_start(list, format);                                                                    \
        int length = call;                                                                         \
        va_end(list);                                                                              \
        return length;                                                                             \
    }

VARIADIC(printf, (const char *format, ...), print(stdout, format, list, HERE_IN_PROGRAM))
VARIADIC(fprintf, (FILE * file, const char *format, ...),
         print(file, format, list, HERE_IN_PROGRAM))
VARIADIC(sprintf, (char *to, const char *format, ...),
         format_into(to, TO_THE_END, format, list, HERE_IN_PROGRAM))
VARIADIC(snprintf, (char *to, size_t size, const char *format, ...),
         format_into(to, size, format, list, HERE_IN_PROGRAM))

MODELLED(int, vsnprintf, (char *to, size_t size, const char *format, va_list arguments))
{
    return format_into(to, size, format, arguments, HERE_IN_PROGRAM);
}

MODELLED(int, vfprintf, (FILE * file, const char *format, va_list arguments))
{
    return print(file, format, arguments, HERE_IN_PROGRAM);
}

MODELLED(int, vprintf, (const char *format, va_list arguments))
{
    return print(stdout, format, arguments, HERE_IN_PROGRAM);
}

MODELLED(int, puts, (const char *text))
{
    read_string(text, TO_THE_END, HERE_IN_PROGRAM);
    use_stream(stdout, HERE_IN_PROGRAM);
    begin_printing(HERE_IN_PROGRAM);
    return puts(text);
}

MODELLED(void, perror, (const char *text))
{
    read_string(text != NULL ? text : "", TO_THE_END, HERE_IN_PROGRAM);
    use_stream(stderr, HERE_IN_PROGRAM);
    perror(text);
}

MODELLED(int, fputs, (const char *text, FILE *file))
{
    read_string(text, TO_THE_END, HERE_IN_PROGRAM);
    use_stream(file, HERE_IN_PROGRAM);
    begin_printing(HERE_IN_PROGRAM);
    return fputs(text, file);
}

MODELLED(size_t, fwrite, (const void *items, size_t size, size_t count, FILE *file))
{
    touch(READ, items, size * count, &HERE_IN_PROGRAM);
    use_stream(file, HERE_IN_PROGRAM);
    begin_printing(HERE_IN_PROGRAM);
    return fwrite(items, size, count, file);
}

MODELLED(ssize_t, write, (int file, const void *bytes, size_t size))
{
    touch(READ, bytes, size, &HERE_IN_PROGRAM);
    use_file(file, HERE_IN_PROGRAM);
    begin_printing(HERE_IN_PROGRAM);
    return write(file, bytes, size);
}

MODELLED(ssize_t, pwrite, (int file, const void *bytes, size_t size, off_t offset))
{
    touch(READ, bytes, size, &HERE_IN_PROGRAM);
    use_file(file, HERE_IN_PROGRAM);
    return pwrite(file, bytes, size, offset);
}

/* What comes from a file may depend on the order, so it goes into the history. */
void take_input(const char *bytes, size_t size, hook_site at)
{
    for (size_t i = 0; i < size; i++)
        observe(bytes[i]);
    check_access(WRITE, bytes, size, at);
}

MODELLED(char *, fgets, (char *line, int size, FILE *file))
{
    use_stream(file, HERE_IN_PROGRAM);
    char *got = fgets(line, size, file);
    take_input(line, got != NULL ? strlen(line) + 1 : 0, HERE_IN_PROGRAM);
    return got;
}

MODELLED(ssize_t, getline, (char **line, size_t *size, FILE *file))
{
    touch(WRITE, line, sizeof *line, &HERE_IN_PROGRAM);
    touch(WRITE, size, sizeof *size, &HERE_IN_PROGRAM);
    use_stream(file, HERE_IN_PROGRAM);
    ssize_t got = getline(line, size, file);
    take_input(*line, (size_t)(got + 1), HERE_IN_PROGRAM);
    return got;
}

MODELLED(size_t, fread, (void *items, size_t size, size_t count, FILE *file))
{
    use_stream(file, HERE_IN_PROGRAM);
    size_t got = fread(items, size, count, file);
    take_input(items, size * got, HERE_IN_PROGRAM);
    return got;
}

MODELLED(ssize_t, read, (int file, void *bytes, size_t size))
{
    use_file(file, HERE_IN_PROGRAM);
    ssize_t got = read(file, bytes, size);
    take_input(bytes, got > 0 ? (size_t)got : 0, HERE_IN_PROGRAM);
    return got;
}

MODELLED(ssize_t, pread, (int file, void *bytes, size_t size, off_t offset))
{
    use_file(file, HERE_IN_PROGRAM);
    ssize_t got = pread(file, bytes, size, offset);
    take_input(bytes, got > 0 ? (size_t)got : 0, HERE_IN_PROGRAM);
    return got;
}
/* NOLINTEND */
