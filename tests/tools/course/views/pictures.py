"""pictures.py [--check]: draws the lessons' pictures, or only names those that are stale."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from show.diagram import no_pool_diagram, pool_diagram
from show.timeline import Run, pool_timeline, race_timeline

from course import results
from course.command import Problem, read, run_command
from course.steps import all_steps


def played(**settings: str) -> Run:
    """The player's data for the scenario that make show would choose."""
    command, environment = ["sh", "tests/tools/show/show.sh", "data"], results.bare_environment()
    done = subprocess.run(command, env=environment | settings, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        raise Problem("make show failed, so the pictures cannot be drawn.")
    return dict(json.loads(done.stdout))


def pictures() -> Iterator[tuple[Path, str]]:
    first, *steps = all_steps()
    race = results.check("explore", {"PROGRAM": str(first.folder / "race.c"), "ARGS": "1"})
    if not race.failures:
        raise Problem(f"{race.text}The explorer did not find the lost update in race.c.")
    yield first.folder / "timeline.svg", race_timeline(race.failures[0].schedule["rows"])
    yield first.folder / "pool.svg", no_pool_diagram("Step 00: a thread for each task")

    for step in steps:
        run = played(STEP=step.short)
        yield step.folder / "timeline.svg", pool_timeline(run, run["title"])
        title = read(step.folder / "README.md").partition("\n")[0].removeprefix("# ")
        yield step.folder / "pool.svg", pool_diagram(step.number, title)

    title = "Seven tasks meet a pool of core 2, queue 2 and max 4"
    yield Path("docs/seven-tasks.svg"), pool_timeline(played(), title, with_reasons=True)


def main() -> int:
    stale = {path: new for path, new in pictures() if not path.is_file() or read(path) != new}
    only_check = sys.argv[1:] == ["--check"]
    for path, picture in stale.items():
        if not only_check:
            path.write_text(picture, encoding="utf-8")
        print(f"{path} is stale. Run make pictures." if only_check else f"Wrote {path}")
    if not stale:
        print("Every picture is up to date.")
    return 1 if stale and only_check else 0


if __name__ == "__main__":
    run_command(main)
