"""A folder of sources held in memory, and the one way to apply a patch to it."""

import difflib
import re
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from course.command import Problem, read

Files = dict[str, str]  # text by file name

SUFFIXES = (".c", ".h", ".txt")
FOLDERS_IN_PATH = re.compile(r'^(---|\+\+\+) (?!/dev/null)("?)[^\t\n]*/(?=.*\n(\+\+\+|@@) )', re.M)
GIT_LINE = re.compile(r"^(diff|index|\w+( file)? mode) .*\n", re.M)


def need(program: str) -> None:
    """Stops, with the command that installs the program, if it is missing."""
    if not shutil.which(program):
        script = Path(__file__).parents[1] / "check/need.sh"
        raise Problem(subprocess.getoutput(shlex.join(["sh", str(script), program, program])))


def write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", errors="surrogateescape")


def read_files(folder: Path, suffixes: tuple[str, ...] = SUFFIXES) -> Files:
    paths = [path for path in sorted(folder.glob("[!.]*")) if path.suffix in suffixes]
    return {path.name: read(path) for path in paths if path.is_file()}


def write_files(files: Files, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        write(folder / name, text)
    return folder


@dataclass(frozen=True)
class Patch:
    """A heading, then a unified diff. Only the last part of each path in the diff counts."""

    path: Path
    heading: str
    diff: str

    def field(self, name: str) -> str:
        """The value of a line such as "Bug: ..." in the heading."""
        found = re.search(rf"^[ \t]*{name}[ \t]*:(.*)", self.heading, re.M | re.I)
        return found[1].strip() if found else ""

    def apply(self, files: Files, reverse: bool = False) -> Files:
        need("patch")
        command = ["patch", "-p0", "--fuzz=0", "--force", "--no-backup-if-mismatch"]
        with tempfile.TemporaryDirectory() as scratch:
            done = subprocess.run(
                [*command, *(["--reverse"] if reverse else [])],
                cwd=write_files(files, Path(scratch)),
                input=FOLDERS_IN_PATH.sub(r"\1 \2", GIT_LINE.sub("", self.diff)),
                encoding="utf-8",
                errors="surrogateescape",
                capture_output=True,
                check=False,
            )
            if done.returncode != 0:
                raise Problem(f"{self.path} does not apply:\n{done.stdout}{done.stderr}")
            return read_files(Path(scratch))


def read_patch(path: Path) -> Patch:
    text = read(path)
    start = re.search(r"^(diff .*\n(\w.*\n)*)?--- .*\n\+\+\+ ", text, re.M)
    if start is None:
        raise Problem(f"{path}: there is no unified diff in it")
    return Patch(path, text[: start.start()], text[start.start() :].rstrip("\n") + "\n")


def patched(files: Files, *paths: Path, reverse: bool = False) -> Files:
    for path in paths:
        files = read_patch(path).apply(files, reverse)
    return files


def unified_diff(old: Files, new: Files) -> str:
    lines: list[str] = []
    for name in sorted({*old, *new}):
        before, after = (files.get(name, "").splitlines(keepends=True) for files in (old, new))
        lines += difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", n=2)
    return "".join(line if line[-1] == "\n" else f"{line}\n\\ No newline\n" for line in lines)
