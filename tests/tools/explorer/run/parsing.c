/* From text to values. As in strings.c, but only after the call is it known what it has touched. */
#define _GNU_SOURCE
#include "run.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* NOLINTBEGIN: each is just as unsafe as the function that the program asked for */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

/* glibc's headers rename some calls, by the version of C that the program asks for. */
#define ALSO(prefix, name)                                                                         \
    __typeof__(model_##name) model_##prefix##name __attribute__((alias("model_" #name)));

/* How many bytes the conversion at `c`, which follows its width, has stored in `target`. */
static size_t stored_size(const char *c, size_t width, const char *target)
{
    char kind = c[strspn(c, "mhlLjzt")];
    if (*c == 'm' || kind == 'p')
        return sizeof(void *);
    if (kind == 's' || kind == '[')
        return strlen(target) + 1;
    if (kind == 'c')
        return width > 0 ? width : 1;
    if (strchr("aAeEfFgG", kind) != NULL)
        return *c == 'L' ? sizeof(long double) : *c == 'l' ? sizeof(double) : sizeof(float);
    if (*c == 'h')
        return c[1] == 'h' ? 1 : sizeof(short);
    return *c == kind ? sizeof(int) : sizeof(long);
}

/* Follows the format's arguments, as far as the call has filled them. */
static void write_arguments(const char *format, va_list arguments, int filled, hook_site at)
{
    for (char *c = strchr((char *)format, '%'); c != NULL; c = strchr(c + 1, '%')) {
        bool is_stored = c[1] != '%' && c[1] != '*';
        size_t width = strtoul(c + 1 + (c[1] == '*'), &c, 10);
        if (*c == '$') {
            doubt_call(at);
            break;
        }
        if (filled <= 0 && is_stored && c[strspn(c, "hlLjzt")] != 'n')
            break;
        if (is_stored) {
            const char *target = va_arg(arguments, const char *);
            take_input(target, stored_size(c, width, target), at);
        }
        c += strspn(c, "mhlLjzt");
        filled -= is_stored && *c != 'n';
        if (*c == '[' && c[1] != '\0')
            c = strchrnul(c + 2 + (c[1] == '^'), ']');
        if (*c == '\0')
            break;
    }
}

#define SCANNER(name, parameters, scan, source, use_source)                                        \
    MODELLED(int, name, parameters)                                                                \
    {                                                                                              \
        use_source;                                                                                \
        va_list list;                                                                              \
        va_start(list, format);                                                                    \
        int filled = scan(source, format, list);                                                   \
        va_end(list);                                                                              \
        va_start(list, format);                                                                    \
        write_arguments(format, list, filled, HERE_IN_PROGRAM);                                    \
        va_end(list);                                                                              \
        return filled;                                                                             \
    }                                                                                              \
    ALSO(__isoc99_, name)                                                                          \
    ALSO(__isoc23_, name)

SCANNER(sscanf, (const char *text, const char *format, ...), vsscanf, text,
        read_string(text, TO_THE_END, HERE_IN_PROGRAM))
SCANNER(fscanf, (FILE * file, const char *format, ...), vfscanf, file,
        use_stream(file, HERE_IN_PROGRAM))
SCANNER(scanf, (const char *format, ...), vfscanf, stdin, use_stream(stdin, HERE_IN_PROGRAM))

/* A number may stand in a large text, so only its own part counts as read. */
static void end_number(const char *text, char *end, char **end_out, hook_site at)
{
    if (end == NULL) /* the base is invalid, and glibc stores nothing */
        return;
    size_t length = end > text ? (size_t)(end - text) : strspn(text, " \t\n\v\f\r+-");
    if (end > text && end[-1] == '0' && *end != '\0' && strchr("xXbB", *end) != NULL)
        doubt_call(at); /* it may have looked for a digit after that */
    check_access(READ, text, length + 1, at);
    if (end_out != NULL) {
        touch(WRITE, end_out, sizeof *end_out, &at);
        *end_out = end;
    }
}

#define NUMBER(type, name, parameters, arguments)                                                  \
    MODELLED(type, name, parameters)                                                               \
    {                                                                                              \
        touch(READ, text, 1, &HERE_IN_PROGRAM);                                                    \
        char *end = NULL;                                                                          \
        type value = name arguments;                                                               \
        end_number(text, end, end_out, HERE_IN_PROGRAM);                                           \
        return value;                                                                              \
    }                                                                                              \
    ALSO(__isoc23_, name)
#define INTEGER(type, name)                                                                        \
    NUMBER(type, name, (const char *text, char **end_out, int base), (text, &end, base))

INTEGER(long, strtol)
INTEGER(long long, strtoll)
INTEGER(unsigned long, strtoul)
INTEGER(unsigned long long, strtoull)
NUMBER(double, strtod, (const char *text, char **end_out), (text, &end))

#define PLAIN_NUMBER(type, name, call)                                                             \
    MODELLED(type, name, (const char *text))                                                       \
    {                                                                                              \
        touch(READ, text, 1, &HERE_IN_PROGRAM);                                                    \
        char *end;                                                                                 \
        type value = (type)call;                                                                   \
        end_number(text, end, NULL, HERE_IN_PROGRAM);                                              \
        return value;                                                                              \
    }

PLAIN_NUMBER(int, atoi, strtol(text, &end, 10))
PLAIN_NUMBER(long, atol, strtol(text, &end, 10))
PLAIN_NUMBER(double, atof, strtod(text, &end))

static char *next_token(char *text, const char *separators, char **rest, hook_site at)
{
    touch(WRITE, rest, sizeof *rest, &at);
    read_string(separators, TO_THE_END, at);
    const char *start = text != NULL ? text : *rest;
    char *token = strtok_r(text, separators, rest);
    check_access(READ, start, *rest != NULL ? (size_t)(*rest - start) : 0, at);
    if (token != NULL && token + strlen(token) < *rest)
        check_access(WRITE, token + strlen(token), 1, at);
    else if (token != NULL)
        check_access(READ, token + strlen(token), 1, at);
    return token;
}

MODELLED(char *, strtok_r, (char *text, const char *separators, char **rest))
{
    return next_token(text, separators, rest, HERE_IN_PROGRAM);
}

/* It keeps its place in one variable for all threads, which is a classic race. */
MODELLED(char *, strtok, (char *text, const char *separators))
{
    static char *rest;
    return next_token(text, separators, &rest, HERE_IN_PROGRAM);
}
/* NOLINTEND */
