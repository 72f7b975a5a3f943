"""The learner's loop."""

import os
import shutil
import signal
import subprocess
import threading
import unittest

from copy_of_course import (
    ENVIRONMENT,
    TICKETS,
    changed,
    contents,
    course,
    make,
    old_work,
    run,
    step_file,
    write,
)

WORK = course() / "exercises/work"


class Case(unittest.TestCase):
    def setUp(self):
        shutil.rmtree(WORK, ignore_errors=True)

    def says(self, words, *texts, ok=True, **options):
        status, output = make(*words.split(), **options)
        self.assertEqual(status == 0, ok, output)
        for text in texts:
            self.assertIn(text, output)
        return output

    def state(self, name):
        [row] = [row for row in self.says("progress").splitlines() if f"  {name}" in row]
        return row.partition("min")[2].strip()

    def save_tickets(self, text=TICKETS):
        self.says("next EX=3")
        write({"03-lost-update/tickets.c": text}, WORK)


class Loop(Case):
    def test_from_the_first_exercise_to_the_second(self):
        file = WORK / "01-read-too-soon/squares.c"
        self.says("next", "Done when", "Edit: exercises/work/01-read-too-soon/squares.c")
        self.says("next EX=1", "Or:   make watch EX=1 ")
        self.says("next", "Not started", "expected: 25")
        self.assertEqual(self.state("01-read"), "not started")
        file.write_text(file.read_text() + "/* hm */\n")
        self.assertEqual(self.state("01-read"), "in progress")
        self.says("exercise EX=1", "expected: 25", ok=False)
        sum_again = "return first.answer + second.answer;"
        file.write_text(changed(file.read_text(), "return sum;", sum_again))
        self.says("next", "Data race", "main reads")  # the early read is still there
        file.write_text(changed(file.read_text(), "sum = first.answer + second.answer;", "sum;"))
        self.says("next", "warning: unused variable", "Solved")
        self.assertEqual(self.state("01-read"), "solved")
        self.says("next", "02-loop-argument/seats.c")

    def test_not_started_is_no_failure_and_no_pass(self):
        self.assertNotIn("FAIL", self.says("next"))
        self.assertNotIn("***", self.says("next"))
        self.says("exercise EX=2", ok=False)

    def test_an_edit_after_solving_needs_a_new_check(self):
        self.save_tickets()
        self.says("exercise EX=3", "Solved")
        self.save_tickets(TICKETS + "oops")
        self.assertEqual(self.state("03-lost"), "in progress")
        self.says("exercise EX=3", "does not build", ok=False)

    def test_ways_to_name_an_exercise(self):
        for name in ("7", "07", "Worker-Loop", "exercises/work/07-worker-loop/"):
            self.says(f"hint EX={name}", "07-worker-loop: The worker loop")
        self.says("exercise EX=99", "no exercise '99'", "41-cancelled-and-run", ok=False)
        self.says("next STEP=2", "12-count-the-threads")
        self.says("next", "15-ring", folder=course() / "steps/03-bounded-queue")

    def test_inside_an_exercises_folder(self):
        self.says(
            "next", "Edit: ../work/03-lost-update/", folder=course() / "exercises/03-lost-update"
        )
        self.says("next EX=1")
        inside = {"folder": WORK / "03-lost-update"}
        self.says("next", "both got ticket", "Edit: tickets.c", **inside)
        self.says("reset 3", "There is no command '3'", ok=False, **inside)
        self.save_tickets(TICKETS + "oops")
        _, output = run(["sh", "-c", "make reset && cat tickets.c"], inside["folder"])
        self.assertNotIn("oops", output)
        self.save_tickets()
        self.says("next", "Solved", **inside)
        self.says("next", "Edit: ../01-read-too-soon/squares.c", **inside)
        self.says("hint", "01-read-too-soon", **inside)

    def test_a_printf_shows_in_a_pass(self):
        talkative = changed(TICKETS, "    return", '    printf("took %d\\n", ticket);\n    return')
        self.save_tickets("#include <stdio.h>\n" + talkative)
        self.says("exercise EX=3", "Your code printed", "took 1", "Solved")

    def test_a_printf_in_a_pool_is_named_and_hides_no_bug(self):
        self.says("next EX=10")
        pool = "#include <stdio.h>\n" + changed(
            step_file("01"), "own_pool = pool;", "own_pool = pool; puts(__func__);"
        )
        write({"10-sleeping-workers/tpool.c": pool}, WORK)
        self.says("exercise", "  worker_main", "Rule A4", "printf", ok=False)
        write({"10-sleeping-workers/tpool.c": changed(pool, " || task.run == NULL", "")}, WORK)
        self.says("exercise", "FAIL null_pointers", ok=False)

    def test_a_main_of_your_own_does_no_harm(self):
        self.save_tickets(TICKETS + "int main(void) { return take_ticket(); }")
        write({"03-lost-update/try.c": "int main(void) { }"}, WORK)
        self.says("exercise EX=3", "Solved")

    def test_a_call_that_cannot_be_checked_is_no_verdict(self):
        self.save_tickets("#include <unistd.h>\n" + changed(TICKETS, "{\n", "{\n    fork();\n"))
        self.assertNotIn("FAIL", self.says("next EX=3", "fork", "neither solved nor", ok=False))

    def test_time_limit_and_jobs_reach_the_check(self):
        self.save_tickets()
        for name in ("TIME_LIMIT", "JOBS"):
            _, output = run(["make", "exercise"], course(), **{name: "many"})
            self.assertIn(f"{name} must be a whole number", output)

    def test_hints_come_one_at_a_time(self):
        self.says("next")
        self.assertNotIn("Hint 2", self.says("hint", "Hint 1"))
        self.assertNotIn("Hint 3", self.says("hint", "Hint 1", "Hint 2"))
        for _ in range(2):
            self.says("hint", "Hint 3", "last hint")

    def test_the_capstone_shows_one_failure_and_hints_at_that(self):
        self.says("next EX=34")
        self.assertEqual(self.says("next EX=34", "FAIL stops_growing").count("FAIL"), 1)
        self.says("hint", "What does `workers` hold?")

    def test_a_verdict_on_settings_has_no_table_of_threads(self):
        self.says("next EX=53")
        for patch in "answer", "wrong/short-queue":
            path = course() / f"exercises/answers/53-web-server/{patch}.patch"
            run(["patch", "-p1", "-i", str(path)], WORK / "53-web-server")
        self.says("exercise EX=53", "take_a_burst\nOf a burst of 40 clients", ok=False)

    def test_texts_that_differ_never_look_the_same(self):
        body = 'EXPECT_TEXT(finished_tasks(), "none"); EXPECT_TEXT("1", "1 ");'
        test = '#include "tasks.h"\nTEST(mine, "", "") {' + body + "}"
        write({"29-test-a-race/my_test.c": test}, WORK)
        self.says("exercise EX=29", 'expected: "1 "', ok=False)

    def test_the_replay_command_replays(self):
        self.says("next EX=3")
        replay = self.says("next EX=3").partition("Replay, unfolded: make ")[2].splitlines()[0]
        self.says(replay, "both got ticket", "starts customer-1", ok=False)

    def test_settings_left_in_the_shell_change_no_verdict(self):
        self.says("next EX=3")
        _, output = run(["make", "exercise"], course(), DELAYS="0", CFLAGS="-Werror=x", TEST="x")
        self.assertIn("both got ticket", output)

    def test_a_missing_compiler_is_no_verdict(self):
        self.save_tickets()
        self.says("next EX=3", "could not be checked", ok=False, CC="no-such-cc")
        self.assertEqual(self.state("03-lost"), "in progress")

    def test_watch_checks_each_save(self):
        watch = subprocess.Popen(
            ["make", "-s", "watch", "EX=3"],
            cwd=course(),
            env=ENVIRONMENT,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        watchdog = threading.Timer(120, os.killpg, [watch.pid, signal.SIGKILL])
        watchdog.start()
        saves = iter([TICKETS + "oops", TICKETS])
        output = ""
        with watch:
            for line in watch.stdout:
                output += line
                if line.startswith("Then:"):
                    write({"03-lost-update/tickets.c": next(saves)}, WORK)
        watchdog.cancel()
        self.assertEqual(watch.returncode, 0, output)
        self.assertRegex(output, "(?s)does not build.*Solved")


class Files(Case):
    def test_no_command_touches_work(self):
        self.save_tickets(TICKETS + "/* mine */\n")
        write({"03-lost-update/notes.md": "mine"}, WORK)
        for command in ("next EX=3", "exercise EX=3", "hint", "progress"):
            self.says(command)
        self.says("solution", "+++ answer/tickets.c")
        kept = course() / "kept"
        (course() / "build").rename(kept)  # only to save building it again
        self.says("clean")
        kept.rename(course() / "build")
        files = contents(WORK / "03-lost-update")
        self.assertEqual(files["tickets.c"].decode(), TICKETS + "/* mine */\n")
        self.assertEqual(files["notes.md"], b"mine")

    def test_each_reset_keeps_a_backup(self):
        for number in (1, 2):
            write({"03-lost-update/tickets.c": f"try {number}", "03-lost-update/a.md": "a"}, WORK)
            self.says("reset EX=3", f"backups/03-lost-update.{number}/")
        self.assertEqual(self.state("03-lost"), "not started")
        backups = contents(WORK / "backups")
        self.assertEqual(backups["03-lost-update.1/tickets.c"], b"try 1")
        self.assertEqual(backups["03-lost-update.2/tickets.c"], b"try 2")
        self.assertEqual(backups["03-lost-update.2/a.md"], b"a")

    def test_saved_on_windows(self):
        self.says("next EX=3")
        starter = (WORK / "03-lost-update/tickets.c").read_text()
        self.save_tickets("\ufeff" + starter.replace("\n", "\r\n"))
        self.assertEqual(self.state("03-lost"), "not started")
        self.save_tickets("\ufeff" + TICKETS.replace("\n", "\r\n"))
        self.says("exercise EX=3", "Solved")

    def test_deleted_files(self):
        self.says("next EX=9")
        write({"09-empty-handed/tpool.c": step_file("01")}, WORK)
        (WORK / "09-empty-handed/queue.c").unlink()
        self.says("exercise", "queue.c is missing. make reset", ok=False)
        (WORK / "09-empty-handed/tpool.c").unlink()
        self.says("exercise", "tpool.c is missing. make reset", ok=False)
        self.says("reset")
        self.assertEqual(self.state("09-empty"), "not started")

    def test_damaged_notes_cost_only_a_check(self):
        self.save_tickets()
        write({"03-lost-update/.progress": "<<<<<<< HEAD", ".current": "gone"}, WORK)
        self.says("exercise EX=3", "Solved")

    def test_work_from_the_first_release_opens_whole(self):
        shutil.copytree(old_work(), WORK)
        before = contents(WORK / "backups")
        self.assertEqual(self.state("03-lost"), "solved")
        self.assertEqual(self.state("09-empty"), "in progress")
        self.assertEqual(self.state("01-read"), "not started")
        self.says("hint", "09-empty-handed", "Hint 2")
        for number in (3, 9, 19):
            self.says(f"exercise EX={number}", "Solved")
        self.says("reset EX=3", "03-lost-update.2")
        self.assertLessEqual(before.items(), contents(WORK / "backups").items())


class Predict(Case):
    def answer(self, *answers, between=" "):
        file = WORK / "19-where-does-it-go/prediction.txt"
        self.says("reset EX=19 SEED=1")
        parts = file.read_text().split("?\n")
        text = "".join(f"{part}?{between}{answer}\n" for part, answer in zip(parts, answers))
        file.write_text(text)
        return file

    def test_answers_as_people_type_them(self):
        answers = "Two.", "it WAITS", "rejected", "4 threads (max)", "7-10", "6, 5, 3 and 2"
        file = self.answer(*answers, between="\n\n  ")
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
        self.says("exercise", "Solved")

    def test_the_first_mistake_is_shown(self):
        self.answer("2", "running", "queued", "4", "7 8 9 10", "2 3 5 6")
        output = self.says("exercise", "Q2.", "you said:  running", "the pool:  queued", ok=False)
        self.assertRegex(output, "\n4 +is queued: no worker is idle, the queue has room +3.1")
        self.assertNotRegex(output, "Q3|\n8 ")  # task 8 belongs to a later question

    RIGHT = "2", "queued", "refused", "4", "7 8 9 10", "2 3 5 6"

    def test_a_copied_correction_solves_nothing(self):
        file = self.answer("99", *self.RIGHT[1:])
        self.says("exercise", "the pool:  2", "begins with no threads", "make reset", ok=False)
        self.answer(*self.RIGHT)
        self.says("exercise", "Every answer is right", "fresh one", ok=False)
        self.says("reset")
        self.assertNotIn("core 2\nqueue 2\nmax 4", file.read_text())
        notes = file.with_name(".progress").read_bytes()
        solution = self.says("solution")
        file.write_text(solution[solution.index("# Seed") :])
        self.says("exercise", "Every answer is right", ok=False)
        file.with_name(".progress").write_bytes(notes)  # as if worked out without make solution
        self.says("exercise", "Solved")
        self.says("solution")
        self.says("exercise", "Solved")

    def test_an_unclear_answer_gives_nothing_away(self):
        self.answer("junk", *self.RIGHT[1:])
        self.says("exercise", "not clear", ok=False)
        self.answer(*self.RIGHT)
        self.says("exercise", "Solved")

    def test_fewer_questions_solve_nothing(self):
        self.answer("2")
        self.says("exercise", "have been changed", ok=False)

    def test_a_mistake_in_the_scenario_names_its_line(self):
        file = self.answer(*"123456")
        file.write_text(changed(file.read_text(), "core 2", "core two and a half"))
        self.says("next EX=19", "prediction.txt, line 3")

    def test_a_seed_gives_a_scenario(self):
        self.says("reset EX=19 SEED=2")
        text = (WORK / "19-where-does-it-go/prediction.txt").read_text()
        self.assertIn("core 1\nqueue 3\nmax 4\n", text)
        self.says("solution", "refused? 8 9 10")
        self.says("reset SEED=x", "whole number", ok=False)
        self.says("reset EX=3 SEED=2", "SEED is for predict", ok=False)
