/* The heap. These functions replace the C library's own, so blocks from strdup and fopen come here
 * too. Within a run no memory is used twice, and there is a gap between blocks, so a use of a freed
 * block or an overrun always shows. */
#define _GNU_SOURCE
#include "run.h"

#include <errno.h>
#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define GAP 64
#define PAGE ((size_t)4096)
#define MOST_FOR_A_TEST ((size_t)64 << 20) /* bytes; watching more would take many seconds */
#define IMPOSSIBLE_SIZE ((size_t)1 << 40)

/* For each eight bytes of the heap: how many may be used, or this. */
#define FREED 0xFF
#define STATES ((uint8_t *)START_OF(HEAP_STATES))

/* It lies in the gap before its block. */
typedef struct header {
    struct header *previous;
    thread *freed_by;
    size_t size;
    const void *origin;
} header;

bool is_own_allocation;
static size_t heap_size;
static header *newest;
KEPT static size_t own_heap_size; /* what the explorer allocates for itself is never given back */

static header *header_of(const void *address)
{
    return (header *)address - 1;
}

static char *carve(region name, size_t *used, size_t alignment, size_t size)
{
    size_t start = (*used + GAP + alignment - 1) & -alignment;
    size_t end = (start + size + 15) & -(size_t)16;
    char *address = (char *)reserve(name, end + GAP) + start;
    *used = end;
    *header_of(address) = (header){newest, NULL, size, NULL};
    return address;
}

static void *allocate(size_t least_alignment, size_t size, int fill)
{
    if (size >= IMPOSSIBLE_SIZE || least_alignment >= IMPOSSIBLE_SIZE) {
        errno = ENOMEM;
        return NULL;
    }
    size_t alignment = 16;
    while (alignment < least_alignment)
        alignment *= 2;
    if (me == NULL || is_own_allocation)
        return carve(OWN_HEAP, &own_heap_size, alignment, size); /* fresh, so it is zeroed */

    if (!run.is_program && heap_size + size > MOST_FOR_A_TEST)
        reach_limit("Out of memory: over 64 MB were allocated, far more than any test needs.");
    size_t from = heap_size / 8;
    char *address = carve(HEAP, &heap_size, alignment, size);
    size_t first = (size_t)(address - (char *)START_OF(HEAP)) / 8;
    reserve(HEAP_STATES, heap_size / 8 + 1);
    memset(STATES + from, 0, heap_size / 8 + 1 - from);
    memset(STATES + first, 8, size / 8);
    STATES[first + size / 8] = (uint8_t)(size % 8);
    mark_as_set(address, size);
    newest = header_of(address);
    spend(4 + (int64_t)(size / 64));
    return memset(address, fill, size);
}

static void *allocate_unset(size_t alignment, size_t size, hook_site at)
{
    void *address = allocate(alignment, size, POISON);
    leave_unset(address, size, at);
    return address;
}

static header *block_near(uintptr_t address)
{
    header *owner = newest;
    while (owner->previous != NULL && address < (uintptr_t)(owner + 1) - GAP / 4)
        owner = owner->previous;
    return owner;
}

const void **origin_of(uintptr_t address)
{
    return &block_near(address)->origin;
}

static _Noreturn void fail_on_heap(operation op, uintptr_t address, size_t size,
                                   const hook_site *at)
{
    const header *owner = block_near(address);
    step about = {.other = owner->freed_by, .number = (int64_t)owner->size, .at = *at};
    about.text = op == READ || op == LOAD ? "reads" : "writes";
    if (owner->freed_by != NULL)
        fail_at_step(FAIL_MEMORY, about, "%m %s memory that %t has freed (use after free).");
    fail_at_step(FAIL_MEMORY, about,
                 address + size > (uintptr_t)(owner + 1) + owner->size
                     ? "%m %s past the end of a block of %n bytes (overrun)."
                     : "%m %s before the start of a block of %n bytes (underrun).");
}

void check_heap(operation op, uintptr_t address, size_t size, const hook_site *at)
{
    size_t start = address - (uintptr_t)START_OF(HEAP);
    if (start >= REGION_SIZE || newest == NULL)
        return;
    size_t last = start + size - 1;
    if (last >= heap_size || last < start)
        fail_on_heap(op, address, size, at);
    for (size_t i = start / 8; i < last / 8; i++)
        if (STATES[i] != 8)
            fail_on_heap(op, address, size, at);
    if (STATES[last / 8] == FREED || last % 8 >= STATES[last / 8])
        fail_on_heap(op, address, size, at);
    watch_unset_heap(op, address, size, at);
}

bool is_freed(uintptr_t address)
{
    size_t start = address - (uintptr_t)START_OF(HEAP);
    return start < heap_size && STATES[start / 8] == FREED;
}

static bool is_a_block(const void *address)
{
    size_t start = (uintptr_t)address - (uintptr_t)START_OF(HEAP);
    return start >= GAP && start <= heap_size && start % 16 == 0 && STATES[start / 8 - 1] == 0 &&
           (STATES[start / 8] != 0 || block_near((uintptr_t)address) == header_of(address));
}

void free_block(void *address, hook_site at)
{
    if (address == NULL || me == NULL ||
        (uintptr_t)address - (uintptr_t)START_OF(OWN_HEAP) < REGION_SIZE)
        return;
    finish_write(); /* while its value is still there */
    if (!is_a_block(address))
        fail_at_step(FAIL_MEMORY, (step){.at = at}, "%m frees a pointer that malloc did not give.");
    header *freed = header_of(address);
    if (freed->freed_by != NULL)
        fail_at_step(FAIL_MEMORY, (step){.other = freed->freed_by, .at = at},
                     "%m frees a block that %t has already freed (double free).");
    if (run.is_traced && is_tested_code(at.code) && !is_alone(me))
        trace_access(FREE, address, 0, at);
    watch_access(FREE, (uintptr_t)address, freed->size, &at);
    freed->freed_by = me;
    size_t first = ((uintptr_t)address - (uintptr_t)START_OF(HEAP)) / 8;
    memset(STATES + first, FREED, (freed->size + 7) / 8);
    memset(address, POISON, freed->size);
}

/* NOLINTBEGIN: the C library's headers have other names for the parameters */
void *malloc(size_t size)
{
    return allocate_unset(0, size, HERE_IN_PROGRAM);
}

void *calloc(size_t count, size_t size)
{
    return allocate(0, size != 0 && count > SIZE_MAX / size ? SIZE_MAX : count * size, 0);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    if (alignment == 0 || (alignment & (alignment - 1)) != 0 || size % alignment != 0)
        doubt_that("asks for an alignment or a size that some systems refuse", HERE_IN_PROGRAM);
    return allocate_unset(alignment, size, HERE_IN_PROGRAM);
}

void *memalign(size_t alignment, size_t size)
{
    return allocate_unset(alignment, size, HERE_IN_PROGRAM);
}

int posix_memalign(void **address, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0)
        return EINVAL;
    check_access(WRITE, address, sizeof *address, HERE_IN_PROGRAM);
    void *given = allocate_unset(alignment, size, HERE_IN_PROGRAM);
    if (given == NULL)
        return ENOMEM;
    *address = given;
    return 0;
}

size_t malloc_usable_size(void *address)
{
    doubt_that("asks for the size of a block, which the C library may round up", HERE_IN_PROGRAM);
    return address == NULL ? 0 : header_of(address)->size;
}

void free(void *address)
{
    hook_site at = HERE_IN_PROGRAM;
    if (address != NULL && is_tested_code(at.code) && are_steps(ACCESSES) && me->locks_held == 0)
        take_step((step){.op = FREE, .number = (intptr_t)address, .at = at});
    free_block(address, at);
}

void *realloc(void *old, size_t size)
{
    if (old != NULL && size == 0) { /* as in glibc */
        free_block(old, HERE_IN_PROGRAM);
        return NULL;
    }
    void *address = allocate_unset(0, size, HERE_IN_PROGRAM);
    if (address != NULL && old != NULL) {
        size_t old_size = header_of(old)->size;
        memcpy(address, old, old_size < size ? old_size : size);
        keep_unset(address, old, old_size < size ? old_size : size);
        free_block(old, HERE_IN_PROGRAM);
    }
    return address;
}
/* NOLINTEND */

/* A real mapping would outlast a run that is abandoned, so these come from the heap as well. */
MODELLED(void *, mmap,
         (void *address, size_t size, int protection, int flags, int file, off_t offset))
{
    (void)address;
    if ((flags & MAP_FIXED) || ((flags & MAP_SHARED) && (protection & PROT_WRITE) && file >= 0))
        refuse_call("mmap in this way", __builtin_return_address(0));
    if (!(flags & MAP_ANONYMOUS))
        use_shared_state(USE_FILE, HERE_IN_PROGRAM);
    if (!(flags & MAP_ANONYMOUS) && (flags & MAP_SHARED))
        only_pretend(CALLER);
    if (!(flags & MAP_ANONYMOUS) || !(protection & PROT_WRITE))
        doubt_that("maps memory, and gets a plain copy in its place", HERE_IN_PROGRAM);
    void *pages = allocate(PAGE, (size + PAGE - 1) & -PAGE, 0);
    bool is_filled =
        pages != NULL && ((flags & MAP_ANONYMOUS) || pread(file, pages, size, offset) >= 0);
    return is_filled ? pages : MAP_FAILED;
}

MODELLED(int, munmap, (void *address, size_t size))
{
    if (is_a_block(address) && header_of(address)->size < size + PAGE)
        free_block(address, HERE_IN_PROGRAM);
    else
        doubt_that("unmaps a part of a mapping, which the explorer keeps", HERE_IN_PROGRAM);
    return 0;
}
