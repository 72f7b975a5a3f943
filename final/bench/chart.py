"""The results as an SVG picture: a panel a workload, and a row a pool, on a logarithmic scale."""

import math
from html import escape

from samples import Results
from tables import figure

PANELS = {
    "1x2": "1 submitter, 2 workers: ns a task",
    "4x4": "4 submitters, 4 workers: ns a task",
    "1x64": "1 submitter, 64 workers: ns a task",
    "bursts": "Bursts of 64: ns a task",
    "hot": "Submit to start, hot pool: µs",
    "lone": "Processor time for a lone task: µs",
}
PANEL_WIDTH, NAME_WIDTH, SCALE_WIDTH = 450, 115, 220
ROW_HEIGHT, HEADER_HEIGHT = 19, 44
OURS, OTHERS, GRID = "#c2410c", "#475569", "#e2e8f0"


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def dot(x: float, y: float, distance: str, colour: str) -> str:
    fill = colour if distance == "near" else "none"
    return f'<circle cx="{x:.1f}" cy="{y:.0f}" r="4" fill="{fill}" stroke="{colour}"/>'


def panel(results: Results, pools: list[str], workload: str) -> str:
    medians = {
        pool: {d: m for d in results.distances() if (m := results.median(pool, workload, d))}
        for pool in pools
    }
    rows = sorted((pool for pool in pools if medians[pool]), key=lambda p: min(medians[p].values()))
    powers = [math.log10(value) for pool in rows for value in medians[pool].values()]
    low, high = math.floor(min(powers)), math.floor(max(powers)) + 1

    def x_of(power: float) -> float:
        return NAME_WIDTH + SCALE_WIDTH * (power - low) / (high - low)

    bottom = 28 + ROW_HEIGHT * len(rows)
    parts = [text(14, 16, PANELS[workload], 'font-weight="bold"')]
    for power in range(low, high + 1):
        parts.append(f'<path d="M{x_of(power):.0f} 26V{bottom}" stroke="{GRID}"/>')
        style = f'text-anchor="middle" font-size="10" fill="{OTHERS}"'
        parts.append(text(x_of(power), bottom + 12, f"{10**power:,g}", style))
    for row, pool in enumerate(rows):
        y = 36 + ROW_HEIGHT * row
        colour = OURS if pool == "final" else OTHERS
        values = medians[pool]
        parts.append(text(NAME_WIDTH - 10, y + 4, pool, f'text-anchor="end" fill="{colour}"'))
        parts += [dot(x_of(math.log10(value)), y, d, colour) for d, value in values.items()]
        label = " / ".join(map(figure, values.values()))
        after_dots = x_of(math.log10(max(values.values()))) + 9
        parts.append(text(after_dots, y + 4, label, f'font-size="11" fill="{colour}"'))
    return "\n".join(parts)


def chart(results: Results, pools: list[str]) -> str:
    """Empty if the run had none of the workloads that are drawn."""
    shown = [name for name in PANELS if any(results.median(pool, name, None) for pool in pools)]
    if not shown:
        return ""
    panel_height = 60 + ROW_HEIGHT * len(pools)
    width, height = 2 * PANEL_WIDTH, HEADER_HEIGHT + panel_height * math.ceil(len(shown) / 2)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"',
        f' viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(14, 24, "Medians. Further left is better; each line is ten times the last."),
    ]
    for place, distance in enumerate(results.distances()):
        x = PANEL_WIDTH + 20 + 110 * place
        parts += [dot(x, 20, distance, OTHERS), text(x + 10, 24, f"cores {distance}")]
    for place, workload in enumerate(shown):
        x, y = PANEL_WIDTH * (place % 2), HEADER_HEIGHT + panel_height * (place // 2)
        parts += [f'<g transform="translate({x} {y})">', panel(results, pools, workload), "</g>"]
    return "\n".join([*parts, "</svg>", ""])
