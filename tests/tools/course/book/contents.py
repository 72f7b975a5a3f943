"""Which pages the book has, and in what order. The tree and the README's table of pages decide."""

from pathlib import Path

from course.book.prose import cells, lessons_of, links, parts, targets_in, title
from course.book.slides import SLIDES
from course.docs.pages import Page
from course.steps import all_steps

FRONT = Path("README.md")
DOWNLOAD = Path("get-the-code.md")  # only the book has this page
EXERCISES = Path("exercises/README.md")


def page_for(target: Path) -> Path:
    """A folder stands for its README, if it has one."""
    return target / "README.md" if (target / "README.md").is_file() else target


def is_chapter(path: Path) -> bool:
    """A deck is not one: it shows answers, which a search must not find."""
    return path.suffix == ".md" and path.parent != SLIDES


def exercise_number(page: Page) -> int:
    """0 for any other page."""
    return int(page.path.parent.name[:2]) if page.path.match("exercises/[0-9]*/README.md") else 0


def listed_parts() -> dict[str, list[Path]]:
    tables = [cells(part.text) for part in parts(Page(FRONT)) if part.kind == "table"]
    rows = [row for heading, *rest in tables if heading == ["For", "Page"] for row in rest]
    return {
        "Lessons": [lesson for step in all_steps() for lesson in lessons_of(step)],
        "Exercises": [EXERCISES, *sorted(EXERCISES.parent.glob("[0-9]*/README.md"))],
        **{name: targets_in(FRONT, pages) for name, pages in rows},
    }


def chapters() -> dict[str, list[Page]]:
    """By part. The last part has every other page that a link leads to."""
    pages: dict[Path, Page] = {}

    def new_pages(targets: list[Path]) -> list[Page]:
        paths = [path for path in map(page_for, targets) if is_chapter(path)]
        return [pages.setdefault(path, Page(path)) for path in paths if path not in pages]

    book = {"": new_pages([FRONT])} | {name: new_pages(its) for name, its in listed_parts().items()}
    rest: list[Page] = []
    unread = list(pages.values())
    while unread:
        found = new_pages(list(links(unread.pop(), "a", "href").values()))
        unread += found
        rest += found
    return book | {"Other pages": sorted(rest, key=lambda page: page.path)}


def summary(book: dict[str, list[Page]]) -> str:
    """mdBook's SUMMARY.md. Each exercise is folded under their list."""
    lines = []
    for name, pages in book.items():
        lines += [f"\n# {name}\n"] if name and pages else []
        for page in pages:
            number = exercise_number(page)
            start = f"  - [{number}: " if number else "- [" if name else "["
            lines.append(f"{start}{title(page)}](<{page.path}>)")
    lines.insert(1, f"[Get the code]({DOWNLOAD})")
    return "\n".join(lines) + "\n"
