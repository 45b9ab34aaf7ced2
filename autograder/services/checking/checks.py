"""An assignment's grader, made again when what it was made from changes."""

import time
from concurrent.futures import Future
from functools import cached_property

from autograder.authoring.assignment import Assignment
from autograder.grading.choice import grader_for
from autograder.grading.dependencies import setting_digest
from autograder.grading.grader import Recalling
from autograder.grading.kept_runs import KeptRuns
from autograder.grading.lanes import Share
from autograder.grading.preloading import libraries_in
from autograder.grading.templated.grader import TemplatedGrader
from autograder.model.course import Course
from autograder.practice.notebook import Practice
from autograder.sandbox import Job, Reply
from autograder.services import survey
from autograder.services.checking.sandbox import Sandbox
from autograder.system.digests import files_under

LONGEST_LIFE_SECONDS = 120  # a check may read files that are not watched
MODEL_ANSWER = ""  # the owner of its job


class Checks:
    def __init__(self, course: Course, assignment: str, sandbox: Sandbox):
        self.course, self.assignment, self._sandbox = course, assignment, sandbox
        self._made_from, self._made_at = self._sources(), time.monotonic()
        sources, self.grader = survey.sources_digest(course, assignment), grader_for(course, assignment)
        self.digest = self.grader.digest
        self.surveyed = survey.Checks(self.digest, sources, self.grader.notices)
        self.is_registered = False  # in the gradebook
        self.kept = None
        if sandbox.running.is_reproducible:
            setting = self.grader.setting if isinstance(self.grader, Recalling) else setting_digest(course)
            self.kept = KeptRuns(course, assignment, setting)
            self.kept.prepare()
        sandbox.preload(self.grader.preload)
        if isinstance(self.grader, TemplatedGrader):
            sandbox.preload(libraries_in(asked.solution for _, asked in self.templated.questions))
        self._rehearsals: list[Future[list[Reply]]] = []
        self.grader.rehearse(self._rehearse)

    @property
    def is_rehearsed(self) -> bool:
        """Until then, judging a run would wait for the model answer's."""
        return all(run.done() for run in self._rehearsals)

    @property
    def templated(self) -> Assignment:
        assert isinstance(self.grader, TemplatedGrader), "a plain assignment has no data to draw"
        return self.grader.assignment

    @cached_property
    def practice(self) -> Practice:
        return Practice(self.templated, self.course.secret)

    def are_current(self, course: Course) -> bool:
        is_old = time.monotonic() - self._made_at > LONGEST_LIFE_SECONDS
        return course is self.course and not is_old and self._sources() == self._made_from

    def _rehearse(self, job: Job) -> Future[list[Reply]]:
        self._rehearsals.append(Share(self._sandbox.gradings, MODEL_ANSWER).submit(job))
        return self._rehearsals[-1]

    def _sources(self) -> list[object]:
        """Exercises are borrowed across source/, and nbgrader writes release/ when it records a plain one's tests."""
        folders = (self.course.step("source"), self.course.step("release") / self.assignment)
        statuses = ((path, path.stat()) for folder in folders for path in files_under(folder))
        return [(path, status.st_mtime_ns, status.st_size) for path, status in statuses]
