"""The parser, under AddressSanitizer, and the player's table."""

import os
import random
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
JAVA = ROOT / "tests/java"
SCENARIOS = ROOT / "tests/scenarios"
LANGUAGE = SCENARIOS / "language"
CLEAN = """\
core 2
max 4
queue hand-off
keep-alive 120s
core-timeout on
policy caller-runs
submit 1
submit 2
call 3
finish 2
wait 500ms
resize core 1 max 3
shutdown-now
and thread 2: wait-idle forever
task 1: no-drop no-arg submit 4
get 3 5s
limit-threads 2 once
"""


def run(*command, **settings):
    done = subprocess.run(
        command,
        cwd=ROOT,
        env=os.environ | settings,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    return done.returncode, done.stdout + done.stderr


class Parser(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.scratch)
        sources = [
            Path(__file__).with_name("spell.c"),
            *(LANGUAGE / name for name in ("parse.c", "words.c", "write.c")),
        ]
        flags = ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
        subprocess.run(
            ["cc", *flags, f"-I{LANGUAGE}", *sources, "-o", cls.scratch / "spell"], check=True
        )

    def spell(self, text):
        (self.scratch / "s").write_bytes(text.encode() if isinstance(text, str) else text)
        status, printed = run(self.scratch / "spell", self.scratch / "s")
        return status, printed.removeprefix(f"{self.scratch}/s")

    def refused(self, text, message):
        status, printed = self.spell(text)
        self.assertEqual(status, 2, printed)
        self.assertIn(message, printed)

    def test_however_it_is_typed(self):
        for text in [
            CLEAN,
            CLEAN.upper(),
            CLEAN.title(),
            CLEAN.replace("\n", "\r\n"),
            CLEAN.replace("\n", "\r"),
            "\ufeff" + CLEAN,
            CLEAN.strip(),
            "\n \t\n" + CLEAN.replace("\n", "\n\n  "),
            "# core 9\n" + CLEAN.replace("\n", " # submit 9\n"),
            CLEAN.replace("\n", "// 注释\n"),
            CLEAN.replace("-", "_"),
            CLEAN.replace("-", " "),
            CLEAN.replace("-", ""),
            CLEAN.replace(" ", " = "),
            CLEAN.replace(" ", "\u00a0"),
            CLEAN.replace(" ", "\uff1a"),
            CLEAN.replace("120s", "2 Minutes").replace(" on\n", " yes\n"),
            CLEAN.replace("1\nsubmit 2", "1, 2"),
            CLEAN.replace("1\nsubmit 2", "1..2"),
            CLEAN.replace("1\nsubmit 2", "1-2"),
        ]:
            self.assertEqual(self.spell(text), (0, CLEAN), repr(text))

    def test_names_match_in_any_case_and_all_skips_the_finished(self):
        printed = self.spell("core 1\nsubmit A..c\nfinish b\nfinish ALL")[1]
        self.assertEqual(printed.splitlines()[-3:], ["finish B", "finish A", "finish C"])

    def test_a_mistake_gets_its_line(self):
        for line, message in [
            ("sumbit A", "expected a setting"),
            ("max many", "expected a whole number from 1 to 100, but found 'many'"),
            ("max 2.5", "expected a whole number"),
            ("max", "expected a whole number from 1 to 100, but the line ends"),
            ("max 2 3", "expected the end of the line, but found '3'"),
            ("queue 0", "a queue of 0 could mean two things"),
            ("core 3", "core was set on line 1 already"),
            ("policy drop", "expected abort, caller-runs"),
            ("wait 5", "expected a whole number with a unit"),
            ("wait -5s", "expected a whole number with a unit"),
            ("submit A a", "the name 'a' is taken"),
            ("submit 7..1", "expected a range that goes up"),
            ("submit 1 .. 7", "expected a range such as"),
            ("submit \x1b[2J", "expected a name, but found a control character"),
            ("finish Z", "expected a task from an earlier line"),
            ("and submit A", "'and' does not go with create"),
            ("thread 41: prestart", "expected a whole number from 1 to 40"),
            ("thread 2: wait 1s", "wait cannot be given to a thread"),
            ("task A: prestart", "expected a task from an earlier line"),
            ("no-arg submit A B", "only one task may have no-arg"),
            ("no-drop prestart", "no-drop and no-arg go only with submit and call"),
            ("resize 2 4", "expected both sizes"),
        ]:
            self.refused(f"core 2\r\n\r\n# note\r\n{line}\r\n", f", line 4: {message}")
        self.refused("core 2\nsubmit A\nmax 3", "line 3: max is a setting")
        self.refused("core 2\nsubmit A\ncancel A", "line 3: 'A' has no future")
        self.refused("core 2\nsubmit A\nfinish A\ntask A: prestart", "cannot act after its finish")
        self.refused("core 2\ncall A\nfree A\ncancel A", "could be in use after it is freed")
        self.refused("submit A", "line 1: expected a line such as 'core 2'")
        self.refused("", "but the file ends")
        self.refused(CLEAN.encode("utf-16"), "Save it as UTF-8")

    def test_limits(self):
        for most, too_much, message in [
            ("submit 1..200", "submit 1..999999999", "200 tasks at most"),
            ("wait 1s\n" * 1000, "wait 1s\n" * 1001, "1000 actions at most"),
            ("sleep 1s\n" * 300, "sleep 1s\n" * 301, "300 actions at most"),
            ("max 100", "max 101", "from 1 to 100"),
            ("queue 1000000", "queue " + "9" * 30, "from 1 to 1000000"),
            ("wait 100h", "wait " + "9" * 30 + "h", "100 hours at most"),
            ("submit " + "x" * 24, "submit " + "x" * 25, "24 bytes at most"),
            ("#" * 999_993, "#" * 999_994, "1000000 bytes at most"),
        ]:
            self.assertEqual(self.spell(f"core 1\n{most}")[0], 0)
            self.refused(f"core 1\n{too_much}", message)

    def test_damaged_files_are_read_or_refused(self):
        chance = random.Random(1)
        for _ in range(100):
            text = bytearray(CLEAN.encode())
            at = chance.randrange(len(text))
            text[at : at + chance.randrange(4)] = chance.choices(b"9a.-# \n\xe3\xef\xff", k=2)
            status, printed = self.spell(text[: chance.choice([at + 2, len(text)])])
            self.assertIn(status, (0, 2), printed)


class Player(unittest.TestCase):
    def test_the_table(self):
        scenario = SCENARIOS / "written/03-bounded-queue.txt"
        printed = run("sh", SCENARIOS / "run.sh", scenario, STEP="03")[1]
        fates = "A=running B=running C=queued D=queued E=refused"
        self.assertIn(f"\n5\tsubmit E\t-\t2\t2\t2\t0\t1\t0\trunning\t{fates}\n", printed)

    def test_each_difference_has_both_tests(self):
        documented = re.findall(
            r"\| `(\w+)` \|$",
            (ROOT / "docs/student/java.md")
            .read_text()
            .partition("## Where Java differs")[2]
            .partition("\n## ")[0],
            re.M,
        )
        self.assertGreater(len(documented), 0)
        theirs = re.findall(r'expect\("(\w+)', (JAVA / "Differences.java").read_text())
        self.assertEqual(theirs, documented)
        ours = "".join(
            map(Path.read_text, [JAVA / "differences.c", *ROOT.glob("tests/suites/*.c")])
        )
        self.assertEqual([name for name in documented if f"TEST({name}," not in ours], [])
