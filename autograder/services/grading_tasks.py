"""The tasks that bring work in and grade it, always confined. Each ends with the marks up to date."""

from autograder.intake.journal import Journal
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.services import collect
from autograder.services.cycle import Cycle
from autograder.services.grading import choose_notebook
from autograder.services.tasks import Outcome, task
from autograder.services.week_tasks import outcome_of, using_upload
from autograder.system.progress import Stages


@task
def collect_and_grade(
    course: Course, assignment: str, stages: Stages, *, archive: str | None, worksheet: str | None
) -> Outcome:
    """From nbgrader's exchange when there is no archive."""
    cycle = Cycle(course, assignment, stages)
    with using_upload(course, worksheet) as sheet, using_upload(course, archive) as source:
        if source is None or source.exists():  # else it was used up just before a kill
            cycle.collect(source, sheet)
        cycle.grade()
    return outcome_of(cycle)


@task
def take_students_work(
    course: Course,
    assignment: str,
    stages: Stages,
    *,
    student: str,
    file: str | None = None,
    unmatched: int | None = None,
    attempt: int | None = None,
    when: str | None = None,
) -> Outcome:
    """Their file, an unmatched one, the attempt that counts, or when that was sent."""
    cycle = Cycle(course, assignment, stages)
    with using_upload(course, file) as source:
        if source is None or source.exists():
            done = collect.collect_for(
                course, assignment, student, source or unmatched, pick=attempt, when=when
            )
            theirs = cycle.value_of(done)
            if source or unmatched:
                cycle.tell(theirs.collected)
            if theirs.counting:
                cycle.lines.append(Message("week.counts", student=student, number=theirs.counting.number))
        cycle.grade()
    return outcome_of(cycle)


@task
def grade_again(course: Course, assignment: str, stages: Stages) -> Outcome:
    """What is new, changed, held or failed."""
    cycle = Cycle(course, assignment, stages)
    cycle.grade()
    return outcome_of(cycle)


@task
def grade_chosen_notebook(
    course: Course, assignment: str, stages: Stages, *, student: str, notebook: str
) -> Outcome:
    cycle = Cycle(course, assignment, stages)
    choose_notebook(course, assignment, student, notebook)
    cycle.grade([student], force=True)
    return outcome_of(cycle)


@task
def match_again(course: Course, assignment: str, stages: Stages) -> Outcome:
    cycle = Cycle(course, assignment, stages)
    cycle.tell(cycle.value_of(collect.rematch(course, assignment)))
    cycle.grade()
    return outcome_of(cycle)


@task
def undo_collection(course: Course, assignment: str, stages: Stages, *, key: str) -> Outcome:
    """Only the collection that the page showed, so that a restart or a second press undoes no other."""
    cycle = Cycle(course, assignment, stages)
    last = Journal(course, assignment).last_recorded()
    if last and last.key == key:
        undone = cycle.value_of(collect.undo(course, assignment, stages=stages))
        cycle.lines.append(Message("week.undone", count=undone.withdrawn))
    else:
        cycle.lines.append(Message("week.not-the-latest"))
    cycle.grade()
    return outcome_of(cycle)


@task
def forget_worksheets(course: Course, assignment: str, stages: Stages) -> Outcome:
    cycle = Cycle(course, assignment, stages)
    cycle.value_of(collect.forget_worksheets(course, assignment))
    cycle.lines.append(Message("week.forgotten"))
    return outcome_of(cycle)


@task
def compare_work(course: Course, assignment: str, stages: Stages) -> Outcome:
    cycle = Cycle(course, assignment, stages)
    cycle.compare()
    return outcome_of(cycle)
