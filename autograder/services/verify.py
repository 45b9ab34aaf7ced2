"""Prove assignments sound."""

from dataclasses import dataclass, field

from autograder import sandbox
from autograder.authoring.assignment import Assignment
from autograder.authoring.tables.record import is_table
from autograder.grading.preloading import libraries_in
from autograder.language.message import Message, joined, message_of
from autograder.model.course import TEXTBOOK, Course
from autograder.model.errors import Problem
from autograder.model.kernel import Kernel
from autograder.model.limits import Limits
from autograder.release.draw import draw_variant
from autograder.services.authoring import load_templated
from autograder.system.processors import cores
from autograder.system.progress import Stages, no_stages
from autograder.verify import proof

OFTEN_COPIED = 0.1  # of a question's points


@dataclass(frozen=True)
class Sound:
    assignment: str
    languages: list[str]
    copied_share: float | None  # what a classmate's numbers earn of continuous, data-dependent questions
    often_copied: dict[str, float]  # the same by question, where it is much
    not_replayed: dict[str, str]  # the obstacle, for each worked solution that could not be run on its own
    editions: str = ""  # what there is to say of R


@dataclass
class Verified:
    sound: list[Sound] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # one for each other assignment


def verify(course: Course, assignment: str | None, variants: int, stages: Stages = no_stages) -> Verified:
    """One assignment, or all that are templated. One that is not sound does not stop the others."""
    verified = Verified()
    for name in [assignment] if assignment else filter(course.is_templated, course.assignments()):
        try:
            loaded = load_templated(course, name)
            kernels, editions = _provable(loaded)
            report = require_sound(course, loaded, variants, stages, kernels, images=True)
        except Problem as problem:
            verified.failures.append(message_of(problem))
            continue
        copying = report.copying
        often = {question: share for question, share in copying.by_question.items() if share >= OFTEN_COPIED}
        verified.sound.append(
            Sound(name, list(loaded.languages), copying.share, often, report.not_replayed, editions)
        )
    return verified


def _provable(assignment: Assignment) -> tuple[list[Kernel], str]:
    """The editions that this machine can prove, and what staff should know of the other."""
    if assignment.python_only:
        is_begun = any(part.exercise.in_r for part in assignment.parts)
        told = Message("r.python-only", assignment=assignment.name, exercises=assignment.python_only)
        return ["python"], told if is_begun else ""
    if reason := sandbox.why_no_r():
        return ["python"], Message("r.not-proved", reason=reason)
    return assignment.kernels, Message("r.proved")


def require_sound(
    course: Course,
    assignment: Assignment,
    variants: int,
    stages: Stages,
    kernels: list[Kernel],
    *,
    images: bool,
) -> proof.Report:
    if "r" in kernels and (reason := sandbox.why_no_r()):
        raise Problem(Message("r.cannot-release", reason=reason, assignment=assignment.name))
    code = [question.solution for _, question in assignment.questions]
    code += [given for part in assignment.parts for given, _ in part.exercise.given_code.values()]
    code += [section.text for part in assignment.parts for section in (part.exercise.in_r or {}).values()]
    textbook = draw_variant(assignment, proof.SECRET, TEXTBOOK, assignment.languages[0])
    if any(is_table(value) for draw in textbook.draws.values() for value in draw.data.values()):
        code.append("import pandas")
    preload = libraries_in(code)
    # Only the course's own code runs here, so a machine that cannot confine may go on.
    confined = sandbox.why_unconfinable() is None
    pool = sandbox.Pool(
        cores(), confined=confined, preload=preload, hidden=course.private_paths, data=course.data_folders
    )
    try:
        with pool, stages(Message("services.verifying", assignment=assignment.name)) as progress:
            report = proof.verify(
                assignment,
                variants,
                pool,
                course.settings.limits,
                kernels=kernels,
                images=images,
                progress=progress,
            )
            if assignment.pick and not report.failures:
                _require_sound_alone(assignment, pool, course.settings.limits, kernels)
    except sandbox.SandboxError as error:
        raise Problem(Message("services.machine-failed", error=error)) from error
    if report.failures:
        listed = joined("\n", (joined(" ", ["-", failure]) for failure in report.failures.values()))
        raise Problem(Message("services.unsound", assignment=assignment.name, listed=listed))
    return report


def _require_sound_alone(
    assignment: Assignment, pool: sandbox.Pool, limits: Limits, kernels: list[Kernel]
) -> None:
    """Any exercise of a pool may come without the others, so none may lean on their data, code or answers."""
    for name in assignment.totals:
        try:
            report = proof.verify(assignment.only([name]), 1, pool, limits, kernels=kernels, images=False)
            failures = list(report.failures.values())
        except Problem as problem:
            failures = [message_of(problem)]
        if failures:
            raise Problem(
                Message("services.not-alone", assignment=assignment.name, name=name, failures=failures[0])
            )
