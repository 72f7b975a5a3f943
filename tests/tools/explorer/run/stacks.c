/* Local variables. A function's return ends them, as free ends a block. */
#include "run.h"

#include <errno.h>

#define MAX_RETURNS 64
#define ADDED_TO_A_FRAME 48       /* bytes at most, by the calls that the explorer's build adds */
#define ROOM_FOR_CALLS (32 << 10) /* bytes that the C library may need, as printf does */

/* At this moment, nothing on the stack below `top` was in use. */
typedef struct {
    uintptr_t top;
    const void *code;
    uint32_t moment;
} past_return;

typedef struct {
    uintptr_t lowest_shared; /* that another thread has used */
    uintptr_t limit;         /* of a stack as small as the program asked for */
    uintptr_t safe_limit;    /* leaves room for what else a real stack holds */
    uintptr_t first_frame;   /* the top of the tested code's outermost */
    int depth, return_count;
    past_return returns[MAX_RETURNS]; /* each is later and lower than the one before */
} stack;

#define STACK_OF(t) ((stack *)START_OF(STACKS) + NUMBER_OF(t))

static bool main_has_returned;

/* Other threads may still run, and a real program would have ended by then. But not while it is in
 * an exit handler. */
static bool outlasts_its_return(const thread *owner)
{
    return main_has_returned && owner == world->threads && !is_in_exit_handler;
}

void begin_stack(const thread *t)
{
    reserve(STACKS, ((size_t)NUMBER_OF(t) + 1) * sizeof(stack));
    stack *begun = STACK_OF(t);
    size_t size = stack_size_of(t);
    begun->lowest_shared = UINTPTR_MAX;
    if (t == world->threads)
        size += ROOM_FOR_EXIT;
    begun->limit = size < STACK_SLOT ? (uintptr_t)top_of_stack(t) - size : 0;
    begun->safe_limit = begun->limit;
    if (run.is_program) /* a test may ask for the smallest stack on purpose */
        begun->safe_limit += ROOM_FOR_CALLS + size_of_thread_locals();
    begun->depth = begun->return_count = 0;
    begun->first_frame = 0;
    begin_lending(t);
}

bool is_tested_local(const thread *owner, uintptr_t address)
{
    return owner->next.op != START && address < STACK_OF(owner)->first_frame;
}

static _Noreturn void fail_on_stack(operation op, thread *owner, const hook_site *at,
                                    const char *wording)
{
    const char *verb = op == READ || op == LOAD ? "reads" : "writes";
    fail_at_step(FAIL_MEMORY, (step){.other = owner, .text = verb, .at = *at}, wording);
}

static void check_room(const hook_site *at)
{
    const stack *own = STACK_OF(me);
    if ((uintptr_t)at->frame >= own->safe_limit)
        return;
    if ((uintptr_t)at->frame + (uintptr_t)own->depth * ADDED_TO_A_FRAME < own->limit)
        fail_at_step(FAIL_CRASH, (step){.number = (int64_t)stack_size_of(me), .at = *at},
                     "%m overflows its stack of %n bytes.");
    doubt_that("nearly fills its stack, and may overflow it", *at);
}

void check_own_stack(operation op, uintptr_t address, const hook_site *at)
{
    if (address < (uintptr_t)at->frame && !outlasts_its_return(me))
        fail_on_stack(op, me, at, "%m %s a local variable of a function that has returned.");
    check_room(at);
}

void check_others_stack(operation op, uintptr_t address, thread *owner, const hook_site *at)
{
    if (owner->ended)
        fail_on_stack(op, owner, at, "%m %s the stack of %t, which has ended.");
    if ((address - (uintptr_t)&errno) % STACK_SLOT < sizeof errno)
        doubt_that("uses the errno of another thread, which the C library sets unseen", *at);
    uintptr_t frame = (uintptr_t)owner->next.at.frame;
    if (address < frame && owner_of_stack(frame) == owner && !outlasts_its_return(owner))
        fail_on_stack(op, owner, at,
                      "%m %s a local variable of %t, in a function that has returned.");

    /* A newer variable may lie there now. If so, its address was handed over after the return. */
    stack *used = STACK_OF(owner);
    int count = used->return_count;
    while (count > 0 && used->returns[count - 1].top <= address)
        count--;
    if (count > 0)
        compare_with_return(owner, used->returns[count - 1].moment, used->returns[count - 1].code,
                            op, at);
    if (address < used->lowest_shared)
        used->lowest_shared = address;
}

/* Whatever other threads did there must have come first. */
static void end_locals(operation op, uintptr_t top, const hook_site *at)
{
    stack *own = STACK_OF(me);
    if (own->lowest_shared < top) {
        watch_access(op, own->lowest_shared, top - own->lowest_shared, at);
        own->lowest_shared = top;
    }
}

void end_stack(void)
{
    if (run.is_program && me != world->threads && !has_proper_start(me))
        doubt_that("starts a thread in the C library, or in a function of the wrong type",
                   (hook_site){.code = me->started_at});
    uintptr_t above_thread_locals = FIRST_STACK + (uintptr_t)(NUMBER_OF(me) + 1) * STACK_SLOT;
    end_locals(END, above_thread_locals, &me->next.at);
}

/* NOLINTBEGIN: the names are the compiler's */
void __tsan_func_entry(void);
void __tsan_func_entry(void)
{
    if (me == NULL)
        return;
    uintptr_t top = (uintptr_t)__builtin_frame_address(1);
    if (STACK_OF(me)->depth++ == 0)
        STACK_OF(me)->first_frame = top;
    check_function(&HERE_IN_PROGRAM, top);
    check_room(&HERE_IN_PROGRAM);
}

void __tsan_func_exit(void);
void __tsan_func_exit(void)
{
    if (me == NULL)
        return;
    stack *own = STACK_OF(me);
    own->depth--;
    /* The locals lie below the frame's pointer: on Arm, because the build protects the stack.
     * Those of main last until the program has ended. */
    void *const *frame = __builtin_frame_address(1);
    if (me == world->threads && own->depth == 0 && start_of_main != NULL && !is_exiting) {
        main_has_returned = true;
        return;
    }
    past_return now = {(uintptr_t)frame, __builtin_return_address(0), this_moment()};
    end_lending((uintptr_t)__builtin_frame_address(0), now.top);
    end_locals(RETURN, now.top, &HERE_IN_PROGRAM);
    int count = own->return_count;
    while (count == MAX_RETURNS || (count > 0 && own->returns[count - 1].top <= now.top))
        count--;
    own->returns[count] = now;
    own->return_count = count + 1;
}
/* NOLINTEND */
