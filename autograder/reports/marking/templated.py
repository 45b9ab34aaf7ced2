"""An answer to a templated assignment."""

import threading
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from markupsafe import Markup

from autograder.authoring.assignment import Assignment, load_assignment
from autograder.gradebook.marks.answers import Answer
from autograder.language.message import Message, message_of
from autograder.language.shown_code import shown_code
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.ipynb import Node, is_folded
from autograder.model.variant import Cell, Variant, read_record
from autograder.reports.marking.cells import Display, Notebook, squeezed
from autograder.reports.marking.paper import Guide
from autograder.reports.materials import SECTION
from autograder.reports.pages import prose
from autograder.system.digests import files_under

_loading = threading.Lock()  # it changes sys.modules
_loaded: dict[Path, tuple[Assignment, list[tuple[Path, int, int]]]] = {}


def current_assignment(course: Course, name: str) -> Assignment:
    """Loaded again only when one of its files has changed."""
    folder = course.source(name)
    with _loading:
        if folder not in _loaded or _loaded[folder][1] != _dates(_loaded[folder][0]):
            assignment = load_assignment(folder)
            _loaded[folder] = assignment, _dates(assignment)
        return _loaded[folder][0]


def _dates(assignment: Assignment) -> list[tuple[Path, int, int]]:
    folders = {assignment.folder, *(part.exercise.place[0].parent for part in assignment.parts)}
    files = [*assignment.folder.parent.glob("*.py"), *(f for folder in folders for f in files_under(folder))]
    return [(file, (seen := file.stat()).st_mtime_ns, seen.st_size) for file in sorted(files)]


@dataclass
class TemplatedPaper:
    course: Course
    assignment: str
    answer: Answer
    display: Display
    language: str  # the marker's

    def statement(self) -> list[Markup]:
        cells = (cell for cell in self._cells if cell.role == "statement" and cell.question == self._name)
        return [prose(cell.source.partition("\n")[2], trusted=True) for cell in cells]

    def work(self) -> list[Markup]:
        verdict, language = self.answer.verdict, self._autograded.language
        nodes = [node for node in self._own_cells() if node["source"].strip()]
        if verdict.work.strip() and squeezed(verdict.work) not in squeezed(
            "".join(n["source"] for n in nodes)
        ):
            # It was found elsewhere in the notebook.
            nodes.insert(0, {"cell_type": "markdown" if verdict.written else "code", "source": verdict.work})
        spoken = self._variant.language if self._variant else self.language
        return [self.display.cell(n | {"source": shown_code(n["source"], spoken)}, language) for n in nodes]

    def guide(self) -> Guide:
        try:
            if self._variant is None:
                raise Problem(Message("services.no-variant", student=self.answer.owner, name=self.assignment))
            assignment = current_assignment(self.course, self.assignment)
            language = self.language if self.language in assignment.languages else self._variant.language
            keys = assignment.keys_for(self._variant)
            part = next((p for p in assignment.parts if self._name in p.exercise.questions), None)
            if part is None or part.name not in keys or language not in part.templates:
                return Guide()
            section = part.templates[language].questions[self._name]
            rubric, model = (
                [
                    prose(note.body.render(keys[part.name], answers=True), True)
                    for note in section.notes_of(kind)
                ]
                for kind in ("rubric", "worked")
            )
        except Problem as problem:
            return Guide(fault=message_of(problem))
        return Guide(rubric, model)

    def solution(self) -> list[Markup]:
        solved = self._solved
        return [
            self.display.cell(node, solved.language, trusted=True)
            for node in solved.cells
            if node["metadata"].get("solution_of") == self._name
            and (node["cell_type"] == "code" or "](data:image/" in node["source"])  # its prose is the guide
        ]

    def setting(self) -> list[Markup]:
        shown = []
        for cell in self._exercise:
            if cell.role == "text":
                shown.append(prose(cell.source, trusted=True))
            elif cell.role == "figure":
                shown.append(prose(self._pictures.get(cell.id, cell.source), trusted=True))
            elif cell.role in ("data", "given"):
                source = f"{', '.join(cell.data)} …" if cell.data and is_folded(cell.source) else cell.source
                # Colouring hundreds of numbers is slow, and tells nothing.
                shown.append(self.display.code(source, "text" if cell.data else self._autograded.language))
        return shown

    def earlier(self) -> list[str]:
        return [cell.question for cell in self._exercise if cell.role == "statement"]

    def whole(self) -> list[Markup]:
        released = {cell.id: cell for cell in self._cells}
        shown = []
        for node in self._autograded.cells:
            cell = released.get(node.get("id", ""))
            if cell and (cell.id.startswith("notebook-") or cell.role == "check"):  # the heading names them
                continue
            if cell and cell.role == "figure":
                shown.append(prose(self._pictures.get(cell.id, cell.source), trusted=True))
            else:
                ours = cell is not None and cell.role not in ("answer", "written")
                shown.append(self.display.cell(node, self._autograded.language, trusted=ours))
        return shown

    @property
    def _name(self) -> str:
        return self.answer.question.name

    @cached_property
    def _variant(self) -> Variant | None:
        try:
            return read_record(self.course, self.answer.owner, self.assignment)
        except Problem:  # `guide` says so
            return None

    @property
    def _cells(self) -> list[Cell]:
        return self._variant.cells if self._variant else []

    @cached_property
    def _autograded(self) -> Notebook:
        return Notebook.at(self.course.notebook("autograded", self.answer.owner, self.assignment))

    @cached_property
    def _exercise(self) -> list[Cell]:
        """From the heading of the question's exercise to just before the question."""
        cells: list[Cell] = []
        for cell in self._cells:
            if cell.question == self._name:
                return cells
            if cell.role == "text" and SECTION.search(cell.source):
                cells = []
            if not cell.id.startswith("notebook-"):
                cells.append(cell)
        return []

    @cached_property
    def _pictures(self) -> dict[str, str]:
        """The record has only their descriptions, and a request cannot draw."""
        return {node.get("id", ""): node["source"] for node in self._solved.cells}

    @cached_property
    def _solved(self) -> Notebook:
        """With no cell if it is of another edition than the one handed in."""
        solved = Notebook.at(self.course.notebook("solutions", self.answer.owner, self.assignment))
        sources = {node.get("id"): node["source"] for node in solved.cells}
        same = all(sources.get(cell.id) == cell.source for cell in self._cells if cell.role == "data")
        return solved if same else Notebook([], solved.language)

    def _own_cells(self) -> list[Node]:
        """Each of the student's cells goes with the question that it follows."""
        released = {cell.id: cell for cell in self._cells}
        question, nodes = "", []
        for node in self._autograded.cells:
            cell = released.get(node.get("id", ""))
            question = cell.question if cell else question
            if question == self._name and (cell is None or cell.role in ("answer", "written")):
                nodes.append(node)
        return nodes
