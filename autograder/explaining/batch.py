"""Explain a class's wrong answers, several students at a time, and keep what is found."""

import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

from autograder.authoring.assignment import Assignment, load_assignment
from autograder.explaining.explain import Notebook, explain, without_running
from autograder.explaining.sheets import Shared, Sheet
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import in_force
from autograder.gradebook.explanations import Explanations, read_explanations, save_explanations, subject_of
from autograder.gradebook.marks.reading import Mark, one_per_owner
from autograder.grading.grader import Runner
from autograder.grading.preloading import libraries_in
from autograder.grading.running import Running
from autograder.grading.submissions import submission_of
from autograder.grading.templated.editions import edition_handed_in
from autograder.grading.templated.restore import restore
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.note import reason_of
from autograder.model.result import Verdict
from autograder.model.saved import read_cells
from autograder.model.variant import read_record
from autograder.sandbox import SandboxError, why_unconfinable
from autograder.system.parsing import let_threads_parse
from autograder.system.progress import Progress, no_progress

SAVE_EVERY = 50  # students
# Not about what the code computes, and fully explained already.
NOT_SEARCHED = ("not_a_code_cell", "text_for_number", "decimal_comma", "other_method")


@dataclass
class Explained:
    students: list[str] = field(default_factory=list)
    unsearched: dict[str, str] = field(default_factory=dict)  # by student, why their code was not tried


def explain_class(
    course: Course, assignment: str, marks: list[Mark], running: Running, progress: Progress = no_progress
) -> Explained:
    """Only what has no explanation yet. Whatever goes wrong, each answer keeps what grading said of it."""
    done, marks = Explained(), one_per_owner(marks)
    with transaction(course) as db:
        known = read_explanations(db, assignment, [mark.owner for mark in marks])
        chosen = {id: made.value for id, made in in_force(db, assignment, "notebook").items()}
    kept = {mark.owner: _still_good(mark, known.get(mark.owner, {})) for mark in marks}
    due = [mark for mark in marks if _lost(mark).keys() - kept[mark.owner].keys()]
    to_try = [verdict for mark in due for _, verdict in _lost(mark).values() if _is_worth_trying(verdict)]
    with _laboratory(course, assignment, to_try, running) as (runner, shared, obstacle):

        def explain_one(mark: Mark) -> Explanations:
            id, found = mark.owner, dict(kept[mark.owner])
            assert mark.result, "it has answers that lost points"
            notebook = None
            for subject, (name, verdict) in _lost(mark).items():
                if subject in found:
                    continue
                problem = obstacle if _is_worth_trying(verdict) else ""
                if runner and shared and _is_worth_trying(verdict):
                    try:
                        notebook = notebook or _notebook_of(
                            course, shared["python"].assignment, mark, chosen.get(id)
                        )
                        theirs = shared[notebook.sheet.variant.kernel]
                        found[subject] = explain(notebook, name, runner, theirs, course.settings.limits)
                        continue
                    except Exception as error:
                        problem = (
                            reason_of(error) if isinstance(error, Problem | SandboxError) else repr(error)
                        )
                if problem:
                    done.unsearched[id] = problem
                found[subject] = without_running(verdict, mark.result.language, searched=not problem)
            return found

        let_threads_parse()
        # Each thread waits for the sandbox about half of the time.
        threads = ThreadPoolExecutor(2 * running.lanes)
        try:
            unsaved = {}
            for mark, found in zip(due, threads.map(explain_one, due), strict=True):
                unsaved[mark.owner] = found
                done.students.append(mark.owner)
                progress(len(done.students), len(due))
                if len(unsaved) == SAVE_EVERY or mark is due[-1]:
                    with transaction(course, write=True) as db:
                        save_explanations(db, assignment, unsaved)
                    unsaved = {}
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
    return done


def _lost(mark: Mark) -> dict[str, tuple[str, Verdict]]:
    """By subject, as they were graded. What a person has marked since is theirs to explain."""
    graded = mark.result.questions if mark.result and mark.questions else {}
    return {
        subject_of(name, verdict, mark.work): (name, verdict)
        for name, verdict in graded.items()
        if verdict.lost_points and mark.questions[name].score == verdict.score
    }


def _still_good(mark: Mark, known: Explanations) -> Explanations:
    return {
        subject: known[subject] for subject in _lost(mark) if subject in known and known[subject].searched
    }


def _is_worth_trying(verdict: Verdict) -> bool:
    has_code = any(line.strip() and not line.lstrip().startswith("#") for line in verdict.work.split("\n"))
    return has_code and bool(verdict.expected) and verdict.mistake not in NOT_SEARCHED


@contextmanager
def _laboratory(
    course: Course, name: str, verdicts: list[Verdict], running: Running
) -> Iterator[tuple[Runner | None, dict[str, Shared], str]]:
    """A sandbox and what each language shares, or why there are none. A plain assignment has no data to vary."""
    if not (verdicts and course.is_templated(name)):
        yield None, {}, ""
        return
    try:
        if not (running.unconfined or running.scheduler) and (why := why_unconfinable()):
            raise Problem(Message("reports.unconfined", reason=why))
        assignment = load_assignment(course.source(name))
        sources = [
            *(verdict.work for verdict in verdicts),
            *(asked.solution for _, asked in assignment.questions),
        ]
        pool = running.open(course, running.lanes, sorted(libraries_in(sources)))
    except (Problem, SandboxError) as problem:
        yield None, {}, reason_of(problem)
        return
    # Checks are tried on inputs that their author never gave them.
    with pool as runner, warnings.catch_warnings(action="ignore"):
        yield runner, {kernel: Shared(assignment, kernel) for kernel in assignment.kernels}, ""


def _notebook_of(course: Course, assignment: Assignment, mark: Mark, chosen: str | None) -> Notebook:
    student = mark.owner
    variant = read_record(course, student, assignment.name)
    if not (variant and mark.result):
        raise Problem(Message("reports.record-missing"))
    submission = submission_of(course, assignment.name, student)
    file = submission.notebook_that_counts(f"{assignment.name}.ipynb", chosen)
    saved = read_cells(submission.read_notebook(file), file, submission.limits)
    variant = edition_handed_in(course, variant, saved)
    sheet = Sheet(assignment, variant, assignment.keys_for(variant))
    pieces = restore(saved, variant, file).pieces
    return Notebook(
        sheet, pieces, submission.files_beside(file)[0], mark.result.questions, mark.result.language
    )
