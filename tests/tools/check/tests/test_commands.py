"""The commands, in a copy of the project whose path has a space."""

import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from commands import ROOT, make, run

RUN_TASK = "    task.run(task.arg);\n"
RACE = "static int count; count++;"

# Signals after an unlock, and destroys a mutex whose last user has not been joined.
LEGAL = """
#include <pthread.h>
#include <string.h>
pthread_mutex_t lock, last;
pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
int done;
char text[32];
void *other(void *name) {
    pthread_mutex_lock(&last);
    pthread_mutex_lock(&lock); done = 1; pthread_mutex_unlock(&lock);
    pthread_cond_signal(&cond);
    pthread_mutex_unlock(&last);
    return strncpy(text, name, 8);
}
int main(int argc, char **argv) {
    pthread_t thread;
    pthread_mutex_init(&lock, NULL); pthread_mutex_init(&last, NULL);
    pthread_mutex_lock(&lock);
    pthread_create(&thread, NULL, other, argv[0]);
    while (!done) pthread_cond_wait(&cond, &lock);
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&last); pthread_mutex_unlock(&last);
    pthread_mutex_lock(&lock); pthread_mutex_unlock(&lock);
    pthread_mutex_destroy(&last);
    if (argc > 1) strncpy(text, argv[1], 8);
    return pthread_join(thread, NULL);
}
"""


class Commands(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.root = Path(scratch.name, "my course")
        shutil.copytree(ROOT, cls.root, ignore=shutil.ignore_patterns("build", ".git", "work"))

    def make(self, *words, inside=""):
        return make(*words, folder=self.root / inside)

    def pool_with(self, replacement):
        """Step 01, with another line where it runs a task."""
        pool = self.root / "it's mine"
        shutil.copytree(self.root / "steps/01-fixed-workers", pool, dirs_exist_ok=True)
        source = (pool / "tpool.c").read_text()
        self.assertIn(RUN_TASK, source)
        (pool / "tpool.c").write_text(source.replace(RUN_TASK, replacement + "\n"))
        return f"POOL={pool.name}"

    def expect_failure(self, expected, *words):
        status, output = self.make(*words)
        self.assertNotEqual(status, 0, output)
        self.assertRegex(output, expected)
        return output

    def test_ways_to_name_a_step(self):
        one = (0, "1 passed, 0 failed\n")
        for step in ("4", "04", "04-max-threads", "steps/04-max-threads/"):
            self.assertEqual(self.make("test", f"STEP={step}", "TEST=seven_tasks"), one)
        self.assertEqual(self.make("test", "TEST=seven_tasks", inside="steps/04-max-threads"), one)
        inside = "steps/04-max-threads"
        self.assertEqual(self.make("-j4", "test", "TEST=4.5", "POOL=.", inside=inside), one)

    def test_mistakes_list_the_choices(self):
        self.expect_failure(r"no step '12'[\s\S]*04-max-threads", "test", "STEP=12")
        self.expect_failure(r"no test 'seven'[\s\S]*one_task", "test", "STEP=1", "TEST=seven")
        self.expect_failure(r"no bug 'x'[\s\S]*01-if-for-while", "break", "BUG=x")
        self.expect_failure("is not a folder", "test", "STEP=1", "POOL=nowhere")
        self.expect_failure("say which step", "test", "POOL=steps/01-fixed-workers")
        self.expect_failure("whole number", "explore", "STEP=1", "DELAYS=two")

    def test_a_mistyped_setting_stops_the_command(self):
        self.expect_failure(r"no command '3'.*EX=3", "next", "3")
        self.expect_failure(r"ex= in capitals", "next", "ex=3")
        self.expect_failure(r"no setting SETP=.*takes:.* STEP", "next", "SETP=3")
        self.assertNotEqual(self.make("next", "3", inside="steps/01-fixed-workers")[0], 0)
        self.assertFalse((self.root / "exercises/work").exists())

    def test_a_setting_that_would_be_ignored_says_where_it_works(self):
        self.expect_failure(r"QUEUE= .*works with: show", "run", "STEP=03", "QUEUE=5")
        self.expect_failure(r"DELAYS= .*works with: explore", "test", "DELAYS=1")
        self.expect_failure(r"ARGS= .*beside PROGRAM=", "test", "STEP=1", "ARGS=1")
        self.expect_failure(r"POOL= .*beside PROGRAM=", "test", "PROGRAM=a.c", "POOL=.")
        self.assertIn("with: show", self.make("QUEUE=5", inside="steps/03-bounded-queue")[1])
        words = ("test", "explore", "TEST=one_task", "DELAYS=0")
        self.assertIn("up to 0 delays", self.make(*words, inside="steps/03-bounded-queue")[1])

    def test_exported_names_change_nothing(self):
        names = "GDB=gdb-multiarch DRIVE=1 TEST=x STEP=9 POOL=x PROGRAM=x RUN=true CALLED_FROM=/x"
        exported = ["env", *names.split(), "make", "-s", "test", "ROUNDS=1"]
        pool = self.pool_with(RUN_TASK * 2)
        self.assertEqual(run([*exported, "STEP=1", pool], self.root)[1].count("FAIL one_task\n"), 1)
        inside = self.root / "steps/01-fixed-workers"
        plain = self.make("test", "STEP=1", "ROUNDS=1")
        self.assertEqual(run(exported, inside), plain)
        direct = "env GDB=gdb-multiarch STEP=1 ROUNDS=1 sh tests/check.sh test".split()
        self.assertEqual(run(direct, self.root), plain)

    def test_conventions_may_be_exported(self):
        command = ["env", "TIME_LIMIT=1", "CFLAGS=-DEVER=1", "make", "test", "STEP=1"]
        output = run([*command, self.pool_with("while (EVER) {}")], self.root)[1]
        self.assertIn("not finished after 1 seconds", output)

    def test_a_new_step_needs_only_its_folder(self):
        added = self.root / "steps/98-more"
        shutil.copytree(max(self.root.glob("steps/[0-9]*")), added)
        self.addCleanup(shutil.rmtree, added)
        self.assertEqual(self.make("test", "STEP=98", "TEST=one_task"), (0, "1 passed, 0 failed\n"))
        self.assertEqual(self.make("diff", "STEP=98"), (0, ""))
        self.assertIn("--- steps/98-more/tpool.h", self.make("diff", "STEP=final")[1])

    def test_valgrind_names_a_missing_header(self):
        self.expect_failure("valgrind-devel", "valgrind", "STEP=1", "CFLAGS=-nostdinc")

    def test_a_failure_names_its_rule_and_reruns(self):
        pool = self.pool_with(RUN_TASK * 2)
        output = self.expect_failure(r"FAIL one_task\nRule A1", "test", "STEP=1", pool)
        command = re.search(r"Run it again: (.*)", output).group(1)
        self.assertIn("0 passed, 1 failed", run(["sh", "-c", command], self.root)[1])

    def test_a_pool_that_stops_the_test_fails_it(self):
        for line, expected in (
            ("exit(0);", r"an early exit\nThe code called exit.*\n  at tpool.c:\d+: exit"),
            ("abort();", r"a crash\nCrash.*\n  at tpool.c:\d+: abort"),
            ("*(volatile int *)8 = 1;", r"a crash\nCrash.*\n  at tpool.c:\d+: \*\(volatile"),
            ("((void (*)(void))8)();", r"a crash\nCrash.*\n  at tpool.c:\d+: \(\(void"),
            ("for (;;) {}", "Hang: still not finished"),
            ("no such thing", "does not build"),
        ):
            self.expect_failure(expected, "test", "STEP=1", "TIME_LIMIT=1", self.pool_with(line))

    def test_each_detector_reports_its_kind_of_fault(self):
        overrun = "char *bytes = malloc(8); bytes[8] = 1; free(bytes);"
        for tool, fault, expected in (
            ("tsan", RACE, "ThreadSanitizer: data race"),
            ("valgrind", RACE, "Possible data race"),
            ("valgrind", overrun, r"an overflow[\s\S]*Invalid write"),
            ("valgrind", "static void *kept; if (!kept) kept = malloc(1);", "still reachable"),
            ("asan", overrun, "heap-buffer-overflow"),
            ("asan", "volatile int most = 2147483647; most += 1;", "signed integer overflow"),
        ):
            test = "TEST=one_task" if fault != RACE else "TEST=tasks_run_side_by_side"
            compiler = "CC=" + os.environ.get("CC", "cc")
            with self.subTest(tool=tool, fault=fault):
                pool = self.pool_with(fault + RUN_TASK)
                output = self.expect_failure(expected, tool, "STEP=1", test, pool, compiler)
                first_lines = "".join(output.partition("FAIL")[2].splitlines()[:8])
                if "most" not in fault or "clang" in compiler:  # gcc's UBSan has no log
                    self.assertIn(fault, first_lines)
                self.assertNotIn("tests/tools/", output)

    def test_a_race_that_only_the_first_run_sees_counts(self):
        pool = self.pool_with(f'if (getenv("TOGETHER")) {{ {RACE} }}' + RUN_TASK)
        output = self.expect_failure(r"FAIL \w+: a data race", "valgrind", "STEP=1", pool)
        self.assertRegex(output, r"count\+\+[\s\S]*second run[\s\S]* 1 failed")

    def test_a_finding_is_shown_in_place_of_an_earlier_failed_check(self):
        for tool in ("tsan", "valgrind"):
            twice = RUN_TASK * 2  # fails one_task, which has no second worker to race with
            self.expect_failure(r"\AFAIL one_task\nRule A1", tool, "STEP=1", self.pool_with(twice))
            pool = self.pool_with(RACE + twice)
            output = self.expect_failure(r"\AFAIL \w+: a data race", tool, "STEP=1", pool)
            self.assertNotIn("Rule A1", output)

    def test_a_finding_shows_the_lines_around_it(self):
        overrun = "char *bytes = malloc(8);\nfor (int i = 0; i <= 8; i++)\nbytes[i] = 1;\n"
        words = ("valgrind", "STEP=1", "TEST=one_task", self.pool_with(overrun + RUN_TASK))
        self.expect_failure(r"\d \| for \(int i = 0; i <= 8; i\+\+\)\n  > +\d+ \| bytes", *words)

    def test_memcheck_names_a_use_after_return(self):
        source = "char *p; void f(void) { char a[999]; p = a; } int main(void) { f(); *p = 1; }"
        (self.root / "ended.c").write_text(source)
        self.expect_failure("FAIL program: a use after return", "valgrind", "PROGRAM=ended.c")

    def test_an_unset_statistic_is_named(self):
        pool = self.root / "unset"
        shutil.copytree(self.root / "steps/02-core-threads", pool)
        source = (pool / "tpool.c").read_text()
        unset = ".completed = *(uint64_t *)malloc(8) + "
        (pool / "tpool.c").write_text(source.replace(".completed = ", unset))
        words = ("valgrind", "STEP=2", "TEST=no_threads_at_first", "POOL=unset")
        self.expect_failure(r"an unset value[\s\S]*an unset value for completed", *words)

    def test_a_race_in_a_helper_names_the_caller(self):
        pool = self.pool_with("static task_queue q; queue_push(&q, task);" + RUN_TASK)
        words = ("tsan", "STEP=1", "TEST=tasks_run_side_by_side", pool)
        self.expect_failure(r"called at tpool.c:\d+: static task_queue q", *words)

    def test_full_gives_every_frame(self):
        words = ("STEP=1", "TEST=tasks_run_side_by_side", self.pool_with(RACE + RUN_TASK))
        self.expect_failure("#.* tests/tools/runtime/", "tsan", *words, "FULL=1")

    def test_valgrind_names_the_test_and_makes_both_passes(self):
        pool = self.pool_with(RACE + "int *unset = malloc(4); if (*unset) count = 0;" + RUN_TASK)
        output = self.expect_failure(r"FAIL \w+: an unset value", "valgrind", "STEP=1", pool)
        self.assertRegex(output, r"comes from tpool.c:\d+: .*malloc[\s\S]*FAIL \w+: a data race")

    def test_rules_about_threads(self):
        pool = self.pool_with('__builtin_printf("running\\n");' + RUN_TASK)
        self.expect_failure("these rules have passed: .*A1", "test", "STEP=1", pool)
        self.assertEqual(self.make("test", "STEP=1", pool, "RULES=Threads")[0], 0)
        self.expect_failure("RULES is threads", "test", "STEP=1", "RULES=some")

    def test_a_program_gets_its_input_and_the_compilers_own_standard(self):
        version = run(["cc", "-E", "-P", "-"], typed="__STDC_VERSION__")[1].strip()
        body = f"return getchar() != 'y' || __STDC_VERSION__ != {version};"
        (self.root / "reads.c").write_text(f"#include <stdio.h>\nint main(void) {{ {body} }}")
        (self.root / "the input").write_text("y")
        for tool in ("test", "tsan", "valgrind"):
            status, output = self.make(tool, "PROGRAM=reads.c", "INPUT=the input")
            self.assertEqual(status, 0, output)

    def test_valgrind_keeps_quiet_about_what_a_failure_leaves(self):
        pool = self.pool_with(RUN_TASK * 2)
        output = self.expect_failure("FAIL one_task", "valgrind", "STEP=1", "TEST=one_task", pool)
        self.assertNotRegex(output, r"==\d+==")

    def test_helgrind_allows_what_posix_allows(self):
        (self.root / "legal.c").write_text(LEGAL)
        self.assertEqual(self.make("valgrind", "PROGRAM=legal.c"), (0, "2 passed, 0 failed\n"))
        self.expect_failure("Possible data race", "valgrind", "PROGRAM=legal.c", "ARGS=race")

    def test_code_that_hides_from_the_explorer_does_not_pass(self):
        pool, extra = self.pool_with(RUN_TASK), self.root / "it's mine/extra.c"
        self.addCleanup(extra.unlink)
        command = ["env", "STEP=1", "TEST=one_task", pool, "HEADERS=steps/01-fixed-workers"]
        for code, status in (
            ("#define J(a) no_##a\n__attribute__((J(sanitize_thread))) void f(void) {}", 3),
            ("void __tsan_write4(void *address) { (void)address; }", 3),
            ('void f(int *n) { __asm__("" "# %0" : "+m"(*n)); }', 2),
            ('void f(void) { __asm__("nop"); }', 0),
        ):
            extra.write_text(code)
            ended, output = run([*command, "sh", "tests/check.sh", "explore"], self.root)
            self.assertEqual((ended, "the explorer" in output), (status, status > 0), output)

    def test_flags_and_headers_are_tracked(self):
        pool = self.pool_with("#ifdef BROKEN\nabort();\n#endif\n" + RUN_TASK)
        words = ("test", "STEP=1", "TEST=one_task", pool)
        self.assertEqual(self.make(*words)[0], 0)
        self.expect_failure("Crash", *words, "CFLAGS=-DBROKEN")
        header = self.root / "tests/helpers/tasks.h"
        self.addCleanup(header.write_text, header.read_text())
        header.write_text("#error rebuilt\n")
        self.expect_failure("rebuilt", *words)

    def test_help_is_short_and_leads_to_the_rest(self):
        short, whole = (self.make("help", *more)[1] for more in ((), ("ALL=1",)))
        self.assertLessEqual(len(re.findall("^make ", short, re.M)), 16)
        self.assertIn("ALL=1", short)
        self.assertEqual(("make grade" in short, "make grade" in whole), (False, True))

    def test_run_and_diff(self):
        self.assertIn("the reader received 42", self.make("run", inside="steps/00-threads")[1])
        self.assertIn("+    TPOOL_FULL,", self.make("diff", "STEP=3")[1])
