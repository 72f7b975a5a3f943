"""What the book adds so that a reader can find the code, an exercise's lesson, or a rule."""

import re
from pathlib import Path

from course.book.contents import DOWNLOAD, FRONT
from course.book.prose import lessons_of, title
from course.book.sources import link_from
from course.command import read
from course.docs.links import anchors
from course.docs.pages import Page
from course.learn.catalog import Exercise, load
from course.steps import Step, all_steps, find_step

CONTRACT, LIBRARY_RULES = Path("docs/student/contract.md"), Path("docs/library/rules.md")
RULE = re.compile(r"^\*\*([A-Z]\d+|\d+\.\d+)\*\*")
ARCHIVE = "thread-pool-course"
DOWNLOAD_PAGE = f"""# Get the code

[Download the course]({ARCHIVE}.tar.gz), with every step, test and exercise. Then, in a terminal:

```sh
tar -xf {ARCHIVE}.tar.gz
cd {ARCHIVE}
make doctor  # check that the tools work here
make next    # open your first exercise
```

Run every command in this book from that folder. [The first page]({FRONT}) says what you need.
"""


def lesson_for(exercise: Exercise) -> tuple[Step, Path]:
    """The one that links to it (under "Exercises", if it has that), or else its step's first."""
    for step in all_steps():
        for lesson in lessons_of(step):
            if f"/{exercise.name}/" in read(lesson).rpartition("# Exercises\n")[2]:
                return step, lesson
    return find_step(exercise.step), lessons_of(find_step(exercise.step))[0]


def rules_of(step: Step) -> tuple[Path, str]:
    for anchor in anchors(CONTRACT):
        if anchor.startswith(f"step-{step.short}-"):
            return CONTRACT, f"#{anchor}"
    return (lessons_of(step)[0], "#the-rules") if step.number == 0 else (LIBRARY_RULES, "")


def top_of_exercise(page: Page) -> str:
    exercise = load(page.path.parent)
    step, lesson = lesson_for(exercise)
    rules, anchor = rules_of(step)
    return (
        f"# Exercise {exercise.number:02}: {exercise.title}\n\n"
        f"Lesson: [{title(Page(lesson))}]({link_from(page.path, lesson)}) · "
        f"[The rules]({link_from(page.path, rules)}{anchor}) · "
        f"[Get the code]({link_from(page.path, DOWNLOAD)})\n\n"
        f"To begin, run `make exercise EX={exercise.number}`.\n"
    )


def add_signposts(page: Page, lines: list[str]) -> None:
    """The number of lines stays the same."""
    if page.path == FRONT:
        lines[0] += f"\n\n**[Get the code]({DOWNLOAD})** to run the commands in this book.\n"
    elif page.path.match("exercises/[0-9]*/README.md"):
        lines[0] = top_of_exercise(page)
    elif page.path in (CONTRACT, LIBRARY_RULES):
        lines[:] = [RULE.sub(r'<strong id="rule-\1">\1</strong>', line) for line in lines]
