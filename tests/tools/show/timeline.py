"""Timelines of real runs, drawn from the player's data and the explorer's record."""

from itertools import groupby
from operator import itemgetter
from typing import Any

from show.svg import SLIDE_SIZE, Picture, width_of

Run = dict[str, Any]

WIDTH = 900
LANE = 32
LEGEND = {"busy": "runs a task", "idle": "idle", "waiting": "waits", "lost": "will not run"}
FATE_FILLS = {"running": "busy", "queued": "waiting", "refused": "lost"}


def columns(run: Run) -> list[Run]:
    """A frame each. The first frame has no column if it only makes an empty pool."""
    return list(run["frames"][-run["columnCount"] :])


def column_edges(run: Run) -> list[int]:
    """Each column gets what its words need, and an equal share of what is left."""
    widths = []
    for verb, group in groupby(columns(run), itemgetter("verb")):
        objects = [column["object"] for column in group]
        widths += [max(width_of(verb) // len(objects), width_of(name)) + 10 for name in objects]
    for bar in (bar for lane in run["lanes"] for bar in lane["bars"]):
        if bar["hook"]:
            widths[bar["column"]] = max(widths[bar["column"]], 106)
        if bar["column"] == len(widths) - 1:
            widths[-1] = max(widths[-1], width_of(bar["text"]) + 18)
    edges = [32 + max(width_of(lane["label"]) for lane in run["lanes"])]
    share = (WIDTH - 16 - edges[0] - sum(widths)) // len(widths)
    if share < 0:
        raise ValueError(f"{run['title']}: the scenario is too long for a picture")
    for width in widths:
        edges.append(edges[-1] + width + share)
    return edges


def draw_actions(drawn: Picture, run: Run, edges: list[int], bottom: int) -> None:
    previous = ""
    for x, column in zip(edges, columns(run)):
        is_new = column["verb"] != previous
        drawn.line([(x, 48 if is_new else 72), (x, bottom)], "edge", 1)
        if is_new:
            drawn.text(x + 7, 58, column["verb"], "quiet")
        if column["object"]:
            drawn.text(x + 7, 80, column["object"], how="bold")
        previous = column["verb"]


def draw_lane(drawn: Picture, lane: Run, edges: list[int], y: int) -> None:
    if lane["label"]:
        drawn.text(16, y, lane["label"])
    ends = [bar["column"] for bar in lane["bars"][1:]] + [len(edges) - 1]
    for bar, end in zip(lane["bars"], ends):
        kind, x = bar["kind"], edges[bar["column"]] + 1
        width = edges[end] - x - 1
        if kind == "left":
            drawn.text(x + 6, y, "on_exit, ends" if bar["hook"] else "ends", "quiet")
        elif kind == "idle":
            drawn.box(x, y - 13, width, 26, "idle")
        elif kind == "phase":
            drawn.box(x, y - 13, width, 26, "good" if bar["text"] == "value" else "panel", "edge")
            drawn.text(x + 8, y, bar["text"])
        elif kind:
            drawn.task(x, y, bar["text"], "waiting" if kind == "stuck" else kind, width)
        if bar["hook"] and kind != "left":
            drawn.text(x + 28, y, "on_start", "white")


def draw_legend(drawn: Picture, run: Run, y: int) -> None:
    kinds = {bar["kind"] for lane in run["lanes"] for bar in lane["bars"]}
    x = 16
    for kind, meaning in LEGEND.items():
        if kind in kinds:
            drawn.box(x, y - 8, 24, 16, kind)
            drawn.text(x + 30, y, meaning, "quiet")
            x += 50 + width_of(meaning)
    drawn.text(WIDTH - 16, y, "A real run. Time goes to the right.", "quiet", how="end")


def draw_reasons(drawn: Picture, run: Run, y: int) -> int:
    """A line for each reason, after the tasks that it decided. Returns where the next would be."""
    decided = [
        (event["text"], event["who"], frame["fates"][event["task"]])
        for frame in run["frames"]
        for event in frame["events"]
        if event["decides"]
    ]
    for text, group in groupby(decided, itemgetter(0)):
        for i, (_, name, fate) in enumerate(group):
            drawn.task(16 + 32 * i, y, name, FATE_FILLS[fate])
        drawn.text(104, y, f"A task {text}.")
        y += 30
    return y


def story_of(run: Run) -> str:
    return " ".join(
        f"{'Task ' if event['task'] >= 0 else ''}{event['who']} {event['text']}."
        for frame in run["frames"]
        for event in frame["events"]
    )


def pool_timeline(run: Run, title: str, with_reasons: bool = False) -> str:
    drawn = Picture(SLIDE_SIZE)
    edges = column_edges(run)
    bottom = 96 + LANE * len(run["lanes"])
    drawn.text(16, 22, title, size=20, how="bold")
    draw_actions(drawn, run, edges, bottom)
    for row, lane in enumerate(run["lanes"]):
        draw_lane(drawn, lane, edges, 112 + LANE * row)
    draw_legend(drawn, run, bottom + 22)
    if with_reasons:
        bottom = draw_reasons(drawn, run, bottom + 62) - 44
    return drawn.finish(WIDTH, bottom + 44, title, story_of(run))


def race_timeline(schedule: list[Run]) -> str:
    """The reads and writes of race.c's counter."""
    drawn = Picture(SLIDE_SIZE)
    title = "Step 00: two additions, and one is lost"
    drawn.text(16, 22, title, size=20, how="bold")
    taken = [row for row in schedule if row["mark"] == "taken"]
    steps = [row for row in taken if "counter++" in row["text"]]
    threads = sorted({step["thread"] for step in steps})
    rows = {threads[0]: 70, "counter": 130, threads[1]: 190}
    for name, y in rows.items():
        drawn.text(16, y, name)
        drawn.line([(100, y), (WIDTH - 16, y)], "edge", 1)

    counter, story = 0, []
    width = (WIDTH - 170) // len(steps)
    drawn.task(104, 130, "0", "waiting")
    for i, step in enumerate(steps):
        x, y, reads = 160 + width * i, rows[step["thread"]], step["op"] == "read"
        overwrites = not reads and step["value"] == counter
        counter = step["value"]
        words = f"reads {counter}" if reads else f"writes {counter - 1} + 1"
        story.append(f"{step['thread']} {words}.")
        drawn.task(x, y, words, "lost" if overwrites else "busy", width - 30)
        drawn.task(x + 50, 130, str(counter), "waiting")
        side = 1 if y > 130 else -1
        path = [(x + 64, 130 + 15 * side), (x + 64, y - 15 * side)]
        drawn.arrow(path if reads else path[::-1])
    ending = f"Expected {len(steps) // 2}, counted {counter}: both threads read the same value."
    drawn.text(16, 234, ending, "new", how="bold")
    drawn.text(WIDTH - 16, 22, "A real schedule. Time goes to the right.", "quiet", how="end")
    return drawn.finish(WIDTH, 256, title, " ".join([*story, ending]))
