"""The results as a table, JSON and a plot."""

import json
import os
import platform
import re
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from matplotlib.figure import Figure

from autograder.system.files import write_whole
from autograder.system.processors import cores
from benchmark.row import Row
from benchmark.timings import Timings

FORMAT = 1
HEADER = ("Measure", "riskgrader", "Other", "Which is", "Ratio", "Target", "Result")


def cells(row: Row) -> tuple[str, ...]:
    ratio = "" if row.ratio is None else f"{_digits(row.ratio)}×{' as fast' if row.speed_up else ''}"
    return (
        row.measure,
        _amount(row.ours, row.unit),
        _amount(row.other, row.unit),
        row.against,
        ratio,
        f"{row.target[0]} {row.target[1]:g}" if row.target else "",
        {True: "met", False: "missed", None: ""}[row.met],
    )


def scores_line(timings: Timings) -> str:
    counts = ", ".join(f"{count:,} by {grader}" for grader, count in timings.compared.items())
    if timings.disagreements:
        return f"{len(timings.disagreements)} SCORES ARE WRONG among {counts}: {'; '.join(timings.disagreements[:5])}"
    return f"Scores agree with each other and with what each submission deserves: {counts}."


def write_results(folder: Path, rows: list[Row], timings: Timings) -> None:
    machine = _machine()
    results = {
        "format": FORMAT,
        "machine": machine,
        "rows": [vars(row) | {"ratio": row.ratio, "met": row.met} for row in rows],
        "runs": timings.log,
        "scores": {"compared": timings.compared, "disagreements": timings.disagreements},
    }
    write_whole(folder / "results.json", json.dumps(results, indent=1, ensure_ascii=False) + "\n")
    lines = [(*HEADER, "Method"), ["---"] * (len(HEADER) + 1), *((*cells(row), row.method) for row in rows)]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    about = "; ".join(f"{name}: {value}" for name, value in machine.items())
    write_whole(folder / "results.md", f"{table}\n\n{scores_line(timings)}\n\n{about}.\n")
    _plot([row for row in rows if row.unit == "s"]).savefig(
        folder / "results.png", dpi=130, bbox_inches="tight"
    )


def _plot(rows: list[Row]) -> Figure:
    figure = Figure((7, 0.8 + 0.55 * len(rows)))
    axes = figure.subplots()
    for place, row in enumerate(rows):
        bars = [(-0.2, row.ours, "riskgrader", "#0b62a4"), (0.2, row.other, row.against, "#a0a6ad")]
        for offset, seconds, name, colour in bars:
            if seconds is not None:
                bar = axes.barh(place + offset, seconds, 0.38, color=colour)
                axes.bar_label(bar, [f"{_amount(seconds, 's')}, {name}"], padding=3, fontsize=8)
    axes.set_yticks(range(len(rows)), [row.measure for row in rows], fontsize=9)
    axes.set(xscale="log", xlabel="Seconds, on a logarithmic scale (shorter is better)")
    axes.set_xlim(min(1e-3, axes.get_xlim()[0]), None)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def _machine() -> dict[str, object]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "date": f"{datetime.now(UTC):%Y-%m-%d}",
        "processor": model[1] if model else platform.machine(),
        "cores": cores(),
        "load average": round(os.getloadavg()[1], 2),
        "Python": platform.python_version(),
    } | {name: version(name) for name in ("riskgrader", "nbgrader", "numpy", "matplotlib")}


def _amount(value: float | None, unit: str) -> str:
    if value is None:
        return "absent"
    return f"{_digits(value * 1000)} ms" if unit == "s" and value < 1 else f"{_digits(value)} {unit}"


def _digits(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"
