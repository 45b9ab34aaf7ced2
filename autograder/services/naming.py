"""Find the one student or team that a person means, and name students for a page."""

from autograder.gradebook.database import transaction
from autograder.gradebook.students import read_students
from autograder.gradebook.teams import Teams
from autograder.language.lists import named
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.person import Person
from autograder.spreadsheets.spelling import squashed


def names_for(course: Course, assignment: str, reader: Person) -> dict[str, str]:
    """By id: the students whom the reader looks after, and their teams."""
    names = student_names(course, reader)
    with transaction(course) as db:
        teams = Teams.read(db, assignment)
    return names | {id: team.name for id, team in teams.all.items() if any(m in names for m in team.members)}


def student_names(course: Course, reader: Person) -> dict[str, str]:
    """By id, for those whom the reader looks after."""
    with transaction(course) as db:
        students = read_students(db, with_leavers=True)
    return {id: student.name for id, student in students.items() if reader.looks_after(student)}


def who_is(course: Course, assignment: str, typed: str) -> str:
    """`typed` is an id, an email, a whole name in either order, or "Name (id)"."""
    with transaction(course) as db:
        students, teams = read_students(db), Teams.read(db, assignment).all
    typed = typed.strip()
    for id in (typed, typed.rpartition("(")[2].removesuffix(")")):
        if id in students or id in teams:
            return id
    spellings = {id: {team.name} for id, team in teams.items()}
    for id, student in students.items():
        spellings[id] = {id, student.email, student.name, f"{student.last_name} {student.first_name}"}
    wanted = squashed(typed)
    found = [id for id, own in spellings.items() if wanted and wanted in map(squashed, own)]
    if not found:
        raise Problem(Message("week.nobody", typed=typed))
    if len(found) > 1:
        raise Problem(Message("week.namesakes", typed=typed, ids=named(found)))
    return found[0]
