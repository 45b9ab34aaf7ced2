"""The tasks that make what leaves the course: notebooks, feedback and marks."""

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import record_change
from autograder.gradebook.marks.reading import read_marks
from autograder.language.lists import named
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.platforms.shared.interface import ExportOptions
from autograder.services.cycle import Cycle
from autograder.services.plain_release import generate
from autograder.services.release import Released, release
from autograder.services.survey import marks_digest
from autograder.services.tasks import Outcome, task
from autograder.services.week_tasks import outcome_of, using_upload
from autograder.system.progress import Stages


@task
def release_class(course: Course, assignment: str, stages: Stages) -> Outcome:
    cycle = Cycle(course, assignment, stages)
    if course.is_templated(assignment):
        released = cycle.value_of(release(course, assignment, stages=stages))
        cycle.lines += _on_release(released)
    else:
        with stages(Message("services.releasing", assignment=assignment)):
            cycle.value_of(generate(course, assignment))
        cycle.lines.append(Message("week.generated"))
    with transaction(course, write=True) as db:
        record_change(db, assignment, Message("week.was-released"))
    return outcome_of(cycle)


@task
def pack_notebooks(
    course: Course, assignment: str, stages: Stages, *, to: str, worksheet: str | None, url: str
) -> Outcome:
    return _pack(Cycle(course, assignment, stages), to, worksheet, url, feedback=False)


@task
def pack_feedback(
    course: Course, assignment: str, stages: Stages, *, to: str, worksheet: str | None, url: str
) -> Outcome:
    return _pack(Cycle(course, assignment, stages), to, worksheet, url, feedback=True)


@task
def publish_feedback(
    course: Course, assignment: str, stages: Stages, *, solutions: bool, practice: bool, edits: bool | None
) -> Outcome:
    cycle = Cycle(course, assignment, stages)
    cycle.publish(solutions=solutions, practice=practice, edits=edits)
    cycle.compare()  # uploads are graded one by one, so nothing has compared them yet
    return outcome_of(cycle)


@task
def prepare_marks(
    course: Course,
    assignment: str,
    stages: Stages,
    *,
    to: str,
    scale: float | None,
    zero_for_missing: bool,
    worksheet: str | None,
    column: str | None,
    lang: str | None,
) -> Outcome:
    cycle = Cycle(course, assignment, stages)
    with using_upload(course, worksheet) as sheet:
        # A worksheet can move deadlines, and a marker may be at work: the file must hold the marks that it vouches for.
        digest, latest = None, marks_digest(read_marks(course, assignment))
        for _ in range(2):
            if digest != latest:
                digest, cycle.lines = latest, []
                cycle.export(to, ExportOptions(scale, sheet, column, lang), zero_for_missing=zero_for_missing)
                latest = marks_digest(read_marks(course, assignment))
    return outcome_of(cycle, marks=digest)


def _pack(cycle: Cycle, to: str, worksheet: str | None, url: str, *, feedback: bool) -> Outcome:
    with using_upload(cycle.course, worksheet) as sheet:
        out = cycle.pack(to, feedback=feedback, worksheet=sheet, url=url)
    return outcome_of(
        cycle, what=out.what, is_file=out.place.is_relative_to(cycle.course.step("handout").resolve())
    )


def _on_release(released: Released) -> list[str]:
    lines: list[str] = [
        Message("week.released", count=released.outcomes.total(), new=released.outcomes["new"])
    ]
    if released.latecomers:
        lines.append(Message("week.latecomers", students=named(released.latecomers)))
    if released.teams == 0 and not released.misplaced:
        lines.append(Message("week.no-teams"))
    if released.misplaced:
        lines.append(Message("week.misplaced", students=named(released.misplaced)))
    if released.across_groups:
        lines.append(Message("week.across-groups", teams=named(released.across_groups)))
    return lines
