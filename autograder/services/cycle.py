"""From a platform's archive to the files to upload. The `cycle` command and the assignment's page share it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from autograder import platforms
from autograder.gradebook.marks.reading import read_marks
from autograder.grading.running import USUAL, Running
from autograder.language.lists import named
from autograder.language.message import Message, about, sentence
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.platforms.shared.interface import ExportOptions
from autograder.services.collect import Collected, collect
from autograder.services.export import export_marks, exporter_for
from autograder.services.following import Done, Followed
from autograder.services.grading import grade
from autograder.services.handout import HandedOut, hand_out
from autograder.services.practice import practice_for_missed
from autograder.services.reports import give_feedback
from autograder.services.survey import look_for_copying, record_copying
from autograder.system.progress import Stages, no_stages

T = TypeVar("T")


@dataclass
class Cycle:
    """Each step adds to `lines` what it did."""

    course: Course
    assignment: str
    stages: Stages = no_stages
    running: Running = field(default_factory=USUAL.get)
    lines: list[str] = field(default_factory=list)
    failure: Problem | OSError | None = None  # to bring the published copies up to date

    def value_of(self, done: Done[T]) -> T:
        self.lines += done.followed.notes
        self.failure = done.followed.failure  # a later step follows again
        return done.value

    def collect(self, source: Path | None, worksheet: Path | None) -> None:
        with self.stages(Message("week.collecting")):
            self.tell(self.value_of(collect(self.course, self.assignment, source, worksheet=worksheet)))

    def tell(self, collected: Collected) -> None:
        self.lines.append(Message("week.collected", count=len(collected.new), known=collected.known))
        self.lines += map(sentence, [*collected.unmatched, *collected.notes])

    def grade(self, only: list[str] | None = None, *, force: bool = False) -> None:
        with self.stages(Message("services.grading", assignment=self.assignment)) as progress:
            done = grade(
                self.course, self.assignment, self.running, only=only, force=force, progress=progress
            )
        summary = self.value_of(done)
        self.lines.append(Message("week.graded", count=len(summary.graded), unchanged=summary.unchanged))
        if changed := sorted({change.student for change in summary.changes}):
            self.lines.append(Message("week.marks-changed", students=named(changed)))
        self.compare()

    def compare(self) -> None:
        with self.stages(Message("week.comparing")):
            copying = look_for_copying(self.course, self.assignment, read_marks(self.course, self.assignment))
            record_copying(self.course, self.assignment, copying)

    def publish(self, *, solutions: bool = False, practice: bool = False, edits: bool | None = None) -> int:
        """Gives how many pages were written."""
        course, name = self.course, self.assignment
        if practice:
            with self.stages(Message("week.drawing-practice")) as progress:
                self.value_of(practice_for_missed(course, name, progress))
        with self.stages(Message("services.explaining", assignment=name)) as progress:
            done = give_feedback(
                course, name, self.running, solutions=solutions, edits=edits, progress=progress
            )
        returned = self.value_of(done)
        self.lines.append(Message("week.published", count=len(returned.written)))
        if returned.provisional:
            self.lines.append(Message("week.provisional", students=named(returned.provisional)))
        if returned.held:
            self.lines.append(Message("week.held-back", students=named(returned.held)))
        if returned.not_graded:
            self.lines.append(Message("week.not-graded", students=named(returned.not_graded)))
        if returned.withheld:
            self.lines.append(Message("week.withheld", reason=returned.withheld))
        for cause in dict.fromkeys(returned.unsearched.values()):
            ids = sorted(id for id, own in returned.unsearched.items() if own == cause)
            self.lines.append(Message("week.unsearched", students=named(ids), cause=cause))
        if returned.failed:
            id, cause = next(iter(returned.failed.items()))
            students = named(list(returned.failed))
            raise Problem(Message("week.pages-failed", students=students, cause=about(id, cause)))
        return len(returned.written)

    def export(self, to: str, options: ExportOptions, *, zero_for_missing: bool = False) -> Path:
        path = marks_path(self.course, self.assignment, to)
        done = export_marks(
            self.course, self.assignment, to, **vars(options), zero_for_missing=zero_for_missing, output=path
        )
        for note in map(sentence, self.value_of(done).notes):
            if note not in self.lines:
                self.lines.append(note)
        return path

    def pack(self, to: str, *, feedback: bool, worksheet: Path | None = None, url: str = "") -> HandedOut:
        with self.stages(Message("week.packing")):
            done = hand_out(self.course, self.assignment, to, feedback=feedback, worksheet=worksheet, url=url)
        out = self.value_of(done)
        self.lines += [Message("week.packed", count=len(out.students)), *map(sentence, out.notes)]
        return out


@dataclass(frozen=True)
class Uploads:
    lines: list[str]
    marks: Path
    feedback: HandedOut | None  # None while nobody's is due


def run_cycle(
    cycle: Cycle,
    archive: Path,
    to: str,
    *,
    worksheet: Path | None = None,
    scale: float | None = None,
    column: str | None = None,
    zero_for_missing: bool = False,
    solutions: bool = False,
    url: str = "",
) -> Done[Uploads]:
    """Running it again, as after marking, repeats only what has changed."""
    options = ExportOptions(scale, worksheet, column)
    exporter_for(
        cycle.course, cycle.assignment, to, options
    )  # a wrong call is refused before anything changes
    try:
        cycle.collect(archive, worksheet if to in platforms.worksheets() else None)
        cycle.grade()
        pages = cycle.publish(solutions=solutions)
        marks = cycle.export(to, options, zero_for_missing=zero_for_missing)
        feedback = cycle.pack(_route(to, worksheet, url), feedback=True, url=url) if pages else None
    except (Problem, OSError) as error:
        error.__notes__ = [*cycle.lines, *getattr(error, "__notes__", ())]
        raise
    return Done(Uploads(cycle.lines, marks, feedback), Followed([], cycle.failure))


def marks_path(course: Course, assignment: str, to: str) -> Path:
    name = f"{assignment}-marks.{to}" if to in ("csv", "json") else f"{assignment}-marks-{to}.csv"
    return course.step("handout") / assignment / name


def _route(to: str, worksheet: Path | None, url: str) -> str:
    """A platform takes files back by the ids of its worksheet."""
    if url:
        return "links"
    return to if worksheet and to in platforms.outlets() else "zip"
