/* Open files. The system keeps each call whole, so two calls are not a race. But their order
 * matters. */
#define _GNU_SOURCE
#include "run.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LOCKED 64

bool has_made_files;

static bool is_output(int file)
{
    return file == STDOUT_FILENO || file == STDERR_FILENO;
}

/* The program cannot tell in which order it has printed, until it closes or redirects its output.
 */
static void use_file_at_once(int file, hook_site at)
{
    if (is_tested_code(at.code) && (!is_output(file) || are_steps(QUIET_CALLS)))
        use_shared_state(USE_FILE, at);
}

/* In a call that may wait. stdio need not be a cancellation point, but on a terminal it is. */
static void may_be_cancelled(hook_site at)
{
    if (me != NULL && is_tested_code(at.code))
        test_cancel(at);
}

void use_file(int file, hook_site at)
{
    may_be_cancelled(at);
    use_file_at_once(file, at);
}

/* ---- A stream's own lock is modelled from the first flockfile on ---- */

/* Not in .bss, where a lock counts as never initialised. */
__attribute__((section(".data"))) static struct {
    FILE *file;
    pthread_mutex_t lock;
} locked[MAX_LOCKED];
static int locked_count;

static pthread_mutex_t *lock_of(const FILE *file)
{
    for (int i = 0; i < locked_count; i++)
        if (locked[i].file == file)
            return &locked[i].lock;
    return NULL;
}

MODELLED(void, flockfile, (FILE * file))
{
    check_access(READ, file, 1, CALLER);
    if (lock_of(file) == NULL) {
        if (locked_count == MAX_LOCKED)
            reach_limit("More than 64 streams were locked, which is the limit.");
        locked[locked_count].file = file;
        locked[locked_count++].lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        object_at(MUTEX, lock_of(file), CALLER)->type = PTHREAD_MUTEX_RECURSIVE;
    }
    lock_mutex(lock_of(file), FOR_EVER, CALLER);
}

MODELLED(void, funlockfile, (FILE * file))
{
    if (lock_of(file) == NULL || unlock_mutex(lock_of(file), CALLER) != 0)
        misuse((step){.at = CALLER}, "%m unlocks a stream that it does not hold.");
}

static int number_of(FILE *file)
{
    return file == stdin || file == stdout || file == stderr ? fileno(file) : ANY_FILE;
}

/* To fflush, NULL means every stream. */
static void pass_lock(FILE *file, hook_site at)
{
    for (int i = 0; i < locked_count; i++) {
        if (file == NULL || locked[i].file == file) {
            lock_mutex(&locked[i].lock, FOR_EVER, at);
            unlock_mutex(&locked[i].lock, at);
        }
    }
    check_access(READ, file, file != NULL, at); /* this races only with fclose */
}

void use_stream(FILE *file, hook_site at)
{
    use_file(number_of(file), at);
    pass_lock(file, at);
}

/* ---- Calls on a file that is open ---- */

static void replace_file(int file, hook_site at)
{
    if (file >= STDIN_FILENO && file <= STDERR_FILENO)
        ask_for_steps(QUIET_CALLS);
    use_file(file, at);
}

/* NOLINTBEGIN: each is just as unsafe as the function that the program asked for */
#define ON_STREAM(type, name, parameters, arguments)                                               \
    FORWARDED(type, name, parameters, arguments, use_stream(file, at))
#define ASKS_STREAM(type, name)                                                                    \
    FORWARDED(type, name, (FILE * file), (file), use_file_at_once(ANY_FILE, at),                   \
              pass_lock(file, at))

ON_STREAM(int, fputc, (int byte, FILE *file), (byte, file))
ON_STREAM(int, putc, (int byte, FILE *file), (byte, file))
ON_STREAM(int, fflush, (FILE * file), (file))
ON_STREAM(int, fgetc, (FILE * file), (file))
ON_STREAM(int, getc, (FILE * file), (file))
ASKS_STREAM(int, feof)
ASKS_STREAM(int, ferror)
ASKS_STREAM(long, ftell)
ON_STREAM(int, fseek, (FILE * file, long by, int from), (file, by, from))
FORWARDED(int, putchar, (int byte), (byte), use_stream(stdout, at))
FORWARDED(int, getchar, (void), (), use_stream(stdin, at))
FORWARDED(int, fileno, (FILE * file), (file), check_access(READ, file, 1, at))
FORWARDED(off_t, lseek, (int file, off_t by, int from), (file, by, from),
          use_file_at_once(ANY_FILE, at))
FORWARDED(int, fstat, (int file, struct stat *to), (file, to), use_file_at_once(ANY_FILE, at),
          WRITES(to))
FORWARDED(int, close, (int file), (file), replace_file(file, at))
FORWARDED(int, dup2, (int from, int file), (from, file), replace_file(file, at))
FORWARDED(int, fclose, (FILE * file), (file), replace_file(number_of(file), at),
          pass_lock(file, at), touch(WRITE, file, 1, &at))

MODELLED(void, rewind, (FILE * file))
{
    use_stream(file, HERE_IN_PROGRAM);
    rewind(file);
}

static int set_buffer(FILE *file, char *buffer, int mode, size_t size, hook_site at)
{
    use_stream(file, at);
    if (buffer != NULL)
        doubt_call(at);
    return setvbuf(file, buffer, mode, size);
}

MODELLED(int, setvbuf, (FILE * file, char *buffer, int mode, size_t size))
{
    return set_buffer(file, buffer, mode, size, CALLER);
}

MODELLED(void, setbuf, (FILE * file, char *buffer))
{
    set_buffer(file, buffer, buffer != NULL ? _IOFBF : _IONBF, BUFSIZ, CALLER);
}

/* ---- Calls on a file's name ---- */

static struct written {
    struct written *next;
    const void *code;
    char path[];
} * written;

void doubt_files_left(void)
{
    for (const struct written *file = written; file != NULL; file = file->next)
        if (access(file->path, F_OK) == 0)
            add_doubt((doubt){.code = file->code,
                              .what = "writes a file that is still there in the next schedule"});
}

static void use_path(const char *path, bool changes, hook_site at)
{
    size_t size = READS_TEXT(path) + 1;
    use_file_at_once(ANY_FILE, at);
    struct stat old;
    if (changes && (stat(path, &old) != 0 || S_ISREG(old.st_mode) || S_ISDIR(old.st_mode))) {
        has_made_files = true;
        struct written *file = malloc(sizeof *file + size);
        *file = (struct written){written, at.code};
        memcpy(file->path, path, size);
        written = is_tested_code(at.code) ? file : written;
    }
    if (strcmp(path, "/dev/stdin") == 0) /* this counts as reading it */
        lseek(STDIN_FILENO, 0, SEEK_END);
}

#define ON_PATH(type, name, parameters, arguments, changes)                                        \
    FORWARDED(type, name, parameters, arguments, use_path(path, changes, at))
#define OPENS(type, name, parameters, arguments, changes)                                          \
    FORWARDED(type, name, parameters, arguments, may_be_cancelled(at), use_path(path, changes, at))

OPENS(FILE *, fopen, (const char *path, const char *mode), (path, mode),
      strpbrk(mode, "wa+") != NULL)
OPENS(int, open, (const char *path, int flags, mode_t mode), (path, flags, mode),
      (flags & (O_CREAT | O_WRONLY | O_RDWR)) != 0)
OPENS(int, creat, (const char *path, mode_t mode), (path, mode), true)
ON_PATH(int, mkdir, (const char *path, mode_t mode), (path, mode), true)
ON_PATH(int, access, (const char *path, int mode), (path, mode), false)
ON_PATH(int, unlink, (const char *path), (path), false)
ON_PATH(int, remove, (const char *path), (path), false)
FORWARDED(int, rename, (const char *from, const char *path), (from, path), READS_TEXT(from),
          use_path(path, true, at))
FORWARDED(int, mkstemp, (char *path), (path), use_path(path, true, at), WRITES(path))
FORWARDED(char *, mkdtemp, (char *path), (path), use_path(path, true, at), WRITES(path))
FORWARDED(FILE *, tmpfile, (void), (), use_file(ANY_FILE, at))
FORWARDED(int, stat, (const char *path, struct stat *to), (path, to), use_path(path, false, at),
          WRITES(to))
FORWARDED(FILE *, freopen, (const char *path, const char *mode, FILE *file), (path, mode, file),
          use_path(path != NULL ? path : "", strpbrk(mode, "wa+") != NULL, at),
          replace_file(number_of(file), at))
/* NOLINTEND */
