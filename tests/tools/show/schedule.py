"""schedule.py FOLDER: prints the failure page's data, or nothing if no schedule failed.

The folder holds the explorer's record and moves.
PLANTED may hold, as JSON, a planted bug's `title`, `why`, and `changed` lines in each file."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from show.moves import graph_of

Data = dict[str, Any]


def entries(path: Path) -> list[Data]:
    """A run that was killed may have left half a line at the end."""
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    return [json.loads(line) for line in lines]


def source_of(file: str) -> list[str]:
    return Path(file).read_text(encoding="utf-8-sig", errors="replace").expandtabs(4).split("\n")


def page_data(failed: Data, moves: list[Data]) -> Data:
    rows = failed["schedule"]["rows"]
    ending = {key: failed["schedule"][key] for key in ("account", "threads")}
    ending |= {key: failed.get(key, "") for key in ("failure", "output")}
    graph = graph_of(moves, rows)
    subject = Path(os.environ.get("PROGRAM", "")).name or failed["test"]
    about: Data = {"title": f"A schedule in which {subject} fails", "changed": {}}
    about |= json.loads(os.environ.get("PLANTED", "{}"))
    threads = [thread for each in [ending, *graph["endings"]] for thread in each["threads"]]
    files = {each.get("file", "") for each in rows + threads + graph["rows"]} | {*about["changed"]}
    return about | {
        **{key: failed.get(key, "") for key in ("rule", "promise")},
        "rows": rows,
        "ending": ending,
        "graph": graph,
        "sources": {file: source_of(file) for file in sorted(files) if Path(file).is_file()},
    }


def main(folder: Path) -> None:
    failed = next((each for each in entries(folder / "record") if "schedule" in each), None)
    if failed is not None:
        moves = entries(folder / f"{failed['test']}.moves")
        data = json.dumps(page_data(failed, moves), separators=(",", ":"))
        print(data.replace("<", "\\u003c"))  # so that no source line can end the script element


if __name__ == "__main__":
    main(Path(sys.argv[1]))
