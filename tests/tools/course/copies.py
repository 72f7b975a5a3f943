"""Checks that a step differs from the one before it only in the files that it declares."""

from pathlib import Path

from course.carry import code
from course.command import read, run_command
from course.steps import all_steps

TABLE = Path("steps/changed-files.txt")


def main() -> int:
    rows = [line.partition("#")[0].split() for line in read(TABLE).splitlines()]
    declared = {row[0]: row[1:] for row in rows if row}
    steps = [step for step in all_steps() if step.number > 0]
    problems = []
    for earlier, step in zip(steps, steps[1:]):
        files = code(step.sources) | code(step.header)
        for name, text in code(earlier.sources).items():
            path, original = step.sources / name, earlier.sources / name
            if name in declared.get(step.short, []):
                if files.get(name) == text:
                    problems.append(f"{path} is the same as {original}: take it out of {TABLE}")
            elif files.get(name) != text:
                problems.append(f"{path} must be a copy of {original}, or be listed in {TABLE}")
    print(*problems, f"{len(steps)} steps compared", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    run_command(main)
