"""The learner's copies, in exercises/work/. Nothing here overwrites or deletes one.

Later releases must go on reading the layout in docs/student/exercises.md, under "Your work".
"""

import hashlib
import itertools
import json
import re
import tempfile
from pathlib import Path

from course.command import Problem, read, setting
from course.learn import questions
from course.learn.catalog import Exercise
from course.learn.sources import is_marked_later, starter
from course.patches import Files, read_files, write, write_files
from course.steps import find_step

WORK = Path("exercises/work")
CURRENT = WORK / ".current"
STUDENT = WORK / ".student"
SEEDS = [str(seed) for seed in range(1, 100)]  # from which make reset picks
NOT_STARTED, IN_PROGRESS, SOLVED = "not started", "in progress", "solved"
CLANGD = """\
# For your editor: exercises/compile_flags.txt, but with the tpool.h of this exercise's step.
CompileFlags:
  Remove: [-DSTEP=*]
  Add: [-DSTEP={number}, -iquote../{header}]
Diagnostics:
  ClangTidy: {{Remove: "*"}}
  UnusedIncludes: None
"""


def digest(files: Files) -> str:
    return hashlib.sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()


def student() -> str:
    """Whose scenarios these are. STUDENT= is remembered."""
    if setting("STUDENT"):
        WORK.mkdir(exist_ok=True)
        write(STUDENT, setting("STUDENT") + "\n")
    if not STUDENT.is_file():
        advice = 'Add your name as it is on the class list, as in STUDENT="Jane Doe".'
        raise Problem(f"This exercise gives each student a scenario of their own.\n{advice}")
    return read(STUDENT)


class Work:
    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self.folder = WORK / exercise.name

    def digest(self) -> str:
        return digest(read_files(self.folder))

    def notes(self) -> dict[str, str]:
        """Lost or damaged notes cost one more check, and nothing else."""
        try:
            return {key: str(value) for key, value in json.loads(read(self.progress)).items()}
        except (FileNotFoundError, ValueError, AttributeError):
            return {}

    @property
    def progress(self) -> Path:
        return self.folder / ".progress"

    def note(self, key: str, value: str) -> None:
        notes = self.notes() | {key: value}
        self.progress.write_text(json.dumps(notes, indent=1, sort_keys=True) + "\n")

    def state(self) -> str:
        if not self.folder.is_dir():
            return NOT_STARTED
        notes = self.notes()
        states = {notes.get("starter"): NOT_STARTED, notes.get("solved"): SOLVED}
        return states.get(self.digest(), IN_PROGRESS)

    def starter(self) -> Files:
        if is_marked_later(self.exercise):
            return questions.fresh(self.exercise, questions.seed_for(student()))
        return starter(self.exercise)

    def open(self) -> bool:
        """Makes this the current exercise. True if its files are new."""
        WORK.mkdir(exist_ok=True)
        CURRENT.write_text(self.exercise.name + "\n")
        if is_new := not self.folder.exists():
            files = self.starter()
            with tempfile.TemporaryDirectory(
                dir=WORK, prefix="."
            ) as scratch:  # whole or not at all
                write_files(files, Path(scratch, "new")).rename(self.folder)
            self.note("starter", digest(files))
        for folder, up in (WORK, ".."), (self.folder, "../.."):
            if not (folder / "Makefile").exists():
                write(folder / "Makefile", f"include {up}/inside.mk\n")
        if not (self.folder / ".clangd").exists():
            step = find_step(self.exercise.step)
            write(self.folder / ".clangd", CLANGD.format(number=step.number, header=step.header))
        return is_new

    def replace(self, files: Files) -> Path:
        """Returns the backup of what was there. The folder stays, since a shell may be in it."""
        backups = (WORK / "backups" / f"{self.exercise.name}.{n}" for n in itertools.count(1))
        backup = next(path for path in backups if not path.exists())
        backup.mkdir(parents=True)
        explained = self.explained()
        for path in list(self.folder.iterdir()):
            if path.name not in ("Makefile", ".clangd"):
                path.rename(backup / path.name)
        write_files(files, self.folder)
        self.note("starter", digest(files))
        if explained:
            self.note("explained", " ".join(explained))
        return backup

    # A predict exercise is solved on a scenario whose answers the learner has not been shown.

    def seed(self) -> str:
        return questions.seed_of(read_files(self.folder).get(self.exercise.edit[0], ""))

    def explained(self) -> list[str]:
        return re.findall(r"[0-9]{1,18}", self.notes().get("explained", ""))

    def note_explained(self) -> None:
        self.note("explained", " ".join(dict.fromkeys([*self.explained(), self.seed()])))

    def fresh_seed(self) -> str:
        """Empty if every scenario has been explained."""
        return next(iter(questions.unseen_seeds(self.exercise, self.explained(), SEEDS)), "")

    def needs_fresh_scenario(self) -> bool:
        is_new = questions.unseen_seeds(self.exercise, self.explained(), [self.seed()])
        return not is_new and bool(self.fresh_seed())
