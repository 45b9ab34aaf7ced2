"""Where an assignment stands, and the command to run next."""

import shlex
from collections import Counter
from dataclasses import dataclass

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.marks.holds import describe_holds
from autograder.gradebook.marks.life import Life
from autograder.gradebook.marks.reading import Mark, Status, one_per_owner, read_marks
from autograder.gradebook.scores import read_states
from autograder.grading.choice import grader_for
from autograder.grading.summary import note_on_stranger
from autograder.intake.attempts import held_attempts
from autograder.language.message import Message, about
from autograder.model.course import TEXTBOOK, Course
from autograder.model.note import Note
from autograder.release.notebooks import notebooks_of
from autograder.reports.copying import find_copying
from autograder.reports.feedback import has_feedback, is_current, is_due, page_path


@dataclass(frozen=True)
class Standing:
    assignment: str
    templated: bool
    release_command: str
    marks: list[Mark]  # one for each student on the roster
    released: int
    deadlines: Deadlines
    life: Life
    submitted: int
    stale: int  # graded by checks that have changed since
    pages: Counter[str]  # current, outdated, unwritten, or held back by an open deadline
    attention: dict[str, list[Note]]  # by student
    notices: list[str]  # on the assignment itself, and on held questions

    def count(self, *statuses: Status) -> int:
        return sum(mark.status in statuses for mark in self.marks)

    @property
    def held(self) -> int:
        return sum(mark.status_in_words == "held" for mark in self.marks)

    @property
    def meanwhile(self) -> str | None:
        """What need not wait until a held answer or a failed check is settled."""
        if not self.count("grader-error"):
            return None
        name = shlex.quote(self.assignment)
        unsettled = [mark for mark in self.marks if mark.status in ("needs-marking", "grader-error")]
        if any(
            verdict.outcome == "needs-marking" for mark in unsettled for verdict in mark.questions.values()
        ):
            return f"riskgrader mark {name}"
        if self.pages["outdated"] + self.pages["unwritten"]:
            return f"riskgrader feedback {name}"
        return None

    @property
    def next_step(self) -> str:
        name = shlex.quote(self.assignment)
        steps = [
            (self.templated and not self.marks, "riskgrader roster FILE"),
            (self.stale, f"riskgrader regrade {name}"),
            (self.count("not-graded", "grader-error"), f"riskgrader grade {name}"),
            (
                not self.submitted and self.released < max(1, len(self.marks)),
                f"{self.release_command} {name}",
            ),
            (not self.submitted, f"riskgrader collect {name}"),
            (self.count("needs-marking"), f"riskgrader mark {name}"),
            (self.pages["outdated"] + self.pages["unwritten"], f"riskgrader feedback {name}"),
            (self.life.is_open_for(CLASS) or self.pages["held"], f"riskgrader collect {name}"),
        ]
        return next((step for due, step in steps if due), f"riskgrader export {name} --to csv")


def read_standing(course: Course, assignment: str) -> Standing:
    notebooks = notebooks_of(course, assignment)
    marks = read_marks(course, assignment)
    roster = {mark.student.id for mark in marks}
    with transaction(course) as db:
        states, deadlines = read_states(db, assignment), Deadlines.read(db, assignment)
        life = Life.read(db, course, assignment)
    teams, owners = deadlines.teams, {mark.owner for mark in marks}
    submitters = set(course.students_in("submitted", assignment)) - teams.by_member.keys()
    grader = grader_for(course, assignment) if notebooks.personal or states else None
    checks = grader.digest if grader else ""
    notices = [f"{notice}." for notice in grader.notices] if grader else []
    attention = {
        id: state.attention for id, state in states.items() if state.attention and teams.is_owner(id)
    }
    for mark in one_per_owner(marks):
        if mark.doubts:
            doubts = [Note("doubt", doubt) for doubt in mark.doubts]
            attention[mark.owner] = [*doubts, *attention.get(mark.owner, ())]
    for id, note in _uneven_lateness(assignment, marks).items():
        attention[id] = [*attention.get(id, ()), note]
    for id in sorted(
        submitters - roster - teams.all.keys() - {id for id in states if teams.is_owner(id)} - {TEXTBOOK}
    ):
        attention[id] = [note_on_stranger(course, assignment, id)]
    return Standing(
        assignment,
        templated=notebooks.personal,
        release_command=notebooks.command,
        marks=marks,
        released=notebooks.reach(roster),
        deadlines=deadlines,
        life=life,
        submitted=sum(
            mark.owner in submitters or mark.status == "not-graded" or bool(mark.questions) for mark in marks
        ),
        stale=sum(states[id].checks != checks for id in owners & submitters & set(states)),
        pages=Counter(_page_state(course, assignment, mark, life) for mark in marks),
        attention=attention,
        notices=notices + describe_holds(assignment, marks),
    )


def needs_a_person(course: Course, standing: Standing) -> list[str]:
    """What concerns the class, then lines that start with a student's id, the most urgent first."""
    name = standing.assignment
    notes = [(id, note) for id, own in standing.attention.items() for note in own]
    # Grading has already flagged the notebooks that carry a classmate's data.
    notes += [
        (
            found.student,
            Note(
                "flag",
                Message("services.finding", finding=found.finding, names=list(found.names), odds=found.odds),
            ),
        )
        for found in find_copying(
            course, name, (mark.result for mark in one_per_owner(standing.marks) if mark.result)
        )
        if found.chance is not None
    ]
    notes.sort(key=lambda item: (item[1].rank, item[0]))
    return [*standing.notices, *held_attempts(course, name), *(about(id, note) for id, note in notes)]


def _uneven_lateness(assignment: str, marks: list[Mark]) -> dict[str, Note]:
    """By team, where a member pays for the time that a teammate's extension allowed."""
    scored = [mark for mark in marks if mark.team and mark.questions]
    least: dict[str, int] = {}
    for mark in scored:
        least[mark.owner] = min(mark.days_late, least.get(mark.owner, mark.days_late))
    later: dict[str, list[str]] = {}
    for mark in scored:
        if mark.penalty and mark.days_late > least[mark.owner]:
            later.setdefault(mark.owner, []).append(mark.student.id)
    return {
        team: Note(
            "flag",
            Message("services.team-lateness", students=ids, quoted=shlex.quote(assignment), team=team),
        )
        for team, ids in later.items()
    }


def _page_state(course: Course, assignment: str, mark: Mark, life: Life) -> str:
    if page_path(course, mark.student.id, assignment).exists():
        return "current" if is_current(course, assignment, mark, life) else "outdated"
    if is_due(mark, life):
        return "unwritten"
    return "held" if has_feedback(mark) else "none"
