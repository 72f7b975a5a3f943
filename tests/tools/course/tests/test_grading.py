"""make grade and make gradescope, on a made-up class."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from copy_of_course import (
    ENVIRONMENT,
    TICKETS,
    changed,
    contents,
    course,
    make,
    run,
    scratch,
    write,
)
from course.grade import limits
from instructor import GRADES, autograde, autograder, folder_of, graded, private_folder
from made_up import CLASS, DRILL, POOL, PREDICT, PREDICTION, write_bytes, zipped


class TheClass(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.folder = folder_of({name: files for name, (files, _) in CLASS.items()})
        work = zipped({DRILL: TICKETS, "Explanation.md": "Because."})
        write_bytes({"canvas_LATE_12_345_work.zip": work}, cls.folder)
        cls.before = contents(cls.folder)
        roster = write({"list.csv": "name,id,A\n@Absent,7,\nCanvas,12,\n"}, scratch()) / "list.csv"
        cls.rows = graded(cls.folder, ROSTER=roster, COLUMN="a")
        cls.results = contents(GRADES)

    def feedback(self, student):
        return self.results[f"feedback/{student}.txt"].decode()

    def test_points(self):
        points = {
            name.lstrip("'"): " ".join(row[key] or "?" for key in row if key[0].isdigit())
            for name, row in self.rows.items()
        }
        expected = {name: text for name, (_, text) in CLASS.items()}
        self.assertRegex(points.pop("fixes and breaks"), expected.pop("fixes and breaks"))
        self.assertEqual(points, expected | {"Canvas": "10 0 0 0", "@Absent": "0 0 0 0"})
        totals = [self.rows[name]["total"] for name in ("half right", "calls fork")]
        self.assertEqual(totals, ["12.1", ""])

    def test_feedback_says_why(self):
        reasons = {
            "extra files": "Left out, so that the rest builds: check.c",
            "nothing": "found no tickets.c, only essay.pdf",
            "untouched": "The customers both got ticket",
            "two versions": "different versions in a/03-lost-update/tickets.c and b/03-",
            "old copy": "tickets.c and 03-lost-update/tickets - Copy.c",
            "renamed": "kim.c is read as tickets.c",
            "too large": "tickets.c is over 1 MB",
            "fixes and breaks": "now does not work: ",
            "half right": "01-jumps-the-queue passes your test",
            "shortcuts": "fails the good pool",
            "crashes": "Crash",
            "exits 0": "with status 0",
            "calls fork": "to be marked by hand",
            "@Absent 7": "nothing handed in",
        }
        for student, reason in reasons.items():
            self.assertIn(reason, self.feedback(student))
        self.assertLess(max(map(len, self.results.values())), 10_000)

    def test_the_explanation_is_beside_the_feedback(self):
        row = self.rows["Canvas"]
        self.assertEqual((row["id"], row["notes"][:4]), ("12", "late"))
        self.assertEqual(self.results[f"feedback/{row['explanation']}"], b"Because.")

    def test_the_gradebook_and_the_sources(self):
        self.assertEqual(self.results["gradebook.csv"], b"name,id,A\n@Absent,7,\nCanvas,12,10.00\n")
        self.assertEqual(self.results["sources/03-lost-update/renamed/tickets.c"].decode(), TICKETS)

    def test_names_and_output_stay_text(self):
        [name] = [name for name in CLASS if name.startswith("=")]
        self.assertIn("does not build", self.rows["'" + name]["notes"])
        self.assertIn('<script>"?[2J"', self.feedback(name))

    def test_submissions_are_left_as_they_were(self):
        self.assertEqual(contents(self.folder), self.before)


class Interrupted(unittest.TestCase):
    def test_identical_work_runs_once_and_a_second_run_resumes(self):
        log = scratch() / "log"
        path = compiler_that(
            f"case $* in *' -c '*'tickets.c -o'*) grep -h note */work/{DRILL} >>'{log}' ;; esac",
            log.parent,
        )
        students = {name: {DRILL: TICKETS + "/* note: same */\n"} for name in "abc"}
        graded(folder_of(students), PATH=path)
        rows = graded(
            folder_of(students | {"d": {DRILL: TICKETS + "/* note: new */\n"}}), PATH=path
        )
        self.assertEqual(log.read_text(), "/* note: same */\n/* note: new */\n")
        self.assertEqual([row["total"] for row in rows.values()], ["10"] * 4)

    def test_ctrl_c_stops_a_trial_and_says_what_is_kept(self):
        tools = scratch()
        os.mkfifo(tools / "began")
        (tools / "began").chmod(0o666)
        script = f"! grep -qs mine exercises/work/{DRILL} || {{ : >'{tools}/began'; sleep 999; }}"
        folder = folder_of({"a": {DRILL: TICKETS + "/* mine */"}})
        with subprocess.Popen(
            ["env", "--default-signal=INT", "make", "-s", "grade", f"SUBMISSIONS={folder}"],
            cwd=course(),
            env=ENVIRONMENT | {"PATH": compiler_that(script, tools)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as grader:
            (tools / "began").read_text()
            os.killpg(grader.pid, signal.SIGINT)
            self.assertIn(b"results so far are kept", grader.stdout.read())

    def test_a_pause_longer_than_the_time_limit_changes_no_grade(self):
        """The test's own process is stopped, as a pause of the machine would stop it."""
        slow = changed(TICKETS, "{\n", "{\nfor (volatile int i = 0; i < 300; i++) {}\n")
        folder = folder_of({"a": {DRILL: slow}})
        command = ["make", "-s", "grade", f"SUBMISSIONS={folder}", "TIME_LIMIT=1"]
        temporary = scratch()
        temporary.chmod(0o755)
        environment = ENVIRONMENT | {"TMPDIR": str(temporary)}
        with subprocess.Popen(
            command,
            cwd=course(),
            env=environment,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        ) as grader:
            pauses = 0
            while grader.poll() is None and pauses < 2:
                if groups := groups_testing_in(temporary):
                    signal_all([grader.pid, *groups], signal.SIGSTOP)
                    time.sleep(1.5)
                    signal_all([grader.pid, *groups], signal.SIGCONT)
                    pauses += 1
        self.assertEqual((grader.returncode, pauses > 0), (0, True))
        self.assertIn("a,10,10", (GRADES / "grades.csv").read_text())


def groups_testing_in(folder):
    groups = set()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(process / "exe").startswith(str(folder)):
                groups.add(os.getpgid(int(process.name)))
    return groups


def signal_all(groups, number):
    for group in groups:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(group, number)


def compiler_that(script, folder):
    """A PATH with a cc that runs the script first."""
    folder.chmod(0o777)
    cc = f"#!/bin/sh\n{script}\nexec '{shutil.which('cc')}' \"$@\"\n"
    (write({"cc": cc}, folder) / "cc").chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


class BrokenTools(unittest.TestCase):
    def refuses(self, reason, **settings):
        shutil.rmtree(GRADES, ignore_errors=True)
        settings.setdefault("SUBMISSIONS", str(folder_of({"a": {DRILL: TICKETS + "/* mine */"}})))
        status, output = make("grade", **settings)
        self.assertNotEqual(status, 0, output)
        self.assertIn(reason, output)
        self.assertFalse(GRADES.exists())

    def test_no_compiler(self):
        self.refuses("nobody has been graded", CC="no-such-cc")

    def test_a_compiler_that_breaks_half_way(self):
        tools = scratch()
        script = f"""! grep -qs mine exercises/work/{DRILL} || touch '{tools}/broken'
            [ ! -e '{tools}/broken' ] || exit 1"""
        self.refuses("nobody has been graded", PATH=compiler_that(script, tools))
        self.assertTrue((tools / "broken").exists())

    def test_mistakes_in_the_command(self):
        self.refuses("make grade SUBMISSIONS=", SUBMISSIONS="")
        self.refuses("does not exist", SUBMISSIONS="no such folder")
        self.refuses("holds none", SUBMISSIONS=str(scratch()))
        self.refuses("WEIGHTS must be", PROJECT="2", WEIGHTS="1")
        self.refuses("ROSTER=file", COLUMN="Week 1")
        self.refuses("either EX or PROJECT", PROJECT="2", EX="1")
        self.refuses("PROJECT is the last step", PROJECT="final")
        self.refuses("Say which", SUBMISSIONS=str(folder_of({"a": {"tickets.c": TICKETS}})))


class Limits(unittest.TestCase):
    def run_script(self, script, cpu=60, idle=60):
        return limits.run(["sh", "-c", script], scratch(), {"PATH": os.defpath}, cpu, idle)

    def test_processor_time_counts_children(self):
        self.assertIn("processor", self.run_script("while :; do env true; done", 0.5).stopped_for)

    def test_waiting_is_not_processor_time(self):
        self.assertEqual(self.run_script("sleep 1.5", cpu=0.5).stopped_for, "")

    def test_a_hang_ends(self):
        self.assertIn("hung", self.run_script("sleep 100", idle=0.5).stopped_for)

    def test_a_long_record_fits(self):
        """As that of a pool that spins in every test."""
        self.assertEqual(self.run_script("head -c 50000000 /dev/zero >record").status, 0)
        self.assertIn("output", self.run_script("head -c 9000000 /dev/zero").stopped_for)

    def test_memory(self):
        script = "dd if=/dev/zero of=/dev/null count=1 bs=%dM"
        self.assertEqual(self.run_script(script % 50).status, 0)
        self.assertNotEqual(self.run_script(script % 5000).status, 0)

    def test_nothing_is_left_running(self):
        pid = self.run_script("sleep 100 & echo $!").output.strip()
        ended = f"while grep -qs ') [^ZX]' /proc/{pid}/stat; do :; done"
        subprocess.run(["sh", "-c", ended], timeout=30, check=True)


class Private(unittest.TestCase):
    def test_it_is_verified(self):
        status, output = make("verify-exercises", EX="101", PRIVATE=private_folder(), QUICK="1")
        self.assertEqual((status, output), (0, "ok   101-last-words\n1 passed, 0 failed\n"))

    def test_verify_can_fail(self):
        folder = private_folder()
        ini = f"{folder}/101-last-words/exercise.ini"
        run(["sed", "-i", "s/^fails.*/fails = FAIL no_such_test/", ini], course())
        status, output = make("verify-exercises", EX="101", PRIVATE=folder, QUICK="1")
        self.assertNotEqual(status, 0)
        self.assertIn("must build, and fail with 'FAIL no_such_test'", output)

    def test_a_bug_from_plain_git_diff(self):
        folder, repository = private_folder(), scratch()
        path = "steps/01-fixed-workers/tpool.c"
        write({path: POOL}, repository)
        run(["sh", "-c", "git init -q && git add ."], repository)
        write({path: changed(POOL, "pthread_cond_broadcast", "pthread_cond_signal")}, repository)
        write({"bugs/leaves-early.patch": run(["git", "diff"], repository)[1]}, Path(folder))
        make("reset", "EX=101", PRIVATE=folder)
        self.assertNotIn(
            "broadcast", (course() / "exercises/work/101-last-words/tpool.c").read_text()
        )

    def test_a_taken_number(self):
        folder = private_folder()
        os.rename(f"{folder}/101-last-words", f"{folder}/7-last-words")
        self.assertIn("has the same number as", make("progress", PRIVATE=folder)[1])


class Gradescope(unittest.TestCase):
    def test_the_bundle_grades_a_public_and_a_private_exercise(self):
        root = autograder(EX="3 19 101", WEIGHTS="10 10 2.5", PRIVATE=private_folder())
        files = {"tpool.c": POOL, "tickets.c": '#error "<b>\\\x1b', PREDICT: PREDICTION}
        results = autograde(root, files)
        self.assertEqual(results["test_output_format"], "text")
        tests = [(t["name"][:3], t["score"], t["visibility"]) for t in results["tests"]]
        later = "after_due_date"
        self.assertEqual(
            tests, [("03-", 0, "visible"), ("101", 2.5, "visible"), ("19-", 10, later)]
        )
        self.assertIn('"<b>\\?', results["tests"][0]["output"])

        self.assertNotEqual(run(["./run_autograder"], root, CC="no-such-cc")[0], 0)
        self.assertFalse((root / "results/results.json").exists())
