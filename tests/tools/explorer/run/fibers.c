/* Threads that take turns on one real thread, which is far faster than asking the kernel.
 *
 * A fiber has its own stack, and its own thread-locals, errno and pthread_self. Those three are
 * all found through one register, the thread pointer. So a real thread is started once on each
 * stack, only to have the C library set that memory up, and a switch changes the register too.
 *
 * Under gdb the threads stay real, and pass a baton, so that gdb can list them. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE /* it forbids a longjmp to another stack */
#include "run.h"

#include <errno.h>
#include <link.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MEGABYTE ((size_t)1 << 20)
#define DEFAULT_STACK (8 * MEGABYTE)
#define TESTS_STACK (2 * MEGABYTE) /* enough for any test, and a grader limits the total */
#define IMPOSSIBLE_STACK ((size_t)1 << 46)

typedef struct {
    jmp_buf resume;
    bool has_begun;
    void *thread_pointer;
    pthread_t id;
    atomic_long kernel_id;
    char *top;
    size_t mapped, size_asked;
    sem_t baton;
} fiber;

#define FIBER_OF(t) ((fiber *)START_OF(FIBERS) + NUMBER_OF(t))

const bool threads_are_real = false;

KEPT static fiber host; /* the real thread, which runs the search */
KEPT static thread *beginning;

/* The program's thread-locals: their first values, and where they are, counted from `me`. */
KEPT static struct {
    const void *image;
    size_t image_size, size, alignment;
    ptrdiff_t offset;
} locals;

/* ---- The three things that C cannot say ---- */

#if defined __x86_64__
KEPT static bool can_write_fs;

static void *get_thread_pointer(void)
{
    void *pointer;
    __asm__ volatile("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

static void set_thread_pointer(void *pointer)
{
    if (can_write_fs)
        __asm__ volatile("wrfsbase %0" : : "r"(pointer) : "memory");
    else
        syscall(SYS_arch_prctl, 0x1002 /* ARCH_SET_FS */, pointer);
}

#define CALL_ON_STACK "mov %0, %%rsp; xor %%ebp, %%ebp; call *%1"
#elif defined __aarch64__
static void *get_thread_pointer(void)
{
    void *pointer;
    __asm__ volatile("mrs %0, tpidr_el0" : "=r"(pointer));
    return pointer;
}

static void set_thread_pointer(void *pointer)
{
    __asm__ volatile("msr tpidr_el0, %0" : : "r"(pointer) : "memory");
}

#define CALL_ON_STACK "mov sp, %0; mov x29, xzr; blr %1"
#else
#error "The explorer needs an x86-64 or a 64-bit Arm processor."
#endif

/* ---- Switching ---- */

static void begin_fiber(void)
{
    char *own = (char *)((uintptr_t)&me + (uintptr_t)locals.offset); /* NOLINT */
    memcpy(own, locals.image, locals.image_size);
    memset(own + locals.image_size, 0, locals.size - locals.image_size);
    __asm__ volatile("" : : : "memory"); /* `me` was among them */
    errno = 0;
    run_thread(beginning);
    end_thread();
}

static _Noreturn void resume(fiber *next)
{
    set_thread_pointer(next->thread_pointer);
    if (next->has_begun)
        _longjmp(next->resume, 1);
    next->has_begun = true;
    __asm__ volatile(CALL_ON_STACK : : "r"(next->top), "r"(begin_fiber) : "memory");
    __builtin_unreachable();
}

static void wait_for_baton(fiber *self)
{
    while (sem_wait(&self->baton) != 0)
        continue;
}

static void switch_fibers(fiber *from, fiber *to)
{
    if (run.in_debugger) {
        sem_post(&to->baton);
        wait_for_baton(from);
    } else if (_setjmp(from->resume) == 0) {
        resume(to);
    }
}

void switch_to(thread *next)
{
    beginning = next;
    switch_fibers(FIBER_OF(me), FIBER_OF(next));
}

void run_fibers(void)
{
    pthread_t id;
    launch_thread(world->threads, &id, NULL);
    beginning = world->threads;
    switch_fibers(&host, FIBER_OF(beginning));
}

void leave_fibers(void)
{
    resume(&host);
}

/* ---- Stacks ---- */

static void *set_up_fiber(void *arg)
{
    thread *self = arg;
    fiber *own = FIBER_OF(self);
    own->thread_pointer = get_thread_pointer();
    own->top = (char *)__builtin_frame_address(0);
    if (run.in_debugger) {
        wait_for_baton(own);
        run_thread(self);
        end_thread();
    }
    /* Stacks that all began at the same offset would compete for the same lines of the cache. */
    own->top -= (uintptr_t)own->top % 64 + (size_t)(NUMBER_OF(self) % 8 * 448);
    own->kernel_id = syscall(SYS_gettid);
    return NULL;
}

/* Not with a join, in which musl frees the thread-locals. */
static void wait_until_gone(const fiber *made)
{
    int programs_errno = errno;
    while (made->kernel_id == 0 || syscall(SYS_tgkill, getpid(), made->kernel_id, 0) == 0)
        sched_yield();
    errno = programs_errno;
}

static void make_fiber(thread *t, uintptr_t end)
{
    fiber *made = FIBER_OF(t);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, (void *)(end - made->mapped), made->mapped); /* NOLINT */
    sem_init(&made->baton, 0, 0);
    is_own_allocation = true;
    void *own_pointer = get_thread_pointer();
    if (!run.in_debugger) /* the C library knows that a fiber's real thread has ended */
        set_thread_pointer(host.thread_pointer);
    int error = pthread_create(&made->id, &attributes, set_up_fiber, t);
    set_thread_pointer(own_pointer);
    if (error != 0)
        fail_as(NOT_CHECKED, "The system refused to start another thread.");
    if (!run.in_debugger)
        wait_until_gone(made);
    is_own_allocation = false;
}

void thread_added(thread *added)
{
    reserve(FIBERS, ((size_t)NUMBER_OF(added) + 1) * sizeof(fiber));
    FIBER_OF(added)->has_begun = false;
    inherit_traits(added);
}

int launch_thread(thread *launched, pthread_t *id, const pthread_attr_t *attributes)
{
    fiber *own = FIBER_OF(launched);
    own->size_asked = 0;
    if (attributes != NULL)
        pthread_attr_getstacksize(attributes, &own->size_asked);
    if (own->size_asked > LARGEST_STACK && run.is_program)
        add_doubt((doubt){.code = launched->started_at,
                          .what = "asks for a stack that a system may refuse"});
    if (own->size_asked >= IMPOSSIBLE_STACK)
        return EAGAIN;

    /* The explorer's frames are larger. stacks.c holds a thread to the size that was asked for. */
    size_t size = 3 * (own->size_asked > DEFAULT_STACK ? own->size_asked : DEFAULT_STACK);
    size = ((run.is_program ? size : TESTS_STACK) + locals.size + MEGABYTE - 1) & -MEGABYTE;
    if (size >= STACK_SLOT)
        size = STACK_SLOT - MEGABYTE;
    uintptr_t end = FIRST_STACK + (uintptr_t)(NUMBER_OF(launched) + 1) * STACK_SLOT;
    if (size > own->mapped) {
        map_at(end - size, size - own->mapped);
        own->mapped = size;
    }
    if (own->id == 0)
        make_fiber(launched, end);
    *id = own->id;
    return 0;
}

const char *top_of_stack(const thread *t)
{
    return FIBER_OF(t)->top;
}

size_t stack_size_of(const thread *t)
{
    return FIBER_OF(t)->size_asked > 0 ? FIBER_OF(t)->size_asked : DEFAULT_STACK;
}

size_t size_of_thread_locals(void)
{
    return locals.size + 3 * locals.alignment; /* glibc rounds up three times */
}

static int find_locals(struct dl_phdr_info *program, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (const ElfW(Phdr) *part = program->dlpi_phdr;
         part < program->dlpi_phdr + program->dlpi_phnum; part++) {
        if (part->p_type != PT_TLS)
            continue;
        locals.image = (const void *)(program->dlpi_addr + part->p_vaddr); /* NOLINT */
        locals.image_size = part->p_filesz;
        locals.size = part->p_memsz;
        locals.alignment = part->p_align;
        locals.offset = (char *)program->dlpi_tls_data - (char *)&me;
    }
    return 1; /* the program itself comes first, and is the only one wanted */
}

void prepare_fibers(void)
{
#ifdef __x86_64__
    can_write_fs = (getauxval(AT_HWCAP2) & 2) != 0; /* Linux 5.9 and later */
#endif
    host.thread_pointer = get_thread_pointer();
    host.has_begun = true;
    sem_init(&host.baton, 0, 0);
    dl_iterate_phdr(find_locals, NULL);
}
