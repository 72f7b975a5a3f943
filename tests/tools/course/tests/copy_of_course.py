"""A throw-away copy of the course, in a path with a space, to run commands in as a user would."""

from __future__ import annotations

import atexit
import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[4]
ENVIRONMENT = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}

TICKETS = """\
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int last_ticket;

int take_ticket(void)
{
    pthread_mutex_lock(&lock);
    int ticket = ++last_ticket;
    pthread_mutex_unlock(&lock);
    return ticket;
}
"""


def scratch() -> Path:
    folder = tempfile.mkdtemp(prefix="tpool test ")
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


@functools.cache
def course() -> Path:
    copy = scratch() / "the course"
    unwanted = shutil.ignore_patterns(".git", "build", "work", "final", "__pycache__")
    shutil.copytree(ROOT, copy, symlinks=True, ignore=unwanted)
    return copy


@functools.cache
def old_work() -> Path:
    """An exercises/work/ that release 0.1 wrote. Learners have ones like it."""
    tree = "a1f112d:tests/tools/course/tests/work-0.1"
    archive = subprocess.check_output(["git", "archive", tree], cwd=ROOT)
    subprocess.run(["tar", "-xf", "-"], cwd=(folder := scratch()), input=archive, check=True)
    return folder


def run(command: list[str], folder: Path, **settings: str) -> tuple[int, str]:
    done = subprocess.run(
        command,
        cwd=folder,
        env=ENVIRONMENT | settings,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    return done.returncode, done.stdout.decode(errors="replace")


def make(*words: str, folder: Path | None = None, **settings: str) -> tuple[int, str]:
    given = [f"{name}={value}" for name, value in settings.items()]
    return run(["make", "-s", *words, *given], folder or course())


def run_module(words: list[str], folder: Path) -> tuple[int, str]:
    return run([sys.executable, "-B", "-m", *words], folder, PYTHONPATH=str(ROOT / "tests/tools"))


def small_project(files: dict[str, str]) -> Path:
    """A git repository of only these files, for a tool that works on any project."""
    folder = write(files, scratch())
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    return folder


def write(files: dict[str, str], folder: Path) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def contents(folder: Path) -> dict[str, bytes]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def step_file(step: str, name: str = "tpool.c") -> str:
    return next(ROOT.glob(f"steps/{step}-*/{name}")).read_text()


def changed(text: str, old: str, new: str) -> str:
    assert old in text, old
    return text.replace(old, new, 1)
