"""Tell which assignment some files are work for, by what their notebooks hold."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from autograder.dialects.discovery import DIALECTS
from autograder.gradebook.database import transaction
from autograder.gradebook.layout import read_layout
from autograder.model.course import Course
from autograder.model.ipynb import HEADING_TAG
from autograder.model.saved import SavedCell, read_cells
from autograder.model.submission import Submission, Unreadable

ELSEWHERE = "an assignment that this course does not have"
TELLING_SHARE = 0.25  # of an assignment's cells
OUTNUMBERING = 3  # wrong notebooks for each right one, in a wrong archive


@dataclass(frozen=True)
class Outline:
    """What an assignment's released notebooks hold."""

    names: set[str]  # of its questions and graded cells
    texts: set[str]  # of its cells, if it is a handwritten assignment

    def likeness(self, names: set[str], texts: set[str]) -> tuple[int, float]:
        """How many of its parts are there, then what share: a sequel may hold all of an earlier assignment."""
        found = len(self.names & names) + len(self.texts & texts)
        return found, found / max(1, len(self.names) + len(self.texts))


class Recogniser:
    def __init__(self, course: Course, assignment: str):
        self.course, self.assignment = course, assignment

    def assignment_of(self, files: Submission) -> str | None:
        """None when nothing shows which, as with a PDF or an empty notebook."""
        declared, unnamed, is_nbgraders = set[str](), list[SavedCell](), False
        for content, cells in _notebooks(files):
            named = {found[1] for cell in cells if (found := HEADING_TAG.search(cell.source))}
            declared |= named
            if not named:
                unnamed += cells
                is_nbgraders |= b'"grade_id"' in content
        likest = self._likest(unnamed) if unnamed else None
        if self.assignment in (*declared, likest):
            return self.assignment
        if declared or likest:
            return min(declared, default=likest)
        return ELSEWHERE if is_nbgraders and self._outlines[self.assignment].names else None

    def other_assignment(self, sample: list[str | None]) -> tuple[str, int] | None:
        """Given `assignment_of` each student, the one that the archive is of instead, and how many show it.

        One student's slip among others' work proves nothing about the archive.
        """
        others = Counter(name for name in sample if name not in (None, self.assignment))
        if others and others.total() >= max(
            min(2, len(sample)), OUTNUMBERING * sample.count(self.assignment)
        ):
            return str(others.most_common(1)[0][0]), others.total()
        return None

    def _likest(self, cells: list[SavedCell]) -> str | None:
        names, texts = {label for cell in cells for label in cell.labels}, _texts(cells)
        likeness = {name: outline.likeness(names, texts) for name, outline in self._outlines.items()}
        best = max(likeness, key=lambda name: (likeness[name], name == self.assignment))
        if likeness[best][1] >= TELLING_SHARE:
            return best
        code = [cell.source for cell in cells if cell.kind == "code"]
        for dialect in DIALECTS.values():
            names |= {name for source in code for name in dialect.syntax.bound_names(source)}
        return self.assignment if names & self._outlines[self.assignment].names else None

    @cached_property
    def _outlines(self) -> dict[str, Outline]:
        outlines = {}
        with transaction(self.course) as db:
            for name in self.course.assignments():
                layout = read_layout(db, name)
                released = Submission.at(self.course.step("release") / name, "", self.course.settings.limits)
                cells = [cell for _, cells in _notebooks(released) for cell in cells]
                outlines[name] = Outline(
                    {slot.name for slot in layout.slots} if layout else set(), _texts(cells)
                )
        return outlines


def _notebooks(files: Submission) -> list[tuple[bytes, list[SavedCell]]]:
    readable = []
    for name in files.notebooks:
        try:
            content = files.read_notebook(name)
            readable.append((content, read_cells(content, name, files.limits)))
        except Unreadable:
            continue
    return readable


def _texts(cells: list[SavedCell]) -> set[str]:
    return {"".join(cell.source.split()) for cell in cells} - {""}
