"""The grader of templated assignments."""

import hashlib
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from sqlalchemy import Connection

from autograder.authoring.assignment import Assignment, load_assignment
from autograder.authoring.key import Key
from autograder.gradebook.layout import register
from autograder.grading.dependencies import setting_digest, watching_reads
from autograder.grading.grader import Further, Graded, Task, in_rounds
from autograder.grading.templated.autograded import Marked, with_marks
from autograder.grading.templated.editions import differs_from_latest, edition_handed_in
from autograder.grading.templated.findings import Memo, asking_digest, calls_of
from autograder.grading.templated.marking import mark
from autograder.grading.templated.provenance import Classmates, foreign_data
from autograder.grading.templated.script import Script
from autograder.grading.templated.substitution import Substitution, may_apply
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.ipynb import Node, as_file
from autograder.model.kernel import Kernel
from autograder.model.result import Result
from autograder.model.rmarkdown import SUFFIXES
from autograder.model.saved import SavedCell, read_cells
from autograder.model.submission import Submission, Unreadable
from autograder.model.variant import Variant, read_record, record_path, reinstate
from autograder.sandbox.protocol import Job, Reply
from autograder.system.digests import content_digest

MOST_COMPARED = 10  # notebooks of one submission


class TemplatedGrader:
    preload = ()

    def __init__(self, course: Course, assignment: str):
        self.course, self.classmates = course, Classmates(course, assignment)
        self.notices: list[str] = []
        with watching_reads() as self._read_on_loading:
            self.assignment = load_assignment(course.source(assignment))

    @cached_property
    def setting(self) -> str:
        return setting_digest(self.course)

    @cached_property
    def digest(self) -> str:
        """A check may read a file from anywhere, so each is tried once, to see what it opens."""
        keys = self._some_keys()
        with watching_reads() as read:
            for part, question in self.assignment.questions:
                with suppress(Exception):  # and a broken check
                    keys[part.name].expected(question)
                    for mistake in question.mistakes:
                        keys[part.name].mistaken(question, mistake)
        parts = (
            self.assignment.digest,
            content_digest(read | self._read_on_loading),
            self.setting,
        )
        return hashlib.sha256("".join(parts).encode()).hexdigest()

    def _some_keys(self) -> dict[str, Key]:
        """One for each exercise. In a pool, no one student has them all."""
        name = self.assignment.name
        keys: dict[str, Key] = {}
        with suppress(Problem):  # grading reports a damaged record
            for owner in self.course.students_in("variants", name):
                variant = read_record(self.course, owner, name)
                keys = (self.assignment.keys_for(variant) if variant else {}) | keys
                if not (variant and variant.picked) or keys.keys() >= self.assignment.totals.keys():
                    break
        return keys

    def rehearse(self, run: Callable[[Job], Future[list[Reply]]]) -> None:
        """`release` has already run the worked solution."""

    def register(self, db: Connection, submitters: list[str]) -> None:
        register(db, self.course, self.assignment)

    def start(self, submission: Submission, chosen: str | None) -> Task:
        name, student = self.assignment.name, submission.student
        record = self._record_digest(student)
        if (current := read_record(self.course, student, name)) is None:
            raise Problem(
                Message(
                    "grading.record-missing", file=record_path(self.course, student, name), assignment=name
                )
            )
        file = submission.notebook_that_counts(f"{name}.ipynb", chosen)
        saved = read_cells(submission.read_notebook(file), file, submission.limits)
        variant = edition_handed_in(self.course, current, saved)
        asked = self._asked_in(variant)
        script = Script(asked, variant, saved, file)
        files, repairs = submission.files_beside(file)
        if file.casefold() not in (f"{name}{suffix}".casefold() for suffix in (".ipynb", *SUFFIXES)):
            repairs.append(Message("grading.other-name", file=file))
        repairs += submission.timestamp_repairs
        foreign = foreign_data(saved, variant)
        carries = self.classmates.owning(foreign, student)
        flags = [Message("grading.carries-data", classmate=other) for other in carries]
        if differs_from_latest(self.course, variant, current):
            flags.append(Message("grading.earlier-edition", edition=variant.edition))
        others = [] if chosen else _other_versions(submission, file, saved)
        if others:
            flags.append(Message("grading.other-notebook", file=file, other=others[0]))
        job = script.job(files, submission.limits, tuple(map(str, self.course.off_limits)))
        memos: list[Memo] = []

        def finish(replies: list[Reply]) -> Graded | Further:
            findings, cells = script.findings(replies), script.cells(replies)
            findings = replace(findings, repairs=repairs + findings.repairs, flags=flags + findings.flags)
            result = replace(mark(asked, script.keys, findings), carries=carries)
            if others and all(verdict.outcome == "missing" for verdict in result.questions.values()):
                raise submission.undecided([file, *others])
            # With classmates' data or several notebooks, a result depends on more than a memo holds.
            if record and not foreign and not others:
                asking = asking_digest(asked, script.keys, script.plan.calls)
                memos.append(Memo(record, asking, findings, cells))
            if not may_apply(result.questions, findings.observed):
                return self._graded(result, cells, variant.kernel)
            substitution = Substitution(
                script.plan, job, replies, findings.observed, script.keys, result.questions
            )
            return in_rounds(
                substitution.rounds(),
                lambda gained: self._graded(
                    replace(result, questions=result.questions | gained), cells, variant.kernel
                ),
            )

        return Task(
            job,
            finish,
            lambda: reinstate(self.course, current, variant),
            lambda: memos[0].to_bytes() if memos else b"",
        )

    def recall(self, student: str, content: bytes) -> Graded | None:
        memo = Memo.from_bytes(content)
        if memo is None or memo.record != self._record_digest(student):
            return None
        findings, asked = memo.findings, self._asked_in(memo.findings.variant)
        keys = asked.keys_for(findings.variant)
        calls = calls_of(asked, keys, findings.asked)
        if memo.asking != asking_digest(asked, keys, calls):
            return None
        result = mark(asked, keys, findings)
        if may_apply(result.questions, findings.observed):
            return None
        return self._graded(result, memo.cells, findings.variant.kernel)

    def _asked_in(self, variant: Variant) -> Assignment:
        asked = self.assignment.asked_in(variant)
        if variant.picked and not asked.questions:
            raise Problem(Message("grading.nothing-counts", student=variant.student))
        return asked

    def _graded(self, result: Result, cells: list[Node | Marked], kernel: Kernel) -> Graded:
        name = self.assignment.name
        return result, {f"{name}.ipynb": as_file(with_marks(cells, result, name, kernel), compact=True)}

    def _record_digest(self, student: str) -> str:
        """Empty unless the student has had just one edition."""
        path = record_path(self.course, student, self.assignment.name)
        with suppress(OSError):
            if list(path.parent.iterdir()) == [path]:
                return hashlib.sha256(path.read_bytes()).hexdigest()
        return ""


def _other_versions(submission: Submission, file: str, saved: list[SavedCell]) -> list[str]:
    """The notebooks beside this one that hold something that it lacks."""
    sources = {cell.source for cell in saved}
    versions = []
    for other in (name for name in submission.versions[:MOST_COMPARED] if name != file):
        with suppress(Unreadable):
            cells = read_cells(submission.read_notebook(other), other, submission.limits)
            if not sources.issuperset(cell.source for cell in cells):
                versions.append(other)
    return versions
