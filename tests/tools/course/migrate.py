"""make carry PRIVATE=folder: brings private exercises up to date, from git's history."""

import contextlib
import itertools
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from course.command import Problem, read, setting
from course.learn import catalog, checks, sources, verify
from course.learn.catalog import Exercise
from course.merge import conflicts, merge
from course.patches import Files, Patch, unified_diff, write, write_files
from course.project import git
from course.results import FAILED
from course.steps import find_step

BACKUPS = "backups"
Based = list[tuple[Patch, Files]]  # patches, each with the files that it applies to


def builds(files: Files, header: Path) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        code = [*write_files(files, Path(scratch)).glob("*.c")]
        command = [*shlex.split(setting("CC") or "cc"), "-fsyntax-only", f"-I{header}"]
        command += ["-Werror=implicit-function-declaration", *map(str, code)]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0


def fits(exercise: Exercise) -> bool:
    """Whether its stubs and patches apply to the course in the current folder, and compile."""
    try:
        pools = [patch.apply(files) for patch, files in sources.own_patches(exercise)]
        if exercise.kind == "test":  # its starter and its answers are not pools
            pools = [*sources.given_pools(exercise).values()]
        elif exercise.kind in checks.WHOLE_POOLS:
            pools.append(sources.starter(exercise))
        else:
            return True
    except Problem:
        return False
    return all(builds(pool, find_step(exercise.step).header) for pool in pools)


@contextlib.contextmanager
def in_the_course_as_of(commit: str, paths: list[str]) -> Iterator[None]:
    today = Path.cwd()
    with tempfile.TemporaryDirectory() as scratch:
        archive = git("archive", commit, *paths)
        subprocess.run(["tar", "-xf", "-", "-C", scratch], input=archive, check=True)
        os.chdir(scratch)
        try:
            yield
        finally:
            os.chdir(today)


def as_it_was(exercise: Exercise) -> tuple[Based, Files]:
    """In the latest commit that it fits: its patches, and that commit's pool and bugs."""
    paths = [str(find_step(exercise.step).folder), "tests/bugs"]
    watched = [f"{paths[0]}/*.[ch]", *(f"tests/bugs/{bug}.patch" for bug in exercise.bugs)]
    for commit in git("log", "--format=%H", "--", *watched).decode().split():
        with contextlib.suppress(Problem), in_the_course_as_of(commit, paths):
            if fits(exercise):
                bugs = [sources.bug_patch(exercise, bug) for bug in exercise.bugs]
                kept = sources.step_pool(exercise) | {bug.name: read(bug) for bug in bugs}
                return list(sources.own_patches(exercise)), kept
    raise Problem(
        f"{exercise.name} fits no commit that git has. If this is a shallow clone, deepen it."
    )


def rebased(exercise: Exercise, old: Based) -> bool:
    """Rewrites its patches for today's step. False if that needs a person's decision."""
    try:
        for (patch, before), (now, after) in zip(old, sources.own_patches(exercise)):
            result = patch.apply(before)
            merged = {
                name: merge(result[name], before.get(name, ""), after.get(name, ""), is_patch=True)
                for name in result
                if result[name] != before.get(name)
            }
            if conflicts(merged, Path()):
                return False
            write(now.path, patch.heading + unified_diff(after, after | merged))
    except Problem:
        return False
    return fits(exercise)


def update_code(original: Exercise, exercise: Exercise) -> None:
    """`exercise` is a copy, which is changed. Several exercises may share its bugs/."""
    if fits(original):
        return
    old, kept = as_it_was(original)
    if rebased(exercise, old):
        print(f"{exercise.name}: its patches now fit today's step {exercise.step}.")
        return
    if original.answers.is_dir():
        shutil.copytree(original.answers, exercise.answers, dirs_exist_ok=True)
    shutil.copytree(original.folder, exercise.folder, dirs_exist_ok=True)
    write_files(kept, exercise.folder / sources.OWN_STEP)
    print(
        f"{exercise.name}: today's step does not fit, so it keeps the old in {sources.OWN_STEP}/."
    )


def update_failures(exercise: Exercise) -> None:
    """A failure that is declared in words that reports no longer use gets its test's name."""
    with tempfile.TemporaryDirectory(dir="build", prefix="carry-") as scratch:
        proof = verify.Proof(exercise, Path(scratch))
        for path, files, reason in list(proof.declared_failures()):
            if not reason or reason.startswith(("FAIL", "by ")):
                continue
            verdict = proof.judge(files)
            if verdict.status == FAILED and reason not in verify.as_told(verdict):
                new = f"FAIL {verdict.failing}"
                write(
                    path,
                    re.sub(r"(?im)^([ \t]*fails[ \t]*[=:]).*", rf"\1 {new}", read(path), count=1),
                )
                print(f"{exercise.name}: {path.name} now says '{new}' in place of '{reason}'.")


def migrate(private: Path) -> int:
    """Works on a copy, so that an error changes nothing."""
    Path("build").mkdir(exist_ok=True)
    private, unwanted = private.resolve(), shutil.ignore_patterns(".*", BACKUPS)
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(private, Path(scratch, "copy"), ignore=unwanted))
        folders = [path.parent for path in sorted(private.glob("*/exercise.ini"))]
        for folder in folders:
            update_code(catalog.load(folder), catalog.load(copy / folder.name))
        for folder in folders:
            update_failures(catalog.load(copy / folder.name))
        files = {p.relative_to(copy): p.read_bytes() for p in copy.rglob("*") if p.is_file()}
        changed = [
            p for p in files if not (private / p).exists() or (private / p).read_bytes() != files[p]
        ]
    if not changed:
        print(f"{private} is up to date.")
        return 0
    backup = next(p for n in itertools.count(1) if not (p := private / BACKUPS / str(n)).exists())
    shutil.copytree(private, backup, ignore=unwanted)
    for path in changed:
        (private / path).parent.mkdir(exist_ok=True)
        (private / path).write_bytes(files[path])
    print(f"What you had is now in {backup}/. Next: make verify-exercises, with the same PRIVATE.")
    return 0
