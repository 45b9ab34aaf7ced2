"""The one writer: find what is due in a class, have it graded, and save it.

Results are saved as they come, so a run that is killed is finished by the next.
"""

import time
from contextlib import AbstractContextManager, closing

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import in_force
from autograder.gradebook.layout import read_layout
from autograder.gradebook.marks.holds import describe_holds
from autograder.gradebook.marks.reading import read_marks
from autograder.gradebook.scores import State, as_last_graded, read_maxima, read_states, read_totals
from autograder.gradebook.students import read_students, require_roster
from autograder.gradebook.teams import Teams
from autograder.gradebook.writer import Entry, save
from autograder.grading.choice import grader_for
from autograder.grading.dependencies import setting_digest
from autograder.grading.grader import Recalling, Runner
from autograder.grading.kept_runs import KeptRuns
from autograder.grading.preloading import SAMPLE, libraries_of
from autograder.grading.running import OnDemand, Running
from autograder.grading.submissions import Grading, submission_of
from autograder.grading.summary import Shift, Summary, note_on_stranger
from autograder.grading.workers import grade_all
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.note import Note
from autograder.model.submission import Submission
from autograder.system.progress import Progress

SAVE_EVERY_SECONDS = 1
SAVE_AT_MOST = 200


class Batch:
    def __init__(self, course: Course, assignment: str, dry_run: bool = False):
        self.course, self.assignment, self.dry_run = course, assignment, dry_run
        self.grader = grader_for(course, assignment)
        self.summary = Summary()
        self.unsaved: list[Entry] = []
        self.saved_at = time.monotonic()
        self.chosen: dict[str, str] = {}
        self.instead: dict[str, Submission] = {}  # in a dry run, work that would count if it were applied
        self.submitters: list[str] = []
        self.totals_before: dict[str, float] = {}
        self.max_before = 0.0
        self.maxima_before: dict[str, float] = {}  # in a pool, where each has their own

    def due(self, only: list[str] | None, *, everyone: bool) -> list[str]:
        """Those whose work or checks have changed, or whom a failure of ours left without a mark.

        Changed checks reach even those not in `only`, so that a class is never marked by two rules.
        """
        submitted, checks = self.course.students_in("submitted", self.assignment), self.grader.digest
        with transaction(self.course, write=True) as db:
            require_roster(db, self.course, self.assignment)
            states, teams = read_states(db, self.assignment), Teams.read(db, self.assignment)
            submitted = [id for id in submitted if id not in teams.by_member]
            outdated = {id for id, state in states.items() if state.checks != checks}
            self.submitters = submitters = [
                id for id in submitted if only is None or id in only or id in outdated
            ]
            if layout := read_layout(db, self.assignment):
                if everyone or outdated:
                    layout = as_last_graded(db, layout)
                    self.totals_before = read_totals(db, layout)
                self.max_before, self.maxima_before = layout.max_score, read_maxima(db, layout)
            self.grader.register(db, submitters)
            owners = {*read_students(db, with_leavers=True), *teams.all}
            self.chosen = {id: made.value for id, made in in_force(db, self.assignment, "notebook").items()}
            if self.dry_run:
                db.rollback()
        for stranger in sorted(set(submitters) - owners):
            self.summary.attention[stranger] = [note_on_stranger(self.course, self.assignment, stranger)]
        known = [id for id in submitters if id in owners]
        due = [id for id in known if everyone or not self._is_current(id, states.get(id))]
        self.summary.unchanged = len(known) - len(due)
        return due

    def grade(self, students: list[str], running: Running, progress: Progress, *, reuse: bool) -> Summary:
        """With `reuse`, code whose kept run still holds is not run again."""
        if students:
            kept = self._kept_runs() if running.is_reproducible else None
            if kept and not self.dry_run:
                kept.prepare()
            grading = Grading(
                self.course,
                self.assignment,
                self.grader,
                self.chosen,
                kept,
                reuse,
                self.dry_run,
                self.instead,
            )
            results = grade_all(
                grading,
                students,
                min(running.lanes, len(students)),
                lambda lanes: running.open(self.course, lanes, self._preload(students)),
            )
            progress(0, len(students))
            with closing(results):
                for entry in results:
                    if entry:
                        self.unsaved.append(entry)
                        progress(len(self.summary.graded) + len(self.unsaved), len(students))
                    self._flush_if_due()
            self.flush()
        return self.summarise()

    def try_out(self, submissions: list[Submission], running: Running) -> list[Entry]:
        """What these would earn, be it several of one student's. Nothing is written."""
        grading = Grading(self.course, self.assignment, self.grader, {}, None, reuse=False, dry_run=True)

        def open_runner() -> AbstractContextManager[Runner]:
            preload = {*self.grader.preload, *libraries_of(submissions[:SAMPLE])}
            return running.open(self.course, running.lanes, sorted(preload))

        with OnDemand(open_runner) as runner:
            outcomes = filter(None, grading.outcomes(iter(submissions), runner))
            entries = {begun.submission.folder: entry for begun, entry, _ in outcomes}
        return [entries[submission.folder] for submission in submissions]

    def _kept_runs(self) -> KeptRuns:
        setting = self.grader.setting if isinstance(self.grader, Recalling) else setting_digest(self.course)
        return KeptRuns(self.course, self.assignment, setting)

    def _preload(self, students: list[str]) -> list[str]:
        sample = students[:: len(students) // SAMPLE + 1]
        submissions = (submission_of(self.course, self.assignment, student) for student in sample)
        return sorted({*self.grader.preload, *libraries_of(submissions)})

    def flush(self) -> None:
        if self.unsaved:
            with transaction(self.course, write=True) as db:
                if self.dry_run:
                    self.grader.register(db, [entry.result.student for entry in self.unsaved])
                layout = read_layout(db, self.assignment)
                assert layout, "the grader registered it"
                students = [entry.result.student for entry in self.unsaved]
                known = self.totals_before or read_totals(db, layout, students)
                self.summary.changes += save(db, layout, self.unsaved)
                maxima = read_maxima(db, layout, students)
                for id, after in read_totals(db, layout, [id for id in students if id in known]).items():
                    max_before = self.maxima_before.get(id, self.max_before)
                    shift = Shift(known[id], max_before, after, maxima.get(id, layout.max_score))
                    if shift.gain:
                        self.summary.shifts[id] = shift
                if self.dry_run:
                    db.rollback()
            self.summary.graded += [entry.result.student for entry in self.unsaved]
        self.unsaved, self.saved_at = [], time.monotonic()

    def summarise(self) -> Summary:
        submitters = self.submitters
        with transaction(self.course) as db:
            states, fed_back = read_states(db, self.assignment), in_force(db, self.assignment, "feedback")
            teams = Teams.read(db, self.assignment)
            settled = {*in_force(db, self.assignment, "override"), *in_force(db, self.assignment, "excused")}
        pending = {change.student for change in self.summary.changes if None in (change.before, change.after)}
        for id in settled | pending:  # their mark does not come from their answers, or not yet
            self.summary.shifts.pop(id, None)
        self.summary.attention |= {
            id: states[id].attention for id in submitters if id in states and states[id].attention
        }
        for id in {change.student for change in self.summary.changes} & set(fed_back):
            note = Note("flag", Message("grading.changed-since-feedback"))
            self.summary.attention[id] = [*self.summary.attention.get(id, ()), note]
        failed = [id for id in submitters if id in states and states[id].failed and teams.is_owner(id)]
        marks = read_marks(self.course, self.assignment, failed) if failed and not self.dry_run else []
        self.summary.notices = [
            *(Message("grading.sentence", text=notice) for notice in self.grader.notices),
            *describe_holds(self.assignment, marks),
        ]
        return self.summary

    def _flush_if_due(self) -> None:
        if len(self.unsaved) >= SAVE_AT_MOST or time.monotonic() - self.saved_at >= SAVE_EVERY_SECONDS:
            self.flush()

    def _is_current(self, student: str, state: State | None) -> bool:
        if state is None or state.failed or state.checks != self.grader.digest:
            return False
        # An unreadable submission has no autograded folder, and a raised limit may have made it readable.
        kept = self.course.folder("autograded", student, self.assignment).is_dir()
        return kept and state.work == submission_of(self.course, self.assignment, student).digest
