"""make carry: merges a step's uncommitted change into the later steps, and rebases the patches."""

import contextlib
import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from course.command import Problem, folder_setting, read, run_command, setting
from course.learn import catalog, sources
from course.merge import conflicts, merge
from course.migrate import migrate
from course.patches import (
    Files,
    Patch,
    patched,
    read_files,
    read_patch,
    unified_diff,
    write,
    write_files,
)
from course.project import git, project_files
from course.steps import Step, all_steps, find_step

CHANGES = Path("final/changes")  # these apply to step 09, each after the one before
PART_2 = "part-2.patch"  # leads up to its step, so it applies in reverse
FUNCTION = re.compile(sources.FUNCTION.format(name=r"\w+"), re.M | re.S)


def code(folder: Path) -> Files:
    files = read_files(folder, (".c", ".h"))
    return {name: text for name, text in files.items() if name != "demo.c"}


def functions(text: str) -> dict[str, str]:
    return {found[1]: found[0] for found in FUNCTION.finditer(text)}


def key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:8]


def patches(exercises: list[Path], left: list[str]) -> Iterator[tuple[Patch, Files]]:
    """Each patch and what it applies to. That is made only after earlier patches were yielded."""
    for path in sorted(Path("tests/bugs").glob("*.patch")):
        yield read_patch(path), find_step(path.name.partition("-")[0]).pool()
    for path in sorted(Path("steps").glob(f"*/{PART_2}")):
        yield read_patch(path), code(path.parent)
    files = find_step("09").pool()
    with noting(left):
        for path in sorted(CHANGES.glob("*.patch")):
            yield read_patch(path), files
            files = patched(files, path)
    for folder in exercises:
        with noting(left):
            yield from sources.own_patches(catalog.load(folder))


@contextlib.contextmanager
def noting(left: list[str]) -> Iterator[None]:
    try:
        yield
    except (Problem, OSError) as problem:
        left.append(str(problem).partition(":\n")[0])


class Carry:
    def __init__(self, head: Path, exercises: list[Path]) -> None:
        self.head = head  # a copy of the last commit
        self.exercises = exercises
        self.left: list[str] = []
        # What earlier runs merged since that commit, so that nothing is merged twice.
        self.memory_file = Path(os.fsdecode(git("rev-parse", "--git-path", "carry.json").strip()))
        self.commit = git("rev-parse", "HEAD").decode().strip()
        saved = json.loads(read(self.memory_file)) if self.memory_file.exists() else {}
        self.memory: dict[str, Files] = saved.get(self.commit, {})

    def remember(self, name: str, value: Files) -> None:
        self.memory[name] = value
        write(self.memory_file, json.dumps({self.commit: self.memory}))

    def carry_file(self, source: Path, target: Path) -> None:
        before, after, committed, own = (
            read(path) if path.exists() else ""
            for path in (self.head / source, source, self.head / target, target)
        )
        saved_at = str(source.stat().st_mtime_ns) if after else "deleted"
        last = self.memory.get(str(target))
        # A target as it was committed has been restored, unless that is how a conflict was settled.
        if last and (own != committed or last["conflict"] == saved_at):
            before = last["merged"]
        if before == after:
            return
        merged = merge(own, before, after)
        if merged != own:
            print("merged ", target)
            write(target, merged)
            if not merged:
                target.unlink()
        had_conflict = bool(conflicts({target.name: merged}, target.parent))
        self.remember(str(target), {"merged": after, "conflict": saved_at if had_conflict else ""})

    def carry_steps(self, steps: list[Step]) -> None:
        for step, later in zip(steps, [*steps[1:], None]):
            self.left += [f"{at}: conflict" for at in conflicts(code(step.sources), step.sources)]
            if self.left or later is None:
                return
            old, new = code(self.head / step.sources), code(step.sources)
            for name in sorted({*old, *new, *code(later.sources)}):
                if later != steps[-1] or old.get(name, "") == code(self.head / later.sources).get(
                    name
                ):
                    self.carry_file(step.sources / name, later.sources / name)
                elif old.get(name) != new.get(name):
                    advise(step.sources / name, old.get(name, ""), new.get(name, ""), later)

    def rebase(self, patch: Patch, new: Files, bases: list[Files]) -> None:
        """`bases` are the files that the patch may have been written for, likeliest first."""
        reverse = patch.path.name == PART_2
        for old in bases:
            with contextlib.suppress(Problem):
                result = patch.apply(old, reverse)
                break
        else:
            raise Problem(f"{patch.path} does not apply")
        names = [name for name in {**old, **result} if old.get(name) != result.get(name)]
        if all(old.get(name) == new.get(name) for name in names):
            return
        merged = {
            name: merge(result.get(name, ""), old.get(name, ""), new.get(name, ""), is_patch=True)
            for name in names
        }
        folder = Path("build/carry", f"{patch.path.stem}-{key(patch, merged)}")
        if conflicts(merged, folder):
            merged = read_files(folder if folder.exists() else write_files(merged, folder))
            if places := conflicts(merged, folder):
                self.left += [f"{at}: conflict with {patch.path}" for at in places]
                return
        pair = (new | merged, new) if reverse else (new, new | merged)
        diff = unified_diff(*pair)
        if not diff:
            raise Problem(f"{patch.path} would change nothing now: rewrite it or delete it")
        self.remember(key(patch.path, diff), new)
        if diff != patch.diff:
            print("rebased", patch.path)
            write(patch.path, patch.heading + diff)
        shutil.rmtree(folder, ignore_errors=True)

    def rebase_patches(self) -> None:
        root = Path.cwd()
        os.chdir(self.head)
        committed = {patch.path: (patch, files) for patch, files in patches(self.exercises, [])}
        os.chdir(root)
        for patch, new in patches(self.exercises, self.left):
            as_committed, old = committed.get(patch.path, (None, new))
            bases = [old, new] if patch == as_committed else [new, old]
            if last := self.memory.get(key(patch.path, patch.diff)):
                bases.insert(0, last)
            with noting(self.left):
                self.rebase(patch, new, bases)

    def check_stubs(self) -> None:
        for todo in (todo for folder in self.exercises for todo in folder.glob("*.todo")):
            exercise = catalog.load(todo.parent)
            step, pool = find_step(exercise.step), sources.step_pool(exercise)
            for name, stub in functions(read(todo)).items():
                if stub.partition("\n{")[0] + "\n" not in pool.get(todo.stem, ""):
                    source = step.sources / todo.stem
                    self.left.append(f"{todo}: declare {name} as {source} now does, or remove it")


def advise(path: Path, old: str, new: str, library: Step) -> None:
    """The library is arranged differently, so a person makes the change there."""
    print(f"by hand, if {library.folder}/ needs it too: git diff HEAD {path}")
    for name in sorted({name for name, _ in functions(old).items() ^ functions(new).items()}):
        for file, text in code(library.sources).items():
            if {name, f"tp_{name}"} & set(functions(text)):
                print(f"        {name} is in {library.sources / file}")


def main() -> int:
    private = folder_setting("PRIVATE")
    if private and not setting("FROM"):
        return migrate(private)
    if not setting("FROM"):
        raise Problem("Say which step you changed, as in: make carry FROM=01")
    first = find_step(setting("FROM"))
    if first.number == 0:
        raise Problem(f"Step {first.short} has no pool to carry. Run: make refresh")
    settings = project_files("*/exercise.ini")
    if private:
        settings += private.resolve().glob("*/exercise.ini")
    with tempfile.TemporaryDirectory() as head:
        subprocess.run(["tar", "-xf", "-", "-C", head], input=git("archive", "HEAD"), check=True)
        carry = Carry(Path(head), [path.parent for path in settings])
        if code(first.sources) == code(head / first.sources):
            print(f"{first.sources} has no uncommitted change.")
        carry.carry_steps([step for step in all_steps() if step.number >= first.number])
        if not carry.left:
            carry.check_stubs()
        if not carry.left:
            carry.rebase_patches()
    if carry.left:
        print(*dict.fromkeys(carry.left), sep="\n")
        print(f"Edit those files, from the top, and run again: make carry FROM={first.short}")
        return 1
    print("Carried. Next: make refresh")
    return 0


if __name__ == "__main__":
    run_command(main)
