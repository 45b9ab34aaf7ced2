"""Who each of the platform's users is here: by rule for students, and otherwise as a person says."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection

from autograder.gradebook.accounts import next_generation, read_staff
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS, COURSE, record_change
from autograder.gradebook.lti import read_users, save_users
from autograder.gradebook.students import find_student, read_students, save_students
from autograder.language.message import Message
from autograder.lti.joining import Joiner
from autograder.lti.launch import Launch
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.lti import PlatformUser
from autograder.model.person import Person
from autograder.model.student import Student
from autograder.services.accounts import find_person, person_in_session, session_of
from autograder.services.following import Done, change_then_follow

DETAILS = ("first_name", "last_name", "email", "number", "username")


@dataclass(frozen=True)
class Waiting:
    user: PlatformUser
    why: str
    near: list[Student]


@dataclass(frozen=True)
class People:
    waiting: list[Waiting]
    joined: dict[str, PlatformUser]  # by student
    unjoined: list[Student]
    staff: list[tuple[PlatformUser, Person]]
    accounts: list[Person]


def joiner(db: Connection) -> Joiner:
    return Joiner(read_students(db, with_leavers=True).values(), read_users(db).values())


def seen_again(known: PlatformUser | None, seen: PlatformUser) -> PlatformUser:
    """What the platform leaves out this time is kept. So is a teacher's role, which Moodle's roster hides."""
    if known is None:
        return seen
    details = {name: getattr(seen, name) or getattr(known, name) for name in DETAILS}
    return replace(known, **details, teaches=known.teaches or seen.teaches, in_context=True)


def recognise(course: Course, launch: Launch) -> PlatformUser:
    """Whoever cannot be joined is kept for staff to settle."""
    with transaction(course) as db:
        known = read_users(db, id=launch.user.id).get(launch.user.id)
    revoked = bool(known and known.staff and not person_in_session(course, known.staff))
    with transaction(course, write=True) as db:
        known = read_users(db, id=launch.user.id).get(launch.user.id)
        user = seen_again(known, replace(launch.user, teaches=launch.teaches))
        if revoked:
            user = replace(user, staff="")
        if known and user.teaches and not (known.teaches or launch.learns):
            user = replace(user, student="")  # an assistant, whom the platform's roster had called a learner
        if launch.learns and not (user.student or user.staff or user.by_hand):
            save_users(db, [user])
            if student := joiner(db).match(user).student:
                user = replace(user, student=student.id)
        user = replace(user, waiting=not (user.student or user.staff))
        if user != known:
            save_users(db, [user])
    return user


def people(course: Course) -> People:
    with transaction(course) as db:
        matcher, accounts = joiner(db), list(read_staff(db).values())
    students, waiting = matcher.directory.students, []
    for user in matcher.users:
        if user.waiting:
            match = matcher.match(user)
            why = match.doubt or Message("lti.doubt-undecided" if match.student else "lti.doubt-unknown")
            waiting.append(Waiting(user, why, [students[id] for id in match.near if id not in matcher.taken]))
    staff = [(user, person_in_session(course, user.staff)) for user in matcher.users if user.staff]
    return People(
        waiting,
        {user.student: user for user in matcher.users if user.student},
        [student for id, student in students.items() if student.enrolled and id not in matcher.taken],
        [(user, person) for user, person in staff if person],
        accounts,
    )


def join_student(course: Course, user_id: str, student_id: str) -> None:
    with transaction(course, write=True) as db:
        user, student = _free_user(db, user_id), find_student(db, student_id)
        if read_users(db, student=student.id):
            raise Problem(Message("lti.already-joined", student=student.id))
        _join(db, replace(user, student=student.id), student.name)


def add_student(course: Course, user_id: str) -> Done[Student]:
    def add() -> Student:
        with transaction(course, write=True) as db:
            user = _free_user(db, user_id)
            save_students(db, [student := joiner(db).newcomer(user)])
            _join(db, replace(user, student=student.id), student.name)
        return student

    return change_then_follow(course, None, add)


def join_staff(course: Course, user_id: str, account: str) -> None:
    """Never by rule: Moodle gives an assistant the same role as an instructor, and users edit their own email."""
    if (person := find_person(course, f"staff:{account}")) is None:
        raise Problem(Message("lti.no-such-account", account=account))
    session = session_of(course, person)
    with transaction(course, write=True) as db:
        user = _free_user(db, user_id)
        if not user.teaches:
            raise Problem(Message("lti.not-a-teacher", user=user.label))
        _join(db, replace(user, staff=session), person.label)


def set_aside(course: Course, user_id: str) -> None:
    """Until their next launch."""
    with transaction(course, write=True) as db:
        save_users(db, [replace(_free_user(db, user_id), waiting=False, by_hand=True)])


def detach(course: Course, user_id: str, asker: Person | None = None) -> None:
    """The sessions that a wrong join opened must end, so all of that person's do, unless they ask it themselves."""
    with transaction(course, write=True) as db:
        user = _user(db, user_id)
        subject = f"student:{user.student}" if user.student else user.staff.partition(":")[2]
        if subject and not (asker and asker.subject == subject):
            next_generation(db, subject)
        save_users(db, [replace(user, student="", staff="", by_hand=True, waiting=True)])
        record_change(db, COURSE, Message("lti.detached", user=user.label), user.student or CLASS)


def _join(db: Connection, user: PlatformUser, name: str) -> None:
    save_users(db, [replace(user, by_hand=True, waiting=False)])
    record_change(db, COURSE, Message("lti.joined", user=user.label, name=name), user.student or CLASS)


def _user(db: Connection, id: str) -> PlatformUser:
    if "\0" in id or not (user := read_users(db, id=id).get(id)):
        raise Problem(Message("lti.no-such-user"))
    return user


def _free_user(db: Connection, id: str) -> PlatformUser:
    user = _user(db, id)
    if user.student or user.staff:
        raise Problem(Message("lti.user-joined", user=user.label))
    return user
