"""What grading left for a person."""

import shlex
from collections.abc import Iterator

from autograder.gradebook.database import transaction
from autograder.gradebook.marks.holds import holds_by_cause
from autograder.gradebook.marks.reading import Mark, one_per_owner
from autograder.gradebook.scores import read_states
from autograder.grading.submissions import submission_of
from autograder.grading.summary import note_on_stranger
from autograder.language.message import Message
from autograder.model.course import TEXTBOOK, Course
from autograder.model.note import Note
from autograder.services.concerns.concern import Concern
from autograder.services.status import Standing
from autograder.system.presence import changed_at, names_in

MOST_NOTEBOOKS = 20  # to choose from


def find(course: Course, standing: Standing) -> Iterator[Concern]:
    name = standing.assignment
    if standing.stale:
        yield Concern("checks", Message("week.checks-changed", count=standing.stale))
    for notice in standing.notices:
        yield Concern("notice", notice, may_be_seen=True)
    for hold in holds_by_cause(mark for mark in standing.marks if mark.status == "grader-error"):
        advice = Message("holds.next-step", assignment=shlex.quote(name))
        yield Concern("held", hold.line, tuple(hold.students), names=tuple(hold.questions), advice=advice)
    owners = {mark.owner: mark for mark in one_per_owner(standing.marks)}
    undecided = {mark.owner for mark in standing.marks if mark.status in ("unreadable", "grader-error")}
    for mark in owners.values():
        is_undecided, result = mark.owner in undecided, mark.result
        if is_undecided or mark.doubts or (result and (result.flags or result.repairs)):
            yield from _on_submission(course, name, mark, is_undecided)
    for owner, finding in standing.copying.findings:
        if owner in owners:
            yield _noted("copying", owner, Note("flag", finding), owners[owner].work)
    yield from _uneven_lateness(name, standing.marks)
    if standing.whole_class:
        yield from _strangers(course, standing)


def _on_submission(course: Course, assignment: str, mark: Mark, undecided: bool) -> Iterator[Concern]:
    """A mark given by hand, or an excuse, settles work that could not be graded."""
    for doubt in mark.doubts:
        questions = (doubt.values["question"],) if isinstance(doubt, Message) else ()
        yield Concern("doubt", doubt, (mark.owner,), names=questions, note=Note("doubt", doubt))
    if not mark.result:
        return
    for note in mark.result.attention:
        if note.kind in ("flag", "repair"):
            yield _noted(note.kind, mark.owner, note, mark.work)
        elif undecided and mark.result.cause == "several":
            notebooks = submission_of(course, assignment, mark.owner).notebooks[:MOST_NOTEBOOKS]
            yield Concern("several", note.text, (mark.owner,), names=tuple(notebooks), note=note)
        elif undecided and note.kind == "unreadable":
            yield _noted("unreadable", mark.owner, note)
        elif undecided:
            broken = [
                name for name, v in mark.questions.items() if v.outcome == "grader-error" and not v.held
            ]
            if broken or not mark.questions:
                yield Concern("failed", note.text, (mark.owner,), names=tuple(broken), note=note)


def _noted(kind: str, owner: str, note: Note, work: str = "") -> Concern:
    return Concern(kind, note.text, (owner,), may_be_seen=note.kind == "flag", work=work, note=note)


def _uneven_lateness(assignment: str, marks: list[Mark]) -> Iterator[Concern]:
    """Where a member pays for the time that a teammate's extension allowed."""
    scored = [mark for mark in marks if mark.team and mark.questions]
    least: dict[str, int] = {}
    for mark in scored:
        least[mark.owner] = min(mark.days_late, least.get(mark.owner, mark.days_late))
    later: dict[str, list[str]] = {}
    for mark in scored:
        if mark.penalty and mark.days_late > least[mark.owner]:
            later.setdefault(mark.owner, []).append(mark.student.id)
    for team, ids in later.items():
        text = Message("services.team-lateness", students=ids, quoted=shlex.quote(assignment), team=team)
        yield _noted("team-lateness", team, Note("flag", text))


def _strangers(course: Course, standing: Standing) -> Iterator[Concern]:
    """Work in submitted/ under a name that is nobody's. A leaver whose work was graded is no stranger."""
    name, teams, folder = standing.assignment, standing.life.teams, course.step("submitted")
    known = {TEXTBOOK, *teams.all, *teams.by_member, *(mark.student.id for mark in standing.marks)}
    others = set(names_in(folder)) - known
    if not (senders := changed_at(folder, others, f"{name}/")):
        return
    with transaction(course) as db:
        graded = set(filter(teams.is_owner, read_states(db, name)))
    for id in sorted(senders.keys() - graded):
        yield _noted("stranger", id, note_on_stranger(course, name, id))
