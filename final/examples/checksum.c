/* checksum FILE...: prints what cksum prints, but reads several files at once.
 *
 * Each file is a call, and its future lets main print the lines in order, whichever file ends
 * first. TPOOL_BLOCK is the back-pressure: main waits when it is too far ahead of the workers.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tpool.h>

#define WORKERS 4

typedef struct {
    const char *path;
    tpool_future *future;
    /* The worker writes these, and main reads them once the future has ended. */
    uint32_t crc;
    uint64_t size;
    int error;
} job;

/* ---- The sum, as POSIX defines it ---- */

static uint32_t crc_table[256]; /* filled before the first submit, so it needs no lock */

static void fill_crc_table(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte << 24;
        for (int bit = 0; bit < 8; bit++)
            crc = (crc << 1) ^ (crc >> 31 ? 0x04C11DB7U : 0);
        crc_table[byte] = crc;
    }
}

static uint32_t add_byte(uint32_t crc, uint8_t byte)
{
    return (crc << 8) ^ crc_table[(crc >> 24) ^ byte];
}

static void sum_stream(FILE *stream, job *file)
{
    uint8_t buffer[16384];
    uint32_t crc = 0;
    size_t count;
    while ((count = fread(buffer, 1, sizeof buffer, stream)) > 0) {
        for (size_t i = 0; i < count; i++)
            crc = add_byte(crc, buffer[i]);
        file->size += count;
    }
    for (uint64_t size = file->size; size > 0; size >>= 8)
        crc = add_byte(crc, (uint8_t)size);
    file->crc = ~crc;
}

/* ---- The pool's part ---- */

static void *sum_file(void *arg)
{
    job *file = arg;
    FILE *stream = fopen(file->path, "rb");
    if (stream != NULL)
        sum_stream(stream, file);
    if (stream == NULL || ferror(stream))
        file->error = errno; /* each thread has its own errno, so carry it to main */
    if (stream != NULL)
        fclose(stream);
    return file;
}

/* Prints the file's line, if its sum is ready within the timeout. */
static bool print_when_ready(const job *file, tpool_duration timeout)
{
    if (tpool_future_get(file->future, timeout, NULL) != TPOOL_OK)
        return false;
    tpool_future_free(file->future);
    if (file->error != 0)
        fprintf(stderr, "checksum: %s: %s\n", file->path, strerror(file->error));
    else
        printf("%" PRIu32 " %" PRIu64 " %s\n", file->crc, file->size, file->path);
    return true;
}

static tpool_status sum_all(job *files, size_t count)
{
    tpool_config config = {
        .core_threads = WORKERS,
        .queue_capacity = 2 * WORKERS,
        .on_full = TPOOL_BLOCK,
    };
    tpool *pool;
    tpool_status status = tpool_create(&pool, &config);

    size_t submitted = 0;
    size_t printed = 0;
    while (submitted < count && status == TPOOL_OK) {
        tpool_call call = {.run = sum_file, .arg = &files[submitted]};
        status = tpool_submit_call(pool, call, &files[submitted].future);
        if (status == TPOOL_OK)
            submitted++;
        while (printed < submitted && print_when_ready(&files[printed], (tpool_duration){0}))
            printed++;
    }
    while (printed < submitted)
        print_when_ready(&files[printed++], TPOOL_FOREVER);
    tpool_destroy(pool);
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: checksum FILE...\n", stderr);
        return 2;
    }
    size_t count = (size_t)argc - 1;
    job *files = calloc(count, sizeof *files);
    if (files == NULL) {
        perror("checksum");
        return 1;
    }
    for (size_t i = 0; i < count; i++)
        files[i].path = argv[i + 1];
    fill_crc_table();

    tpool_status status = sum_all(files, count);
    bool failed = status != TPOOL_OK;
    if (failed)
        fprintf(stderr, "checksum: %s\n", tpool_strerror(status));
    for (size_t i = 0; i < count; i++)
        failed = failed || files[i].error != 0;
    free(files);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("checksum: standard output");
        return 1;
    }
    return failed ? 1 : 0;
}
