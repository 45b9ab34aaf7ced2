"""Release an assignment: record each student's variant, then write their notebook and worked solution."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Literal, TypeVar

from sqlalchemy import Connection

from autograder.authoring.assignment import Assignment, load_assignment
from autograder.gradebook.database import transaction
from autograder.gradebook.layout import register
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.scores import read_states
from autograder.gradebook.students import read_students
from autograder.gradebook.teams import Teams, record_team, title_of
from autograder.language.message import Message
from autograder.model.course import TEXTBOOK, Course
from autograder.model.errors import Problem
from autograder.model.ipynb import as_file
from autograder.model.kernel import Kernel
from autograder.model.limits import Limits
from autograder.model.saved import read_cells
from autograder.model.student import Student
from autograder.model.team import Team
from autograder.model.variant import Cell, Variant, latest_edition, read_record, record_path, write_record
from autograder.release.cells import Addressee
from autograder.release.draw import draw_variant
from autograder.release.picks import picks_for
from autograder.release.render import render
from autograder.release.rmarkdown import write_released
from autograder.release.teams import copy_to_members, with_newcomers
from autograder.release.workers import ahead_of_workers, in_order, new_workers
from autograder.system.digests import program_digest
from autograder.system.files import write_whole
from autograder.system.processors import cores

Done = Literal["new", "redrawn", "updated", "unchanged"]
Choice = TypeVar("Choice", bound=str)
FEWEST_TO_SHARE = 3  # students, for workers to be worth starting


@dataclass(frozen=True)
class Order:
    student: str  # or a team
    language: str
    addressee: Addressee
    submitted: bool = False  # then what they were asked stays as it is, and only their solution is updated
    redraw: bool = False
    picks: list[str] | None = None  # from a pool, if their data are to be drawn
    team: Team | None = None
    kernel: Kernel = "python"

    @property
    def recipients(self) -> list[str]:
        return self.team.members if self.team else [self.student]


def orders_for(
    course: Course, assignment: Assignment, only: list[str] | None, redraw: bool, kernel: Kernel | None = None
) -> list[Order]:
    """One for each owner, of the roster or of those named. `textbook` needs no place on the roster.

    A `kernel` is for them all, whatever the roster says.
    """
    with transaction(course) as db:
        roster = read_students(db, with_leavers=True)
        deadlines, graded = Deadlines.read(db, assignment.name), read_states(db, assignment.name)
        deadlines.teams.find(db, (id for id in only or () if id != TEXTBOOK))
    teams = with_newcomers(course, deadlines.teams, roster) if assignment.teams else deadlines.teams
    deadlines = replace(deadlines, teams=teams)
    owners = teams.owners_of(only or (id for id, student in roster.items() if student.enrolled))
    if not owners:
        raise Problem(Message("release.empty-roster"))
    submitted = {id for id in owners if id in graded or teams.has_sent(course, id)}
    picks = picks_for(course, assignment, owners, set(owners) - submitted if redraw else ())
    orders = []
    for id in owners:
        team, deadline = teams.all.get(id), deadlines.of(id)
        students = [roster.get(member) or Student(member) for member in teams.students_of(id)]
        name = title_of(team, roster) if team else students[0].name
        addressee = Addressee(name, deadline and deadline.astimezone(course.settings.timezone))
        language = _of_most([student.language for student in students], course.settings.language)
        assignment.require_language(language, id)
        chosen = kernel or _of_most([student.kernel for student in students], course.settings.kernel)
        orders.append(Order(id, language, addressee, id in submitted, redraw, picks.get(id), team, chosen))
    return _in_kernels_that_exist(course, assignment, orders)


def _of_most(choices: list[Choice | None], usual: Choice) -> Choice:
    """In a tie, the course's."""
    counts = Counter(choice or usual for choice in choices)
    return max(counts, key=lambda choice: (counts[choice], choice == usual))


def _in_kernels_that_exist(course: Course, assignment: Assignment, orders: list[Order]) -> list[Order]:
    """Nobody gets Python in the place of R unless staff say so. Those who already have it keep it."""
    stranded = [order.student for order in orders if order.kernel not in assignment.kernels]
    records = {id: read_record(course, id, assignment.name) for id in stranded}
    if unserved := [id for id, record in records.items() if not record or record.kernel != "python"]:
        raise Problem(
            Message(
                "r.release-python-only",
                assignment=assignment.name,
                exercises=assignment.python_only,
                count=len(unserved),
                student=unserved[0],
            )
        )
    return [replace(order, kernel="python") if order.student in records else order for order in orders]


@dataclass(frozen=True)
class Prepared:
    """One student's files, not yet written."""

    outcome: Done
    record: Variant
    source: str  # a digest of all that the notebooks are made from
    released: str
    solved: str
    frozen: bool  # they have submitted, so their notebook stays
    replaced: Variant | None  # the edition that they may already be at work on


class Publication:
    """Workers prepare each student's files from the start, but nothing is written until this is iterated.

    So the assignment can be verified meanwhile. Close it if it is not iterated to its end.
    """

    def __init__(self, course: Course, assignment: Assignment, orders: list[Order]):
        self._course, self._assignment, self._orders = course, assignment, orders
        self._workers = None
        self._prepared: Iterator[Prepared | None]
        secret = course.secret
        if len(orders) < FEWEST_TO_SHARE:
            self._prepared = (_prepare(course, assignment, secret, order) for order in orders)
        else:
            first, *others = orders
            # Workers inherit the templates and lettering that the first student needs, and so does the proof.
            prepared = ahead_of_workers(partial(_prepare, course, assignment, secret, first))
            self._workers = new_workers(min(len(others), cores()))
            job = partial(_prepare_in_worker, course.root, assignment.folder, secret)
            self._prepared = chain(prepared, in_order(self._workers, job, others))

    def __iter__(self) -> Iterator[Done]:
        with closing(self):
            with transaction(self._course, write=True) as db:
                # Once there are marks, points change with them, in `grade`.
                if not read_states(db, self._assignment.name):
                    register(db, self._course, self._assignment)
                _record_teams(db, self._assignment.name, self._orders)
            for order, prepared in zip(self._orders, self._prepared, strict=True):
                yield _deliver(self._course, self._assignment.name, order, prepared)

    def close(self) -> None:
        if self._workers:
            self._workers.shutdown(cancel_futures=True)


def publish(course: Course, assignment: Assignment, orders: list[Order]) -> Publication:
    return Publication(course, assignment, orders)


def publish_one(course: Course, assignment: Assignment, secret: bytes, order: Order) -> Done:
    prepared = _prepare(course, assignment, secret, order)
    if order.team:
        with transaction(course, write=True) as db:
            _record_teams(db, assignment.name, [order])
    return _deliver(course, assignment.name, order, prepared)


def _record_teams(db: Connection, assignment: str, orders: list[Order]) -> None:
    recorded = Teams.read(db, assignment).by_member
    for team in (order.team for order in orders if order.team):
        for member in team.members:
            if member not in recorded:
                record_team(db, assignment, member, team.name, "as on the roster at release")


def _deliver(course: Course, assignment: str, order: Order, prepared: Prepared | None) -> Done:
    outcome = _write(course, prepared) if prepared else "unchanged"
    if order.team:
        copy_to_members(course, assignment, order.team)
    return outcome


def _prepare(course: Course, assignment: Assignment, secret: bytes, order: Order) -> Prepared | None:
    """None if the student's files are current. It writes nothing."""
    name, student = assignment.name, order.student
    recorded = read_record(course, student, name)
    released, solved = (course.notebook(step, student, name) for step in ("release", "solutions"))
    inputs = (assignment.digest, program_digest(), order.language, order.kernel, order.addressee)
    source = hashlib.sha256(repr(inputs).encode()).hexdigest()
    outcome: Done
    replaced = None
    if recorded is None:
        outcome = "new"
        variant = _drawn(assignment, secret, order, redraws=0)
    elif order.redraw and not order.submitted:
        outcome, replaced = "redrawn", recorded
        variant = _drawn(assignment, secret, order, recorded.redraws + 1)
    elif recorded.rendered_from == source and released.exists() and solved.exists():
        return None
    else:
        outcome = "updated"
        language = recorded.language if order.submitted else order.language
        kernel = recorded.kernel if order.submitted else order.kernel
        draws = assignment.draws_in(recorded)
        asked = assignment.asked_in(recorded)
        variant = draw_variant(
            asked, secret, student, language, kernel=kernel, redraws=recorded.redraws, keep=draws
        )
        variant = replace(variant, edition=recorded.edition, picked=recorded.picked)
        if not order.submitted and _reads_otherwise(assignment, variant, recorded):
            replaced = recorded
    if replaced:
        variant = replace(variant, edition=latest_edition(course, replaced) + 1)
    rendered = render(assignment, variant, order.addressee)
    if recorded is None and released.exists() and student != TEXTBOOK:
        _require_same_data(course, rendered.variant, released)
    frozen = recorded if order.submitted else None
    return Prepared(
        outcome,
        frozen or rendered.variant,
        source,
        as_file(rendered.released),
        as_file(rendered.solved),
        frozen=frozen is not None,
        replaced=replaced,
    )


def _drawn(assignment: Assignment, secret: bytes, order: Order, redraws: int) -> Variant:
    asked = assignment.only(order.picks) if order.picks else assignment
    variant = draw_variant(asked, secret, order.student, order.language, kernel=order.kernel, redraws=redraws)
    return replace(variant, picked=bool(order.picks))


def _write(course: Course, prepared: Prepared) -> Done:
    """Wherever this stops, no notebook exists without its record, or disagrees with it."""
    record = prepared.record
    released, solved = (
        course.notebook(step, record.student, record.assignment) for step in ("release", "solutions")
    )
    if prepared.replaced:
        write_record(course, prepared.replaced, aside=True)
    if not prepared.frozen:
        released.unlink(missing_ok=True)
        write_record(course, record)
    if not released.exists():
        write_released(released, prepared.released, record.language)
    write_whole(solved, prepared.solved)
    write_record(course, replace(record, rendered_from=prepared.source))
    return prepared.outcome


def _reads_otherwise(assignment: Assignment, variant: Variant, recorded: Variant) -> bool:
    """Apart from the heading, which holds the deadline, and the form check. Neither can pass for an answer."""

    def text(cells: list[Cell]) -> list[Cell]:
        _heading, *others = cells
        return [cell for cell in others if cell.role != "checker"]

    rendered = render(assignment, variant, Addressee(variant.student), images=False)
    return text(rendered.variant.cells) != text(recorded.cells)


def _require_same_data(course: Course, variant: Variant, released: Path) -> None:
    """A lost record can be made again from the same secret and draw, and from nothing else."""
    given = {cell.source for cell in read_cells(released.read_bytes(), str(released), Limits())}
    if not given.issuperset(cell.source for cell in variant.cells if cell.data):
        raise Problem(
            Message(
                "release.record-missing",
                file=record_path(course, variant.student, variant.assignment),
                notebook=released,
            )
        )


def _prepare_in_worker(root: Path, folder: Path, secret: bytes, order: Order) -> Prepared | None:
    course, assignment = _loaded(root, folder)
    return _prepare(course, assignment, secret, order)


@cache
def _loaded(root: Path, folder: Path) -> tuple[Course, Assignment]:
    """Once in each worker: an author's functions cannot be sent to it."""
    return Course(root), load_assignment(folder)
