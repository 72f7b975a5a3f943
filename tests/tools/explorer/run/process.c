/* Every run starts from the same state. A new process for each would take fifty times as long as
 * the run, so instead the variables of the program and of its libraries are saved once, and copied
 * back after each run. That covers rand's seed, stdio's buffers, and the explorer's own counters
 * of how much of the heap and of its tables is in use. */
#define _GNU_SOURCE
#include "run.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_PIECES 64
#define FILE_EFFORT 15000 /* making a file takes far longer than a short run */
#define SMALLEST_MAPPING ((size_t)256 << 10)

extern char __start_kept[], __stop_kept[]; /* NOLINT: the linker's names */

KEPT static size_t mapped[REGION_COUNT];

KEPT static struct {
    char *start;
    size_t size;
} pieces[MAX_PIECES];
KEPT static int piece_count;
KEPT static size_t saved_size;
KEPT static struct dl_phdr_info loaded[MAX_PIECES]; /* the program and its libraries */
KEPT static int loaded_count;

KEPT static int streams[3], own_streams[3]; /* standard input, output and error */
KEPT static int nowhere;
KEPT static bool has_input;
KEPT static int first_free_file = 24; /* above those that a shell or make passes on */

/* ---- Regions ---- */

void reach_limit(const char *what)
{
    /* No test is that large, unless the code has run wild. */
    fail_as(run.is_program || me == NULL ? NOT_CHECKED : FAIL_MEMORY, "%s", what);
}

void map_at(uintptr_t address, size_t bytes)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    if (mmap((void *)address, bytes, PROT_READ | PROT_WRITE, flags, -1, 0) ==
        MAP_FAILED) /* NOLINT */
        reach_limit("The run needs more memory than the system allows.");
}

void *reserve(region name, size_t bytes)
{
    if (bytes > mapped[name]) {
        if (bytes > REGION_SIZE)
            reach_limit("The run uses too much memory to explore. The limit is 2 GB a table.");
        size_t size = (bytes + bytes / 4 + SMALLEST_MAPPING) & -SMALLEST_MAPPING;
        size = size < REGION_SIZE ? size : REGION_SIZE;
        map_at((uintptr_t)START_OF(name) + mapped[name], size - mapped[name]);
        mapped[name] = size;
    }
    return START_OF(name);
}

void release_region(region name)
{
    munmap(START_OF(name), mapped[name]);
    mapped[name] = 0;
}

/* ---- Variables ---- */

static void save_piece(char *start, char *end)
{
    if (start <= __start_kept && __stop_kept <= end) {
        save_piece(start, __start_kept);
        start = __stop_kept;
    }
    if (start >= end || piece_count == MAX_PIECES)
        return;
    size_t size = (size_t)(end - start);
    memcpy((char *)reserve(SNAPSHOT, saved_size + size) + saved_size, start, size);
    saved_size += size;
    pieces[piece_count].start = start;
    pieces[piece_count++].size = size;
}

/* The C library's own takes a lock that needs a real thread, so this one walks a copy. */
MODELLED(int, dl_iterate_phdr, (int (*visit)(struct dl_phdr_info *, size_t, void *), void *arg))
{
    int result = 0;
    for (int i = 0; i < loaded_count && result == 0; i++)
        result = visit(&loaded[i], sizeof *loaded, arg);
    return result;
}

/* The front of a file's data is made read-only once it is loaded. */
static int save_variables(struct dl_phdr_info *file, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (loaded_count < MAX_PIECES)
        loaded[loaded_count++] = *file;
    const ElfW(Ehdr) *kernels = (const void *)getauxval(AT_SYSINFO_EHDR); /* NOLINT */
    if (kernels != NULL &&
        (const char *)file->dlpi_phdr == (const char *)kernels + kernels->e_phoff)
        return 0; /* the vDSO is never writable, although QEMU's says so */
    const ElfW(Phdr) *end = file->dlpi_phdr + file->dlpi_phnum;
    uintptr_t writable_from = 0;
    for (const ElfW(Phdr) *part = file->dlpi_phdr; part < end; part++)
        if (part->p_type == PT_GNU_RELRO)
            writable_from = part->p_vaddr + part->p_memsz;
    for (const ElfW(Phdr) *part = file->dlpi_phdr; part < end; part++) {
        char *base = (char *)file->dlpi_addr; /* NOLINT */
        if (part->p_type == PT_LOAD && (part->p_flags & PF_W))
            save_piece(base + (part->p_vaddr > writable_from ? part->p_vaddr : writable_from),
                       base + part->p_vaddr + part->p_memsz);
    }
    return 0;
}

/* ---- Files ---- */

static void use_streams(const int files[3])
{
    for (int i = 0; i < 3; i++)
        dup2(files[i], i);
}

/* Fills the gaps among the open files, so that a run's own are numbered from one known point. */
static void find_first_free_file(void)
{
    int least = first_free_file;
    for (int file = least; file < least + 8; file++)
        if (fcntl(file, F_GETFD) >= 0)
            least = file + 1;
    while ((first_free_file = dup(STDIN_FILENO)) >= 0 && first_free_file < least)
        continue;
    close(first_free_file);
}

/* With no INPUT there is one byte to read, which shows whether the program has tried. */
static int open_input(void)
{
    const char *path = getenv("INPUT");
    has_input = path != NULL;
    int file = has_input ? open(path, O_RDONLY) : memfd_create("input", 0);
    if (file < 0 || (!has_input && run.is_program && pwrite(file, "\n", 1, 0) != 1)) {
        perror("INPUT");
        exit(2);
    }
    return file;
}

bool rewind_input(void)
{
    if (lseek(streams[0], 0, SEEK_CUR) == 0)
        return true;
    lseek(streams[0], 0, SEEK_SET);
    return has_input;
}

static void close_files_of_run(void)
{
    bool any_was_open = are_steps(QUIET_CALLS); /* it may have closed a standard stream */
    for (int file = first_free_file, misses = 0; misses < 4; file++) {
        bool was_open = close(file) == 0;
        any_was_open |= was_open;
        misses = was_open ? 0 : misses + 1;
    }
    if (any_was_open)
        use_streams(streams);
}

void rewind_process(void)
{
    spend(has_made_files ? FILE_EFFORT : 0);
    const char *saved = START_OF(SNAPSHOT);
    for (int i = 0; i < piece_count; saved += pieces[i++].size)
        memcpy(pieces[i].start, saved, pieces[i].size);
    run.last.effort += (int64_t)(saved_size >> 20 << 14); /* only huge arrays make a difference */
    close_files_of_run();
}

void begin_runs(int output)
{
    KEPT static char buffer[1024];
    if (own_streams[1] == 0) {
        for (int i = 0; i < 3; i++)
            own_streams[i] = dup(i);
        streams[0] = open_input();
        nowhere = open("/dev/null", O_WRONLY);
        prepare_fibers();
        world = reserve(WORLD, sizeof *world);
    }
    streams[1] = streams[2] = output >= 0 ? output : nowhere;
    use_streams(streams);
    find_first_free_file();
    if (output < 0)
        setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    begin_trace(output);
    if (!run.in_debugger)
        start_watchdog();
    piece_count = loaded_count = 0;
    saved_size = 0;
    dl_iterate_phdr(save_variables, NULL);
}

void end_runs(void)
{
    stop_watchdog();
    setvbuf(stdout, NULL, _IONBF, 0);
    use_streams(own_streams);
    on_failure = NULL;
}
