"""make show BUG=: plants the bug in a copy of its pool, and tells the page where it is."""

import json
from difflib import SequenceMatcher

from course import results
from course.command import run_command, setting, users_path
from course.planted import Bug, find_bug


def changed_lines(bug: Bug) -> dict[str, list[int]]:
    """In each file of the broken pool. If lines are only missing, those that come next."""
    right = bug.step.pool()
    changed = {}
    for name, wrong in bug.patch.apply(right).items():
        edits = SequenceMatcher(None, right.get(name, "").split("\n"), wrong.split("\n"), False)
        spans = [(start, end) for how, _, _, start, end in edits.get_opcodes() if how != "equal"]
        if spans:
            lines = [i + 1 for start, end in spans for i in range(start, end)]
            changed[str(bug.folder / name)] = lines or [start + 1 for start, _ in spans]
    return changed


def show_failure(_: list[str], environment: results.Settings) -> tuple[int, str]:
    return results.in_terminal(["sh", "tests/tools/show/show.sh", "failure"], environment)


def main() -> int:
    bug = find_bug(setting("BUG"))
    title = f"{bug.name}: {bug.summary}"
    print(f"{title}\n\n{bug.patch.diff}\n{bug.why}\n")
    settings = {
        "PLANTED": json.dumps({"title": title, "why": bug.why, "changed": changed_lines(bug)}),
        "PAGE": str(users_path(setting("PAGE"))) if setting("PAGE") else "",
    }
    return bug.run("explore", bug.folder, show_failure, **settings).status


if __name__ == "__main__":
    run_command(main)
