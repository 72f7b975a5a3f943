"""A page for each source file and each folder that the book links to."""

import os
import re
from html import escape
from pathlib import Path
from urllib.parse import quote

from course.command import read
from course.project import project_files

PICTURES = (".svg", ".png")
LANGUAGES = {".c": "c", ".h": "c", ".py": "python", ".sh": "bash", ".patch": "diff"}


def address_of(path: Path) -> Path:
    """Of a file's or a folder's page. A web server hides names that begin with a dot."""
    if path.suffix in PICTURES:
        return path
    name = path.name.replace(".md", "_md")  # mdBook takes any link with .md in it for a chapter
    page = path / "index.html" if path.is_dir() else path.with_name(f"{name}.html")
    return Path(*(re.sub(r"^\.", "_", part) for part in page.parts))


def link_from(page: Path, target: Path) -> str:
    return quote(os.path.relpath(target, page.parent))


def files_in(folder: Path) -> list[Path]:
    return project_files(str(folder))


def body_of(path: Path) -> str:
    if path.is_dir():
        items = (
            f'<li><a href="{link_from(address_of(path), address_of(file))}">'
            f"{escape(str(file.relative_to(path)))}</a>"
            for file in files_in(path)
        )
        return f"<ul>{''.join(items)}</ul>"
    lines = read(path).splitlines()
    numbers = "\n".join(f'<a id="L{n}" href="#L{n}">{n}</a>' for n in range(1, len(lines) + 1))
    code = escape("\n".join(lines))
    language = LANGUAGES.get(path.suffix, "plaintext")
    listing = f'<pre><code class="language-{language}">{code}</code></pre>'
    return f"<main><pre>{numbers}</pre>{listing}</main>"


def source_page(path: Path) -> str:
    root = link_from(address_of(path), Path())
    template = read(Path("docs/book/source.html"))
    return template.format(root=root, name=escape(str(path)), body=body_of(path))
