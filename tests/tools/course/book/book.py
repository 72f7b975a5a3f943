"""make book: copies the pages, adds the players and the source files, and runs mdBook."""

import os
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path

from course.book.contents import DOWNLOAD, chapters, is_chapter, page_for, summary
from course.book.players import Player, additions
from course.book.prose import links
from course.book.search import search_index
from course.book.signposts import ARCHIVE, DOWNLOAD_PAGE, add_signposts
from course.book.sources import PICTURES, address_of, files_in, link_from, source_page
from course.command import Problem, run_command, setting
from course.docs.pages import Page
from course.patches import write
from course.project import git

BOOK = Path("build/book")
SETTINGS = Path("docs/book")


def with_links_to_pages(page: Page) -> list[str]:
    """The page's lines. A link to a source file or a folder now leads to the page for it."""
    new_links = {}
    for link, target in links(page, "a", "href").items():
        path = page_for(target)
        address = path if is_chapter(path) else address_of(path)
        new_links[link] = link_from(page.path, address) + "".join(link.partition("#")[1:])
    code = {line for block in page.blocks for line in range(block.start, block.end)}
    written = re.compile(r"(?<=\]\()[^)\s]+")
    return [
        line if i in code else written.sub(lambda found: new_links.get(found[0], found[0]), line)
        for i, line in enumerate(page.lines)
    ]


def files_behind(pages: list[Page]) -> set[Path]:
    """All that the pages show or link to, and that is no chapter."""
    pictures = {path for page in pages for path in links(page, "img", "src").values()}
    linked = {page_for(path) for page in pages for path in links(page, "a", "href").values()}
    inside = {file for path in linked if path.is_dir() for file in files_in(path)}
    return pictures | inside | {path for path in linked if not is_chapter(path)}


def put(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write(path, text)


def gather(book: dict[str, list[Page]], folder: Path) -> None:
    pages = [page for part in book.values() for page in part]
    put(folder / "SUMMARY.md", summary(book))
    put(folder / DOWNLOAD, DOWNLOAD_PAGE)
    # The last commit, so that a private file which happens to be here is never published.
    archive = ["archive", f"--prefix={ARCHIVE}/", f"--output={folder / ARCHIVE}.tar.gz"]
    git(*archive, "HEAD", "--", ".", ":!exercises/work")
    players: set[Player] = set()
    for page in pages:
        lines = with_links_to_pages(page)
        add_signposts(page, lines)
        for line, text, player in additions(page):
            lines[line - 1] += f"\n\n{text}\n"
            players |= {player} if player else set()
        put(folder / page.path, "\n".join(lines))
    for path in files_behind(pages):
        if path.suffix in PICTURES:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, folder / path)
        else:
            put(folder / address_of(path), source_page(path))
    print(f"Recording {len(players)} players from real runs...")
    with ThreadPoolExecutor(int(setting("JOBS") or 0) or os.cpu_count()) as workers:
        list(workers.map(Player.record, players, repeat(folder)))


def main() -> int:
    if shutil.which("mdbook") is None:
        advice = "With conda: conda install --channel conda-forge mdbook=0.5"
        raise Problem(f"This needs mdbook, which is not installed. {advice}")
    book = chapters()
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(SETTINGS, scratch, dirs_exist_ok=True)
        gather(book, Path(scratch, "src"))
        command = ["mdbook", "build", "--dest-dir", str(BOOK.resolve()), scratch]
        if subprocess.run(command, env=os.environ | {"MDBOOK_LOG": "warn"}, check=False).returncode:
            raise Problem("mdbook could not build the book. It must be version 0.5.")
    pages = [DOWNLOAD, *(page.path for part in book.values() for page in part)]
    write(BOOK / "sections.js", search_index(BOOK, pages))
    print(f"Open {BOOK}/index.html in a browser, or copy that folder to a web server.")
    return 0


if __name__ == "__main__":
    run_command(main)
