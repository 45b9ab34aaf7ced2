"""The instructor's side of nbgrader's exchange. The students' side is the distribution in exchange/.

<course>/outbound/<assignment>/              for all: a handwritten assignment, or a notice so that List and Submit work
<course>/personal/<student>/<assignment>/    the notebook; only that student may enter <student>/
<course>/inbound/, <course>/feedback/        as in stock nbgrader
"""

import hashlib
import os
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS
from autograder.gradebook.marks.life import Life
from autograder.gradebook.marks.reading import read_marks
from autograder.gradebook.publications import Publication, save_publication
from autograder.gradebook.teams import Teams
from autograder.language import LANGUAGES, phrase
from autograder.language.message import Message, clock_time
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.ipynb import as_file, free_cell, notebook
from autograder.model.submission import TIMESTAMP, Submission, Unreadable
from autograder.model.timestamps import parse_timestamp
from autograder.platforms.exchange.accounts import reserve, uid_of
from autograder.platforms.exchange.course_id import pin_course_id
from autograder.platforms.handout import Handout, common_files
from autograder.release.notebooks import PersonalNotebooks
from autograder.release.rmarkdown import twin_of
from autograder.reports.feedback import is_current, page_path
from autograder.system.files import replace_contents, write_whole
from autograder.system.manual import manual

# In outbound/<assignment>/, this file sends Fetch to personal/. The students' side compares its text with its own.
PERSONAL, PERSONAL_FORMAT = ".personal", "1"
SECRET = "submission_secret.txt"
SECRET_BYTES = 1000  # far more than nbgrader writes
CLOCK_SLACK = timedelta(minutes=5)


@dataclass(frozen=True)
class Inbound:
    student: str
    folder: Path
    timestamp: datetime


def hand_out(course: Course, assignment: str, students: list[str], feedback: bool) -> list[str]:
    """Put notebooks, or feedback pages, where only their student can fetch them. Gives notes to print."""
    handout = Handout(course, assignment, feedback)
    publication = handout.publication_at("exchange", handout.usual_place("exchange"))
    if not handout.personal:
        _common(course, publication)
        return []
    accounts = {student: uid for student in students if (uid := uid_of(student)) is not None}
    if students and not accounts:
        raise Problem(Message("exchange.no-accounts", students=students[0], nbgrader=manual("nbgrader")))
    notes = [Message("exchange.no-account", student=id) for id in students if id not in accounts]
    _open(course)
    try:
        put = _feedback if feedback else _notebooks
        return notes + list(put(course, publication, accounts))
    finally:
        save_publication(course, publication)


def inbound(course: Course, assignment: str) -> tuple[list[Inbound], list[str]]:
    """Every attempt, oldest first, and notes on those that were rejected or dated again."""
    box = _home(course) / "inbound"
    if not box.is_dir():
        raise Problem(Message("exchange.no-box", box=box))
    attempts = []
    notes: list[str] = []
    for folder in sorted(box.iterdir()):
        student, found, rest = folder.name.partition(f"+{assignment}+")
        if not found:
            continue
        try:
            if cause := _rejection(course, folder, student):
                notes.append(Message("exchange.rejected", folder=folder.name, cause=cause))
                continue
            written = _last_written(folder)
        except OSError as error:
            notes.append(Message("exchange.unreadable", folder=folder.name, strerror=error.strerror))
            continue
        stamp = re.split(r"(?<! )\+", rest)[0]  # after a space, + begins a zone such as +03
        timestamp = parse_timestamp(stamp, course.root) or written
        # The student names the folder and can still write in it, but cannot set the file system's clock.
        if _checks_owner(course) and abs(written - timestamp) > CLOCK_SLACK:
            notes.append(Message("exchange.dated", folder=folder.name, written=clock_time(written)))
            timestamp = written
        attempts.append(Inbound(student, folder, timestamp))
    return sorted(attempts, key=lambda attempt: attempt.timestamp), notes


def notebook_file(student: str, assignment: str) -> str:
    return f"personal/{student}/{assignment}/{assignment}.ipynb"


def feedback_file(secret: bytes, notebook: str) -> str:
    return f"feedback/{hashlib.md5(secret + os.fsencode(notebook)).hexdigest()}.html"


def feedback_files(course: Course, assignment: str, students: list[str]) -> dict[str, list[str]]:
    """By student: where Fetch looks for their feedback."""
    attempts: dict[str, list[Inbound]] = {}
    for attempt in inbound(course, assignment)[0]:
        attempts.setdefault(attempt.student, []).append(attempt)
    files = {id: _feedback_names(course, assignment, id, attempts.get(id, [])) for id in students}
    # Stock Fetch finds feedback only for what that very student sent. A teammate's goes beside their notebook.
    for id in Teams.of(course, assignment).by_member.keys() & students:
        if not files[id] and (_home(course) / notebook_file(id, assignment)).exists():
            files[id] = [_page_beside_notebook(id, assignment)]
    return files


def _page_beside_notebook(student: str, assignment: str) -> str:
    return f"personal/{student}/{assignment}/{assignment}-feedback.html"


def put_public(course: Course, path: Path, content: str | bytes) -> None:
    """For all who can enter the folder above the file's own."""
    _folder(course, path.parent, 0o755)
    write_whole(path, content)
    path.chmod(0o644)


def put_notebook(course: Course, home: Path, student: str, assignment: str) -> None:
    """With its R Markdown, if it has one."""
    path = home / notebook_file(student, assignment)
    files = PersonalNotebooks(course, assignment).files_of(student)
    if twin_of(path).name not in files:
        twin_of(path).unlink(missing_ok=True)
    for name, content in reversed(files.items()):
        put_public(course, path.with_name(name), content)


def put_private(course: Course, path: Path, content: bytes, uid: int) -> None:
    write_whole(path, content, private=True)
    reserve(path, uid, group=_shared(course))


def put_common(course: Course, outbound: Path, files: dict[str, bytes]) -> None:
    _folder(course, outbound, 0o755)
    replace_contents(outbound, files)
    for path in outbound.rglob("*"):
        mode = 0o755 if path.is_dir() else 0o644
        path.chmod(mode | stat.S_IWGRP if _shared(course) else mode)


def _common(course: Course, publication: Publication) -> None:
    assignment = publication.assignment
    if not (files := common_files(course, assignment)):
        raise Problem(Message("exchange.not-generated", assignment=assignment))
    put_common(course, _open(course) / "outbound" / assignment, files)
    publication.files = {CLASS: [f"outbound/{assignment}"]}
    save_publication(course, publication)


def _notebooks(course: Course, publication: Publication, accounts: dict[str, int]) -> Iterator[str]:
    assignment, home = publication.assignment, publication.place
    released = set(course.students_in("release", assignment))
    if not released & set(accounts):
        raise Problem(Message("exchange.not-released", assignment=assignment))
    for student, uid in accounts.items():
        if student not in released:
            yield Message("exchange.no-notebook", student=student, assignment=assignment)
            continue
        gate = _folder(course, home / "personal" / student, 0o700)
        reserve(gate, uid, group=_shared(course))
        name = notebook_file(student, assignment)
        put_notebook(course, home, student, assignment)
        publication.files[student] = [name]
    outbound = home / "outbound" / assignment
    notice = [free_cell(language, "markdown", phrase(language, "exchange.notice")) for language in LANGUAGES]
    put_public(course, outbound / PERSONAL, PERSONAL_FORMAT)
    put_public(course, outbound / f"{assignment}.ipynb", as_file(notebook(notice, assignment)))


def _feedback(course: Course, publication: Publication, accounts: dict[str, int]) -> Iterator[str]:
    assignment, home = publication.assignment, publication.place
    with transaction(course) as db:
        life = Life.read(db, course, assignment)
    files = feedback_files(course, assignment, list(accounts))
    for mark in read_marks(course, assignment, list(accounts)):
        student = mark.student.id
        if mark.status == "not-submitted":
            continue
        if life.is_open_for(student):
            yield Message("exchange.held-back", student=student)
        elif not is_current(course, assignment, mark, life):
            yield Message("exchange.no-page", student=student, assignment=assignment)
        elif not files[student]:
            yield Message("exchange.came-otherwise", student=student)
        else:
            for name in set(publication.files.get(student, ())) - set(files[student]):
                (home / name).unlink(missing_ok=True)  # it was for another attempt
            publication.files[student] = files[student]
            page = page_path(course, student, assignment).read_bytes()
            for name in files[student]:
                put_private(course, home / name, page, accounts[student])
            if files[student] == [_page_beside_notebook(student, assignment)]:
                fetch = f"nbgrader fetch_assignment {assignment} --replace"
                yield Message("exchange.teammate", student=student, fetch=fetch)


def _feedback_names(course: Course, assignment: str, student: str, attempts: list[Inbound]) -> list[str]:
    """Stock Fetch looks for one page per notebook, named from the secret of the attempt that was graded."""
    limits, submitted = course.settings.limits, course.folder("submitted", student, assignment)
    graded = Submission.at(submitted, student, limits)
    # The latest attempt stands in when the instructor has corrected the time.
    likeliest = sorted(attempts, key=lambda sent: sent.timestamp == graded.timestamp)
    for folder in [submitted, *(sent.folder for sent in reversed(likeliest))]:
        work = Submission.at(folder, student, limits)
        if 0 < work.files.get(SECRET, 0) < SECRET_BYTES:
            try:
                secret = work.read(SECRET)
            except Unreadable:
                continue
            return [feedback_file(secret, Path(name).stem) for name in work.notebooks if "/" not in name]
    return []


def _rejection(course: Course, folder: Path, student: str) -> str | None:
    if folder.is_symlink() or not folder.is_dir():
        return Message("exchange.not-a-folder")
    if _checks_owner(course) and (owner := folder.lstat().st_uid) != uid_of(student):
        return Message("exchange.other-owner", owner=owner, student=student)
    return None if os.path.lexists(folder / TIMESTAMP) else Message("exchange.unfinished")


def _last_written(folder: Path) -> datetime:
    inside = (Path(top, name) for top, folders, files in os.walk(folder) for name in folders + files)
    return datetime.fromtimestamp(max(path.lstat().st_ctime for path in (folder, *inside)), UTC)


def _open(course: Course) -> Path:
    """Make the course's folders, with the modes that stock nbgrader gives them."""
    home = _home(course)
    if not home.parent.exists():
        _folder(course, home.parent, 0o1777)
    for name, mode in {"": 0o755, "outbound": 0o755, "inbound": 0o2733, "feedback": 0o711}.items():
        _folder(course, home / name, mode)
    _folder(course, home / "personal", 0o711)
    pin_course_id(course.root, course.course_id)
    return home


def _folder(course: Course, path: Path, mode: int) -> Path:
    if not os.path.lexists(path):
        path.mkdir(mode, parents=True)
        path.chmod(mode | stat.S_ISGID | stat.S_IRWXG if _shared(course) else mode)
    # Anyone may write at the top of the exchange, so a student could have made the course's folder first.
    elif path.is_symlink() or not (_shared(course) or path.stat().st_uid == os.getuid()):
        raise Problem(Message("exchange.not-ours", path=path))
    return path


def _home(course: Course) -> Path:
    return course.exchange_root / course.course_id


def _shared(course: Course) -> bool:
    return bool(course.nbgrader_config.CourseDirectory.get("groupshared"))


def _checks_owner(course: Course) -> bool:
    return bool(course.nbgrader_config.ExchangeCollect.get("check_owner", True))
