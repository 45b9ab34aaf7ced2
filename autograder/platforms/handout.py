"""What each student is to get, whichever way it travels: their notebook, or their feedback page."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from autograder import platforms
from autograder.gradebook.database import transaction
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.marks.life import Life, require_unsealed
from autograder.gradebook.marks.reading import read_marks
from autograder.gradebook.publications import Publication, What, read_publications
from autograder.gradebook.students import find_students, read_students
from autograder.language.message import Message, joined, sentence
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.rmarkdown import SUFFIXES
from autograder.model.student import Student
from autograder.platforms.shared.changes import Changes
from autograder.release.notebooks import HandwrittenNotebooks, Notebooks, notebooks_of
from autograder.release.rmarkdown import twin_of
from autograder.reports.feedback import has_feedback, is_current, page_path

# By student, a name in a zip and its content. Teammates may share one.
Entries = dict[str, tuple[str, bytes]]


@dataclass
class Handout:
    course: Course
    assignment: str
    feedback: bool
    students: list[Student] = field(default_factory=list)  # those who have something to get
    notes: list[str] = field(default_factory=list)
    to_named: bool = False  # staff named the students

    @property
    def what(self) -> What:
        return "feedback" if self.feedback else "notebooks"

    @cached_property
    def notebooks(self) -> Notebooks:
        return notebooks_of(self.course, self.assignment)

    @property
    def personal(self) -> bool:
        """False for the files of a handwritten assignment, which are the same for all."""
        return self.feedback or self.notebooks.personal

    @property
    def folder(self) -> Path:
        """The assignment's, under handout/."""
        return self.course.step("handout").resolve() / self.assignment

    def file_of(self, student: str) -> tuple[str, bytes]:
        """Its name and content."""
        if self.feedback:
            path = page_path(self.course, student, self.assignment)
            return path.name, path.read_bytes()
        return self._as_one_file(self.notebooks.files_of(student)) if self.personal else self._common_file

    def notebook_of(self, student: str, suffix: str = ".ipynb") -> tuple[str, bytes]:
        """A personal notebook alone. An .Rmd and a .qmd have the same text."""
        path = self.course.notebook("release", student, self.assignment)
        return path.with_suffix(suffix).name, (twin_of(path) if suffix in SUFFIXES else path).read_bytes()

    def usual_place(self, route: str) -> Path:
        return platforms.outlets()[route].usual_place(self)

    def new_publication(self, route: str, place: Path) -> Publication:
        return Publication(self.assignment, route, self.what, place)

    def publication_at(self, route: str, place: Path) -> Publication:
        """The record of what is already there, or a new one."""
        with transaction(self.course) as db:
            recorded = read_publications(db, self.course, self.assignment)
        same = (p for p in recorded if (p.route, p.what, p.place) == (route, self.what, place))
        return next(same, self.new_publication(route, place))

    @cached_property
    def _common_file(self) -> tuple[str, bytes]:
        return self._as_one_file(common_files(self.course, self.assignment))

    def _as_one_file(self, files: dict[str, bytes]) -> tuple[str, bytes]:
        """Several files travel as one zip."""
        if len(files) == 1:
            ((name, content),) = files.items()
            return Path(name).name, content
        return f"{self.assignment}.zip", as_zip(files.items())


def common_files(course: Course, assignment: str) -> dict[str, bytes]:
    """Of a handwritten assignment, as `nbgrader generate_assignment` wrote them."""
    return HandwrittenNotebooks(course, assignment).files


def prepare(course: Course, assignment: str, only: list[str] | None, feedback: bool) -> Handout:
    with transaction(course) as db:
        students = find_students(db, dict.fromkeys(only)) if only else list(read_students(db).values())
        life = Life.read(db, course, assignment)
        Deadlines.read(db, assignment).require_opened()
    if not feedback:
        require_unsealed(life)
    marks = {mark.student.id: mark for mark in read_marks(course, assignment, only)} if feedback else {}
    handout = Handout(course, assignment, feedback, to_named=bool(only))
    left_out: dict[str, list[str]] = {}
    for student in students:
        id, cause = student.id, ""
        if not student.enrolled:
            cause = Message("platforms.have-left")
        elif not feedback:
            if not handout.notebooks.are_ready_for(id):
                cause = Message(
                    "platforms.no-notebook", command=handout.notebooks.command, assignment=assignment
                )
        elif life.is_open_for(id):
            cause = Message("platforms.still-open")
        elif not has_feedback(marks[id]):
            status = Message(f"statuses.{marks[id].status_in_words}")
            cause = Message("platforms.work-is", status_in_words=status)
        elif not is_current(course, assignment, marks[id], life):
            cause = Message("platforms.no-page", assignment=assignment)
        if cause:
            left_out.setdefault(cause, []).append(id)
        else:
            handout.students.append(student)
    handout.notes = [
        Message("platforms.left-out", cause=cause, students=ids) for cause, ids in left_out.items()
    ]
    return handout


def require_someone(handout: Handout) -> None:
    if not handout.students:
        causes = handout.notes or [Message("platforms.empty-roster")]
        raise Problem(joined(" ", [Message("platforms.nothing"), *map(sentence, causes)]))


def holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content


def as_zip(entries: Iterable[tuple[str, bytes]], comment: bytes = b"") -> bytes:
    """A script is made executable."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = comment
        for name, content in entries:
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return file.getvalue()


def follow_zip(
    handout: Handout,
    publication: Publication,
    entries: Callable[[], Entries],
    write: Callable[[Handout, Publication, Entries], None],
) -> Changes:
    """`entries` gives what the zip should now hold."""
    changes, path = Changes(), publication.place
    if not (packed := checksums_in(path, zip_comment(handout, publication.route, path))):
        return changes
    entitled = entries()
    for id, (earlier,) in publication.files.items():
        if id in entitled:
            name, content = entitled[id]
            if packed.get(name) != zlib.crc32(content):
                changes.replaced.append(id)
        elif earlier in packed:
            changes.withdrawn.append(id)
    if changes and entitled:
        write(handout, publication, entitled)
    elif changes:
        path.unlink()
    return changes


def checksums_in(path: Path, comment: bytes) -> dict[str, int]:
    """Each entry's CRC. Nothing if the file has since been used for something else."""
    try:
        with zipfile.ZipFile(path) as archive:
            return {info.filename: info.CRC for info in archive.infolist() if archive.comment == comment}
    except zipfile.BadZipFile:
        return {}


def zip_comment(handout: Handout, route: str, path: Path) -> bytes:
    """Away from its usual place, a zip says what it is, since one --output may serve for several."""
    if path == handout.usual_place(route):
        return b""
    return f"riskgrader: {handout.assignment}, {handout.what} for {route}".encode()
