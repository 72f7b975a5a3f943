/* Two hints to the processor. Neither changes what a program does, only how long it takes. */
#ifndef PROCESSOR_H
#define PROCESSOR_H

/* Spends a few nanoseconds without touching memory. */
static inline void pause_processor(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __asm__ volatile("pause");
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#else
    __asm__ volatile(""); /* only keeps the compiler from deleting the caller's loop */
#endif
}

/* Starts to take a cache line from the other cores, so that a write to it will not have to wait. */
static inline void prefetch_for_writing(const void *address)
{
#if defined(__x86_64__)
    /* Without a special flag, the builtin would fetch it for reading, which gains nothing. */
    __asm__("prefetchw %0" : : "m"(*(const char *)address));
#else
    __builtin_prefetch(address, 1);
#endif
}

#endif
