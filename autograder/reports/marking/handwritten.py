"""An answer to a handwritten assignment: a written cell, a task, or the code that a test tries."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from markupsafe import Markup

from autograder.gradebook.marks.answers import Answer
from autograder.model.course import Course
from autograder.model.ipynb import Node
from autograder.reports.marking.cells import Display, Notebook, role_of, squeezed
from autograder.reports.marking.paper import Guide


def source_notebook(course: Course, assignment: str, notebook: str) -> Notebook:
    path = course.source(assignment) / f"{notebook}.ipynb"
    return _read(path, path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=16)
def _read(path: Path, changed: int) -> Notebook:
    return Notebook.at(path)


@dataclass
class HandwrittenPaper:
    course: Course
    assignment: str
    answer: Answer
    display: Display

    def statement(self) -> list[Markup]:
        return self._shown([node for node in self._passage if self._is_authors(node) and not _is_test(node)])

    def work(self) -> list[Markup]:
        nodes = [node for node in self._passage if not self._is_authors(node) or _is_test(node)]
        if not self._passage and (verdict := self.answer.verdict).work:
            nodes = [{"cell_type": "markdown" if verdict.written else "code", "source": verdict.work}]
        return self._shown(nodes)

    def guide(self) -> Guide:
        """A task's mark scheme and an answer's solution are in the instructor's own notebook."""
        roles = [role_of(node) for node in self._passage]
        rubric, model = (
            [
                self.display.cell(node, self._source.language, trusted=True)
                for node in self._source.cells
                if role_of(node).get(kind)
                and any(role_of(node)["grade_id"] == r.get("grade_id") for r in roles)
            ]
            for kind in ("task", "solution")
        )
        return Guide(rubric, model)

    def solution(self) -> list[Markup]:
        return []

    def setting(self) -> list[Markup]:
        return []

    def earlier(self) -> list[str]:
        return []

    def whole(self) -> list[Markup]:
        return self._shown(self._autograded.cells)

    def _shown(self, nodes: list[Node]) -> list[Markup]:
        language = self._autograded.language
        return [self.display.cell(node, language, trusted=self._is_authors(node)) for node in nodes]

    @cached_property
    def _source(self) -> Notebook:
        return source_notebook(self.course, self.assignment, self.answer.question.notebook)

    @cached_property
    def _autograded(self) -> Notebook:
        folder = self.course.folder("autograded", self.answer.owner, self.assignment)
        return Notebook.at(folder / f"{self.answer.question.notebook}.ipynb")

    @cached_property
    def _authors_texts(self) -> set[str]:
        return {squeezed(node["source"]) for node in self._source.cells}

    def _is_authors(self, node: Node) -> bool:
        if role := role_of(node):
            return not role.get("solution")
        return squeezed(node["source"]) in self._authors_texts

    @cached_property
    def _passage(self) -> list[Node]:
        """From the end of the question before to the end of this one."""
        cells, name = self._autograded.cells, self.answer.question.cell_name
        at = next((i for i, node in enumerate(cells) if role_of(node).get("grade_id") == name), None)
        if at is None:
            return []
        start = at
        if _is_test(cells[at]):  # other tests may lie between it and its answer
            answers = (i for i in reversed(range(at)) if role_of(cells[i]).get("solution"))
            start = next(answers, at)
        while start and not _is_scored(cells[start - 1]):
            start -= 1
        while start and start < at and not (role_of(cells[start]) or self._is_authors(cells[start])):
            start += 1  # the student added it under the question before
        end, is_task = at + 1, role_of(cells[at]).get("task")
        while end < len(cells) and not _is_scored(cells[end]):
            if not is_task and (role_of(cells[end]) or self._is_authors(cells[end])):
                break
            end += 1
        while self._is_authors(cells[end - 1]) and end - 1 > at:  # it leads to the next question
            end -= 1
        return [node for node in cells[start:end] if node is cells[at] or not _is_test(node)]


def _is_scored(node: Node) -> bool:
    return bool(role_of(node).get("grade") or role_of(node).get("task"))


def _is_test(node: Node) -> bool:
    return bool(role_of(node).get("grade") and not role_of(node).get("solution"))
