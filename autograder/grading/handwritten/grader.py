"""The grader of handwritten nbgrader assignments."""

import hashlib
import zlib
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from pathlib import PurePosixPath

from sqlalchemy import Connection, insert

from autograder.gradebook import tables
from autograder.gradebook.database import transaction
from autograder.gradebook.students import read_students
from autograder.grading.dependencies import setting_digest
from autograder.grading.grader import Graded, Task
from autograder.grading.handwritten.amendments import amend, register_new_tests
from autograder.grading.handwritten.config import Config
from autograder.grading.handwritten.locate import Found, locate, text_kept
from autograder.grading.handwritten.master import Master, read_instructors_notebook, read_masters
from autograder.grading.handwritten.model import Model
from autograder.grading.handwritten.preludes import prelude
from autograder.grading.handwritten.script import Script, blank_verdict, loses_points, shared_out
from autograder.grading.handwritten.support import Support
from autograder.grading.holding import held
from autograder.grading.spellings import as_spelt
from autograder.language import phrase, speaking
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.ipynb import as_file
from autograder.model.result import Result, Verdict
from autograder.model.saved import SavedCell
from autograder.model.submission import Submission
from autograder.sandbox.protocol import Job, Obstacle, Reply

SECRET = "submission_secret.txt"  # `nbgrader release_feedback` needs it
SUSPICIOUS = 0.25  # of the released text


class HandwrittenGrader:
    def __init__(self, course: Course, assignment: str):
        self.course, self.assignment = course, assignment
        self.config = Config.read(course, assignment)
        with transaction(course) as db:
            amended = amend(read_masters(db, course, assignment), course.source(assignment))
            self.roster = read_students(db, with_leavers=True)
        self.support = Support(course.source(assignment), self.config)
        self.masters, self.notices = amended.masters, amended.notices
        self.sources = {
            m.name: read_instructors_notebook(course.source(assignment) / m.file) for m in self.masters
        }
        self.model = Model()
        # Cell ids are left out: nbgrader makes up new ones whenever it generates an old notebook.
        cells = [(m.name, [replace(cell, labels=()) for cell in m.cells]) for m in self.masters]
        files = {name: hashlib.sha256(content).digest() for name, content in self.support.files.items()}
        solution = (
            [[cell.source for cell in cells] for cells in self.sources.values()],
            sorted(self.support.solved.items()),
        )
        parts = (cells, files, solution, self.config, setting_digest(course))
        self.digest = hashlib.sha256(repr(parts).encode()).hexdigest()

    @property
    def preload(self) -> list[str]:
        return self.support.imported(self.masters[0].kernel)

    def rehearse(self, run: Callable[[Job], Future[list[Reply]]]) -> None:
        language = self.course.settings.language
        scripts = [
            self._script(m, self.sources[m.name], language) for m in self.masters if self.sources[m.name]
        ]
        files = self.support.files | self.support.solved

        def notebooks() -> dict[str, bytes]:
            return {s.master.file: (self.support.source / s.master.file).read_bytes() for s in scripts}

        job = self._chain("the model answer", [(script, files) for script in scripts], notebooks)
        self.model = Model(scripts, run(job) if job else None)

    def register(self, db: Connection, submitters: list[str]) -> None:
        register_new_tests(db, self.assignment, self.masters)
        new = sorted(set(submitters) - set(read_students(db, with_leavers=True)))
        if new and self.config.create_student:
            db.execute(insert(tables.student), [{"id": id} for id in new])

    def start(self, submission: Submission, chosen: str | None) -> Task:
        student = self.roster.get(submission.student)
        language = (student and student.language) or self.course.settings.language
        found = locate(submission, self.masters, chosen)
        result = Result(submission.student, language=language, flags=self._flags(submission, found))
        runs: list[tuple[Script, dict[str, bytes]]] = []
        kept: dict[str, str | bytes] = {}
        for master in self.masters:
            if notebook := found.get(master.name):
                script = self._script(master, notebook.cells, language)
                beside, notes = submission.files_beside(notebook.file)
                files = self.support.laid_over(beside)
                kept |= files
                runs.append((script, files))
                if notebook.file != master.file:
                    notes.append(Message("handwritten.graded-as", file=notebook.file, expected=master.file))
                result.repairs.extend(
                    n for n in (*notes, *script.restored.repairs) if n not in result.repairs
                )
        result.repairs.extend(submission.timestamp_repairs)
        if 0 < submission.files.get(SECRET, 0) < 1000:
            kept[SECRET] = submission.read(SECRET)

        def notebooks() -> dict[str, bytes]:
            return {f"{name}.ipynb": submission.read_notebook(it.file) for name, it in found.items()}

        def finish(replies: list[Reply]) -> Graded:
            shared = shared_out([script for script, _ in runs], replies)
            replied = {script.master.name: (script, its) for script, its in shared}
            hindered = any(
                script.is_students(o) for script, its in shared for reply in its for o in reply.obstacles
            )
            unanswered = []
            for master in self.masters:
                if master.name not in replied:
                    self._mark_absent(master, result)
                    continue
                script, its = replied[master.name]
                result.questions.update(self._verdicts(script, its, hindered))
                result.flags.extend(script.flags)
                unanswered += script.unanswered
                kept[master.file] = as_file(script.autograded(its), compact=True)
            return replace(result, unanswered=unanswered), kept

        return Task(self._chain(submission.student, runs, notebooks), finish)

    def _script(self, master: Master, cells: list[SavedCell], language: str) -> Script:
        opening = prelude(master.kernel, self.support.modules)
        return Script(master, cells, opening, language, self.config.harmless_stderr)

    def _chain(
        self,
        owner: str,
        runs: list[tuple[Script, dict[str, bytes]]],
        notebooks: Callable[[], dict[str, bytes]],
    ) -> Job | None:
        """One notebook after another in the same folder, as nbgrader runs them."""
        job = None
        for script, files in reversed(runs):
            sources = [step.source for step in script.steps]
            if any("ipynb" in source for source in sources):  # as in `%run part1.ipynb`
                files = files | notebooks()
            seed = zlib.crc32(f"{owner}/{script.master.name}".encode(errors="replace"))
            limits = self.config.limits_for(sum(cell.kind == "code" for cell in script.master.cells))
            off_limits = tuple(map(str, self.course.off_limits))
            kernel = script.master.kernel
            job = Job(script.steps, seed, as_spelt(files, sources, kernel), limits, off_limits, job, kernel)
        return job

    def _verdicts(self, script: Script, replies: list[Reply], hindered: bool) -> dict[str, Verdict]:
        """`hindered` if the student's own code met an obstacle, and so may have left a file unwritten."""

        def is_ours(obstacle: Obstacle) -> bool:
            if (
                obstacle.kind == "path"
            ):  # where the course's own cells name one, the model answer shows if it matters
                return script.is_in_an_answer(obstacle)
            # What a test finds for the model answer and not for this student, they were to write or hand in.
            known = (obstacle.kind, obstacle.subject) in self.model.obstacles
            return hindered or known or not self.model.covers(script.master.name)

        with speaking(script.master.kernel):
            verdicts = script.mark(replies, is_ours)
        for name, cause in self.model.lost.items():
            if name in verdicts and (verdicts[name].held or loses_points(verdicts[name])):
                verdicts[name] = held(verdicts[name], cause, script.language)
        return verdicts

    def _flags(self, submission: Submission, found: dict[str, Found]) -> list[str]:
        flags: list[str] = []
        used = {notebook.file for notebook in found.values()}
        others = [PurePosixPath(file).name for file in submission.notebooks if file not in used]
        for master in self.masters:
            if master.name not in found:
                key = "handwritten.absent-beside" if others else "handwritten.absent"
                flags.append(Message(key, file=master.file, others=others[:5]))
            elif text_kept(found[master.name].cells, master) < SUSPICIOUS:
                flags.append(Message("handwritten.little-text", file=found[master.name].file))
        return flags

    @staticmethod
    def _mark_absent(master: Master, result: Result) -> None:
        message = phrase(result.language, "plain.absent", file=master.file)
        verdicts = (blank_verdict(master, cell, message) for cell in master.cells if cell.points is not None)
        result.questions.update({verdict.title: verdict for verdict in verdicts})
