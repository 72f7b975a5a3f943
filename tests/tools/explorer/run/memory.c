/* Reads and writes. With -fsanitize=thread, the compiler puts a call before each one, and the
 * explorer answers those calls in ThreadSanitizer's place. */
#include "run.h"

void check_address(operation op, uintptr_t address, size_t size, const hook_site *at)
{
    run.last.last_seen = at->code;
    spend(1 + (int64_t)(size / 8));
    if (op != READ && op != LOAD && address == (uintptr_t)&stdout)
        doubt_that("sets stdout, which printf reads unseen", *at);
    if (address >> 56 != 0)
        check_pointer_is_set(address, at);
    thread *owner = owner_of_stack(address);
    if (owner == NULL)
        check_heap(op, address, size, at);
    else if (owner != me)
        check_others_stack(op, address, owner, at);
    bool may_be_a_copy =
        run.is_program && size >= sizeof(int) && address >= (uintptr_t)START_OF(HEAP);
    if (owner != NULL || may_be_a_copy)
        watch_unset_local(op, address, size, at);
    if (run.is_program || owner != NULL || (op != READ && size >= sizeof address))
        watch_pointers(op, address, size, at);
    if (op == WRITE && (owner != me || address >= (uintptr_t)top_of_stack(me))) /* thread-locals */
        make_progress();
}

/* The model keeps their state elsewhere. Their own bytes hold a number, and then POISON. */
static void watch_objects(uintptr_t address, size_t size, const hook_site *at)
{
    const uint32_t *word = (const uint32_t *)(address & -sizeof *word); /* NOLINT */
    for (; (uintptr_t)word < address + size; word++)
        if (*word == POISON * 0x01010101U || known_object(word) != NULL)
            doubt_that("reads or makes a copy of a lock or a similar object", *at);
}

void check_access(operation op, const volatile void *address, size_t size, hook_site at)
{
    if (me == NULL || size == 0)
        return;
    check_address(op, (uintptr_t)address, size, &at);
    watch_access(op, (uintptr_t)address, size, &at);
    if (op == READ && run.is_program &&
        size > 1) /* the model itself reads an object's first byte */
        watch_objects((uintptr_t)address, size, &at);
}

/* Under a lock, an access is never a step: a thread that keeps the rules cannot see it happen. */
void touch(operation op, const volatile void *address, size_t size, const hook_site *at)
{
    if (me == NULL || size == 0)
        return;
    bool is_own = owner_of_stack((uintptr_t)address) == me;
    if (is_own)
        check_own_stack(op, (uintptr_t)address, at);
    bool is_unlocked = me->locks_held == 0 && is_tested_code(at->code);
    if ((run.steps & ACCESSES) && is_unlocked && !is_own && !is_alone(me))
        take_step((step){.op = op, .number = (intptr_t)address, .at = *at});
    if (run.is_traced && is_tested_code(at->code)) {
        catch_up_trace();
        if (is_unlocked && (run.is_program ? world->now.threads > 1 : !is_alone(me)))
            trace_access(op, address, size, *at);
    }
    check_address(op, (uintptr_t)address, size, at);
    watch_access(op, (uintptr_t)address, size, at);
    if (op == READ && run.is_program)
        watch_objects((uintptr_t)address, size, at);
}

/* NOLINTBEGIN: the names are the compiler's */
#define HOOK(name, parameters)                                                                     \
    void __##name parameters;                                                                      \
    void __##name parameters

HOOK(tsan_init, (void))
{
}

#define PLAIN(name, op, bytes)                                                                     \
    HOOK(tsan_##name##bytes, (void *address))                                                      \
    {                                                                                              \
        touch(op, address, bytes, &HERE_IN_PROGRAM);                                               \
    }
#define PLAIN_OF_SIZE(bytes)                                                                       \
    PLAIN(read, READ, bytes)                                                                       \
    PLAIN(write, WRITE, bytes)                                                                     \
    PLAIN(unaligned_read, READ, bytes)                                                             \
    PLAIN(unaligned_write, WRITE, bytes)

PLAIN_OF_SIZE(1)
PLAIN_OF_SIZE(2)
PLAIN_OF_SIZE(4)
PLAIN_OF_SIZE(8)
PLAIN_OF_SIZE(16)

HOOK(tsan_read_range, (void *address, size_t size))
{
    touch(READ, address, size, &HERE_IN_PROGRAM);
}

HOOK(tsan_write_range, (void *address, size_t size))
{
    touch(WRITE, address, size, &HERE_IN_PROGRAM);
}

/* With -fsanitize=bounds, for an array whose length the compiler knows. */
HOOK(ubsan_handle_out_of_bounds, (void *about, intptr_t index))
{
    (void)about;
    fail_at_step(FAIL_MEMORY, (step){.number = (int)index, .at = HERE_IN_PROGRAM},
                 "%m uses index %n, which is outside the array.");
}
/* NOLINTEND */
