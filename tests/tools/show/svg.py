"""The few shapes that the pictures are made of, in a light and a dark palette."""

from html import escape

# name: (light, dark). A picture brings its own paper, so it is legible even where the reader's
# theme and the page's disagree.
PALETTE = {
    "paper": ("#ffffff", "#0d1117"),
    "panel": ("#f6f8fa", "#1b222c"),
    "ink": ("#1f2328", "#f0f6fc"),
    "quiet": ("#59636e", "#a3adb8"),
    "edge": ("#b6bfc9", "#4a535f"),
    "busy": ("#0969da", "#1f6feb"),
    "idle": ("#ddf4ff", "#14304f"),
    "waiting": ("#fae17d", "#6b5200"),
    "good": ("#aceebb", "#1a5c2e"),
    "lost": ("#ffcecb", "#86232a"),
    "new": ("#bc4c00", "#ffa657"),
    "new-panel": ("#fff1e5", "#3a2210"),
    "white": ("#ffffff", "#ffffff"),
}
FONTS = "-apple-system,'Segoe UI',Helvetica,Arial,'DejaVu Sans',sans-serif"
SLIDE_SIZE = 17  # text of 24 pixels, when a picture 900 wide fills a slide 1280 wide


def width_of(text: str, size: int = SLIDE_SIZE) -> int:
    """Enough in the widest of the fonts."""
    return round(len(text) * size * 0.6)


def style(theme: int) -> str:
    return "".join(
        f".{name}{{fill:{colours[theme]}}}.{name}-line{{stroke:{colours[theme]}}}"
        for name, colours in PALETTE.items()
    )


class Picture:
    def __init__(self, text_size: int = 15) -> None:
        self.text_size = text_size
        self.shapes: list[str] = []

    def box(self, x: int, y: int, width: int, height: int, fill: str, edge: str = "") -> None:
        outline = f' {edge}-line" stroke-width="{3 if edge == "new" else 1.5}' if edge else ""
        self.shapes.append(
            f'<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="6" '
            f'class="{fill}{outline}"/>'
        )

    def text(
        self, x: int, y: int, words: str, colour: str = "ink", size: int = 0, how: str = ""
    ) -> None:
        """`y` is the middle of the line. `how` may hold bold, and middle or end."""
        size = size or self.text_size
        extras = "".join(
            ' font-weight="bold"' if word == "bold" else f' text-anchor="{word}"'
            for word in how.split()
        )
        self.shapes.append(
            f'<text x="{x}" y="{y + round(size * 0.35)}" font-size="{size}" class="{colour}"'
            f"{extras}>{escape(words)}</text>"
        )

    def dot(self, x: int, y: int, colour: str) -> None:
        self.shapes.append(f'<circle cx="{x}" cy="{y}" r="4" class="{colour} {colour}-line"/>')

    def task(self, x: int, y: int, name: str, fill: str, width: int = 28) -> None:
        """`y` is its middle."""
        self.box(x, y - 13, width, 26, fill)
        self.text(x + 9, y, name, "white" if fill == "busy" else "ink", how="bold")

    def line(self, points: list[tuple[int, int]], colour: str, thickness: int = 2) -> None:
        self.shapes.append(
            f'<polyline points="{listed(points)}" fill="none" class="{colour}-line" '
            f'stroke-width="{thickness}" stroke-linejoin="round"/>'
        )

    def arrow(self, points: list[tuple[int, int]], colour: str = "quiet") -> None:
        """Its last stretch must be level or upright."""
        (from_x, from_y), (x, y) = points[-2:]
        dx, dy = (x > from_x) - (x < from_x), (y > from_y) - (y < from_y)
        neck_x, neck_y = x - 11 * dx, y - 11 * dy
        self.line([*points[:-1], (neck_x, neck_y)], colour, 3 if colour == "new" else 2)
        head = [(x, y), (neck_x + 6 * dy, neck_y + 6 * dx), (neck_x - 6 * dy, neck_y - 6 * dx)]
        self.shapes.append(f'<polygon points="{listed(head)}" class="{colour}"/>')

    def finish(self, width: int, bottom: int, title: str, description: str, top: int = 0) -> str:
        """What lies between `top` and `bottom`, as a file."""
        height = bottom - top
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
                f'viewBox="0 {top} {width} {height}" role="img" font-family="{FONTS}">',
                f"<title>{escape(title)}</title>",
                f"<desc>{escape(description)}</desc>",
                "<!-- Generated. Do not edit. -->",
                f"<style>{style(0)}\n@media (prefers-color-scheme:dark){{{style(1)}}}</style>",
                f'<rect y="{top}" width="{width}" height="{height}" rx="8" class="paper"/>',
                *self.shapes,
                "</svg>\n",
            ]
        )


def listed(points: list[tuple[int, int]]) -> str:
    return " ".join(f"{x},{y}" for x, y in points)
