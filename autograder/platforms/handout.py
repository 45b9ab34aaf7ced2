"""Give each student their own notebook or feedback page: by Moodle's feedback archive, or by a private link."""

import hmac
import io
import re
import shutil
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from autograder.course import Course
from autograder.errors import Problem
from autograder.files import write_whole
from autograder.gradebook.database import transaction
from autograder.gradebook.students import find_student, read_students
from autograder.grading.submission import Submission
from autograder.marks.deadlines import Deadlines
from autograder.marks.reading import read_marks
from autograder.platforms.directory import Directory, moodle_key
from autograder.platforms.sheets import as_csv
from autograder.platforms.worksheet import HOW_TO_GET
from autograder.reports.feedback import has_feedback, is_current, page_path
from autograder.student import Student

TOKEN_DIGITS = 32


@dataclass
class Handout:
    course: Course
    assignment: str
    feedback: bool
    students: list[Student] = field(default_factory=list)  # those who have something to get
    notes: list[str] = field(default_factory=list)

    @property
    def what(self) -> str:
        return "feedback" if self.feedback else "notebooks"

    def file_of(self, student: str) -> tuple[str, bytes]:
        """Its name and content. Several files travel as one zip."""
        if self.feedback:
            page = page_path(self.course, student, self.assignment)
            return page.name, page.read_bytes()
        folder = self.course.folder("release", student, self.assignment)
        if self.course.is_templated(self.assignment):
            names = [f"{self.assignment}.ipynb"]
        else:
            names = list(Submission.at(folder, student, self.course.settings.limits).files)
        if len(names) == 1:
            return Path(names[0]).name, (folder / names[0]).read_bytes()
        return f"{self.assignment}.zip", as_zip((name, (folder / name).read_bytes()) for name in names)


def prepare(course: Course, assignment: str, only: list[str] | None, feedback: bool) -> Handout:
    with transaction(course) as db:
        students = (
            [find_student(db, id) for id in dict.fromkeys(only)] if only else read_students(db).values()
        )
        deadlines = Deadlines.read(db, assignment)
    marks = {mark.student.id: mark for mark in read_marks(course, assignment, only)} if feedback else {}
    handout, left_out = Handout(course, assignment, feedback), dict[str, list[str]]()
    for student in students:
        id, cause = student.id, ""
        if not feedback:
            if not course.folder("release", id, assignment).is_dir():
                cause = f"they have no notebook (run `riskgrader release {assignment}`)"
        elif deadlines.is_open(id):
            cause = "their deadline is still open"
        elif not has_feedback(marks[id]):
            cause = f"their work is {marks[id].status}"
        elif not is_current(course, assignment, marks[id]):
            cause = f"no page shows their present mark (run `riskgrader feedback {assignment}`)"
        left_out.setdefault(cause, []).append(id) if cause else handout.students.append(student)
    handout.notes = [f"Left out, as {cause}: {', '.join(ids)}" for cause, ids in left_out.items()]
    return handout


def require_someone(handout: Handout) -> None:
    if not handout.students:
        causes = handout.notes or ["The roster is empty. Run `riskgrader roster FILE`"]
        raise Problem(" ".join(["Nothing was handed out.", *(f"{cause}." for cause in causes)]))


def to_moodle(handout: Handout, path: Path) -> None:
    require_someone(handout)
    key = moodle_key(handout.assignment)
    strangers = [student.id for student in handout.students if key not in student.keys]
    if len(strangers) == len(handout.students):
        raise Problem(
            f"Moodle gives students new ids in each assignment, and theirs in {handout.assignment} are unknown. "
            f"{HOW_TO_GET}; then add --worksheet FILE."
        )
    if strangers:
        handout.notes.append(f"Left out, as they need a newer --worksheet: {', '.join(strangers)}")
    handout.students = [student for student in handout.students if key in student.keys]

    def entry(student: Student) -> tuple[str, bytes]:
        name, content = handout.file_of(student.id)
        # Moodle splits on underscores, and ignores a name that starts with a dot.
        label = " ".join(re.findall(r"[^\W_]+", student.name))[:50] or "Participant"
        return f"{label}_{student.keys[key]}_assignsubmission_file_{name}", content

    write_whole(path, as_zip(map(entry, handout.students)))


def to_links(handout: Handout, folder: Path, url: str, *, everyone: bool) -> tuple[Path, Path]:
    """Gives the folder to serve, and the mail-merge sheet beside it. For `everyone`, other links are withdrawn."""
    site, sheet = folder / "site", folder / f"{handout.assignment}-{handout.what}.csv"
    if everyone:
        served = {student.id for student in handout.students}
        for id in Directory.of(handout.course).students.keys() - served:
            shutil.rmtree(site / _token(handout, id), ignore_errors=True)
        if not served:
            sheet.unlink(missing_ok=True)
    require_someone(handout)
    write_whole(site / "index.html", "")  # or a web server would list every link
    rows = [("id", "first_name", "last_name", "email", "language", "link")]
    for student in handout.students:
        token, (name, content) = _token(handout, student.id), handout.file_of(student.id)
        write_whole(site / token / name, content)
        link = f"{url.rstrip('/')}/" * bool(url) + f"{token}/{quote(name)}"
        language = student.language or handout.course.settings.language
        rows.append((student.id, student.first_name, student.last_name, student.email, language, link))
    write_whole(sheet, as_csv(rows), private=True)
    if unreachable := [student.id for student in handout.students if not student.email]:
        handout.notes.append(f"The roster has no email for: {', '.join(unreachable)}")
    return site, sheet


def as_zip(entries: Iterable[tuple[str, bytes]]) -> bytes:
    """A script is made executable."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in entries:
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def _token(handout: Handout, student: str) -> str:
    purpose = "\0".join(("link", handout.assignment, handout.what, student))
    return hmac.new(handout.course.secret, purpose.encode(), "sha256").hexdigest()[:TOKEN_DIGITS]
