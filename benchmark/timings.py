"""Every timing that a row needs. Each is taken in a fresh folder, and its scores are checked."""

import json
import shutil
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from autograder.model.errors import Problem
from autograder.model.ipynb import as_file
from autograder.model.kernel import KERNELS, Kernel
from autograder.services.new_course import BUNDLED
from autograder.system.files import write_whole
from benchmark import with_otter
from benchmark.cohort import Cohort, student_id
from benchmark.commands import REPOSITORY, Timed, timed
from benchmark.released import COMMIT, Kind, Released
from benchmark.twin import Twin

Grader = Literal["riskgrader", "riskgrader on the twin", "nbgrader", "otter-grader"]
T = TypeVar("T")

TEN = Path(__file__).with_name("ten-questions")
PANDAS = Path(__file__).with_name("pandas-sheet")
LEAST_SQUARES = BUNDLED / "least-squares"
TOTALS = """
    SELECT s.student_id, sum(g.auto_score) FROM grade g
    JOIN submitted_notebook n ON n.id = g.notebook_id JOIN submitted_assignment s ON s.id = n.assignment_id
    GROUP BY s.student_id
"""


@dataclass(frozen=True)
class Work:
    source: Path = TEN
    plot: bool = False
    kernel: Kernel = "python"


@dataclass(frozen=True)
class Line:
    """A command's time against the size of the class, from two sizes."""

    sizes: tuple[int, int]
    seconds: tuple[float, float]

    @classmethod
    def through(cls, sizes: tuple[int, int], run: Callable[[int], Timed]) -> "Line":
        line = cls(sizes, (run(sizes[0]).seconds, run(sizes[1]).seconds))
        if line.each <= 0:
            raise Problem(
                f"{sizes[1]} took no longer than {sizes[0]}. Use a quieter machine, or a larger --scale."
            )
        return line

    @property
    def each(self) -> float:
        return (self.seconds[1] - self.seconds[0]) / (self.sizes[1] - self.sizes[0])

    def at(self, size: int) -> float:
        return self.seconds[0] + self.each * (size - self.sizes[0])


@dataclass
class Turns:
    """One item in each list for each round."""

    runs: dict[tuple[Kind, str], list[Timed]] = field(default_factory=lambda: defaultdict(list))  # by program
    regrades: list[Timed] = field(default_factory=list)
    stock: list[Line] = field(default_factory=list)


class Timings:
    def __init__(self, scratch: Path):
        self._folders = (scratch / str(number) for number in count())
        self._made: dict[tuple[object, ...], Any] = {}
        self.log: list[dict[str, object]] = []
        self.compared: dict[str, int] = {}  # how many scores, by grader
        self.disagreements: list[str] = []

    def new_folder(self) -> Path:
        return next(self._folders)

    def warm_up(self) -> None:
        """Fills the system's file cache and Matplotlib's font cache."""
        root = self.cohort(TEN).submitted(self.new_folder(), 1, plot=True)
        timed(root, 2, "autograder", "grade", TEN.name)

    def grade(self, grader: Grader, work: Work, size: int, cores: int) -> Timed:
        return self._graded(grader, work, size, cores)[1]

    def grade_again(self, size: int, cores: int) -> Timed:
        root, _ = self._graded("riskgrader", Work(), size, cores)
        again = self._run(f"riskgrader grade, {size} unchanged", root, cores, "autograder", "grade", TEN.name)
        if f"{size} unchanged" not in again.output:
            raise Problem(f"`grade` found something new in an unchanged class:\n{again.output}")
        return again

    def feedback(self, grader: Grader, size: int, cores: int) -> Timed:
        root, _ = self._graded(grader, Work(), size, cores)
        command = ("nbgrader", "generate_feedback") if grader == "nbgrader" else ("autograder", "feedback")
        taken = self._run(f"{grader} feedback, {size}", root, cores, *command, TEN.name)
        _require_files(root, "feedback/*/*/*.html", size)
        return taken

    def explain(self, size: int, cores: int) -> tuple[Timed, float]:
        """`feedback` for a class with three slips each, and the share of their lost answers that it explains."""
        root = self.cohort(TEN).with_slips(self.new_folder(), size)
        timed(root, cores, "autograder", "grade", TEN.name)
        taken = self._run(
            f"riskgrader feedback on slips, {size}", root, cores, "autograder", "feedback", TEN.name
        )
        _require_files(root, "feedback/*/*/*.html", size)
        if "was not tried" in taken.output:
            raise Problem(f"`feedback` did not search every answer:\n{taken.output[:1000]}")
        timed(root, cores, "autograder", "export", TEN.name, "--to", "json", "--output", "marks.json")
        answers = [
            one
            for mark in json.loads((root / "marks.json").read_text())
            for one in mark["questions"].values()
        ]
        lost = [one for one in answers if one["score"] < one["max_score"]]
        return taken, sum("cause" in one for one in lost) / len(lost)

    def release(self, source: Path, size: int, cores: int) -> Timed:
        root = self.cohort(source).enrolled(self.new_folder(), size).root
        taken = self._run(
            f"riskgrader release {source.name}, {size}", root, cores, "autograder", "release", source.name
        )
        _require_files(root, "release/*/*/*.ipynb", size)
        return taken

    def take_turns(self, class_size: int, release_size: int, sample: int, rounds: int) -> Turns:
        """Us, the last release and nbgrader, on copies of the same courses. Each round goes the other way round."""
        released, turns = Released(self.new_folder()), Turns()
        courses: dict[Kind, Path] = {
            "templated": released.course("templated", TEN, class_size, self.new_folder()),
            "plain": self._twin(TEN).submitted(self.new_folder(), class_size, plot=False),
            "enrolled": released.course("enrolled", LEAST_SQUARES, release_size, self.new_folder()),
        }
        programs = {"riskgrader": REPOSITORY, COMMIT: released.home}

        def run(kind: Kind, name: str) -> None:
            root = shutil.copytree(courses[kind], self.new_folder())
            size = release_size if kind == "enrolled" else class_size
            turns.runs[kind, name].append(self._run_on(root, kind, size, name, programs[name]))
            if (kind, name) == ("templated", "riskgrader"):
                turns.regrades.append(self._regrade(root, size))
            shutil.rmtree(root)

        def run_stock() -> None:
            turns.stock.append(
                Line.through((1, sample), lambda size: self._grade("nbgrader", Work(), size, 2)[1])
            )

        order: list[Callable[[], None]] = [partial(run, kind, name) for kind in courses for name in programs]
        order.insert(len(programs), run_stock)  # between the two kinds of grading that it is compared with
        for _ in range(rounds):
            for turn in order:
                turn()
            order.reverse()
        return turns

    def floor(self, work: Work) -> float:
        root = self.new_folder()
        write_whole(root / "cells.ipynb", as_file(self._twin(work.source).without_tests(0, plot=work.plot)))
        return float(timed(root, 1, "benchmark.floor", "cells.ipynb").output.split()[-1])

    def _graded(self, grader: Grader, work: Work, size: int, cores: int) -> tuple[Path, Timed]:
        return self._once((grader, work, size, cores), lambda: self._grade(grader, work, size, cores))

    def _grade(self, grader: Grader, work: Work, size: int, cores: int) -> tuple[Path, Timed]:
        root, name = self.new_folder(), work.source.name
        label = f"{grader}, {name}{' with a plot' if work.plot else ''}, {KERNELS[work.kernel]}, {size}"
        if grader == "otter-grader":
            taken = self._run(label, root, cores, "benchmark.with_otter", *self._for_otter(root, work, size))
            scores = json.loads((root / with_otter.SCORES).read_text())
        else:
            maker = (self.cohort if grader == "riskgrader" else self._twin)(work.source, work.kernel)
            maker.submitted(root, size, plot=work.plot)
            command = ("nbgrader", "autograde") if grader == "nbgrader" else ("autograder", "grade")
            taken = self._run(label, root, cores, *command, name)
            _require_files(root, "autograded/*/*/*.ipynb", size)
            scores = _totals(root)
        self.compare(grader, label, scores, work.source, range(size))
        return root, taken

    def _run_on(self, root: Path, kind: Kind, size: int, name: str, program: Path) -> Timed:
        command, source = ("release", LEAST_SQUARES) if kind == "enrolled" else ("grade", TEN)
        timed(root, 2, "autograder", "history", source.name, program=program)  # which migrates, once
        label = f"{name} {command}, {kind}, {size}"
        taken = self._run(label, root, 2, "autograder", command, source.name, program=program)
        if command == "grade":
            self.compare(name, label, _totals(root), source, range(size))
        _require_files(root, f"{'autograded' if command == 'grade' else 'release'}/*/*/*.ipynb", size)
        return taken

    def _regrade(self, root: Path, size: int) -> Timed:
        """Of a graded class that a faulty check has marked wrong throughout, once that check is fixed."""
        check = root / "source" / TEN.name / "line.py"
        fixed, command = check.read_text(), ("autograder", "regrade", TEN.name, "--apply")
        check.write_text(fixed.replace("np.var(salary)", "np.var(salary, ddof=1)"))
        timed(root, 2, *command)
        check.write_text(fixed)
        taken = self._run(f"riskgrader regrade, {size}", root, 2, *command)
        if f"{size} gain, 0 lose" not in taken.output:
            raise Problem(f"`regrade` did not follow the fixed check:\n{taken.output[:1000]}")
        self.compare("riskgrader", f"regrade, {size}", _totals(root), TEN, range(size))
        return taken

    def compare(
        self, grader: str, label: str, scores: dict[str, float], source: Path, numbers: Sequence[int]
    ) -> None:
        self.compared[grader] = self.compared.get(grader, 0) + len(numbers)
        for number in numbers:
            given, deserved = scores.get(student_id(number)), self.cohort(source).deserved(number)
            if given is None or abs(given - deserved) > 1e-6:
                self.disagreements.append(f"{label}: {student_id(number)} got {given}, not {deserved:g}")

    def _for_otter(self, root: Path, work: Work, size: int) -> list[str]:
        twin = self._twin(work.source)
        with_otter.write_tests(root, twin)
        timed(root, 2, "otter", "generate", "--output-path", "autograder.zip")
        files = [f"{student_id(number)}.ipynb" for number in range(size)]
        for number, file in enumerate(files):
            write_whole(root / file, as_file(twin.without_tests(number, plot=work.plot)))
        return ["autograder.zip", *files]

    def _run(
        self, label: str, root: Path, cores: int, module: str, *arguments: object, program: Path = REPOSITORY
    ) -> Timed:
        taken = timed(root, cores, module, *arguments, program=program)
        print(f"{taken.seconds:8.2f} s  {label}, cores: {cores}", file=sys.stderr)
        self.log.append({"run": label, "cores": cores, "seconds": taken.seconds, "peak_mb": taken.peak_mb})
        return taken

    def cohort(self, source: Path, kernel: Kernel = "python") -> Cohort:
        if not source.is_dir():
            raise Problem(f"{source} does not exist. Restore it, or leave its rows out with --only.")
        return self._once(
            (Cohort, source, kernel),
            lambda: Cohort(self.new_folder(), source, images=source != TEN, kernel=kernel),
        )

    def _twin(self, source: Path, kernel: Kernel = "python") -> Twin:
        return self._once(
            (Twin, source, kernel), lambda: Twin(self.new_folder(), self.cohort(source, kernel))
        )

    def _once(self, key: tuple[object, ...], make: Callable[[], T]) -> T:
        if key not in self._made:
            self._made[key] = make()
        return cast(T, self._made[key])


def _totals(root: Path) -> dict[str, float]:
    with closing(sqlite3.connect(root / "gradebook.db")) as db:
        return dict(db.execute(TOTALS))


def _require_files(root: Path, pattern: str, wanted: int) -> None:
    if (found := len(list(root.glob(pattern)))) != wanted:
        raise Problem(
            f"The command left {found} files as {pattern}, not {wanted}, so its time means nothing."
        )
