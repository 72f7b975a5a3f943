"""Runs tests/check.sh, and reads the record that it leaves. Its text is only ever shown."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

PASSED, FAILED, CANNOT_CHECK, DOES_NOT_BUILD = range(4)  # the exit statuses of tests/check.sh

Settings = dict[str, str]
Launcher = Callable[[list[str], Settings], tuple[int, str]]  # returns the status and the text


@dataclass(frozen=True)
class Result:
    """One test under one tool."""

    verdict: str  # passed, failed, skipped or unchecked
    step: str = ""
    tool: str = ""
    test: str = ""
    rule: str = ""
    promise: str = ""
    threads: bool = True  # false if the test is about something else
    output: str = ""  # what the code printed
    report: str = ""  # what the terminal shows for this test
    failure: dict[str, Any] = field(default_factory=dict)
    schedule: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Run:
    status: int
    text: str  # all that the terminal would show
    results: list[Result]
    compiler: str  # its errors or warnings

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if result.verdict == "failed"]


def bare_environment() -> Settings:
    """So that a STEP or DELAYS left in somebody's shell cannot change a verdict."""
    kept = ("PATH", "CC", "TMPDIR", "JOBS", "TIME_LIMIT")
    return {name: os.environ[name] for name in kept if name in os.environ} | {"LC_ALL": "C"}


def captured(command: list[str], environment: Settings) -> tuple[int, str]:
    done = subprocess.run(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    return done.returncode, done.stdout.decode(errors="replace")


def in_terminal(command: list[str], environment: Settings) -> tuple[int, str]:
    """The user sees the run, and may type, so it also gets the rest of their environment."""
    return subprocess.run(command, env={**os.environ, **environment}, check=False).returncode, ""


def entries(record: Path) -> list[dict[str, Any]]:
    """A run that was killed may have left half a line, which says nothing."""
    found = []
    for line in record.read_bytes().split(b"\n"):
        try:
            found.append(dict(json.loads(line.decode(errors="replace"))))
        except (ValueError, TypeError):
            continue
    return found


def read_record(record: Path) -> tuple[list[Result], str]:
    """The results, and the compiler's messages."""
    lines = entries(record)
    known = {each.name for each in fields(Result)}
    results = [
        Result(**{key: line[key] for key in known & line.keys()})
        for line in lines
        if "verdict" in line
    ]
    return results, "".join(line.get("output", "") for line in lines if "build" in line)


def check(tool: str, settings: Settings, launch: Launcher = captured) -> Run:
    with tempfile.NamedTemporaryFile(prefix="tpool-record-") as record:
        environment = bare_environment() | settings | {"RECORD": record.name}
        status, text = launch(["sh", "tests/check.sh", tool], environment)
        return Run(status, text, *read_record(Path(record.name)))
