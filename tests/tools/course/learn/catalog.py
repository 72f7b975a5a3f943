"""The exercises that exist: the course's own, and an instructor's from PRIVATE=."""

import configparser
import re
from dataclasses import dataclass
from pathlib import Path

from course.command import Problem, folder_setting, read, setting
from course.steps import all_steps, find_step

PUBLIC = Path("exercises")
KINDS = ("drill", "build", "fix", "predict", "test", "capstone", "extend", "lab")


@dataclass(frozen=True)
class Exercise:
    """A folder and its exercise.ini. docs/instructor/grading.md explains the fields."""

    folder: Path
    kind: str
    step: str
    minutes: int
    edit: tuple[str, ...]
    bugs: tuple[str, ...]
    focus: tuple[str, ...]
    fails: str
    rules: str

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def number(self) -> int:
        return int(self.name.partition("-")[0])

    @property
    def is_private(self) -> bool:
        return self.folder.parent != PUBLIC or self.number > 100

    @property
    def answers(self) -> Path:
        return self.folder.parent / "answers" / self.name

    @property
    def task(self) -> str:
        return read(self.folder / "README.md")

    @property
    def title(self) -> str:
        return self.task.partition("\n")[0].lstrip("# ")

    def hints(self) -> dict[str, list[str]]:
        """By the test that they help with. Those under "" are for the whole exercise."""
        parts = ["", *re.split(r"^## (\w+)\n", read(self.folder / "hints.md"), flags=re.M)]
        return {
            test: [hint.strip() for hint in re.split(r"^\d+\. ", text, flags=re.M)[1:]]
            for test, text in zip(parts[::2], parts[1::2])
        }


def load(folder: Path) -> Exercise:
    path = folder / "exercise.ini"
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(re.sub(r"^[ \t]+", "", read(path), flags=re.M))
        fields = parser["exercise"]
        exercise = Exercise(
            folder=folder,
            kind=fields["kind"].lower(),
            step=find_step(fields["step"]).short,
            minutes=int(fields["minutes"]),
            edit=tuple(fields["edit"].split()),
            bugs=tuple(fields.get("bugs", "").split()),
            focus=tuple(fields.get("focus", "").split()),
            fails=fields.get("fails", ""),
            rules=fields.get("rules", "").lower(),
        )
    except KeyError as missing:
        raise Problem(f"{path}: {missing} is missing.") from None
    except (configparser.Error, ValueError, Problem) as error:
        raise Problem(f"{path}: {error}") from None
    if not exercise.edit:
        raise Problem(f"{path}: edit must name a file.")
    if exercise.step == all_steps()[-1].short:
        raise Problem(f"{path}: step must be a number. The library has no exercises.")
    if exercise.rules not in ("", "threads"):
        raise Problem(f"{path}: rules must be threads, or be left out.")
    if exercise.kind not in KINDS:
        raise Problem(f"{path}: kind must be one of {', '.join(KINDS)}.")
    return exercise


def all_exercises() -> list[Exercise]:
    """In the order of the course. One that is added later keeps every other's number."""
    found: dict[int, Exercise] = {}
    for root in filter(None, [PUBLIC, folder_setting("PRIVATE")]):
        for folder in sorted(root.iterdir()):
            if folder.is_dir() and re.fullmatch(r"[0-9]+-[\w-]+", folder.name):
                exercise = load(folder)
                first = found.setdefault(exercise.number, exercise)
                if first is not exercise:
                    raise Problem(f"{folder} has the same number as {first.folder}.")
    return sorted(found.values(), key=lambda exercise: (exercise.step, exercise.number))


def find(wanted: str) -> Exercise:
    """By 7, 07, worker-loop, 07-worker-loop, or a path that ends in that."""
    word = Path(wanted).name.lower()
    exercises = all_exercises()
    for exercise in exercises:
        name = exercise.name.lower()
        if word in (name, name.partition("-")[2]) or word.lstrip("0") == str(exercise.number):
            return exercise
    names = "\n".join(f"  {exercise.name}" for exercise in exercises)
    raise Problem(f"There is no exercise '{wanted}'. EX is the number or name of one of:\n{names}")


def chosen(listed: str = "") -> list[Exercise]:
    """Those that EX= lists, as in "7 9-11 ring", or else all."""
    exercises = all_exercises()
    wanted = set()
    for word in (listed or setting("EX")).replace(",", " ").split():
        if span := re.fullmatch(r"(\d+)-(\d+)", word):
            first, last = sorted(find(end).number for end in span.groups())
            wanted |= set(range(first, last + 1))
        else:
            wanted.add(find(word).number)
    return [exercise for exercise in exercises if not wanted or exercise.number in wanted]
