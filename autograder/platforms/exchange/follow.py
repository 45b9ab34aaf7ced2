"""Keep the exchange in step with the course."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

from autograder.gradebook.database import transaction
from autograder.gradebook.history import read_history
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.marks.life import Life
from autograder.gradebook.publications import Publication, is_copy
from autograder.gradebook.students import read_students
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.platforms.exchange import folders
from autograder.platforms.exchange.accounts import uid_of
from autograder.platforms.exchange.course_id import pinned_folder
from autograder.platforms.handout import Handout, common_files, holds
from autograder.platforms.shared.changes import Changes
from autograder.system.files import replace_contents

# Of the events in the history, the decisions that change nothing on a page of nbgrader's.
NOT_MARKS = (
    *("feedback:", "closed:", "deadline:", "extension:", "platform-deadline:", "penalty:"),
    *("opening:", "cut-off:", "grace:", "seen:", "started:"),
)


def follow(handout: Handout, publication: Publication) -> Changes:
    if not handout.personal:
        return _follow_common(handout, publication.place)
    changes, entitled = Changes(), {student.id for student in handout.students}
    for id, names in publication.files.items():
        paths = [publication.place / name for name in names]
        if id in entitled:
            _, content = handout.file_of(id) if handout.feedback else handout.notebook_of(id)
            if all(holds(path, content) for path in paths):
                continue
            if _put_back(handout, publication.place, id, paths, content):
                changes.replaced.append(id)
                continue
        if any(path.exists() for path in paths):
            for path in paths:
                path.unlink(missing_ok=True)
                if not handout.feedback:
                    replace_contents(path.parent, {})
            changes.withdrawn.append(id)
    return changes


def recognise(handout: Handout, publication: Publication) -> None:
    """Fill the record in from the exchange itself."""
    course, assignment, home = handout.course, handout.assignment, publication.place
    if not _is_ours(course):
        return
    if handout.feedback:
        students = [
            id
            for id in course.students_in("feedback", assignment)
            if not has_stock_page(course, id, assignment)
        ]
        if not (students and any((home / "feedback").glob("*.html"))):
            return
        candidates = folders.feedback_files(course, assignment, students)
    else:
        candidates = {
            id: [folders.notebook_file(id, assignment)] for id in course.students_in("release", assignment)
        }
    publication.files = {
        id: names for id, names in candidates.items() if any((home / n).exists() for n in names)
    }


def withdraw_stock_pages(course: Course, assignment: str, life: Life) -> Changes:
    """We cannot write nbgrader's own pages again, so one that is early or older than a mark is taken out."""
    changes = Changes()
    students = [
        id for id in course.students_in("feedback", assignment) if has_stock_page(course, id, assignment)
    ]
    if not (students and _is_ours(course)):
        return changes
    with transaction(course) as db:
        roster, events = read_students(db), read_history(db, assignment)
    last_marked = {event.student: event.at for event in events if not event.what.startswith(NOT_MARKS)}
    for id in students:
        folder = course.folder("feedback", id, assignment)
        secret = (folder / folders.SECRET).read_bytes()
        for page in folder.glob("*.html"):
            copy = course.exchange_root / course.course_id / folders.feedback_file(secret, page.stem)
            written = datetime.fromtimestamp(page.stat().st_mtime, UTC)
            stale = last_marked.get(id, written) > written or not holds(copy, page.read_bytes())
            if copy.exists() and (stale or life.is_open_for(id) or id not in roster):
                copy.unlink()
                if id not in changes.withdrawn:
                    changes.withdrawn.append(id)
    return changes


def _put_back(handout: Handout, home: Path, student: str, paths: list[Path], content: bytes) -> bool:
    """False where the file could no longer be kept for its student alone."""
    if not handout.feedback:
        if not (home / "personal" / student).is_dir():
            return False
        folders.put_notebook(handout.course, home, student, handout.assignment)
        return True
    if (uid := uid_of(student)) is None:
        return False
    for path in paths:
        folders.put_private(handout.course, path, content, uid)
    return True


def _follow_common(handout: Handout, home: Path) -> Changes:
    outbound, files = home / "outbound" / handout.assignment, common_files(handout.course, handout.assignment)
    if not (outbound.is_dir() and files):  # `nbgrader list --remove` takes an assignment back
        return Changes()
    with transaction(handout.course) as db:
        opens = Deadlines.read(db, handout.assignment).opens
    if opens and datetime.now(UTC) < opens:
        shutil.rmtree(outbound)
        return Changes(withdrawn=[Message("platforms.the-class")])
    there = {path.relative_to(outbound).as_posix() for path in outbound.rglob("*") if path.is_file()}
    if there == set(files) and all(holds(outbound / name, content) for name, content in files.items()):
        return Changes()
    folders.put_common(handout.course, outbound, files)
    return Changes(replaced=[Message("platforms.the-class")])


def has_stock_page(course: Course, student: str, assignment: str) -> bool:
    """Only stock generate_feedback puts a secret beside its pages."""
    return (course.folder("feedback", student, assignment) / folders.SECRET).exists()


def _is_ours(course: Course) -> bool:
    original = pinned_folder(course.root)
    return original is not None and not is_copy(course, original)
