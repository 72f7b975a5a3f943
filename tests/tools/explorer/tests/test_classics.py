"""Classic programs, each in a right form and, with -DWRONG, a wrong one. They were written and
labelled by a model that had not seen the explorer. CC=clang tries that compiler.
The right forms get three delays. An empty DEPTH gives them the default search, which is slower."""

import os
import re
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from course.results import check
from course.tests.copy_of_course import scratch, write

CLASSICS = sorted(Path(__file__).parent.glob("classics/*.c"))

# These need no clock to move and join all their threads, so they can stand in for a pool.
IN_A_POOL = """
    barrier-phases buffer-semaphores c11-gate cancel-cleanup errorcheck-mutex key-destructor once
    recursive-mutex rwlock-cache spin-lock-account trylock-back-off
""".split()


def fair_kinds(program):
    """The first line names them, as in: Wrong form: race or assertion."""
    label = re.match(r"/\* Wrong form: ([a-z ]+)\.", program.read_text())[1]
    return label.replace("assertion", "expectation").split(" or ")


def check_each(tool, **settings):
    def check_one(program):
        return check(tool, {"PROGRAM": str(program)} | settings)

    first = check_one(CLASSICS[0])  # by itself, since it may have to build the explorer
    with ThreadPoolExecutor(os.cpu_count()) as workers:
        return zip(CLASSICS, [first, *workers.map(check_one, CLASSICS[1:])])


class Classics(unittest.TestCase):
    def all_pass(self, tool, **settings):
        self.assertGreaterEqual(len(CLASSICS), 40)
        for program, run in check_each(tool, **settings):
            with self.subTest(program.name):
                self.assertEqual(run.status, 0, run.text)

    def test_right_forms_pass_on_real_threads(self):
        self.all_pass("test")

    def test_right_forms_pass(self):
        self.all_pass("explore", DELAYS=os.environ.get("DEPTH", "3"))

    def test_wrong_forms_fail_for_their_own_fault(self):
        for program, run in check_each("explore", CFLAGS="-DWRONG"):
            with self.subTest(program.name):
                self.assertEqual(run.status, 1, run.text)
                self.assertIn(run.failures[0].failure["kind"], fair_kinds(program), run.text)

    def test_a_pool_may_use_the_same_calls_under_every_tool(self):
        pool = {}
        suite = '#include "tasks.h"\n'
        for program in (each for each in CLASSICS if each.stem in IN_A_POOL):
            name = program.stem.replace("-", "_")
            pool[program.name] = f'#define main {name}\n#include "{program}"\n'
            suite += f'int {name}(void);\nTEST({name}, "", "") {{ {name}(); }}\n'
        step = Path("steps/01-fixed-workers").resolve()
        pool["tpool.c"] = "".join(
            f'#include "{step / name}"\n' for name in ("tpool.c", "queue.c", "config.c")
        )
        settings = {"STEP": "01", "POOL": str(write(pool, scratch())), "DELAYS": "2"}
        settings["SUITE"] = str(write({"suite.c": suite}, scratch()) / "suite.c")
        for tool in ("test", "tsan", "asan", "valgrind", "explore"):
            with self.subTest(tool):
                run = check(tool, settings)
                failed = {
                    (each.tool, each.test) for each in run.results if each.verdict != "passed"
                }
                # Helgrind objects to any two orders of locking, even if one of them only tries.
                self.assertLessEqual(failed, {("helgrind", "trylock_back_off")}, run.text)
                self.assertGreaterEqual(len(run.results), len(IN_A_POOL), run.text)
