"""What is compared with what, and each target."""

import importlib.util
from collections.abc import Callable, Iterator
from dataclasses import replace
from statistics import median

from autograder.model.errors import Problem
from autograder.sandbox import why_no_r
from benchmark.pages import pages
from benchmark.released import COMMIT
from benchmark.row import Row
from benchmark.rush import rush
from benchmark.timings import LEAST_SQUARES, PANDAS, Grader, Line, Timings, Work


class Rows:
    def __init__(self, timings: Timings, scale: float, sample: int, rounds: int):
        """`scale` multiplies the size of our classes. The slower graders get `sample` submissions."""
        self.timings, self.scale, self.sample = timings, scale, sample
        self.rounds = rounds  # of turns with the last release

    def marginal(self) -> Iterator[Row]:
        yield self._each_further("Each further submission, ten questions", Work(), 200, ("≥", 30))

    def plot(self) -> Iterator[Row]:
        yield self._each_further("The same with one plot", Work(plot=True), 100, ("≥", 15))

    def tables(self) -> Iterator[Row]:
        measure = "Each further submission, pandas and scikit-learn"
        yield self._each_further(measure, Work(PANDAS), 100, ("≥", 15))

    def r(self) -> Iterator[Row]:
        if reason := why_no_r():
            raise Problem(reason)
        row = self._each_further(
            "Each further submission in R, ten questions", Work(kernel="r"), 200, ("≥", 30)
        )
        yield replace(row, against="nbgrader with IRkernel")

    def whole(self) -> Iterator[Row]:
        size, stock = self._scaled(300), self._line("nbgrader", Work(), (1, self.sample), 2)
        ours = self.timings.grade("riskgrader", Work(), size, 2).seconds
        measure = f"Whole command, {size} submissions"
        yield Row(measure, ours, stock.at(size), "nbgrader", _extrapolated(stock), ("≥", 40))

    def released(self) -> Iterator[Row]:
        size, students = self._scaled(1000), self._scaled(100)
        turns = self.timings.take_turns(size, students, self.sample, self.rounds)
        seconds = {key: median(run.seconds for run in runs) for key, runs in turns.runs.items()}
        method = f"Two cores; the median of {self.rounds} runs each, in turn"
        stock = median(line.at(size) for line in turns.stock)
        for kind in ("templated", "plain"):
            measure, ours = f"Whole command, {size:,} {kind} submissions", seconds[kind, "riskgrader"]
            yield Row(measure, ours, seconds[kind, COMMIT], COMMIT, method, ("≥", 1.5))
            yield Row(measure, ours, stock, "nbgrader", _extrapolated(turns.stock[0]))
            share = median(run.serial_share for run in turns.runs[kind, "riskgrader"])
            yield Row(
                f"CPU time on one thread, {size:,} {kind} submissions",
                100 * share,
                100,
                "all CPU time",
                "The writer's process, with its start",
                ("<", 0.1),
                "%",
                speed_up=False,
            )
        yield Row(
            f"Regrade after a fixed check, {size:,} submissions",
            median(run.seconds for run in turns.regrades),
            seconds["templated", "riskgrader"],
            "grading them",
            method,
            ("<", 0.2),
            speed_up=False,
        )
        ours, theirs = seconds["enrolled", "riskgrader"], seconds["enrolled", COMMIT]
        yield Row(f"Release of least-squares to {students} students", ours, theirs, COMMIT, method, ("≥", 3))

    def feedback(self) -> Iterator[Row]:
        size = self._scaled(300)
        stock = Line.through((1, self.sample), lambda count: self.timings.feedback("nbgrader", count, 2))
        ours = self.timings.feedback("riskgrader", size, 2).seconds
        measure = f"Feedback, {size} submissions"
        yield Row(measure, ours, stock.at(size), "generate_feedback", _extrapolated(stock), ("≥", 10))

    def slips(self) -> Iterator[Row]:
        size = self._scaled(300)
        stock = Line.through((1, self.sample), lambda count: self.timings.feedback("nbgrader", count, 2))
        ours, explained = self.timings.explain(size, 2)
        measure = f"Feedback, {size} students with three slips each"
        method = f"Two cores; {explained:.0%} of the lost answers get a cause"
        yield Row(measure, ours.seconds, stock.at(size), "generate_feedback", _extrapolated(stock))
        yield Row(measure, ours.seconds, 120 * self.scale, "two minutes", method, ("<", 1), speed_up=False)

    def release(self) -> Iterator[Row]:
        sizes = (4, 4 + self._scaled(30))
        ours = Line.through(sizes, lambda count: self.timings.release(LEAST_SQUARES, count, 1))
        yield Row(
            "Release of least-squares with figures, each further student",
            ours.each,
            self._line("nbgrader", Work(), (1, self.sample), 1).each,
            "nbgrader, each further submission without a plot",
            f"One core; from {sizes[0]} and {sizes[1]} students",
            ("<", 0.25),
            speed_up=False,
        )

    def unchanged(self) -> Iterator[Row]:
        size = self._scaled(1000)
        ours, stock = self.timings.grade_again(size, 2), self.timings.grade("nbgrader", Work(), 1, 2)
        measure, against = f"Grade with nothing new, {size:,} submissions", "nbgrader on one submission"
        yield Row(measure, ours.seconds, stock.seconds, against, "Two cores", ("<", 1), speed_up=False)

    def scaling(self) -> Iterator[Row]:
        size = self._scaled(1000)
        small, large = (self.timings.grade("riskgrader", Work(), count, 2) for count in (size, 10 * size))
        measure, against = f"{10 * size:,} submissions", f"{size:,} submissions"
        peak = "All processes, sandboxes included"
        yield Row(
            f"{measure}, time", large.seconds, small.seconds, against, "Two cores", ("≤", 11), "s", False
        )
        yield Row(
            f"{measure}, peak memory", large.peak_mb, small.peak_mb, against, peak, ("≤", 2), "MB", False
        )
        yield Row(
            f"{measure}, peak memory limit", large.peak_mb, 1e9 / 2**20, "1 GB", peak, ("<", 1), "MB", False
        )

    def pages(self) -> Iterator[Row]:
        yield from pages(self.timings.new_folder(), max(8, self._scaled(1000)))

    def rush(self) -> Iterator[Row]:
        yield from rush(self.timings, max(50, self._scaled(1000)))

    def plain(self) -> Iterator[Row]:
        measure = "Each further submission, plain twin in both graders"
        yield self._each_further(measure, Work(), 200, None, "riskgrader on the twin")

    def bundled(self) -> Iterator[Row]:
        yield self._each_further("Each further submission, least-squares", Work(LEAST_SQUARES), 40, None)

    def otter(self) -> Iterator[Row]:
        measure, ours = "Each further submission, against otter-grader", self._ours(Work(), 200).each
        if importlib.util.find_spec("otter") is None:
            yield Row(measure, ours, None, "otter-grader", "Not installed; it is in the `bench` extra")
            return
        otter = self._line("otter-grader", Work(), (1, min(4, self.sample)), 1)
        method = f"One core; `grade_submission` in one process, from 1 and {otter.sizes[1]} submissions"
        yield Row(measure, ours, otter.each, "otter-grader", method)

    def floor(self) -> Iterator[Row]:
        for work, size in (Work(), 200), (Work(plot=True), 100):
            measure = f"Each further submission{' with one plot' if work.plot else ''}, against the floor"
            ours, method = self._ours(work, size).each, "One core; no fork, confinement, check, file or row"
            yield Row(measure, ours, self.timings.floor(work), "the cells alone", method, speed_up=False)

    def _each_further(
        self,
        measure: str,
        work: Work,
        size: int,
        target: tuple[str, float] | None,
        grader: Grader = "riskgrader",
    ) -> Row:
        ours, stock = self._ours(work, size, grader), self._line("nbgrader", work, (1, self.sample), 1)
        method = f"One core; from {ours.sizes[0]} and {ours.sizes[1]} submissions, and 1 and {self.sample} for nbgrader"
        return Row(measure, ours.each, stock.each, "nbgrader", method, target)

    def _ours(self, work: Work, size: int, grader: Grader = "riskgrader") -> Line:
        return self._line(grader, work, (8, 8 + self._scaled(size)), 1)

    def _line(self, grader: Grader, work: Work, sizes: tuple[int, int], cores: int) -> Line:
        return Line.through(sizes, lambda size: self.timings.grade(grader, work, size, cores))

    def _scaled(self, size: int) -> int:
        return max(2, round(size * self.scale))


ROWS: dict[str, Callable[[Rows], Iterator[Row]]] = {
    name: method for name, method in vars(Rows).items() if not name.startswith("_")
}


def _extrapolated(stock: Line) -> str:
    return f"Two cores; nbgrader extrapolated from {stock.sizes[0]} and {stock.sizes[1]} submissions"
