import random

import pytest

from autograder.lti.joining import Joiner
from autograder.model.lti import PlatformUser
from autograder.model.student import Student
from autograder.services.lti.users import people
from autograder.services.roster import list_students
from tests.lti.moodle import ROSTER, Moodle, reply

PAGE = "/settings/platform"
INVENTED = [
    Student("0017", "Ada", "Arden", "ada@example.edu"),
    Student("bo", "Bo", "Birch", "bo@example.edu", keys={"number": "18"}),
    Student("cy", "Cy", "Cole"),
]


@pytest.mark.parametrize(
    ("details", "student"),
    [
        ({"number": "17"}, "0017"),
        ({"email": "BO@example.edu"}, "bo"),
        ({"number": "18", "email": "home@example.org", "first_name": "Bo", "last_name": "Birch"}, "bo"),
        ({"number": "18", "email": "home@example.org"}, None),
        ({"number": "18", "first_name": "Di", "last_name": "Dale"}, None),
        ({"number": "17", "email": "bo@example.edu"}, None),
        ({"number": "99", "email": "bo@example.edu"}, None),
        ({"first_name": "Cy", "last_name": "Cole", "username": "cy"}, None),
        ({"email": "bo@example.edu", "teaches": True}, None),
    ],
)
def test_who_is_joined_by_rule(details, student):
    match = Joiner(INVENTED, []).match(PlatformUser("u", **details))
    assert (match.student and match.student.id, bool(match.doubt)) == (student, student is None)


def test_no_plan_gives_a_student_two_users_or_joins_on_a_name():
    draw, joins = random.Random(1), 0
    for _ in range(300):
        users = [
            PlatformUser(
                str(n),
                *draw.choice([("Ada", "Arden"), ("Bo", "Birch"), ("Cy", "Cole"), ("Di", "Dale"), ("", "")]),
                email=draw.choice(
                    ["", "ada@example.edu", "bo@example.edu", "bo@example.org", "x@example.org"]
                ),
                number=draw.choice(["", "", "17", "18", "19", "../19"]),
                listed=True,
            )
            for n in range(3)
        ]
        plan = Joiner(INVENTED, users).plan()
        ids = [student.id for _, student in plan.added + plan.joined]
        assert len(set(ids)) == len(ids) == len(users) - len(plan.doubts)
        assert not any("/" in student.id or student.id in ("0017", "bo", "cy") for _, student in plan.added)
        for user, student in plan.joined:
            joins += 1
            assert user.number == {"0017": "17", "bo": "18"}[student.id] or user.email == student.email
    assert joins > 50


def test_moodles_paged_roster_is_previewed_then_applied(site, moodle):
    pages, course, instructor = moodle.recorded("names-and-roles-paged"), site.room.course, site.instructor()
    moodle.replay(*pages)
    moodle.replies[ROSTER] = pages[0]
    (site.room.root / "class.csv").write_text(
        "id,first_name,last_name,email\nzl,Zoé,Lefèvre,zlefevre@example.edu\nlz,Łukasz,Żak,\n"
    )
    site.room.run("roster", "class.csv")
    before = list_students(course)
    assert "lists 8 students" in instructor.post(f"{PAGE}/roster/read").words
    preview = instructor.get(f"{PAGE}/roster")
    assert list_students(course) == before
    assert "Tess Assistant ta · ta@example.edu No student number" in preview.words
    shown = [box["value"] for box in preview.soup.select("[name=add]")]
    leavers = preview.soup.select_one("[name=leavers]")["value"]
    instructor.post(f"{PAGE}/roster", {"shown": shown, "add": sorted({*shown} - {"14"}), "leavers": leavers})

    now = people(course)
    assert {student: user.id for student, user in now.joined.items()} == {
        "zl": "3",
        "00042318": "4",
        "00042319": "5",  # the two Marie Martin
        "00042320": "6",
        "00042321": "7",
        "wchen": "9",
    }
    assert [(each.user.id, [student.id for student in each.near]) for each in now.waiting] == [("8", ["lz"])]
    assert {student.id for student in list_students(course)} == {*now.joined, "lz"}
    assert "To add: 0. To join: 0. To update: 0. Up to date: 6." in instructor.get(f"{PAGE}/roster").words


def test_an_assistant_whom_the_roster_called_a_learner_is_no_student_once_they_launch(site, moodle):
    moodle.replies[ROSTER] = moodle.recorded("names-and-roles")
    site.room.run("lti", "--roster", "--apply")
    assert "ta" in people(site.room.course).joined
    assert (
        moodle.launch(site.nobody(), moodle.recorded("launch-non-editing-teacher")["claims"]).status_code
        == 403
    )
    site.room.run("lti", "--roster", "--apply", "--sync")
    assert "ta" not in [student.id for student in list_students(site.room.course)]


def test_a_roster_that_cannot_be_trusted_changes_nothing(site, moodle):
    other, before = Moodle(site.room.course), list_students(site.room.course)
    members = {"members": [{"user_id": 7, "roles": ["Learner"], "email": "new@example.edu", "name": None}]}
    cases = {
        "no last page": reply(members, Link=f"<{moodle.address}{ROSTER}>; rel=next"),
        "not the registered platform": reply(members, Link=f'<{other.address}{ROSTER}>; rel="next"'),
        "another course": reply(members | {"context": {"id": "9"}}),
        "lists no student": reply({"members": []}),
        "cannot be read": reply("<html>Maintenance</html>"),
        "503 Unavailable": reply("", 503, "Unavailable"),
    }
    for words, moodle.replies[ROSTER] in cases.items():
        assert words in site.room.run("lti", "--roster", "--apply", "--sync", status=1).err
    other.close()
    assert (list_students(site.room.course), other.requests) == (before, [])
