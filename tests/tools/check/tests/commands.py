"""Running the course's commands as a user would."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[4]


def run(command: list[str], folder: Path = ROOT, typed: str = "") -> tuple[int, str]:
    """The exit status, and all that was printed."""
    done = subprocess.run(
        command,
        cwd=folder,
        env={name: value for name, value in os.environ.items() if not name.startswith("MAKE")},
        input=typed,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        timeout=300,
        check=False,
    )
    return done.returncode, done.stdout


def make(*words: str, folder: Path = ROOT, typed: str = "") -> tuple[int, str]:
    return run(["make", "-s", *words], folder, typed)
