"""Presents results as a table (text, Markdown or TSV) and as an SVG bar chart."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape

from measure import BASELINE, BLAS, BY_HAND, LOOPWRIGHT, POLLY, WITH_OPENMP, Result, Settings


def speedup(result: Result, contender: str, over: Sequence[str] = (BASELINE,)) -> float | None:
    """How many times faster a contender is than the fastest of some others."""
    others = [result.seconds[name] for name in over if name in result.seconds]
    if contender not in result.seconds or not others:
        return None
    return min(others) / result.seconds[contender]


@dataclass(frozen=True)
class Column:
    title: str
    value: Callable[[Result], float | None]
    style: str
    is_ratio: bool = False

    def show(self, value: float | None) -> str:
        return "-" if value is None else format(value, self.style)

    def values(self, results: Sequence[Result]) -> list[float]:
        return [value for value in map(self.value, results) if value is not None]


def ratio(title: str, contender: str, *over: str) -> Column:
    return Column(title, lambda result: speedup(result, contender, over), ".2f", True)


def whole_columns(settings: Settings) -> list[Column]:
    columns = [
        Column("serial s", lambda result: result.seconds.get(BASELINE), ".3f"),
        ratio(BY_HAND, BY_HAND, BASELINE),
        ratio(LOOPWRIGHT, LOOPWRIGHT, BASELINE),
        ratio("vs hand", LOOPWRIGHT, BY_HAND),
    ]
    if settings.with_openmp:
        columns.append(ratio(WITH_OPENMP, WITH_OPENMP, BASELINE))
        columns.append(ratio("that vs hand", WITH_OPENMP, BY_HAND))
    return columns + [Column("build s", lambda result: result.build_seconds, ".2f")]


def kernel_columns(settings: Settings) -> list[Column]:
    def opt_time(title: str, contender: str) -> Column:
        return Column(title, lambda result: result.opt_seconds.get(contender), ".2f")

    columns = [Column(f"{settings.compiler} s", lambda r: r.seconds.get(BASELINE), ".4f")]
    if settings.polly:
        columns.append(ratio("Polly", POLLY, BASELINE))
    columns.append(ratio("Loopwright", LOOPWRIGHT, BASELINE))
    columns += [ratio(name, name, BASELINE) for name in settings.variants]
    if settings.polly:
        columns.append(ratio("vs Polly", LOOPWRIGHT, POLLY))
        columns.append(ratio("vs better", LOOPWRIGHT, BASELINE, POLLY))
    if settings.blas_core is not None:
        columns.append(ratio("vs OpenBLAS", LOOPWRIGHT, BLAS))
    return columns + [
        opt_time("opt s", LOOPWRIGHT),
        *(opt_time(f"{name} opt s", name) for name in settings.variants),
        Column("opt MB", lambda result: result.opt_megabytes, ".0f"),
        Column("build s", lambda result: result.build_seconds, ".2f"),
    ]


class Table:
    """Gives one line at a time, so that a long run shows its progress."""

    def __init__(self, style: str, columns: list[Column], names: Sequence[str]) -> None:
        self.style, self.columns = style, columns
        self.name_width = max(len(name) + len("geomean ") for name in map(group_of, names))
        self.name_width = max(self.name_width, *map(len, names))

    def line(self, name: str, cells: Sequence[str], last: str = "") -> str:
        if self.style == "tsv":
            return "\t".join([" ".join(name.split()), *cells, last])
        if self.style == "markdown":
            return "| " + " | ".join([name.replace("|", "\\|"), *cells, last]) + " |"
        padded = [cell.rjust(max(len(c.title), 7)) for c, cell in zip(self.columns, cells)]
        return "  ".join([name.ljust(self.name_width), *padded, last]).rstrip()

    def heading(self) -> str:
        titles = self.line("program", [column.title for column in self.columns], "results")
        if self.style == "markdown":
            return titles + "\n" + self.line("---", ["---:"] * len(self.columns), "---")
        return titles

    def row(self, result: Result) -> str:
        cells = [column.show(column.value(result)) for column in self.columns]
        return self.line(result.name, cells, result.verdict)

    def summary_row(
        self,
        name: str,
        results: Sequence[Result],
        fold: Callable[[list[float]], float],
        ratios: bool,
    ) -> str:
        cells = []
        for column in self.columns:
            values = column.values(results) if column.is_ratio == ratios else []
            cells.append(column.show(fold(values)) if values else "")
        return self.line(name, cells)

    def summary(self, results: Sequence[Result]) -> str:
        groups = dict.fromkeys(group_of(result.name) for result in results)
        lines = []
        for group in groups if len(groups) > 1 else ():
            members = [result for result in results if group_of(result.name) == group]
            if group:
                mean = statistics.geometric_mean
                lines.append(self.summary_row(f"geomean {group}", members, mean, ratios=True))
        lines.append(self.summary_row("geomean", results, statistics.geometric_mean, ratios=True))
        lines.append(self.summary_row("lowest", results, min, ratios=True))
        lines.append(self.summary_row("median", results, statistics.median, ratios=False))
        lines.append(self.summary_row("highest", results, max, ratios=False))
        return "\n".join(lines)


def group_of(name: str) -> str:
    return name.rpartition("/")[0]


def chart(results: Sequence[Result], title: str) -> str:
    """Speed-ups as horizontal bars that start at 1x on a logarithmic axis."""
    colours = {LOOPWRIGHT: "#1f6fb5", POLLY: "#e39b32", BLAS: "#8a8f98", BY_HAND: "#4f9d69"}
    bars = [
        [(name, ratio) for name in colours if (ratio := speedup(result, name)) is not None]
        for result in results
    ]
    ratios = [ratio for row in bars for _, ratio in row]
    low = math.floor(math.log2(min([1.0, *ratios])))
    high = math.ceil(math.log2(max([2.0, *ratios])))
    left = 24 + 7 * max(len(result.name) for result in results)
    top, plot_width, bar_height, gap = 72, 560, 11, 8
    bottom = top + sum(max(len(row), 1) * bar_height + gap for row in bars)
    width = left + plot_width + 60

    def x_of(ratio: float) -> float:
        return left + (math.log2(ratio) - low) / (high - low) * plot_width

    def text(x: float, y: float, words: str, style: str = "") -> str:
        return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'

    def box(x: float, y: float, across: float, down: float, colour: str) -> str:
        size = f'width="{across:.1f}" height="{down:.1f}"'
        return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="{colour}"/>'

    parts = [box(0, 0, width, bottom + 12, "white"), text(12, 22, title, 'font-size="14"')]
    shown = [name for name in colours if any(name in result.seconds for result in results)]
    for place, name in enumerate(shown):
        parts.append(box(12 + 110 * place, 33, 11, 11, colours[name]))
        parts.append(text(28 + 110 * place, 43, name))
    for power in range(low, high + 1):
        x = x_of(2.0**power)
        parts.append(box(x - 0.5, top - 6, 1, bottom - top + 6, "#ddd" if power else "#444"))
        parts.append(text(x, top - 10, f"{2.0**power:g}x", 'text-anchor="middle"'))
    y = top
    for result, row in zip(results, bars):
        height = max(len(row), 1) * bar_height
        parts.append(text(left - 10, y + height / 2 + 4, result.name, 'text-anchor="end"'))
        for place, (name, ratio) in enumerate(row):
            start, end = sorted((x_of(1), x_of(ratio)))
            bar_top = y + place * bar_height
            parts.append(box(start, bar_top, max(end - start, 1), bar_height - 1, colours[name]))
            parts.append(text(end + 4, bar_top + 9, f"{ratio:.2f}", 'font-size="10"'))
        y += height + gap
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 12}" '
        'font-family="sans-serif" font-size="12" fill="#222">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])
