"""Builds a lab's code with the program in its measure/ folder, and runs that on real threads."""

import shlex
import subprocess
from pathlib import Path

from course.command import Problem, setting
from course.learn.catalog import Exercise
from course.steps import find_step

MOST_SECONDS = 120
FLAGS = ["-std=gnu11", "-O2", "-pthread", "-Wall", "-Wextra"]
FIRST_MAIN_WINS = "-Wl,--allow-multiple-definition"  # the learner may have a main too


def run(exercise: Exercise, folder: Path, scratch: Path) -> int:
    scratch.mkdir(parents=True, exist_ok=True)
    files = [*sorted(exercise.folder.glob("measure/*.c")), *sorted(folder.glob("[!.]*.c"))]
    program = scratch.resolve() / "measure"
    build = [*shlex.split(setting("CC") or "cc"), *FLAGS, f"-I{find_step(exercise.step).header}"]
    build += [*map(str, files), FIRST_MAIN_WINS, "-lm", "-o", str(program)]
    advice = f"make exercise EX={exercise.number:02} looks for the reason."
    if subprocess.run(build, check=False).returncode != 0:
        raise Problem("The code does not build.")
    try:
        done = subprocess.run([program], cwd=scratch, timeout=MOST_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise Problem(f"The program was stopped after {MOST_SECONDS} seconds. {advice}") from None
    if done.returncode != 0:
        raise Problem(f"The program failed. {advice}")
    return 0
