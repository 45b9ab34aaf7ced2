"""The marker of plain nbgrader assignments."""

import hashlib
import zlib
from dataclasses import replace
from pathlib import PurePosixPath

from sqlalchemy import Connection, insert

from autograder.course import Course
from autograder.gradebook import tables
from autograder.gradebook.database import transaction
from autograder.gradebook.students import read_students
from autograder.grading.marker import Graded, Task
from autograder.grading.plain.config import Config
from autograder.grading.plain.locate import Found, locate, text_kept
from autograder.grading.plain.master import Master, read_masters
from autograder.grading.plain.script import Script, blank_verdict
from autograder.grading.plain.support import Support
from autograder.grading.result import Result
from autograder.grading.submission import Submission
from autograder.language import phrase
from autograder.marks.deadlines import Deadlines
from autograder.release.ipynb import as_file
from autograder.sandbox.protocol import Job, Reply

SECRET = "submission_secret.txt"  # `nbgrader release_feedback` needs it
SUSPICIOUS = 0.25  # of the released text


class PlainMarker:
    def __init__(self, course: Course, assignment: str):
        self.course, self.assignment = course, assignment
        self.config = Config.read(course, assignment)
        with transaction(course) as db:
            self.masters = read_masters(db, course, assignment)
            self.deadlines = Deadlines.read(db, assignment)
            self.roster = read_students(db, with_leavers=True)
        self.support = Support(course.source(assignment), self.config)
        # Cell ids are left out: nbgrader makes up new ones whenever it generates an old notebook.
        cells = [(m.name, [replace(cell, labels=()) for cell in m.cells]) for m in self.masters]
        files = {name: hashlib.sha256(content).digest() for name, content in self.support.files.items()}
        lateness = self.config.penalises_lateness and self.deadlines
        self.digest = hashlib.sha256(repr((cells, files, self.config, lateness)).encode()).hexdigest()

    @property
    def preload(self) -> list[str]:
        return self.support.imported()

    def register(self, db: Connection, submitters: list[str]) -> None:
        """The cells are nbgrader's to register, so only students can be missing."""
        new = sorted(set(submitters) - set(read_students(db, with_leavers=True)))
        if new and self.config.create_student:
            db.execute(insert(tables.student), [{"id": id} for id in new])

    def start(self, submission: Submission, chosen: str | None) -> Task:
        student = self.roster.get(submission.student)
        language = (student and student.language) or self.course.settings.language
        found = locate(submission, self.masters, chosen)
        result = Result(submission.student, language=language, flags=self._flags(submission, found))
        scripts: dict[str, Script] = {}
        jobs: list[Job] = []
        kept: dict[str, str | bytes] = {}
        for master in self.masters:
            if notebook := found.get(master.name):
                script = Script(
                    master, notebook.cells, self.support.prelude, language, self.config.harmless_stderr
                )
                scripts[master.name] = script
                beside, notes = submission.files_beside(notebook.file)
                files = self.support.laid_over(beside)
                kept |= files
                jobs.append(self._job(submission, script, files, found))
                if notebook.file != master.file:
                    notes.append(f"graded {notebook.file} as {master.file}")
                result.repairs.extend(
                    n for n in (*notes, *script.restored.repairs) if n not in result.repairs
                )
        result.repairs.extend(submission.timestamp_repairs)
        if 0 < submission.files.get(SECRET, 0) < 1000:
            kept[SECRET] = submission.read(SECRET)

        def finish(replies: list[list[Reply]]) -> Graded:
            replied, unanswered = dict(zip(scripts, replies, strict=True)), []
            for master in self.masters:
                if script := scripts.get(master.name):
                    result.questions.update(script.mark(replied[master.name]))
                    result.flags.extend(script.flags)
                    unanswered += script.unanswered
                    kept[master.file] = as_file(script.autograded(replied[master.name]), compact=True)
                else:
                    self._mark_absent(master, result)
            return replace(result, unanswered=unanswered), kept

        return Task(jobs, finish)

    def _job(
        self, submission: Submission, script: Script, files: dict[str, bytes], found: dict[str, Found]
    ) -> Job:
        if any("ipynb" in step.source for step in script.steps):  # as in `%run part1.ipynb`
            files = files | {f"{name}.ipynb": submission.read_notebook(it.file) for name, it in found.items()}
        seed = zlib.crc32(f"{submission.student}/{script.master.name}".encode(errors="replace"))
        code_cells = sum(cell.kind == "code" for cell in script.master.cells)
        return Job(script.steps, seed, files, self.config.limits_for(code_cells))

    def _flags(self, submission: Submission, found: dict[str, Found]) -> list[str]:
        flags = []
        used = {notebook.file for notebook in found.values()}
        others = [PurePosixPath(file).name for file in submission.notebooks if file not in used]
        for master in self.masters:
            if master.name not in found:
                aside = f" ({', '.join(others[:5])} is something else)" if others else ""
                flags.append(f"{master.file} was not handed in{aside}, and scores 0")
            elif text_kept(found[master.name].cells, master) < SUSPICIOUS:
                flags.append(
                    f"{found[master.name].file} has little of the released text: is it another assignment?"
                )
        late = self.deadlines.days_late(submission.student, submission.timestamp)
        if late and self.config.penalises_lateness and not self.deadlines.percent_per_day:
            flags.append(
                "late, and riskgrader does not run nbgrader's late-penalty plugin. "
                f"Set a penalty with `riskgrader deadline {self.assignment} --penalty PERCENT`"
            )
        return flags

    @staticmethod
    def _mark_absent(master: Master, result: Result) -> None:
        message = phrase(result.language, "plain.absent", file=master.file)
        verdicts = (blank_verdict(master, cell, message) for cell in master.cells if cell.points is not None)
        result.questions.update({verdict.title: verdict for verdict in verdicts})
