"""What a Matplotlib figure plots, as plain data. Artists are known by what they have, so nothing is imported.

A panel has "points" as [x, y], "lines" as lists of those, "guides" that cross the whole panel, "bars" as
[middle, category, size], and "labels".
"""

import sys
from typing import Any

import numpy as np

MOST_POINTS, MOST_MARKS = 10_000, 500  # in a figure: pairs of coordinates, and lines or bars
LABELS = ("x", "y", "title", "legend")


def read_figure(value: Any) -> Any:
    if not (every := axes_of(value)):
        return None
    panels = []
    try:
        for axes in every:
            panel = {
                "points": [],
                "lines": [],
                "guides": [],
                "bars": bars_of(axes),
                "labels": labels_on(axes),
            }
            add_artists(axes, panel)
            if panel["points"] or panel["lines"] or panel["guides"] or panel["bars"]:
                panels.append(panel)
    except OverflowError:
        return {"type": "oversized"}
    return {"panels": panels}


def axes_of(value: Any) -> list[Any]:
    """From a figure, its axes, or whatever a call that plots has returned."""
    if hasattr(value, "get_xlim"):
        return [value]
    if hasattr(value, "get_axes"):
        return [axes for axes in value.get_axes() if axes.get_label() != "<colorbar>"] or [value.gca()]
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        parts = value.flat if isinstance(value, np.ndarray) else value
        return list(dict.fromkeys(axes for part in parts[:MOST_MARKS] for axes in axes_of(part)))
    holders = (getattr(value, name, None) for name in ("axes", "figure"))
    return next((axes_of(found) for found in holders if hasattr(found, "get_children")), [])


def add_artists(axes: Any, panel: dict[str, Any]) -> None:
    if len(axes.lines) + len(axes.collections) > MOST_MARKS:
        raise OverflowError
    for line in axes.lines:
        if not line.get_visible():
            continue
        if line.get_transform() != axes.transData:  # as of `axhline` and `axline`
            axes.get_xlim()  # which settles the limits
            on_screen = line.get_transform().transform(line.get_xydata())
            panel["guides"].append(finite_pairs(axes.transData.inverted().transform(on_screen)))
        elif line.get_linestyle() == "None":
            panel["points"] += finite_pairs(dated_pairs(axes, line))
        else:
            panel["lines"].append(finite_pairs(dated_pairs(axes, line)))
    for marks in axes.collections:
        if hasattr(marks, "get_segments") and marks.get_visible():
            panel["lines"] += [finite_pairs(segment) for segment in marks.get_segments()[: MOST_MARKS + 1]]
        elif type(marks).__name__ == "PathCollection" and marks.get_visible():
            panel["points"] += finite_pairs(marks.get_offsets())
    for sort in ("lines", "guides"):
        panel[sort] = [line for line in panel[sort] if len(line) > 1]


def dated_pairs(axes: Any, line: Any) -> Any:
    """pandas counts a regular time axis in periods, where Matplotlib counts days."""
    pairs = np.array(line.get_xydata())
    if getattr(axes, "freq", None) is not None and len(pairs) <= MOST_POINTS:
        periods = [sys.modules["pandas"].Period(ordinal=int(x), freq=axes.freq) for x in pairs[:, 0]]
        pairs[:, 0] = sys.modules["matplotlib.dates"].date2num([period.start_time for period in periods])
    return pairs


def finite_pairs(pairs: Any) -> list[list[float]]:
    if len(pairs) > MOST_POINTS:
        raise OverflowError
    array: Any = np.ma.filled(np.ma.asarray(pairs, dtype=float), np.nan).reshape(-1, 2)
    return [[float(f"{x:.9g}"), float(f"{y:.9g}")] for x, y in array[np.isfinite(array).all(axis=1)].tolist()]


def bars_of(axes: Any) -> list[list[Any]]:
    """A bar has no category where its axis is one of numbers."""
    bars = []
    for group in axes.containers:
        if type(group).__name__ != "BarContainer":
            continue
        if len(group) > MOST_MARKS:
            raise OverflowError
        lying = group.orientation == "horizontal"
        axis = axes.yaxis if lying else axes.xaxis
        ticks = {}
        if type(axis.get_major_locator()).__name__ in ("FixedLocator", "StrCategoryLocator"):
            ticks = dict(zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False))
        for bar in group:
            size = bar.get_width() if lying else bar.get_height()
            middle = bar.get_y() + bar.get_height() / 2 if lying else bar.get_x() + bar.get_width() / 2
            tick = min(ticks, key=lambda place: abs(place - middle), default=None)
            name = (
                ticks[tick].get_text().strip()[:100] if tick is not None and abs(tick - middle) < 0.5 else ""
            )
            if bar.get_visible() and np.isfinite([size, middle]).all() and size != 0:
                bars.append([float(middle), name, float(size)])
    return bars


def labels_on(axes: Any) -> dict[str, str]:
    figure = axes.figure
    legends = [legend for legend in (axes.get_legend(), *figure.legends) if legend]
    texts = {
        "x": axes.get_xlabel() or figure.get_supxlabel(),
        "y": axes.get_ylabel() or figure.get_supylabel(),
        "title": " ".join(
            [*(axes.get_title(side) for side in ("left", "center", "right")), figure.get_suptitle()]
        ),
        "legend": " ".join(text.get_text() for legend in legends for text in legend.get_texts()),
    }
    return {name: text.strip()[:300] for name, text in texts.items()}


def is_panel(plain: Any) -> bool:
    def is_number(number: Any) -> bool:
        return isinstance(number, float) and abs(number) < 1e100

    def are_pairs(pairs: Any) -> bool:
        return isinstance(pairs, list) and all(
            isinstance(pair, list) and len(pair) == 2 and all(map(is_number, pair)) for pair in pairs
        )

    def is_bar(bar: Any) -> bool:
        return isinstance(bar, list) and len(bar) == 3 and isinstance(bar[1], str) and are_pairs([bar[::2]])

    match plain:
        case {
            "points": points,
            "lines": list(lines),
            "guides": list(guides),
            "bars": list(bars),
            "labels": dict(told),
        }:
            return (
                are_pairs(points)
                and len(lines) + len(guides) + len(bars) <= 2 * MOST_MARKS
                and all(are_pairs(line) and len(line) > 1 for line in lines + guides)
                and all(map(is_bar, bars))
                and all(isinstance(told.get(name), str) for name in LABELS)
            )
    return False
