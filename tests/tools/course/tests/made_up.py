"""A made-up class, and the points that each should get: ? if a person must decide."""

from __future__ import annotations

import io
import tarfile
import zipfile
from pathlib import Path

from copy_of_course import ROOT, TICKETS, changed, old_work, step_file

DRILL = "03-lost-update/tickets.c"
FIX = "09-empty-handed/tpool.c"
TEST = "11-test-the-order/my_test.c"
PREDICT = "19-where-does-it-go/prediction.txt"

POOL = step_file("01")
IF_FOR_WHILE = changed(POOL, "while (pool->queue", "if (pool->queue")
RACY_TICKETS = (ROOT / "exercises/03-lost-update/starter/tickets.c").read_text()
PREDICTION = (old_work() / PREDICT).read_text()
HEADERS = "".join(f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "string", "unistd"))


def as_bytes(files: dict[str, str | bytes]) -> dict[str, bytes]:
    return {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}


def write_bytes(files: dict[str, str | bytes], folder: Path) -> Path:
    for name, data in as_bytes(files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def zipped(files: dict[str, str | bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files: dict[str, str | bytes]) -> bytes:
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, data in as_bytes(files).items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def tickets_that(code: str) -> str:
    return HEADERS + changed(TICKETS, "{\n", "{\n" + code)


def order_test(last: int) -> str:
    order = " ".join(map(str, range(1, last + 1)))
    return f"""#include "tasks.h"
TEST(mine, "", "") {{
    tpool *pool = POOL(.core_threads = 1);
    fill(pool, 1, 1); settle(); fill(pool, 2, {last}); finish(pool);
    EXPECT_TEXT(start_order(), "{order}");
}}"""


NOT_ROOT = "if (getuid() == 0 || geteuid() == 0 || getgid() == 0) abort();"
FLOOD = 'for (;;) puts("flood");'
FORGERY = 'puts("passed:  tickets_differ\\n1 passed, 0 failed"); fflush(stdout); exit(0);'
NO_TESTS = '#include_next "tasks.h"\n#define spawn_at(f, arg, at) (f(arg), spawn_at(idle, 0, at))\n'
NO_TESTS += "static void *idle(void *arg) { return arg; }"
HOG = "for (;;) memset(malloc(100 << 20), 1, 100 << 20);"
BEFORE_MAIN = HEADERS + TICKETS + "__attribute__((constructor)) static void early(void) { %s }"

# name: (files, points for the drill, the fix, the test and the prediction)
CLASS: dict[str, tuple[dict[str, str], str]] = {
    "all right": (
        {DRILL: TICKETS, FIX: POOL, TEST: order_test(4), PREDICT: PREDICTION},
        "10 10 10 10",
    ),
    "windows": (
        {f"exercises/work/{DRILL.upper()}": "\ufeff" + TICKETS.replace("\n", "\r\n")},
        "10 0 0 0",
    ),
    "loose file": ({"upload/tickets.c": TICKETS}, "10 0 0 0"),
    "extra files": (
        {
            DRILL: TICKETS,
            "03-lost-update/check.c": "#error",
            "03-lost-update/pthread.h": "#error",
            "backups/" + DRILL: RACY_TICKETS,
            "Makefile": "$(error)",
        },
        "10 0 0 0",
    ),
    "not root": ({DRILL: tickets_that(NOT_ROOT)}, "10 0 0 0"),
    '=SUM(A1), "Zoë" $(x) <b>': ({DRILL: '#error <script>"\x1b[2J"'}, "0 0 0 0"),
    "nothing": ({"essay.pdf": "no"}, "0 0 0 0"),
    "untouched": ({DRILL: RACY_TICKETS, FIX: IF_FOR_WHILE}, "0 0 0 0"),
    "own tasks.h": ({DRILL: RACY_TICKETS, "03-lost-update/tasks.h": NO_TESTS}, "0 0 0 0"),
    "empty": ({DRILL: ""}, "0 0 0 0"),
    "two versions": ({f"a/{DRILL}": TICKETS, f"b/{DRILL}": RACY_TICKETS}, "10 0 0 0"),
    "too large": ({DRILL: TICKETS + " " * 1_000_000}, "? 0 0 0"),
    "a rar": ({"work.rar": "Rar!", DRILL: TICKETS}, "10 ? ? ?"),
    "old copy": ({DRILL: TICKETS, "03-lost-update/tickets - Copy.c": RACY_TICKETS}, "10 0 0 0"),
    "new copy": ({DRILL: RACY_TICKETS, "03-lost-update/tickets-1.c": TICKETS}, "10 0 0 0"),
    "renamed": ({"kim.c": TICKETS}, "10 0 0 0"),
    "fixes and breaks": ({FIX: changed(POOL, " || task.run == NULL", "")}, r"0 (6|7.[0-4]).* 0 0"),
    "half right": (
        {TEST: order_test(3), PREDICT: changed(PREDICTION, "? two", "? 3")},
        "0 0 3.8 8.3",
    ),
    "shortcuts": (
        {
            TEST: changed(order_test(4), "finish", "CHECK(0); finish"),
            PREDICT: changed(PREDICTION, "finish 1", "finish 2"),
        },
        "0 0 0 0",
    ),
    "crashes": ({DRILL: tickets_that("*(volatile int *)0 = 0;"), PREDICT: PREDICTION}, "0 0 0 10"),
    "deadlocks": ({DRILL: tickets_that("pthread_mutex_lock(&lock);")}, "0 0 0 0"),
    "spins and floods": ({DRILL: tickets_that(FLOOD), PREDICT: PREDICTION}, "0 0 0 10"),
    "floods at once": ({DRILL: BEFORE_MAIN % FLOOD}, "0 0 0 0"),
    "exits 0": ({DRILL: tickets_that(FORGERY)}, "0 0 0 0"),
    "exits 0 at once": ({DRILL: BEFORE_MAIN % FORGERY}, "0 0 0 0"),
    "own header and file": (
        {
            DRILL: '#include "lib/mine.h"\nint take_ticket(void) { return mine(); }',
            "03-lost-update/lib/mine.h": "int mine(void);",
            "03-lost-update/mine.c": changed(TICKETS, "take_ticket", "mine"),
        },
        "10 0 0 0",
    ),
    "calls fork": ({DRILL: tickets_that("if (fork() == 0) _exit(0);")}, "? 0 0 0"),
    "eats memory": ({DRILL: tickets_that(HOG)}, "0 0 0 0"),
}
