/* Atomic operations and fences. Only one thread runs at a time, so plain code is atomic here, and
 * a load always sees the last store. The memory order decides only what counts as a data race. */
#include "run.h"

#include <stdatomic.h>

/* What a fence has released, for later relaxed stores to carry; and what relaxed loads have
 * brought, for a later fence to acquire. */
static _Thread_local order fenced, brought;

static bool acquires(int how)
{
    return how != memory_order_relaxed && how != memory_order_release;
}

static bool releases(int how)
{
    return how >= memory_order_release;
}

/* A test's own atomics are only its bookkeeping: they are not steps, and order nothing. */
static void begin(operation op, const volatile void *address, size_t size, const hook_site *at)
{
    if (me == NULL)
        return;
    if (is_tested_code(at->code) && !is_alone(me))
        take_step((step){.op = op, .number = (intptr_t)address, .at = *at});
    check_address(op, (uintptr_t)address, size, at);
    if ((uintptr_t)address % size != 0 || size > sizeof(int64_t))
        doubt_that("uses an atomic variable that is not aligned, or has over 8 bytes", *at);
}

static void finish(const step *done, size_t size, int how, int64_t before, int64_t after)
{
    if (me == NULL)
        return;
    uintptr_t address = (uintptr_t)done->number;
    bool writes = done->op == STORE || done->op == UPDATE;
    if (!is_tested_code(done->at.code)) {
        watch_access(before != after ? STORE : LOAD, address, size, &done->at);
        return;
    }
    if (before != after)
        make_progress();
    how &= 7; /* gcc's __sync functions set a higher bit */
    run.last.has_weak_orders |= how != memory_order_seq_cst && !others_are_gone();
    record(*done);
    trace_values(before, after);

    order *carried = order_of_atomic(address);
    if (done->op != STORE && acquires(how))
        take_order(carried);
    else if (done->op != STORE)
        merge_order(&brought, *carried);
    watch_access(writes ? STORE : LOAD, address, size, &done->at);
    /* What earlier stores released is passed on by an update, and by a store of the same thread. */
    if (writes && take_over_atomic(address) && done->op == STORE)
        clear_order(carried);
    if (writes && releases(how))
        give_order(carried);
    else if (writes)
        merge_order(carried, fenced);
}

static bool fails_for_no_reason(hook_site at)
{
    if (me == NULL || !is_tested_code(at.code))
        return false;
    me->next.at = at; /* a thread that is alone has taken no step */
    return choose(WHETHER_TO_SWAP, &me, 2) == 1;
}

/* NOLINTBEGIN: the names are the compiler's */
#define HOOK(type, name, parameters)                                                               \
    type __tsan_atomic##name parameters;                                                           \
    type __tsan_atomic##name parameters

HOOK(void, _thread_fence, (int how))
{
    if (acquires(how & 7))
        take_order(&brought);
    if (releases(how & 7))
        give_order(&fenced);
}

HOOK(void, _signal_fence, (void))
{
}

#define DONE(operation) (&(step){.op = operation, .number = (intptr_t)at, .at = HERE_IN_PROGRAM})

#define WRITER(T, name, op, result)                                                                \
    HOOK(T, name, (T * at, T value, int how))                                                      \
    {                                                                                              \
        begin(op, at, sizeof(T), &HERE_IN_PROGRAM);                                                \
        T old = *at;                                                                               \
        *at = (T)(result);                                                                         \
        finish(DONE(op), sizeof(T), how, (int64_t)old, (int64_t)*at);                              \
        return old;                                                                                \
    }

/* Leaves the value that it found in `old`, and the outcome in `swaps`. */
#define SWAP(T, expected, is_weak)                                                                 \
    begin(UPDATE, at, sizeof(T), &HERE_IN_PROGRAM);                                                \
    T old = *at;                                                                                   \
    bool swaps = old == (expected) && !(is_weak && fails_for_no_reason(HERE_IN_PROGRAM));          \
    *at = swaps ? value : old;                                                                     \
    finish(DONE(swaps ? UPDATE : FAIL_TO_SWAP), sizeof(T), swaps ? how : otherwise, (int64_t)old,  \
           (int64_t)*at)

#define COMPARER(T, name, is_weak)                                                                 \
    HOOK(int, name, (T * at, T * expected, T value, int how, int otherwise))                       \
    {                                                                                              \
        touch(READ, expected, sizeof(T), &HERE_IN_PROGRAM); /* first: the swap may hand it over */ \
        T wanted = *expected;                                                                      \
        SWAP(T, wanted, is_weak);                                                                  \
        if (swaps)                                                                                 \
            return true;                                                                           \
        check_access(WRITE, expected, sizeof(T), HERE_IN_PROGRAM);                                 \
        *expected = old;                                                                           \
        return false;                                                                              \
    }

/* T is signed, for the report's sake. Sums are made in U, where they may wrap round. */
#define ATOMICS(bits, T, U)                                                                        \
    HOOK(T, bits##_load, (T * at, int how))                                                        \
    {                                                                                              \
        begin(LOAD, at, sizeof(T), &HERE_IN_PROGRAM);                                              \
        finish(DONE(LOAD), sizeof(T), how, (int64_t)*at, (int64_t)*at);                            \
        return *at;                                                                                \
    }                                                                                              \
    HOOK(T, bits##_compare_exchange_val, (T * at, T expected, T value, int how, int otherwise))    \
    {                                                                                              \
        SWAP(T, expected, false);                                                                  \
        return old;                                                                                \
    }                                                                                              \
    COMPARER(T, bits##_compare_exchange_strong, false)                                             \
    COMPARER(T, bits##_compare_exchange_weak, true)                                                \
    WRITER(T, bits##_store, STORE, value)                                                          \
    WRITER(T, bits##_exchange, UPDATE, value)                                                      \
    WRITER(T, bits##_fetch_add, UPDATE, (U)old + (U)value)                                         \
    WRITER(T, bits##_fetch_sub, UPDATE, (U)old - (U)value)                                         \
    WRITER(T, bits##_fetch_and, UPDATE, (old & value))                                             \
    WRITER(T, bits##_fetch_nand, UPDATE, ~(old & value))                                           \
    WRITER(T, bits##_fetch_or, UPDATE, old | value)                                                \
    WRITER(T, bits##_fetch_xor, UPDATE, old ^ value)

ATOMICS(8, int8_t, uint8_t)
ATOMICS(16, int16_t, uint16_t)
ATOMICS(32, int32_t, uint32_t)
ATOMICS(64, int64_t, uint64_t)
ATOMICS(128, __int128_t, __uint128_t)
/* NOLINTEND */
