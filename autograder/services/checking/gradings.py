"""Grade each owner's work in full, for staff. Jobs run without the assignment's lock, and only saving needs it."""

from dataclasses import dataclass

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import in_force
from autograder.gradebook.layout import read_layout
from autograder.gradebook.modes import read_mode
from autograder.gradebook.scores import State, read_states
from autograder.gradebook.teams import Teams
from autograder.gradebook.writer import Entry, save
from autograder.grading.lanes import Share
from autograder.grading.submissions import Begun, Grading, submission_of
from autograder.intake.attempts import Attempts
from autograder.intake.queues import Queue
from autograder.intake.tries import read_tries, unmarked
from autograder.services.checking.checks import Checks
from autograder.services.checking.sandbox import Sandbox
from autograder.services.checking.setbacks import Setbacks
from autograder.services.following import update_published
from autograder.services.survey import record_checks
from autograder.services.tries import Mastery

MOST_SETBACKS = 3  # then it is left for staff's next `grade`
MOST_UNSAVED = 50


@dataclass
class Underway:
    uploads: list[str]  # that it answers for
    share: Share
    grading: Grading
    begun: Begun | None  # None if nothing of theirs counts yet
    attempt: int | None  # of a try at mastery; None for the work that counts
    finished: tuple[Entry, dict[str, str | bytes]] | None = None

    @property
    def is_over(self) -> bool:
        return self.begun is None or self.finished is not None


class Gradings:
    def __init__(self, sandbox: Sandbox, assignment: str):
        self._lanes, self._readings = sandbox.gradings, sandbox.readings
        self._setbacks = Setbacks(f"Grading an upload of {assignment}")
        self._underway: dict[str, Underway] = {}
        self._is_mastery: bool | None = None  # as last read

    @property
    def unsaved(self) -> int:
        return sum(underway.is_over for underway in self._underway.values())

    def advance(self, checks: Checks, waiting: dict[str, list[str]]) -> None:
        for owner, underway in list(self._underway.items()):
            is_superseded = underway.attempt is None and waiting.get(owner) != underway.uploads
            if is_superseded or underway.grading.grader.digest != checks.digest:
                self._underway.pop(owner).share.abandon()
            elif underway.begun and not underway.finished and all(r.done() for r in underway.begun.awaited):
                underway.finished = underway.grading.finish(underway.begun, underway.share)
        due = [owner for owner in waiting if owner not in self._underway and self._setbacks.is_due(owner)]
        if not (due and checks.is_rehearsed and self._has_room):
            return
        course, assignment = checks.course, checks.assignment
        with transaction(course) as db:
            chosen = {id: made.value for id, made in in_force(db, assignment, "notebook").items()}
            self._is_mastery = read_mode(db, assignment).name == "mastery"
        grading = Grading(course, assignment, checks.grader, chosen, checks.kept, reuse=True, dry_run=False)
        for owner in due[:MOST_UNSAVED]:
            if self._setbacks.counts[owner] >= MOST_SETBACKS:
                self._settled(checks, owner, waiting[owner])
            elif self._has_room:
                with self._setbacks.noting(owner):
                    self._underway[owner] = self._begin(grading, owner, waiting[owner])

    def save(self, checks: Checks) -> None:
        """Hold the assignment's lock. What changed while it ran stays in the queue, and begins again."""
        over = {owner: underway for owner, underway in self._underway.items() if underway.is_over}
        with transaction(checks.course) as db:
            is_mastery = read_mode(db, checks.assignment).name == "mastery"
            chosen = {id: made.value for id, made in in_force(db, checks.assignment, "notebook").items()}
            states = read_states(db, checks.assignment)
        mastery = Mastery(checks.course, checks.assignment, list(over)) if is_mastery else None
        entries: dict[str, Entry | None] = {}
        for owner, underway in over.items():
            del self._underway[owner]
            if underway.grading.grader.digest == checks.digest:
                with self._setbacks.noting(owner):
                    if mastery:
                        mastery.settle(checks.templated, owner, _marked_try(underway))
                    if underway.attempt is None and _still_holds(underway, owner, chosen):
                        entries[owner] = _with_files_written(underway, states.get(owner))
        # New points would change the whole class's marks, which only staff may do, after a preview.
        registers = all(state.checks == checks.digest for state in states.values())
        _save(checks, [entry for entry in entries.values() if entry], registers)
        for owner in entries:
            self._settled(checks, owner, over[owner].uploads)

    @property
    def _has_room(self) -> bool:
        """In a rush, readings come first. Students wait for those, and for no grading but a try's."""
        is_its_turn = self._is_mastery is not False or self._readings.has_room
        return is_its_turn and self._lanes.has_room and self.unsaved < MOST_UNSAVED

    def _begin(self, grading: Grading, owner: str, uploads: list[str]) -> Underway:
        course, assignment, share = grading.course, grading.assignment, Share(self._lanes, owner)
        if self._is_mastery:
            attempts = Attempts(course, owner, assignment)
            for attempt in unmarked(attempts, read_tries(attempts)):
                begun = grading.begin(attempts.files_of(attempt), share)
                return Underway(uploads, share, grading, begun, attempt.number)
        submission = submission_of(course, assignment, owner)
        return Underway(
            uploads, share, grading, grading.begin(submission, share) if submission.files else None, None
        )

    def _settled(self, checks: Checks, owner: str, uploads: list[str]) -> None:
        """Even if the result is held or a failure of ours: only a person can change that."""
        self._setbacks.forget(owner)
        Queue(checks.course, checks.assignment, "ungraded").remove(owner, uploads)


def _marked_try(underway: Underway) -> dict[int, Entry]:
    """Its runs are kept, so that the same code need not run again if it turns out to be the best."""
    if not (underway.attempt and underway.begun and underway.finished):
        return {}
    entry, _ = underway.finished
    underway.grading.keep_runs(underway.begun, entry.result)
    return {underway.attempt: entry}


def _still_holds(underway: Underway, owner: str, chosen: dict[str, str]) -> bool:
    grading = underway.grading
    now = submission_of(grading.course, grading.assignment, owner)
    if underway.begun is None:
        return not now.files
    return now.digest == underway.begun.digest and chosen.get(owner) == grading.chosen.get(owner)


def _with_files_written(underway: Underway, state: State | None) -> Entry | None:
    """None if the work has its result already, as when the new upload does not count."""
    if not (underway.begun and underway.finished):
        return None
    entry, files = underway.finished
    if state and state.work == entry.work and not (state.failed and state.checks == entry.checks):
        return None
    underway.grading.write_files(underway.begun, entry.result, files)
    return entry


def _save(checks: Checks, entries: list[Entry], registers: bool) -> None:
    if not entries:
        return
    course, assignment = checks.course, checks.assignment
    owners = [entry.result.student for entry in entries]
    with transaction(course, write=True) as db:
        if registers and not checks.is_registered:
            checks.grader.register(db, owners)
        layout = read_layout(db, assignment)
        assert layout, "it was registered when it was released"
        save(db, layout, entries)
        teams = Teams.read(db, assignment)
    checks.is_registered |= registers
    record_checks(course, assignment, checks.surveyed)
    students = (id for owner in owners for id in teams.students_of(owner))
    if any(course.folder("feedback", id, assignment).is_dir() for id in students):
        update_published.start(course, assignment)
