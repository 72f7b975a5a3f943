"""The pools that can be timed, and how to build each into a program that takes one sample."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

BENCH = Path("final/bench")
BUILD = Path("build/bench")
PATIENCE = 180  # seconds, for any one command
COMMON = ["workloads", "tasks", "allocations"]
LINK = ["-pthread", "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc"]
CHANGES = sorted(BENCH.glob("changes/*.patch"))
TRIED = sorted(BENCH.glob("tried/*.patch"))


class BenchError(Exception):
    """Ends the run, with a message for the user."""


class NotInstalled(Exception):
    """A peer is missing. The argument is its Debian package."""


@dataclass(frozen=True)
class Contender:
    name: str
    kind: str  # ours, variant, threads, native or java: this decides which workloads it runs
    build: Callable[[Path], list[str]]  # builds at the path, and returns the command to run


def run(*command: str | Path) -> str:
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, capture_output=True, text=True, check=False, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        raise BenchError(f"No end after {PATIENCE} seconds: {shlex.join(words)}") from None
    except FileNotFoundError:
        raise BenchError(f"This needs {words[0]}, which is not installed.") from None
    if done.returncode != 0:
        raise BenchError(f"This failed: {shlex.join(words)}\n{done.stdout}{done.stderr}")
    return done.stdout


def compiler(variable: str = "CC", default: str = "cc") -> list[str]:
    program = shlex.split(os.environ.get(variable) or default)
    return [*program, "-O2", *shlex.split(os.environ.get("CFLAGS", ""))]


def build_common() -> None:
    BUILD.mkdir(parents=True, exist_ok=True)
    for name in COMMON:
        run(*compiler(), "-c", BENCH / f"{name}.c", "-o", BUILD / f"{name}.o")
    run(*compiler(), BENCH / "round_trip.c", "-pthread", "-o", BUILD / "round_trip")


def link(program: Path, adapter: str, *rest: str | Path) -> list[str]:
    tool = compiler("CXX", "c++") if adapter.endswith(".cpp") else compiler()
    objects = [BUILD / f"{name}.o" for name in COMMON]
    run(*tool, BENCH / "pools" / adapter, *objects, *rest, *LINK, "-o", program)
    return [str(program)]


def build_ours(sources: Path, headers: Path, program: Path) -> list[str]:
    files = [file for file in sorted(sources.glob("*.c")) if file.name != "demo.c"]
    return link(program, "tpool.c", f"-I{headers}", *files)


def build_variant(patches: list[Path], direction: str, program: Path) -> list[str]:
    """Patches a copy of the library. The copy stays beside the program, for reading."""
    sources = program.with_name(program.name + "-src")
    shutil.rmtree(sources, ignore_errors=True)
    shutil.copytree("final/src", sources)
    for patch in patches:
        run("patch", direction, "--force", "-p3", "-d", sources, "-i", patch.resolve())
    return build_ours(sources, Path("final/include"), program)


def build_peer(adapter: str, modules: str, package: str, program: Path) -> list[str]:
    if not shutil.which("pkg-config"):
        raise NotInstalled(f"pkg-config {package}")
    try:
        flags = run("pkg-config", "--cflags", "--libs", *modules.split())
    except BenchError:
        raise NotInstalled(package) from None
    if adapter.endswith(".cpp") and not shutil.which(compiler("CXX", "c++")[0]):
        raise NotInstalled("g++")
    return link(program, adapter, *shlex.split(flags))


def build_java(queue: str, folder: Path) -> list[str]:
    if not shutil.which("javac"):
        raise NotInstalled("default-jdk-headless")
    run("javac", "-d", folder, BENCH / "pools/Jdk.java")
    return ["java", "-cp", str(folder), "Jdk", queue]


def step(folder: str) -> Contender:
    path = Path("steps", folder)
    return Contender(f"step{folder[:2]}", "ours", partial(build_ours, path, path))


def peer(name: str, adapter: str, modules: str, package: str) -> Contender:
    return Contender(name, "native", partial(build_peer, adapter, modules, package))


STEP_09 = step("09-futures")
FINAL = Contender("final", "ours", partial(build_ours, Path("final/src"), Path("final/include")))
PEERS = [
    peer("APR", "apr.c", "apr-util-1 apr-1", "libaprutil1-dev"),
    peer("GLib", "glib.c", "glib-2.0", "libglib2.0-dev"),
    peer("libuv", "libuv.c", "libuv", "libuv1-dev"),
    peer("oneTBB", "tbb.cpp", "tbb", "libtbb-dev"),
    Contender("JDK-linked", "java", partial(build_java, "linked")),
    Contender("JDK-array", "java", partial(build_java, "array")),
]
NO_POOL = Contender("no-pool", "threads", lambda program: link(program, "threads.c"))

# Change 1 has no patch: it is what is left when all the later ones are taken out of the library.
LADDER = [
    Contender(f"change{n + 1}", "variant", partial(build_variant, CHANGES[n:][::-1], "--reverse"))
    for n in range(len(CHANGES))
]
EXPERIMENTS = [
    Contender(patch.stem, "variant", partial(build_variant, [patch], "--forward"))
    for patch in TRIED
]

GROUPS = {
    "peers": [NO_POOL, *PEERS, step("01-fixed-workers"), STEP_09, FINAL],
    "changes": [STEP_09, *LADDER, FINAL],
    "tried": [FINAL, *EXPERIMENTS],
}
GROUPS["all"] = list(dict.fromkeys(pool for group in GROUPS.values() for pool in group))
