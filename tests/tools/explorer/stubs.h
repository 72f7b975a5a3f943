/* What check/link.sh puts in place of each call that is neither exact nor private. It must be
 * compiled with -O2, so that the real call is a jump: then every argument and the result pass
 * through as they are, and one stub serves every prototype. */
void refuse_call(const char *name, const void *code);
void before_unseen_call(const char *name, const void *code, const void *frame);
void before_inexact_call(const char *name, const void *code, const void *frame);

#define REFUSED(name)                                                                              \
    void stub_##name(void)                                                                         \
    {                                                                                              \
        refuse_call(#name, __builtin_return_address(0));                                           \
    }

/* All the registers that can hold an argument. */
#ifdef __aarch64__
#define WORDS(T) T a, T b, T c, T d, T e, T f, T g, T h
#else
#define WORDS(T) T a, T b, T c, T d, T e, T f
#endif
#define REALS(T) T q, T r, T s, T t, T u, T v, T w, T x

#define STUB(name, before, real)                                                                   \
    long real_##name(long, ...) __asm__(real);                                                     \
    long stub_##name(WORDS(long), REALS(double))                                                   \
    {                                                                                              \
        before(#name, __builtin_return_address(0), __builtin_frame_address(0));                    \
        return real_##name(WORDS(), REALS());                                                      \
    }
#define SHARED(name) STUB(name, before_unseen_call, #name)
#define INEXACT(name) STUB(name, before_inexact_call, "model_" #name)
