"""The explorer finds each kind of fault in a small program, and passes its correct twin."""

import os
import re
import signal
import subprocess
import time
import unittest

from course.results import check
from course.tests.copy_of_course import ENVIRONMENT, ROOT, scratch, write

PREAMBLE = """
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
pthread_mutex_t a = PTHREAD_MUTEX_INITIALIZER, b = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t c = PTHREAD_COND_INITIALIZER;
int x, y, *p;
atomic_int n;
pthread_t t, u;
#define LOCK(m) pthread_mutex_lock(&m)
#define UNLOCK(m) pthread_mutex_unlock(&m)
#define START(id) pthread_create(&id, NULL, other, NULL)
#define JOIN(id) pthread_join(id, NULL)
"""
SEEN_WHOLE = "every order|reads the clock, which|a model that is not exact"


def run(command, typed=""):
    done = subprocess.run(
        command, cwd=ROOT, env=ENVIRONMENT, input=typed, capture_output=True, text=True, check=False
    )
    return done.returncode, done.stdout + done.stderr


def make(*words, typed=""):
    return run(["make", "-s", *words], typed)


def program_of(other, main, name="p.c"):
    """`other` is the body of a thread's function, after any globals and a bar."""
    declared, _, other = other.rpartition(" | ")
    text = f"{PREAMBLE}{declared}\nvoid *other(void *arg) {{\n{other}\nreturn arg; }}\n"
    return write({name: f"{text}int main(void) {{\n{main}\n}}\n"}, scratch()) / name


class Explorer(unittest.TestCase):
    def explore(self, other, main, *settings):
        return make("explore", f"PROGRAM={program_of(other, main)}", *settings)

    def passes(self, other, main, *settings):
        status, output = self.explore(other, main, *settings)
        self.assertEqual(status, 0, output)
        self.assertRegex(output, r"No failure in \d+ schedule")
        return output

    def is_refused(self, expected, other, main, **settings):
        done = check("explore", {"PROGRAM": str(program_of(other, main))} | settings)
        self.assertEqual((done.status, done.failures), (2, []), done.text)
        self.assertIn(expected, done.text)

    def fails(self, expected, other, main, *settings):
        output = self.explore(other, main, *settings)[1]
        self.assertIn("0 passed, 1 failed", output)
        self.assertRegex(output, expected)
        return output

    def test_lock_order(self):
        main = "START(t); LOCK(a); LOCK(b); UNLOCK(b); UNLOCK(a); JOIN(t);"
        crossed = "LOCK(b); LOCK(a); UNLOCK(a); UNLOCK(b);"
        self.fails(r"other-1 waits for a, which main holds \(p.c:\d+\), and holds b", crossed, main)
        self.passes(crossed, main, "DELAYS=0")
        self.passes("LOCK(a); LOCK(b); UNLOCK(b); UNLOCK(a);", main)

    def test_lost_and_spurious_wake_ups(self):
        other = "LOCK(a); x = 1; pthread_cond_signal(&c); UNLOCK(a);"
        main = "START(t); LOCK(a); %s pthread_cond_wait(&c, &a); assert(x); UNLOCK(a); JOIN(t);"
        self.fails("for no reason", other, main % "if (!x)")
        self.fails("main waits for a signal on c", other, main.replace("assert(x);", "") % "")
        self.passes(other, main % "while (!x)")

    def test_code_that_could_tell_two_spurious_wake_ups_from_one(self):
        other = "LOCK(a); x = 1; pthread_cond_signal(&c); UNLOCK(a);"
        main = "START(t); LOCK(a); %s assert(x); UNLOCK(a); JOIN(t);"
        wait = "pthread_cond_wait(&c, &a);"
        for waits in (
            f"if (!x) {wait} if (!x) {wait}",
            f"for (int i = 0; i < 9 && !x; i++) {wait}",
            f"while (!x && y++ < 9) {wait}",
            f"for (register int i = 0; i < 9 && !x; i++) {wait}",
            f"char big[99999]; for (int i = 0; i < 9 && !x; i++) {wait}",
            f'static char s[9]; while (!x) {{ {wait} strcat(s, "."); }}',
            f"sem_t s; sem_init(&s, 0, 0); while (!x) {{ {wait} sem_post(&s); }}",
        ):
            with self.subTest(waits):
                self.assertIn("more than try again", self.passes(other, main % waits))
        twice = "for (int i = 0; i < 2; i++) if (atomic_compare_exchange_weak(&n, &x, 1)) return 0;"
        self.fails("Exit status", "", twice + "return 1;")
        self.assertIn("made strong", self.passes("", twice + "return 1;", "CC=clang"))
        claim = "int claim(void) { int e = 0; return atomic_compare_exchange_weak(&n, &e, 1); } | "
        self.fails("Assertion", claim, "x = claim(); y = claim(); assert(x || !y);")
        counts_waiters = f"while (!x) {{ y++; int e = {wait} y -= !e; }}"
        for compiler in ("CC=gcc", "CC=clang"):
            self.assertIn("every order", self.passes(other, main % counts_waiters, compiler))

    def test_a_thread_may_start_before_its_id_is_stored(self):
        checks = "LOCK(a); assert(pthread_equal(t, pthread_self())); UNLOCK(a);"
        self.fails("Data race", checks, "START(t); JOIN(t);")
        self.passes(checks, "LOCK(a); START(t); UNLOCK(a); JOIN(t);")

    def test_a_recursive_c11_mutex_must_be_held(self):
        main = "mtx_t m; mtx_init(&m, mtx_recursive); mtx_unlock(&m);"
        self.fails("does not hold", "#include <threads.h>\n | ", main)

    def test_either_waiter_may_be_woken(self):
        self.fails(
            "wakes other-2",
            "LOCK(a); int me = ++x; while (y < me) pthread_cond_wait(&c, &a);"
            "y = 2; pthread_cond_broadcast(&c); UNLOCK(a);",
            "START(t); START(u); LOCK(a); while (x < 2) { UNLOCK(a); sched_yield(); LOCK(a); }"
            "y = 1; pthread_cond_signal(&c); UNLOCK(a); JOIN(t); JOIN(u);",
        )

    def test_timed_wait(self):
        main = (
            "struct timespec end; clock_gettime(CLOCK_REALTIME, &end); %s; LOCK(a);"
            "while (pthread_cond_timedwait(&c, &a, &end) != ETIMEDOUT) {}"
            "UNLOCK(a); assert(time(NULL) >= end.tv_sec);"
        )
        self.passes("", main % "end.tv_sec += 3600")
        self.fails("tv_nsec", "", main % "end.tv_nsec += 2000000")

    def test_a_sleep_orders_nothing(self):
        self.fails(
            r"assert\(n == 1\) is false in main",
            "n = 1;",
            "START(t); sleep(100); assert(n == 1); JOIN(t);",
        )
        self.passes("sleep(100); n = 1;", "START(t); while (!n) usleep(1); JOIN(t);", "DELAYS=2")

    def test_the_time_functions_share_a_buffer(self):
        main = "START(t); START(u); JOIN(t); JOIN(u);"
        for call in ("puts(ctime(&now));", "now = localtime(&now)->tm_sec;"):
            self.fails("Data race", f"time_t now = 0; {call}", main)
            self.passes(f"time_t now = 0; LOCK(a); {call} UNLOCK(a);", main)

    def test_the_c_library_uses_the_memory_that_it_is_given(self):
        shared = '#include <sys/stat.h>\nchar s[40] = "1", *end; time_t now; struct tm date;'
        shared += "double d; struct stat about;"
        main = 'file = tmpfile(); fputs("1 2\\n3 4\\n", file); rewind(file);'
        main += "START(t); START(u); JOIN(t); JOIN(u);"
        for call in (
            'sscanf("1 a 2", "%d %*s %lf", &(int){0}, &d);',
            'fscanf(file, " %1[0-9]", s);',
            "strtol(s, &end, 10);",
            'strtok_r(s, " ", &end);',
            "size_t size = 0; getline(&end, &size, file);",
            "int __xpg_strerror_r(int, char *, size_t); __xpg_strerror_r(EPERM, s, sizeof s);",
            'strftime(s, sizeof s, "%d", &date);',
            "localtime_r(&now, &date);",
            "rand_r((unsigned *)&x);",
            "drand48();",
            "time(&now);",
            'stat(".", &about);',
            'setenv("A", "b", 1);',
            "static int old = 5; atomic_compare_exchange_strong(&n, &old, 0);",
            "erand48((unsigned short *)&now);",
        ):
            with self.subTest(call):
                self.fails("Data race", f"{shared} FILE *file; | {call}", main)
                safe = self.passes(f"{shared} FILE *file; | LOCK(a); {call} UNLOCK(a);", main)
                self.assertRegex(safe, SEEN_WHOLE)
        self.fails("overrun", "", 'sscanf("four", "%s", (char *)malloc(4));')
        self.passes("", 'sscanf("1 abcd", "%hhd %2c %d", (char *)malloc(1), (char *)malloc(2), p);')

    def test_a_call_that_has_no_model(self):
        other = "char s[9], *text; | y = strspn(s, s);"
        output = self.passes(other, "START(t); s[0] = 0; JOIN(t);")
        self.assertRegex(output, r"p.c:\d+ calls strspn, which uses memory")
        self.assertNotIn("every order", output)
        self.fails(
            "DELAYED before it calls ftruncate",
            "assert(lseek(x, 0, SEEK_END) == 1);",
            "x = fileno(tmpfile()); START(t); ftruncate(x, 1); JOIN(t);",
        )
        many = 'asprintf(&text, "%d%d%d%d%d%d%d %.1f %.1Lf", 1, 2, 3, 4, 5, 6, 7, 0.5, 1.5L);'
        many += 'assert(!strcmp(text, "1234567 0.5 1.5") && strtof(text + 8, 0) == 0.5);'
        for compiler in ("CC=gcc", "CC=clang"):
            self.passes(other, many, compiler)

    def test_a_struct_that_a_call_copies(self):
        declared = "struct s { long a, b, c; } g, *q = &g; long use(struct s v) { return v.a; }"
        declared += "struct s make(void) { return (struct s){1, 2, 3}; } | "
        main = "START(t); %s JOIN(t);"
        for compiler in ("CC=gcc", "CC=clang"):
            for copy in ("use(g);", "use(*q);", "q[0] = make();", "__builtin_memset(q, 1, 3);"):
                with self.subTest(copy, compiler=compiler):
                    output = self.explore(declared + copy, main % "g.a = 1;", compiler)[1]
                    self.assertRegex(output, "Data race|tell apart.\n.*\n.*copies shared memory")
            through_locals = declared + "struct s own = *q; use(own); own = make(); *q = own;"
            self.assertIn("every order", self.passes(through_locals, main % "", compiler))
            self.fails("Data race", declared + "bzero(q, 8);", main % "g.a = 1;", compiler)

    def test_the_order_of_calls_on_shared_state_counts(self):
        for before, first, second in (
            ("", "srand(2)", "rand() != 1804289383"),
            ("", "clock()", "clock() > 1"),
            ('x = open("/dev/null", O_WRONLY);', "close(x)", 'write(x, "a", 1) < 0'),
            ("", "close(1)", 'write(1, "a", 1) < 0'),
            ("pthread_key_create(&k, 0);", "pthread_key_delete(k)", "pthread_setspecific(k, &k)"),
            ("", 'sem_open("/s", O_CREAT, 0600, 0)', 'sem_open("/s", 0) != SEM_FAILED'),
        ):
            with self.subTest(first):
                other = f"pthread_key_t k; | assert({second});"
                self.fails("Assertion", other, f"{before} START(t); {first}; JOIN(t);")
                output = self.passes(other, f"{before} {first}; START(t); JOIN(t);")
                self.assertRegex(output, SEEN_WHOLE)

    def test_what_else_a_pass_admits(self):
        both = "START(t); JOIN(t);"
        small = "pthread_attr_t s; pthread_attr_init(&s); pthread_attr_setstacksize(&s, 1 << 17);"
        small += "pthread_create(&t, &s, other, 0); JOIN(t);"
        exits = "int z = 1; p = &z; pthread_key_t k; pthread_key_create(&k, f);"
        exits += "pthread_setspecific(k, &x); pthread_exit(0);"
        returns = "char *f(int i, char j) { char s[9] = {0}, *q = s; return q; }"
        returns += "void g(char *q) { char cover[99] = {0}; y = *q + cover[x]; }"
        covers = "void g(int *q) { int big[9] = {0}; y = *q + big[x]; } void f(void) { int z = 1;"
        rwlock = "pthread_rwlock_t r = PTHREAD_RWLOCK_INITIALIZER; | "
        reads = "pthread_rwlock_rdlock(&r);"
        jumps = "if (!setjmp(j)) longjmp(j, 1);"
        mapped = "#include <sys/mman.h>\n | p = mmap(0, 8192, %s, MAP_PRIVATE + MAP_ANON, -1, 0);"
        for said, other, main in (
            ("reads the clock", "time(0);", both),
            ("asks for its processor", "sched_getcpu();", both),
            ("calls strcasecmp", "", both + "x = strcasecmp((char *)&x, (char *)&y);"),
            ("calls strerror", "strerror(-2);", both),
            ("calls setlocale", "#include <locale.h>\n | setlocale(LC_ALL, 0);", both),
            ("copy of a lock", "LOCK(a); b = a; UNLOCK(a); LOCK(b); UNLOCK(b);", both),
            ("cancels a detached", "", "START(t); pthread_detach(t); pthread_cancel(t);"),
            ("name of another", "", 'START(t); pthread_setname_np(t, "a"); JOIN(t);'),
            ("maps memory", mapped % "PROT_READ", both),
            ("unmaps a part", mapped % "PROT_WRITE" + "munmap(p, 4096);", both),
            ("nearly fills", "_Thread_local char own[99000]; | own[0] = 1;", small),
            ("unjoined", 'puts("done");', "START(t);"),
            ("locks again", rwlock + reads * 2, both),
            (
                "copy of a lock",
                "b = a; LOCK(a); UNLOCK(a); a = b;",
                f"LOCK(a); UNLOCK(a); {both} LOCK(a);",
            ),
            ("calls fopen, .* not exact", 'fclose(fopen("/dev/null", "r"));', both),
            ("inner block", "int *q = &x; { int z = 1; q = &z; } y = *q;", both),
            ("copy of a lock", "", "LOCK(a); b = a; UNLOCK(a); a = b; LOCK(a);"),
            ("older pointer", "void f(void *q) { y = *p; } | " + exits, both),
            ("inner block", "int *q; { int é = 1; q = &é; } y = *q;", both),
            ("older pointer", f"{returns} | char *q = f(1, 2); g(q);", both),
            ("inner block", 'char *q; { char s[] = "a"; q = strstr(s, "a"); } y = *q;', both),
            ("never set", "rand_r(malloc(4));", both),
            ("errno of another", "*p = 1;", "p = &errno;" + both),
            ("bit-fields", "struct { int i : 1, j : 1; } s; | s.i = s.j;", both),
            ("never set", "char *s = realloc(calloc(1, 1), 2); y = s[1];", both),
            ("calls .*timedlock", "struct timespec e; | pthread_mutex_timedlock(&a, &e);", both),
            ("may refuse", "", small.replace("1 << 17", "1L << 39")),
            ("old address", "y = p == &x;", "p = malloc(4); free(p);" + both),
            ("old address or thread id", "", both + "y = t == pthread_self();"),
            ("calls _?setjmp", "#include <setjmp.h>\njmp_buf j; | " + jumps, both),
            ("locks again", rwlock + "pthread_rwlock_wrlock(&r);" * 2, both),
            ("another reader", rwlock + reads, reads + both),
            ("not destroyed", "", "pthread_mutex_init(&a, 0); pthread_mutex_init(&a, 0);"),
            ("calls flockfile", "flockfile(stdout); funlockfile(stdout);", both),
            ("calls atexit", "void f(void) {} | atexit(f);", both),
            (
                "calls pthread_spin_trylock",
                "pthread_spinlock_t s; | pthread_spin_init(&s, 0); pthread_spin_trylock(&s);",
                both,
            ),
            ("built-in", "__attribute__((destructor)) void f(void) {} | ", both),
            ("built-in", 'void f(int) __asm__("g"); void f(int i) { p = &i; } | f(1);', both),
            ("sets stdout", "", "START(t); pthread_join(t, (void **)&stdout);"),
            ("before it sets", "int f(void) {} | f();", both),
            ("copy of a lock", "LOCK(a); y = ((int *)&a)[2]; UNLOCK(a);", both),
            ("inner block", "int *q; { int z$ = 1; q = &z$; } y = *q;", both),
            (
                "inner block",
                "void f(int *q) {} | void (*sem_f)(int *) = f; { int z; sem_f(&z); }",
                both,
            ),
            (
                "older pointer",
                "sem_t s; void *other(void *); void f(void) { int z;"
                "pthread_create(&t, 0, other, &z); sem_wait(&s); }"
                "void g(int *q) { int big[9] = {0}; y = *q + big[x]; } | sem_post(&s);",
                "void *r; sem_init(&s, 0, 0); f(); pthread_join(t, &r); g(r);",
            ),
            ("negative time", "nanosleep(&(struct timespec){-1}, 0);", both),
            ("own thread", "assert(pthread_join(pthread_self(), 0) == EDEADLK);", both),
            ("in the C library", "", 'pthread_create(&t, 0, (void *)puts, ""); JOIN(t);'),
            ("cannot see", 'printf("%Id", 1);', both),
            ("cannot see", 'printf("%.1000f", 1.0);', both),
            ("calls __asprintf", 'char *s; __asprintf(&s, "a");', both),
            ("extension", 'extern const int z __attribute__((alias("a"))); | y = z;', both),
            ("variable-length", "char s[x + 1]; s[0] = 0;", both),
            (
                "older pointer",
                covers + "int *q = &z; memcpy(&p, &q, 4);"
                "memcpy((char *)&p + 4, (char *)&q + 4, 4); } | f(); g(p);",
                both,
            ),
            (
                "older pointer",
                "int **v;" + covers + "*v = &z; v = realloc(v, 16); } | v = malloc(8); f(); g(*v);",
                both,
            ),
            ("cannot see", 'printf("%Lf", 1.0L);', both),
            ("extension", "void free(void *q) {} | ", both),
            ("extension", "y = atomic_load_explicit(&n, 7);", both),
            ("never set", "struct { long a[3]; } *s; | s = malloc(99); s[0] = s[x];", both),
            ("cannot see", 'y = strtol("0x", 0, 0);', both),
            ("prints NULL", 'printf("a%s", (char *)p);', both),
            ("extension", "y = !stdout->_IO_write_ptr;", both),
            ("extension", "y = !(*stdout)._IO_write_ptr;", both),
            ("extension", "\n#ifdef register\n#endif", both),
            (
                "inner block",
                "void f(int *q) {} void (*__sync_f)(int *) = f; | { int z; __sync_f(&z); }",
                both,
            ),
            ("extension", "int __llvm_gcov_n; | ", both),
            ("extension", "\n#ifdef __SSP_STRONG__\n#endif", both),
            ("calls rand", "\n#ifndef TOOL_explore\nrand();\n#endif", both),
            ("written over", "LOCK(a);", both + "memset(&a, 0, sizeof a); LOCK(a);"),
            ("cannot see", 'printf("%zs", L"");', both),
            ("calls bsearch", "bsearch(&x, &y, 1, 1, (void *)strcmp);", both),
            ("calls nan", "#include <math.h>\n | y = nan((char *)&x) > 0;", both),
            ("calls putenv", "", 'pthread_create(&t, 0, (void *)putenv, "A=b"); JOIN(t);'),
            ("a parameter", "void f(long double d) { p = (int *)&d; } | f(1);", both),
            ("built-in", "{ int z = 1; void f(void) { p = &z; } f(); }", both),
        ):
            with self.subTest(said):
                self.assertRegex(self.passes(other, main), f"tell apart.\n.*\n.*{said}")

    def test_a_pool_that_has_assembly(self):
        self.assertIn("has assembly code", make("explore", "STEP=final", "TEST=one_task")[1])

    def test_a_pools_test_may_lock_a_stream(self):
        text = (
            PREAMBLE
            + '#include "tasks.h"\nTEST(f, "", "") { flockfile(stdin); funlockfile(stdin); }'
        )
        status, output = make("explore", "STEP=01", f"SUITE={write({'s.c': text}, scratch())}/s.c")
        self.assertEqual(status, 0, output)

    def test_a_main_that_returns_nothing(self):
        program = write({"p.c": PREAMBLE + "void\nmain(void) { exit(0); }\n"}, scratch()) / "p.c"
        for compiler in ("CC=gcc", "CC=clang"):
            self.assertIn("extension", make("explore", f"PROGRAM={program}", compiler)[1])

    def test_bytes_that_differ_in_a_real_run(self):
        named = 'struct { char name[8]; pthread_mutex_t m; } s = {"12345678"}; | '
        named += "if (p) x = ((char *)p)[1];"
        huge = "pthread_attr_t h; pthread_attr_init(&h); pthread_attr_setstacksize(&h, -99);"
        for said, main in (
            ("copy of a lock", "LOCK(s.m); x = strlen(s.name);"),
            (
                "copy of a lock",
                "LOCK(a); UNLOCK(a); pthread_mutex_destroy(&a); x = ((int *)&a)[2];",
            ),
            ("never set", "pthread_mutexattr_destroy(malloc(8));"),
            ("errno", "p = &errno; START(t); JOIN(t);"),
            ("cannot see", 'printf("%.4-s", "a");'),
            ("extension", "\n#ifdef __PIC__\n#endif"),
            ("may refuse", huge + "pthread_create(&t, &h, other, 0);"),
            ("cannot see", 'snprintf(s.name, 8, "%lc", 0x20AC);'),
        ):
            with self.subTest(main):
                self.assertIn(said, self.passes(named, main))

    def test_thousands_of_functions(self):
        many = "".join(f"int f{i}(void) {{ return 0; }}" for i in range(4200))
        self.assertIn("every order", self.passes(many + " | ", "START(t); JOIN(t);"))

    def test_the_environment_follows_the_arguments(self):
        text = "int main(int count, char **words) { return words + count + 1 != environ; }"
        program = write({"p.c": PREAMBLE + text}, scratch()) / "p.c"
        self.assertIn("every order", make("explore", f"PROGRAM={program}", "ARGS=a")[1])

    def test_a_variable_that_another_file_calls_const(self):
        for declared, is_doubted in (("int", False), ("const int", True), ("fixed", True)):
            user = f"typedef const int fixed; extern {declared} v[]; int main() {{ return *v; }}"
            folder = write({"a.c": user, "b.c": "int v[1];"}, scratch())
            for compiler in ("CC=gcc", "CC=clang"):
                said = make("explore", f"PROGRAM={folder}", compiler)[1]
                self.assertIn("const variable" if is_doubted else "every order", said)

    def test_faults_in_calls_of_the_c_library(self):
        both = "START(t); START(u); JOIN(t); JOIN(u);"
        beside = "START(t); %s JOIN(t);"
        closed = 'sem_t *s = sem_open("/s", O_CREAT, 0600, 0); sem_close(s); sem_post(s);'
        last = "sem_t s; _Thread_local int own; void f(void) { assert(own); } | sem_post(&s);"
        leaves = "pthread_detach(t); sem_wait(&s); pthread_exit(0);"
        holds_output = "flockfile(stdout); LOCK(a); UNLOCK(a); funlockfile(stdout);"
        for said, other, main in (
            ("overrun", "", "pthread_mutex_init(malloc(8), 0);"),
            ("freed", "", "free(p = malloc(8)); pthread_barrier_init(malloc(99), (void *)p, 1);"),
            ("overlap", "", "char s[4] = {0}; memcpy(s, s + 1, 2);"),
            ("overrun", "", "pthread_mutex_lock(calloc(1, 8));"),
            ("overrun", "", 'strtok(memcpy(malloc(2), "ab", 2), " ");'),
            ("not initialised", "", "pthread_once(&(pthread_once_t){1}, abort);"),
            ("overrun", "", 'x = atoi(memcpy(malloc(2), "  ", 2));'),
            ("Assertion", last, "sem_init(&s, 0, 0); atexit(f); START(t); own = 1;" + leaves),
            ("not aligned", "", "pthread_mutex_init(malloc(99) + 1, 0);"),
            ("overlap", "", 'char s[] = "abc"; strcpy(s, s + 1);'),
            ("overlap", "", 'char s[9] = "abc"; strcat(s, s);'),
            ("overlap", "", 'char s[9] = "abc"; sprintf(s, "%sd", s);'),
            ("overlap", "", 'char s[9] = "abc"; sprintf(s, "%s", s + 1);'),
            ("overlap", "", 'char s[9] = "abc"; strncpy(s, s + 2, 4);'),
            (
                "Data race",
                "pthread_mutexattr_t s; | s.__size[3] = 0;",
                beside % "pthread_mutex_init(&(pthread_mutex_t){0}, &s);",
            ),
            ("Data race", "LOCK(a); UNLOCK(a);", beside % "b = a;"),
            ("Assertion", "", 'char *end = 0; strtol("1", &end, 1); assert(end);'),
            ("did not give", "", 'free(getenv("PATH") - 5);'),
            ("did not give", "", "long *q = calloc(1, 8); free(q + 2);"),
            ("double free", "", "p = malloc(4); if (!realloc(p, 0)) free(p);"),
            ("has returned", "void f(void) { x = *p; } | ", "int z = 1; p = &z; atexit(f);"),
            ("last sem_close", "", closed),
            ("overflows its stack", "", "char big[8400 << 10]; big[x] = 1;"),
            ("Data race", 'sscanf("1", "%d%n", &(int){0}, &x);', both),
            ("Data race", "size_t size; | getline(&(char *){0}, &size, tmpfile());", both),
            ("Data race", "ctime(&(time_t){0});", beside % "gmtime(&(time_t){0});"),
            ("Data race", "localtime(&(time_t){0});", beside % 'setenv("TZ", "A", 1);'),
            (
                "Data race",
                "free(arg);",
                "void *s = malloc(99); pthread_attr_init(s);"
                "pthread_create(&t, s, other, s); JOIN(t);",
            ),
            ("Assertion", "\n#ifndef __SANITIZE_THREAD__\nassert(0);\n#endif", "other(0);"),
            ("did not give", "free(environ);", "other(0);"),
            ("written over", "LOCK(a);", "LOCK(a); UNLOCK(a); ((int *)&a)[4] = 0; other(0);"),
            (
                "written over",
                "LOCK(a); while (!x) pthread_cond_wait(&c, &a); UNLOCK(a);",
                beside % "LOCK(a); x = 1; pthread_cond_signal(&c); ((int *)&c)[9] = 0; UNLOCK(a);",
            ),
            (
                "double free",
                "",
                "free(p = malloc(4)); posix_memalign((void *)&p, 8, -99); free(p);",
            ),
            (
                "Data race|written over",
                "sem_t s; | LOCK(a); sem_post(&s); UNLOCK(a);",
                "sem_init(&s, 0, 0);" + beside % "sem_wait(&s); ((int *)&a)[2] = 0;",
            ),
            ("Deadlock", holds_output, beside % "LOCK(a); fflush(NULL); UNLOCK(a);"),
        ):
            with self.subTest(other + main):
                self.fails(said, other, main)

    def test_right_uses_of_the_c_library(self):
        self.passes('char s[] = "1,2"; | s[2] = 0;', "START(t); atoi(s); JOIN(t);")
        cancelled = "START(t); pthread_cancel(t); JOIN(t); LOCK(a);"
        self.passes('LOCK(a); lseek(-1, 0, SEEK_SET); access(".", F_OK); UNLOCK(a);', cancelled)
        self.passes("#include <math.h>\n | ", "lgamma(x - 0.5); assert(signgam == -1);")
        first = "__attribute__((constructor)) void second(void) { assert(y); }"
        first += "__attribute__((constructor(101))) void first(void) { y = fileno(tmpfile()); }"
        for compiler in ("CC=gcc", "CC=clang"):
            other = first + ' | assert(write(y, "a", 1) == 1);'
            self.passes(other, "START(t); START(u); JOIN(t); JOIN(u);", compiler)

    def test_right_programs_that_a_rough_model_would_fail(self):
        both = "START(t); JOIN(t);"
        once = "pthread_once_t o; void f(void) { if (!x++) pthread_exit(0); }"
        once += "void again(void *q) { pthread_once(&o, f); }"
        once += " | pthread_cleanup_push(again, 0); again(0); pthread_cleanup_pop(0);"
        stores = "x = 1; n = 1; atomic_store_explicit(&n, 2, memory_order_relaxed);"
        closes = "FILE *f; | flockfile(f); n = 1; fputc(1, f); funlockfile(f);"
        for other, main in (
            ("void f(void) { y = x; } | ", "atexit(f); START(t); x = 1; pthread_exit(0);"),
            (stores, "START(t); if (n) y = x; JOIN(t);"),
            (closes, "f = tmpfile(); START(t); if (n) fclose(f); JOIN(t);"),
            (once, both),
            ("atomic_compare_exchange_strong(&n, &x, 1);", "START(t); if (n) x = 2; JOIN(t);"),
            ("unsigned z = 0xFEFEFEFE; p = (int *)&z; assert(*p);", both),
            ("LOCK(a); UNLOCK(a);", 'char *s = getenv("PATH"); assert(*s); *s = 0;' + both),
            ("int z, *q = memset(&z, 254, 4); assert(*q);", both),
            ("while (rand() % 1000000) {}", both),
            ("sem_t s; | sem_init(&s, 0, 99999); while (!sem_trywait(&s)) {}", both),
            ("int f(int i) { return i ? 1 + f(i - 1) : 0; } | f(200000);", both),
            ('printf("%.s", (char *)&x);', "START(t); x = 1; JOIN(t);"),
            ('char s[9] = "ab"; sprintf(s + 2, "%.2s", s); sprintf(s, "%s", s + 3);', both),
            ("", "errno = 0; START(t); assert(!errno); JOIN(t);"),
            ("sleep(9); assert(clock() < CLOCKS_PER_SEC);", both),
            ("assert(posix_memalign(&arg, 24, 8) == EINVAL && dup(1) < 64);", both),
        ):
            with self.subTest(other):
                self.passes(other, main, "DELAYS=2")

    def test_a_woken_waiter_still_uses_what_it_waited_on(self):
        other = "pthread_cond_t *d; | LOCK(a); while (!x) pthread_cond_wait(d, &a); UNLOCK(a);"
        main = "d = malloc(sizeof *d); pthread_cond_init(d, 0); START(t);"
        main += "LOCK(a); x = 1; pthread_cond_broadcast(d); %s UNLOCK(a); JOIN(t);"
        self.fails("use after free", other, main % "free(d);")
        self.fails("initialises .* still uses it", other, main % "pthread_cond_init(d, 0);")
        self.passes(other, main % "pthread_cond_destroy(d); free(d);")
        other = "pthread_barrier_t *d; | pthread_barrier_wait(d);"
        main = "d = malloc(sizeof *d); pthread_barrier_init(d, 0, 2); START(t); other(0);"
        self.fails("use after free", other, main + "free(d); JOIN(t);")
        self.passes(other, main + "pthread_barrier_destroy(d); free(d); JOIN(t);")
        frees = "pthread_barrier_t *d; | void *q = d; if (!pthread_barrier_wait(q)) free(q);"
        self.fails("Data race", frees, main + "JOIN(t);")

    def test_destructors_run_in_the_order_in_which_keys_were_made(self):
        other = (
            "pthread_key_t k, l; sem_t s; void f(void *q) { x = 1; } void g(void *q) { assert(x); }"
        )
        other += (
            "void *use(void *q) { pthread_setspecific(k, q); pthread_setspecific(l, q); return q; }"
        )
        main = "sem_init(&s, 0, 0); START(t); sem_wait(&s); pthread_key_create(&l, g); JOIN(t);"
        main += "pthread_create(&u, 0, use, &y); JOIN(u);"
        self.fails("Assertion", other + " | sem_post(&s); pthread_key_create(&k, f);", main)

    def test_a_cancel_may_overtake_a_signal(self):
        other = "LOCK(a); pthread_cleanup_push((void *)pthread_mutex_unlock, &a);"
        other += "while (!x) pthread_cond_wait(&c, &a); y = 1; pthread_cleanup_pop(1);"
        wakes, cancels = (
            "LOCK(a); x = 1; pthread_cond_broadcast(&c); UNLOCK(a);",
            "pthread_cancel(t);",
        )
        self.fails("cancelled while", other, f"START(t); {wakes} {cancels} JOIN(t); assert(y);")
        self.passes(other, f"START(t); {cancels} {wakes} pthread_cond_destroy(&c); JOIN(t);")

    def test_a_search_that_is_cut_off_is_not_every_order(self):
        output = self.passes("for (;;) sleep(1);", "START(t); pthread_cancel(t); JOIN(t);")
        self.assertIn("up to 4095 delays", output)

    def test_a_file_that_is_left_behind(self):
        other = f'char *path = "{scratch()}/file"; | assert(access(path, F_OK) == 0);'
        make_file = 'fclose(fopen(path, "w"));'
        early = f"START(t); {make_file} JOIN(t);"
        self.fails("Assertion", other, early + "remove(path);")
        self.assertRegex(self.passes(other, f"{make_file} other(0); remove(path);"), SEEN_WHOLE)
        self.assertRegex(self.passes(other, early), r"apart.\n.*\n.*still there in the next")

    def test_a_return_ends_the_locals(self):
        # finish covers the place of z with a frame of its own.
        program = "sem_t s; void finish(void) { int cover[64] = {0}; JOIN(t); x = cover[0]; }"
        program += "void *other(void *); void begin(void) { int z = 1;"
        program += "pthread_create(&t, 0, other, &z); %s } | %s"
        main = "sem_init(&s, 0, 0); begin(); finish();"
        use, done, wait = "y = *(int *)arg;", "sem_post(&s);", "sem_wait(&s);"
        for compiler in ("CC=gcc", "CC=clang"):
            self.fails("local variable", program % (wait, done + use), main, compiler)
            self.fails("local variable|Data race", program % ("", use), main, compiler)
            self.passes(program % (wait, use + done), main, compiler)
        flag = "atomic_store_explicit((atomic_int *)arg, 0, memory_order_relaxed);"
        self.passes(program % ("while (*(atomic_int *)&z) {}", flag), main, "DELAYS=2")

    def test_a_pointer_that_may_have_outlived_its_variable(self):
        declared = "sem_t s; void *other(void *);"
        declared += "void lend(void *q) { pthread_create(&t, 0, other, q); }"
        declared += "void cover(int *q) { int big[64] = {0}; if (q) lend(q);"
        declared += "sem_post(&s); JOIN(t); x = big[0]; }"
        other = declared + "%s | sem_wait(&s); y = *(int *)arg;"
        for compiler in ("CC=gcc", "CC=clang"):
            for said, function, main in (
                ("inner block", "", "{ int z = 1; lend(&z); } cover(0);"),
                ("inner block", "", "if (!x) lend(&(int){1}); cover(0);"),
                ("inner block", "", "{ int z[x + 1]; z[0] = 1; p = z; } cover(p);"),
                (
                    "inner block",
                    "void g(const char *f, char *s, int *q) { lend(q); } __auto_type h = g;",
                    '{ int z = 1; h(__func__, "a", &z); } cover(0);',
                ),
                (
                    "inner block",
                    "struct r { int v[9]; } f(void) { return (struct r){0}; }",
                    "int tmp; lend(f().v); cover(0);",
                ),
                ("older pointer", "void f(void) { int z = 1; lend(&z); }", "f(); cover(0);"),
                ("older pointer", "void f(void) { int z = 1; p = &z; }", "f(); cover(p);"),
                ("older pointer", "int *f(void) { int z = 1, *q = &z; return q; }", "cover(f());"),
            ):
                with self.subTest(function + main, compiler=compiler):
                    output = self.passes(other % function, "sem_init(&s, 0, 0);" + main, compiler)
                    self.assertRegex(output, f"tell apart.\n.*\n.*{said}")
            joins = 'void f(void) { int z = 1; cover(&z); { char d[9]; sprintf(d, "%d", y); } }'
            output = self.passes(other % joins, "sem_init(&s, 0, 0); f(); f();", compiler)
            self.assertIn("every order", output)

    def test_accesses_that_a_compiler_would_not_check(self):
        both = "START(t); START(u); JOIN(t); JOIN(u);"
        field = "int z[2] = {0}; pthread_create(&t, 0, other, z); z[1] = 1; JOIN(t);"
        elsewhere = '__attribute__((section("own"))) void f(void) { x++; } | f();'
        for compiler in ("CC=gcc", "CC=clang"):
            self.fails("Data race", "y = ((int *)arg)[1];", field, compiler)
            self.fails("Data race", elsewhere, both, compiler)
            for said, other in (
                ("extension", '__asm__("/* %0 */" : "+m"(x));'),
                ("extension|Data race", '__asm__ volatile("" : "=r"(x) : "0"(1));'),
                (
                    "parameter",
                    "struct s { long a[3]; }; void e(void *q) {} void f(struct s v) { e(&v); }"
                    " | struct s own = {0}; f(own);",
                ),
                ("built-in", "static __always_inline void f(void) {} | f();"),
                (
                    "built-in",
                    "void f(int i, ...) { __builtin_va_list l, m; __builtin_va_start(l, i);"
                    "__builtin_va_copy(m, l); } | f(1);",
                ),
                ("built-in", "#include <setjmp.h>\nsigjmp_buf j; | sigsetjmp(j, 0);"),
                (
                    "copies shared|Data race",
                    "struct s { long a[3]; } g; void é(struct s v) {} | é(g);",
                ),
                (
                    "copies shared|Data race",
                    "volatile struct s { long a[3]; } g; struct s f() { return (struct s){0}; }"
                    " | g = f();",
                ),
                ("Data race|copies shared", "volatile long double d; | d++;"),
                ("inner block|built-in", "void é(void) { { int z, *q = &z; } } | é();"),
                ("alignment", "free(aligned_alloc(24, 48));"),
                ("alignment", "free(aligned_alloc(64, 4));"),
                ("extension", "FILE *stdin = 0; | "),
                ("extension", "int strcmp(const char *q, const char *r) { return 0; } | "),
                ("const variable|never set", "const int k; if (x || *&k) sched_yield();"),
                ("extension", "extern char __libc_single_threaded; | "),
                ("extension", "void *memmove(void *q, const void *r, size_t k) { return q; } | "),
                ("extension", "#if 0\n__has_feature(coverage_sanitizer)\n#endif"),
                ("wrong type", "void f() {} | pthread_t v; pthread_create(&v, 0, (void *)f, 0);"),
                (
                    "wrong type",
                    "void *f(void *q, long k) { return q; } | pthread_t v;"
                    "pthread_create(&v, 0, (void *)f, 0);",
                ),
                ("const variable", "_Thread_local const volatile int k = 1; | assert(k);"),
                ("not aligned", "long z[2] = {0}; *(atomic_int *)((char *)z + 1) = 1;"),
                ("before it sets", "int f(void) { if (x) return 1; } | f();"),
                ("before it sets|never set", "int k; if (x) k = 1; if (k) sched_yield();"),
            ):
                with self.subTest(other, compiler=compiler):
                    self.assertRegex(self.explore(other, both, compiler)[1], said)

    def test_no_verdict_depends_on_unset_memory(self):
        other = "struct s { char c; int stop; _Bool b; unsigned bit : 1; } *q, copy; | %s"
        skips = other % "if (!q->stop) abort();"
        for compiler in ("CC=gcc", "CC=clang"):
            heap = "q = malloc(sizeof *q);\n%s START(t); JOIN(t);"
            stack = "struct s own; q = &own;\n%s START(t); JOIN(t);"
            self.fails(
                r"never set: .*q->stop.*\n.*allocated it: q = mal", skips, heap % "", compiler
            )
            self.fails("never set: .*q->stop", skips, stack % "", compiler)
            self.fails("bool that was never", other % "x = q->b;", stack % "", compiler)
            self.passes(other % "copy = *q; assert(copy.bit);", heap % "q->bit = 1;", compiler)
        self.assertNotIn("every order", self.passes(other % "copy = *q;", heap % "q->c = 1;"))
        self.assertNotIn("every order", self.passes(other % "x = q->stop > 0;", heap % ""))
        onto_itself = "struct s { long a, b, c; } *r = malloc(24); r->c = 1; r[x] = r[y];"
        self.assertNotIn("every order", self.passes("", onto_itself))

    def test_input(self):
        main = "%s START(t); START(u); JOIN(t); JOIN(u);"
        other = "for (int i = 0; i < y; i++) %s++;"
        given = f"INPUT={write({'input': '2'}, scratch()) / 'input'}"
        for read in ('scanf("%d", &y);', "y = getchar_unlocked() - '0';"):
            self.is_refused("INPUT=", other % "n", main % read)
            self.fails("Data race", other % "x", main % read, given)
            self.passes(other % "n", main % read + "assert(n == 4);", given)

    def test_a_small_stack(self):
        main = "pthread_attr_t s; pthread_attr_init(&s); pthread_attr_setstacksize(&s, 1 << 17);"
        main += "pthread_create(&t, &s, other, 0); JOIN(t);"
        self.fails("overflows its stack of 131072", "char big[1 << 17]; big[x] = 1;", main)
        self.assertRegex(self.passes("char big[1 << 16]; big[x] = 1;", main), SEEN_WHOLE)
        aligned = "_Thread_local _Alignas(1 << 14) int own; | char big[1 << 16]; big[own] = 1;"
        self.assertIn("nearly fills", self.passes(aligned, main))

    def test_as_in_glibc(self):
        self.passes("", "pthread_barrier_t s; assert(pthread_barrier_init(&s, 0, -1) == EINVAL);")
        twice = "mtx_init(&m, mtx_recursive | 8); mtx_lock(&m); mtx_lock(&m);"
        self.fails("Deadlock|Misuse", "#include <threads.h>\nmtx_t m; | ", twice)
        self.passes(
            "",
            "pthread_mutex_t m = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP; pthread_key_t k;"
            "assert(pthread_cond_wait(&c, &m) == EPERM); for (int i = 0; i < 2000; i++) {"
            "pthread_key_create(&k, 0); assert(!pthread_getspecific(k));"
            "pthread_setspecific(k, &k); pthread_key_delete(k); }",
        )

    def test_a_file_is_closed_too_soon(self):
        for call in ('fprintf(file, "%d", x);', "fputc('x', file);", "fgetc(file);"):
            main = "file = tmpfile(); START(t); START(u); JOIN(t); %s"
            other = f"FILE *file; | {call}"
            self.fails("use after free", other, main % "sleep(1); fclose(file); JOIN(u);")
            self.passes(other, main % "JOIN(u); fclose(file);")

    def test_threads_share_a_file(self):
        add = "lseek(x, 0, 0); int v = 0; read(x, &v, 4); v++; pwrite(x, &v, 4, 0);"
        main = "x = fileno(tmpfile()); START(t); START(u); JOIN(t); JOIN(u);"
        main += "pread(x, &y, 4, 0); assert(y == 2);"
        self.fails("DELAYED before it uses a file", add, main)
        self.passes(f"LOCK(a); {add} UNLOCK(a);", main)

    def test_a_file_is_read_after_its_writers_have_ended(self):
        write = "FILE *f; | %s fputc('a', f); fputc('b', f); %s"
        main = "f = tmpfile(); START(t); START(u); JOIN(t); JOIN(u); rewind(f); fgetc(f);"
        main += "assert(fgetc(f) == 'b');"
        self.fails("Assertion failed", write % ("", ""), main)
        self.passes(write % ("LOCK(a);", "UNLOCK(a);"), main)

    def test_output_is_a_cancellation_point(self):
        main = "START(t); pthread_cancel(t); JOIN(t); LOCK(a);"
        for call in ('write(1, ".", 1);', 'puts(".");', "read(-1, &x, 1);"):
            self.fails("held when it ended", f"LOCK(a); {call} UNLOCK(a);", main)
            self.passes(f"LOCK(a); x++; UNLOCK(a); {call}", main)

    def test_a_locked_stream(self):
        other = "FILE *f; char s[9]; | %s fputc('a', f); sched_yield(); fputc('b', f); %s"
        main = 'f = fmemopen(s, 9, "w"); START(t); sched_yield(); fputc(45, f); JOIN(t);'
        main += 'fclose(f); assert(strstr(s, "ab"));'
        self.fails("Assertion failed", other % ("", ""), main)
        self.passes(other % ("flockfile(f);", "funlockfile(f);"), main)
        self.fails("main waits for f, which other-1 held", other % ("flockfile(f);", ""), main)

    def test_the_locale_is_the_same_on_every_machine(self):
        self.passes(
            "#include <locale.h>\n | ", 'setlocale(LC_ALL, "C.UTF-8"); return MB_CUR_MAX - 1;'
        )

    def test_a_race_that_does_harm_is_named(self):
        main = "START(t); START(u); JOIN(t); JOIN(u); assert(x == 2);"
        self.fails(r"Assertion failed.*\n.*data race.*\n.*reads at .*x\+\+", "x++;", main)

    def test_the_search_for_harm_ends_whatever_the_bound(self):
        main = "START(t); START(u); JOIN(t); JOIN(u);"
        self.fails("Data race", "for (int i = 0; i < 20000; i++) x++;", main, "DELAYS=5")

    def test_a_threads_result_does_not_fit_in_an_int(self):
        main = "_Alignas(8) %s got[3]; START(t); pthread_join(t, (void **)&got[1]);"
        self.fails("not a pointer", "", main % "int")
        self.passes("", main % "long")

    def test_threads_that_work_until_a_sleeper_stops_them(self):
        other = "_Thread_local long done; | while (!n) done++;"
        self.passes(other, "pthread_t v; START(t); START(u); START(v); sleep(1); n = 1; JOIN(t);")

    def test_a_cancelled_waiter_needs_the_mutex(self):
        main = "START(t); sleep(1); LOCK(a); pthread_cancel(t); JOIN(t);"
        other = "LOCK(a); for (;;) pthread_cond_wait(&c, &a);"
        self.fails("other-1 waits for a, which main holds", other, main)

    def test_locks_keep_their_names_through_a_wrapper(self):
        wrapper = "sem_t s, r, q[2];\nvoid Init(sem_t *one) { sem_init(one, 0, 0); }\n | "
        main = "Init(&s); Init(&r);\nfor (int i = 0; i < 2; i++)\nInit(q + i);\n"
        main += "START(t); sem_wait(&r);"
        output = self.fails("main waits for a post on r ", wrapper + "sem_wait(q + 1);", main)
        self.assertIn("waits for a post on q[]#1", output)

    def test_a_bug_that_needs_strict_alternation(self):
        other = (
            "atomic_int v[2] = {1, 1}; | int i = arg != 0;"
            "for (int k = 0; k < 6; k++) v[i] = v[0] + v[1];"
        )
        main = "START(t); pthread_create(&u, 0, other, &u); assert(v[0] < 377 && v[1] < 377);"
        self.fails("Assertion failed", other, main)

    def test_a_pointer_that_was_never_set(self):
        for main in ("int **q = malloc(8); **q = 1;", "int *q[1]; *q[x] = 1;"):
            self.fails("never given a value", "", main)

    def test_a_spin_is_folded(self):
        output = self.fails("starts other-1", "x = 1;", "START(t); while (!x) {}")
        self.assertLess(output.count("reads 0"), 8, output)
        self.assertNotIn("unused parameter", output)

    def test_poll_and_select_as_sleeps(self):
        headers = "#include <poll.h>\n#include <sys/select.h>\n | n = 1;"
        for sleep in ("poll(0, 0, 50);", "select(0, 0, 0, 0, &(struct timeval){0, 50});"):
            self.fails("n == 1", headers, f"START(t); {sleep} assert(n == 1); JOIN(t);")
            self.passes(headers, f"START(t); {sleep} JOIN(t); assert(n == 1);")
        self.is_refused("calls poll", headers, "poll(&(struct pollfd){0}, 1, 50);")

    def test_locks_in_an_array_are_numbered_in_its_order(self):
        other = "pthread_mutex_t m[2] = {0}; | int i = 0, j = 1;\nLOCK(m[i]);\nLOCK(m[j]);"
        main = "int k = 1;\nLOCK(m[k]);\nSTART(t); JOIN(t);"
        self.fails(r"waits for m\[\]#1, which main holds .*, and holds m\[\]#0", other, main)

    def test_a_loop_that_gives_up_on_a_busy_lock(self):
        main = "START(t); START(u); JOIN(t); JOIN(u); assert(x == 2);"
        for counter in ("int tries = 0;", "static _Thread_local int tries;"):
            for pause in ("", "sched_yield();", "usleep(100);"):
                loop = f"{counter} while (pthread_mutex_trylock(&a) != 0) {{ {pause} %s }}"
                loop += "x++; UNLOCK(a);"
                self.fails("x == 2", loop % "if (++tries == 5000) return 0;", main, "DELAYS=2")
                self.passes(loop % "tries++;", main, "DELAYS=3")

    def test_atomics(self):
        main = "START(t); START(u); JOIN(t); JOIN(u); assert(n == 2);"
        for compiler in ("CC=gcc", "CC=clang"):
            self.fails(r"p.c:\d+ .* DELAYED before it stores", "n = n + 1;", main, compiler)
            self.fails(r"loads 0: [\s\S]*stores \(0 to 1\): ", "n = n + 1;", main, compiler)
            self.passes("n++;", main, compiler)
            swap = "int old = n; while (!atomic_compare_exchange_weak(&n, &old, old + 1)) {}"
            self.passes(swap, main, compiler)

    def test_a_race_that_does_no_harm(self):
        main = "START(t); LOCK(%s); x++; UNLOCK(%s); JOIN(t); return x != 2;"
        other = "LOCK(a); x++; UNLOCK(a);"
        report = self.fails(
            r"Data race.*\n  main writes.*\n  other-1 reads", other, main % ("b", "b")
        )
        replay = re.search(r"Replay.*: (make .*)", report).group(1)
        self.assertIn("Data race", run(["sh", "-c", replay])[1])
        self.passes(other, main % ("a", "a"))
        self.fails("Data race", "y = x;", "START(t); x = 1; JOIN(t);")
        self.passes("y = x;", "x = 1; START(t); int z = x; JOIN(t); return y != z;")
        self.passes("x = 1; n = 1;", "START(t); if (n) y = x; JOIN(t);")

    def test_trylock(self):
        other = "if (pthread_mutex_trylock(&a) == 0) { n = 1; UNLOCK(a); }"
        main = "START(t); LOCK(a); UNLOCK(a); JOIN(t); assert(n);"
        self.fails("finds a taken", other, main)
        self.passes("while (pthread_mutex_trylock(&a) != 0) {} n = 1; UNLOCK(a);", main, "DELAYS=1")

    def test_spinning(self):
        self.passes("n = 1;", "START(t); while (!n) {} JOIN(t);", "DELAYS=1")
        self.fails("Livelock", "", "START(t); while (!n) {} JOIN(t);")
        self.fails("Livelock", "", 'while (!n) { puts("waiting"); sleep(1); }')
        two = "START(t); START(u); usleep(1000); n = 1; JOIN(t); JOIN(u);"
        self.passes("while (!n) {}", two, "DELAYS=3")

    def test_long_is_not_wrong(self):
        self.passes("", "for (register long i = 0; i < 9000000; i++) continue;")
        self.passes("", "time_t began = time(NULL); while (time(NULL) < began + 5) continue;")
        rounds = "for (int i = 0; i < 50000; i++) { LOCK(a); x++; UNLOCK(a); }"
        self.passes(rounds, "START(t); START(u); JOIN(t); JOIN(u);", "DELAYS=0")
        self.passes('for (;;) puts("x");', "START(t); pthread_cancel(t); JOIN(t);", "DELAYS=200")
        self.is_refused("too long", "", "for (;;) x++;")

    def test_a_deep_bug_is_found_by_sampling_and_then_shrunk(self):
        report = self.fails(
            "Deadlock",
            "pthread_mutex_t m[12]; int w[12]; | long i = (long)arg; for (int k = 0; k < 3; k++) {"
            "LOCK(m[i]); LOCK(m[(i + 1) % 12]); w[i]++; UNLOCK(m[i]); UNLOCK(m[(i + 1) % 12]); }",
            "pthread_t d[12]; for (long i = 0; i < 12; i++)"
            "pthread_create(d + i, 0, other, (void *)i);"
            "for (int i = 0; i < 12; i++) JOIN(d[i]);",
        )
        self.assertRegex(report, "with 1[0-5] delays")  # the sample had over twice as many

    def test_a_pass_says_what_it_covers(self):
        other = "for (int i = 0; i < 3; i++) { LOCK(a); x++; UNLOCK(a); }"
        main = "START(t); START(u); JOIN(t); JOIN(u);"
        self.assertIn(": every order.", self.passes(other, main))
        self.assertIn(": all that have up to 1 delay.", self.passes(other, main, "DELAYS=1"))
        self.assertNotIn("weaker", self.passes("n++;", main))
        relaxed = "atomic_fetch_add_explicit(&n, 1, memory_order_relaxed);"
        self.assertRegex(self.passes(relaxed, main), "can tell apart.\n.*weaker than seq_cst")
        long = "for (int i = 0; i < 50000; i++) n++;"
        self.assertIn("Shorten its loops", self.passes(long, main))

    def test_races_go_by_bytes(self):
        declared = "struct { char c[8]; long d, e; } s, copy; | "
        for compiler in ("CC=gcc", "CC=clang"):
            for access in ("s = copy;", 'strcpy(s.c, "abcde");', 'sprintf(s.c, "%d", 12345);'):
                main = "START(t); y = s.c[4]; JOIN(t);"
                self.fails("Data race", declared + access, main, compiler)
        self.passes(declared + "memset(s.c, 1, 4);", "START(t); s.c[4] = 1; JOIN(t);")
        self.fails(
            "Data race", declared + "s.c[3] = 1;", 'START(t); printf("%d %s", 1, s.c + 3); JOIN(t);'
        )

    def test_every_run_starts_from_the_same_state(self):
        path = scratch() / "file"
        self.passes(
            "_Thread_local int own = 1; | assert(own++ == 1 && errno == 0);"
            "errno = 5; LOCK(a); UNLOCK(a);",
            "assert(y++ == 0 && rand() == 1804289383 && signal(SIGINT, SIG_IGN) == SIG_DFL);"
            'assert(strcmp(getenv("PATH"), "x") != 0); setenv("PATH", "x", 1);'
            f'assert(open("{path}", O_CREAT + O_EXCL, 0600) >= 0);'
            "START(t); START(u); LOCK(a); UNLOCK(a); LOCK(a); UNLOCK(a); JOIN(t); JOIN(u);"
            f'return unlink("{path}");',
        )

    def test_no_name_clashes_and_no_call_escapes(self):
        names = "int run, world, me, plan, fail, search; int wait(void) { return 0; }"
        through_pointer = "int (*lock)(pthread_mutex_t *) = pthread_mutex_lock; lock(&a);"
        main = "START(t); START(u); JOIN(t); JOIN(u); return wait();"
        self.passes(f"{names} | {through_pointer} run++; UNLOCK(a);", main)

    def test_several_files(self):
        files = {
            "src/main.c": '#include "add.h"\nint main(void) { return add() != 2; }\n',
            "src/add.c": "int add(void) { return 2; }\n",
            "include/add.h": "int add(void);\n",
            "include/run.h": "#error the tools must not see this\n",
        }
        folder = write(files, ROOT / "build/several-files")
        for program in (
            f"{folder}/src",
            "build/several-files/src/main.c build/several-files/src/add.c",
        ):
            for command in ("run", "test", "explore"):
                status, output = make(
                    command, f"PROGRAM={program}", "CFLAGS=-Ibuild/several-files/include"
                )
                self.assertEqual(status, 0, output)
        self.assertIn("holds no .c file", make("explore", f"PROGRAM={folder}/include")[1])

    def test_the_report(self):
        program = program_of(
            "static void take(pthread_mutex_t *m) { int e = pthread_mutex_lock(m); assert(!e); }"
            ' | take(&b); x = 7; printf("x is %d\\n", x); UNLOCK(b);',
            "pthread_create(&t, 0, (void *(*)(void *))other, 0); JOIN(t); assert(x != 7);",
            name="a-name-that-is-far-too-long-for-any-column.c",
        )
        done = check("explore", {"PROGRAM": str(program)})
        rows = {row["text"]: row for row in done.failures[0].schedule["rows"]}
        self.assertIn("take(&b)", program.read_text().splitlines()[rows["locks b"]["line"] - 1])
        printed = rows['prints "x is 7"']
        self.assertEqual(printed["thread"], "other-1")
        self.assertEqual(
            [(each["lock"], each["holder"]) for each in printed["locks"]], [("b", "other-1")]
        )
        self.assertEqual(rows["unlocks b"]["locks"], [])
        lines = done.text.splitlines()
        heading = next(line for line in lines if line.endswith(" other-1") and " main " in line)
        row = next(line for line in lines if line.endswith("locks b"))
        self.assertEqual(row.index("locks b"), heading.index("other-1"))

    def test_a_pause_is_no_hang(self):
        started = scratch() / "started"
        main = f'fclose(fopen("{started}", "w")); for (long i = 0; i < 30000000; i++) continue;'
        for tool in ("explore", "test"):
            suite = program_of("", main)
            suite.write_text(
                suite.read_text().replace("int main(void)", '#include "test.h"\nTEST(t, "", "")')
            )
            given = {"STEP": "01", "SUITE": str(suite), "TIME_LIMIT": "2"}
            with subprocess.Popen(
                ["sh", "tests/check.sh", tool],
                cwd=ROOT,
                env=ENVIRONMENT | given,
                stdout=subprocess.PIPE,
                start_new_session=True,
            ) as checking:
                while not started.exists() and checking.poll() is None:
                    time.sleep(0.001)
                os.killpg(checking.pid, signal.SIGSTOP)
                time.sleep(3)  # the pause is what is being tested
                os.killpg(checking.pid, signal.SIGCONT)
                self.assertEqual(checking.communicate()[0].splitlines()[-1], b"1 passed, 0 failed")
            started.unlink()

    def test_memory(self):
        main = "p = malloc(sizeof *p); START(t); free(p); JOIN(t);"
        self.fails(r"main has freed \(use after free.*\n.*p.c:\d+: \*p = 1;", "*p = 1;", main)
        self.fails(r"Crash.*\n.*p.c:\d+: \*p = 1;", "*p = 1;", "START(t); JOIN(t);")
        self.fails("use after free", "", 'char *s = strdup("x"); free(s); return s[0];')
        self.fails("double free", "free(p);", "p = malloc(4); START(t); JOIN(t); free(p);")
        self.fails("past the end of a block of 7 bytes", "", "p = malloc(7); p[1] = 0;")
        self.fails(
            "stack of other-1, which has ended", "int z; p = &z;", "START(t); JOIN(t); *p = 1;"
        )
        self.fails("index 3", "", "int few[3]; for (x = 0; x <= 3; x++) few[x] = 0; return few[0];")
        last = "struct {\nint n, few[%d];\n} *s = calloc(9, sizeof *s); x = 3; s->few[x] = 0;"
        for compiler in ("CC=gcc", "CC=clang"):
            self.fails("index 3", "", last % 3, compiler)
            self.passes("", last % 1, compiler)
        for ending in ("return s->few[0];", "y = s->few[1];", "int z[2] = {0}; return z[1];"):
            self.fails("index 3", "", last % 3 + ending)

    def test_a_program_may_end_without_joining(self):
        self.passes("for (;;) sleep(1);", "START(t);", "DELAYS=2")
        self.fails("Assertion", "sleep(5); assert(n);", "START(t);")
        self.passes("assert(*(int *)arg == 5);", "int z = 5; pthread_create(&t, 0, other, &z);")
        self.passes("", "START(t); pthread_detach(t);")
        self.passes("pthread_exit(&x);", "START(t); void *r; pthread_join(t, &r); assert(r == &x);")

    def test_misuse(self):
        self.fails("unlocks a, which it does not hold", "", "UNLOCK(a);")
        self.fails("which it already holds", "", "LOCK(a); LOCK(a);")
        self.fails("destroys a while main holds it", "", "LOCK(a); pthread_mutex_destroy(&a);")
        self.fails("destroyed", "", "pthread_mutex_destroy(&a); LOCK(a);")
        self.fails("a second time", "", "START(t); JOIN(t); JOIN(t);")
        self.fails("held when it ended", "LOCK(a);", "START(t); JOIN(t); LOCK(a);")
        self.fails("not initialised", "", "pthread_cond_t d; pthread_cond_signal(&d);")
        wait = "LOCK(%s); while (!n) pthread_cond_wait(&c, &%s);"
        self.fails("with another", wait % ("a", "a"), "START(t);" + wait % ("b", "b"))

    def test_a_robust_mutex(self):
        self.passes(
            "LOCK(a);",
            "pthread_mutexattr_t r; pthread_mutexattr_init(&r);"
            "pthread_mutexattr_setrobust(&r, PTHREAD_MUTEX_ROBUST); pthread_mutex_init(&a, &r);"
            "START(t); JOIN(t); assert(LOCK(a) == EOWNERDEAD); UNLOCK(a);"
            "assert(LOCK(a) == ENOTRECOVERABLE);",
        )

    def test_calls_that_are_not_modelled(self):
        self.is_refused("calls pause", "", "pause();")
        self.is_refused("calls syscall", "", "syscall(SYS_futex, &x, 0, 0, NULL);")
        self.passes("", "if (x) fork();")
        nicer = "setpriority(PRIO_PROCESS, 0, 19); assert(getpriority(PRIO_PROCESS, 0) == 19);"
        self.is_refused("pretended to call setpriority", "#include <sys/resource.h>\n | ", nicer)
        asynchronous = "pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, 0);"
        self.is_refused("asynchronous", asynchronous, "START(t); pthread_cancel(t);")
        fifo = scratch() / "fifo"
        os.mkfifo(fifo)
        self.is_refused("is blocked", "", f'open("{fifo}", O_RDONLY);', TIME_LIMIT="1")
        self.assertIn("does not build", self.explore("int missing(void); | ", "missing();")[1])

    def test_the_printed_commands_replay_the_failure(self):
        report = self.fails(
            "1 delay", "x++;", "START(t); START(u); JOIN(t); JOIN(u); return x != 2;"
        )
        unfolded, debugged = re.findall(r"Replay.*: (make .*)", report)
        status, output = run(["sh", "-c", unfolded.replace(" FULL=1", "")])
        self.assertNotEqual(status, 0)
        self.assertIn(report[: report.index("0 passed")], output)
        output = run(["sh", "-c", debugged], typed="thread apply all bt\n")[1]
        self.assertIn("main returned 1", output)
        self.assertIn("stop_in_debugger", output)

    def test_one_failure_is_reported_and_the_other_tests_still_run(self):
        leaks = "void *model_malloc(size_t); model_malloc(7);"
        bodies = [leaks, "CHECK(0);", ""]
        suite = '#include "tasks.h"\n'
        suite += "".join(f'TEST(t{i}, "", "") {{ {body} }}\n' for i, body in enumerate(bodies))
        path = write({"suite.c": suite}, scratch()) / "suite.c"
        output = check("explore", {"STEP": "01", "SUITE": str(path)}).text
        self.assertEqual(re.findall(r"FAIL (\w+)", output), ["t0"])
        self.assertRegex(output, r"Leak at suite.c:\d+: .*\n.*\n.*alloc\(")
        self.assertIn("1 passed, 2 failed", output)

    def test_drive_by_hints_with_an_undo(self):
        typed = "2\nu\n" + "s\n2\n" * 2 + "s\n"
        self.assertIn("You broke it", make("drive", "BUG=gap-before-wait", typed=typed)[1])
        output = make("drive", "BUG=gap-before-wait", typed="\n" * 30)[1]
        self.assertIn("passed in that order", output)
        self.assertNotIn("You broke it", output)
