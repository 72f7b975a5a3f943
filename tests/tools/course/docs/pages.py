"""A Markdown page: its lines, its fenced blocks, and the marker above each."""

import re
from dataclasses import dataclass
from pathlib import Path

from course.command import read

try:
    from markdown_it import MarkdownIt
except ImportError:
    raise SystemExit(
        "This needs markdown-it for Python, which is not installed. "
        "On Debian or Ubuntu: sudo apt-get install python3-markdown-it"
    ) from None

MARKER = re.compile(r"\s*<!--\s*((?:from:|sketch|varies|fails|not run).*?)\s*-->\s*")


@dataclass
class Block:
    start: int  # where its first line is in the page's lines; also the line number of its fence
    end: int
    language: str
    marker: str
    lines: list[str]  # a refresh changes these


class Page:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.original = read(path)
        self.lines = self.original.split("\n")
        self.tokens = MarkdownIt("commonmark").enable("table").parse(self.original)
        self.blocks: list[Block] = []
        self.problems: list[str] = []  # what a refresh cannot put right
        self.doubts: list[str] = []  # what a person should read after a refresh
        marker = ""
        for token, following in zip(self.tokens, [*self.tokens[1:], None]):
            first, end = token.map or (0, 0)
            if token.type == "fence":
                lines = token.content.removesuffix("\n").split("\n") if token.content else []
                language = token.info.strip().lower().partition(" ")[0]
                if end - first == len(lines) + 2:
                    self.blocks.append(Block(first + 1, end - 1, language, marker, lines))
                else:
                    self.complain(first + 1, "this block is never closed")
            found = MARKER.fullmatch(token.content) if token.type == "html_block" else None
            marker = found[1] if found else ""
            if marker and not (following and following.type == "fence"):
                self.complain(first + 1, "no block follows this marker")

    def complain(self, line: int, message: str) -> None:
        self.problems.append(f"{self.path}:{line}: {message}")

    def text(self) -> str:
        """With the blocks as they are now."""
        lines = list(self.lines)
        for block in reversed(self.blocks):
            margin = re.split("[`~]", lines[block.end])[0]  # in a list or a quotation
            old = lines[block.start : block.end]
            new = [margin + line if line else margin.rstrip() for line in block.lines]
            if [line.rstrip() for line in old] != [line.rstrip() for line in new]:
                lines[block.start : block.end] = new
        return "\n".join(lines)
