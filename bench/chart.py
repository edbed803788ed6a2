"""Draws the README's chart from the benchmark's tables, or from the page that keeps them:

python3 -m bench.chart < docs/performance.md > docs/speed.svg
"""

import math
import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Bar:
    label: str
    title: str  # How the table's title begins.
    row: str  # How its row begins.
    ours: str  # The headings of two columns.
    theirs: str


SHAPES = "Triangles in other shapes"
BARS = [
    Bar("Triangles, skewed", "Beside WeTriC", "k20", "gqd", "WeTriC"),
    Bar("Triangles, dense", SHAPES, "dense", "auto", "WeTriC"),
    Bar("Triangles, road-like", SHAPES, "grid", "auto", "WeTriC"),
    Bar("Triangles, bipartite", SHAPES, "bipartite", "auto", "WeTriC"),
    Bar("Triangles, co-authors", SHAPES, "cliques", "auto", "WeTriC"),
    Bar("Triangles, uniform", SHAPES, "uniform", "auto", "WeTriC"),
    Bar("Triangles, one hub", SHAPES, "hub", "auto", "WeTriC"),
    Bar("4-cliques, skewed", "Beside G2Miner", "k20", "gqd", "G2Miner"),
    Bar("PageRank step, flat", "PageRank", "r24", "An iteration", "cuSPARSE"),
    Bar("PageRank step, skewed", "PageRank", "k24", "An iteration", "cuSPARSE"),
    Bar("List ranking", "List ranking", "random | 2^28", "Run", "Wyllie"),
    Bar("Sorting", "Sorting", "uniform", "Keys alone", "CUB"),
]

WIDTH, TOP, ROW_HEIGHT, BAR_HEIGHT = 800, 56, 24, 16
AXIS_LEFT, DECADE_WIDTH, DECADES = 180, 130, 3


def cells_of(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip("|").split("|")]


def times_of(tables: str, bar: Bar) -> tuple[str, str]:
    for section in tables.split("\n## "):
        lines = [line for line in section.splitlines() if line.startswith("|")]
        rows = [line for line in lines if line.startswith(f"| {bar.row} |")]
        if section.startswith(bar.title) and rows:
            headings, cells = cells_of(lines[0]), cells_of(rows[0])
            return cells[headings.index(bar.ours)], cells[headings.index(bar.theirs)]
    raise SystemExit(f"no table '{bar.title}' has a row '{bar.row}'")


def number(cell: str) -> float:
    return float(cell.split()[0].replace(",", ""))


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def draw_bar(tables: str, bar: Bar, top: int) -> list[str]:
    ours, theirs = times_of(tables, bar)
    ratio = number(theirs) / number(ours)
    end = AXIS_LEFT + DECADE_WIDTH * math.log10(ratio)
    baseline = top + BAR_HEIGHT - 4
    times = f"{ratio:.1f}×" if ratio < 10 else f"{ratio:.0f}×"
    caption = f"{times} {bar.theirs}: {ours} against {theirs} ms"
    return [
        text(AXIS_LEFT - 8, baseline, bar.label, "end"),
        f'<path d="M{AXIS_LEFT} {top}H{end:.0f}v{BAR_HEIGHT}H{AXIS_LEFT}z" fill="#2f6fb3"/>',
        text(max(end, AXIS_LEFT) + 6, baseline, caption),
    ]


def draw(tables: str) -> str:
    bottom = TOP + ROW_HEIGHT * len(BARS)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 8}"'
        ' font-family="sans-serif" font-size="13" fill="#1f2328">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(AXIS_LEFT, 20, "How many times as fast as the peer, on the same card"),
    ]
    for decade in range(DECADES + 1):
        x = AXIS_LEFT + decade * DECADE_WIDTH
        parts.append(f'<path d="M{x} {TOP - 6}V{bottom}" stroke="#e1e4e8"/>')
        parts.append(text(x, TOP - 12, f"{10**decade:,}×", "middle"))
    for index, bar in enumerate(BARS):
        parts += draw_bar(tables, bar, TOP + index * ROW_HEIGHT)
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    print(draw(sys.stdin.read()))
