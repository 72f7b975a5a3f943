"""make slides: has pandoc make a deck of each class's Markdown file."""

import os
import subprocess
from html import escape
from pathlib import Path

from course.command import Problem, read, run_command, setting, users_path
from course.patches import need

SLIDES = Path("docs/slides")
DECKS = Path("build/slides")


def make_deck(source: Path, deck: Path) -> None:
    # A copy of one of our decks finds its pictures wherever it is.
    pictures = os.pathsep.join(map(str, [source.parent, SLIDES, Path()]))
    command = ["pandoc", "--defaults", str(SLIDES / "pandoc.yaml"), f"--output={deck}"]
    command += [f"--resource-path={pictures}", f"--variable=pagetitle:{escape(source.stem)}"]
    if subprocess.run(command, input=read(source), encoding="utf-8", check=False).returncode:
        raise Problem(f"pandoc could not make a deck of {source}.")
    print(f"Wrote {deck}")


def main() -> int:
    need("pandoc")
    if setting("FROM"):
        source = users_path(setting("FROM"))
        if source.suffix.lower() != ".md" or not source.is_file():
            raise Problem(f"FROM={setting('FROM')} is not a Markdown file, such as week1.md.")
        make_deck(source, source.with_suffix(".html"))
        return 0
    DECKS.mkdir(parents=True, exist_ok=True)
    for source in sorted(SLIDES.glob("*.md")):
        make_deck(source, DECKS / f"{source.stem}.html")
    return 0


if __name__ == "__main__":
    run_command(main)
