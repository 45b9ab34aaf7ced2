"""Every page of a large course, for each role. They come from the route map, so a new page is on the tour."""

from dataclasses import dataclass

from autograder.gradebook.accounts import save_staff
from autograder.gradebook.database import transaction
from autograder.intake.inbox import Receipts
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.person import Person
from autograder.services.accounts import find_person, owner
from autograder.services.appeals import WHOLE, appeal
from autograder.services.backups import write_starter
from autograder.services.outlines import outline_of
from autograder.services.report_page import draw_report
from autograder.services.task_runner import carry_out
from autograder.services.tasks import read_task
from autograder.web.app import create_app
from benchmark.cohort import student_id

STUDENT = student_id(0)
ASSISTANT = Person("assistant", "assistant", "Invented assistant", groups=("G1",))
LEFT_OUT = {
    # Steps of signing in, or of joining a learning platform
    *("sign_in.by_link", "lti.keys", "lti.login", "lti.enter", "lti_registration.confirm"),
    "health.show",  # for a monitor, and not for a person
    # Files that are sent as they lie on disk
    *(
        "static",
        "backups.fetch",
        "week.packed",
        "week.exported",
        "questions.previewed",
        "mine.practice_notebook",
    ),
}


@dataclass(frozen=True)
class Stop:
    role: str
    path: str

    def __str__(self) -> str:
        return f"{self.path} ({self.role})"


@dataclass(frozen=True)
class Tour:
    assignment: str
    question: str  # a written one
    people: dict[str, Person]  # by role
    stops: list[Stop]


def plan_tour(course: Course, assignment: str) -> Tour:
    """It also makes what some pages show: an assistant, an appeal, a backup and the class report."""
    with transaction(course, write=True) as db:
        save_staff(db, ASSISTANT)
    appeal(course, assignment, STUDENT, WHOLE, "Could you look at this again?")
    report = read_task(course, draw_report.start(course, assignment, language="en"))
    student = find_person(course, f"student:{STUDENT}")
    assert report, "it has just been asked for"
    assert student, "they have just appealed"
    carry_out(course.root, report)
    question = next(asked.name for asked in outline_of(course, assignment).questions if asked.written)
    named = {
        "assignment": assignment,
        "student": STUDENT,
        "question": question,
        "attempt": 1,
        "kind": "feedback",
    }
    by_blueprint: dict[str, dict[str, object]] = {
        "backups": {"name": write_starter(course).name},
        "members": {"id": ASSISTANT.id},
        "mine": {"id": Receipts(course, STUDENT, assignment).all()[0].id, "index": 0},
        "tasks": {"id": report.id},
    }
    people = {"instructor": owner(course), "assistant": ASSISTANT, "student": student}
    app, stops = create_app(course), []
    for rule in app.url_map.iter_rules():
        if "GET" not in (rule.methods or ()) or rule.endpoint in LEFT_OUT:
            continue
        known = named | by_blueprint.get(rule.endpoint.partition(".")[0], {})
        if missing := rule.arguments - known.keys():
            raise Problem(f"{rule} needs a value for {sorted(missing)}. Give it one in benchmark/tour.py.")
        values = {name: known[name] for name in rule.arguments}
        if "question" in values:
            values["answer"] = STUDENT
        path = app.url_map.bind("").build(rule.endpoint, values, method="GET")
        roles = vars(app.view_functions[rule.endpoint])["roles"]
        stops += [Stop(role, path) for role in people if role in roles]
    return Tour(assignment, question, people, stops)
