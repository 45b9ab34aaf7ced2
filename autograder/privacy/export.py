"""One zip of what the course holds about a student, with nothing of a classmate."""

import json
import zipfile
from dataclasses import asdict
from typing import IO, Any

from sqlalchemy import Connection, select

from autograder.gradebook import tables as t
from autograder.gradebook.database import transaction
from autograder.gradebook.marks.reading import Mark, read_marks
from autograder.intake.attempts import RECORD
from autograder.language.message import Message, worded
from autograder.model.course import Course
from autograder.privacy.files import files_in, own_folders
from autograder.privacy.mentions import Mentions
from autograder.privacy.rows import own_rows
from autograder.privacy.subject import Subject

OUR_OWN = {"solutions", "autograded"}  # they hold the worked answers and hidden tests
RECORDS = {  # marks.json has what the other tables hold, in a form that can be read
    "decisions": t.decision,
    "history": t.history,
    "exported-marks": t.export,
    "platform-accounts": t.lti_user,
    "platform-marks": t.lti_delivery,
}
JSON_COLUMNS = ("value", "body")


def write_export(course: Course, subject: Subject, file: IO[bytes]) -> None:
    student = subject.student
    others = Mentions(subject.classmates, [student])
    with transaction(course) as db:
        records = _records(db, subject)
        released = set(db.scalars(select(t.assignment.c.name)))
    records["marks"] = {
        name: _mark(read_marks(course, name, [student.id])[0])
        for name in course.assignments()
        if name in released
    }
    language = student.language or course.settings.language
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        packed.writestr("README.txt", worded(Message("privacy.read-me"), language))
        packed.writestr("roster.json", _json(asdict(student)))
        for name, record in records.items():
            packed.writestr(f"{name}.json", _json(others.without(record)))
        for step, folder in own_folders(course, subject):
            for path in files_in(folder):
                inner = path.relative_to(folder)
                if OUR_OWN & {step, *inner.parts[1:2]} or (
                    step.startswith("undone") and len(inner.parts) == 1
                ):
                    continue
                name = f"{step}/{folder.name}/{inner.as_posix()}"
                if path.name == RECORD and "files" not in inner.parts:
                    packed.writestr(name, others.without_in_json(path.read_text(encoding="utf-8")))
                else:
                    packed.write(path, name)


def _records(db: Connection, subject: Subject) -> dict[str, Any]:
    theirs = own_rows(db, subject)
    return {
        name: [
            {column: json.loads(value) if column in JSON_COLUMNS else value for column, value in row.items()}
            for row in db.execute(select(table).where(theirs[table]).order_by(*table.primary_key)).mappings()
        ]
        for name, table in RECORDS.items()
    }


def _mark(mark: Mark) -> dict[str, Any]:
    whole = ("status", "score", "max_score", "submitted", "deadline", "days_late", "penalty")
    each = ("outcome", "score", "max_score", "message", "comment")
    return {name: getattr(mark, name) for name in whole} | {
        "team": mark.team.name if mark.team else None,
        "flags": list(mark.result.flags) if mark.result else [],
        "questions": {
            question: {name: getattr(verdict, name) for name in each}
            for question, verdict in mark.questions.items()
        },
    }


def _json(value: object) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False, default=str).encode(errors="replace").decode()
