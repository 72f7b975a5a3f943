"""What git knows of the project."""

import os
import subprocess
from pathlib import Path

from course.command import Problem, setting, users_path
from course.patches import need


def git(*words: str) -> bytes:
    need("git")
    done = subprocess.run(["git", *words], capture_output=True, check=False)
    if done.returncode != 0:
        raise Problem(done.stderr.decode(errors="replace").strip())
    return done.stdout


def project_files(*paths: str) -> list[Path]:
    """The files under these paths that git tracks or would track, a learner's work aside."""
    names = git("ls-files", "-zco", "--exclude-standard", "--", *paths).split(b"\0")
    files = {Path(os.fsdecode(name)) for name in names}
    return sorted(f for f in files if f.is_file() and not f.is_relative_to("exercises/work"))


def chosen_files() -> list[Path]:
    """Those under the paths that FILES= lists, or else all."""
    paths = [str(users_path(name)) for name in setting("FILES").split()]
    for path in paths:
        if not project_files(path):
            raise Problem(f"FILES: the project has no {path}.")
    return project_files(*paths)
