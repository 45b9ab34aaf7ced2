"""Every route of the application, by every method, as each role and as nobody."""

import random
import re
import sqlite3
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup

from tests.classroom import REPOSITORY
from tests.platforms.invented import NOE, SAM, tree
from tests.thorough import sample
from tests.web.full_course import OURS, SCRIPT, THEIRS, file, pattern_of, routes
from tests.web.site import Site

ROLES = ("nobody", "student", "assistant", "instructor")
# What is not here is for instructors alone.
RIGHTS = {
    ROLES: """
        GET /sign-in | GET /sign-in/<token> | POST /language | GET /static/<filename> | GET /health
        GET /lti/keys | GET /lti/login | POST /lti/login | POST /lti/launch | POST /lti/choose | GET /lti/enter
        GET /lti/register/<token> | POST /lti/register/<token>""",
    ("student", "assistant", "instructor"): "POST /sign-out",
    ("student",): """
        GET /my | GET /my/<assignment> | POST /my/<assignment>/start | GET /my/<assignment>/notebook
        POST /my/<assignment>/uploads | GET /my/<assignment>/uploads/<id>
        GET /my/<assignment>/uploads/<id>/<index> | GET /my/<assignment>/feedback | GET /my/<assignment>/solution
        GET /my/<assignment>/practice | POST /my/<assignment>/practice | GET /my/<assignment>/practice/notebook
        POST /my/<assignment>/appeal""",
    ("assistant", "instructor"): """
        GET / | GET /term | GET /term/download | GET /marking | GET /marking/formulas.woff2
        GET /students | GET /students/<student> | GET /students/<student>/<assignment>
        GET /students/<student>/<assignment>/<kind> | GET /students/<student>/<assignment>/sent
        GET /students/<student>/<assignment>/sent/<attempt>
        GET ~ | GET ~/marks | GET ~/deadlines | GET ~/history | GET ~/appeals/<student> | POST ~/appeals/<student>
        GET ~/marking | POST ~/marking | GET ~/marking/<question> | POST ~/marking/<question>
        GET ~/answers/<question> | GET ~/notebook-of/<question>
        GET ~/identical/<question> | POST ~/identical/<question>
        GET ~/rubric/<question> | POST ~/rubric/<question>""",
}
ALLOWED = {
    route.strip().replace("~", "/assignments/<assignment>"): roles
    for roles, listed in RIGHTS.items()
    for route in re.split(r"[|\n]", listed.strip())
}
FROM_THE_PLATFORM = (
    "/lti/login",
    "/lti/launch",
    "/lti/choose",
    "/lti/register/<token>",
)  # they have no token
NEED_A_TICKET = ("/sign-in/", "/lti/login", "/lti/enter", "/lti/register/", "/lti/launch", "/lti/choose")
# No roster has been read from the platform, and nothing runs behind this application.
UNUSUAL = {"/settings/platform/roster": 303, "/health": 503}
JUNK = (
    *(
        "",
        " ",
        "-1",
        "0",
        "1e999",
        "nan",
        "9" * 40,
        "0,0001",
        "²",
        "\0",
        "a\r\nb",
        "../..",
        "%s{0}{",
        "é" * 5000,
    ),
    *("0001-01-01T00:00", "9999-12-31T23:59", "2020-02-30", "none", "_class", SCRIPT),
)


def visitor_as(site, role):
    if role == "student":
        return site.student(NOE.id)
    return site.assistant("A") if role == "assistant" else getattr(site, role)()


def roles_for(method, rule):
    return ALLOWED.get(f"{method} {pattern_of(rule)}", ("instructor",))


def token_of(visitor):
    return {"csrf_token": visitor.get("/sign-in").soup.select_one("[name=csrf_token]")["value"]}


def is_turned_away(answer, role):
    if role == "nobody":
        return answer.location == "/sign-in"
    return answer.status_code == 403 or (answer.request.path, answer.location) == ("/", "/my")


@contextmanager
def watching(room):
    """Gives a function that says whether the gradebook has changed since the block began."""
    with closing(sqlite3.connect(room.root / "gradebook.db")) as db:
        before = db.execute("PRAGMA data_version").fetchone()
        yield lambda: db.execute("PRAGMA data_version").fetchone() != before


def files_of(room):
    return {name: content for name, content in tree(room.root).items() if not name.startswith("gradebook.db")}


def test_the_table_names_only_real_routes_and_methods(full):
    rules = Site(full.room).app.url_map.iter_rules()
    real = {f"{method} {pattern_of(rule)}" for rule in rules for method in rule.methods}
    assert set(ALLOWED) <= real
    assert {route.split()[0] for route in real} == {"GET", "HEAD", "OPTIONS", "POST"}


@pytest.mark.parametrize("role", ROLES)
def test_each_reads_what_is_theirs_and_no_get_changes_the_gradebook(full_copy, role):
    site = Site(full_copy.room)
    client = visitor_as(site, role).client
    with watching(site.room) as has_changed:
        for rule in routes(site.app, "GET"):
            address = full_copy.address(rule)
            answer = client.get(address)
            if role not in roles_for("GET", rule):
                assert is_turned_away(answer, role), address
                assert is_turned_away(client.head(address), role), address
            elif not address.startswith(NEED_A_TICKET):
                assert answer.status_code == UNUSUAL.get(address, 200), address
            assert not has_changed(), address
            may_be_framed = "frame-ancestors 'none'" not in answer.headers["Content-Security-Policy"]
            is_document = answer.headers["Content-Security-Policy"].startswith("sandbox")
            assert address.startswith("/lti/") or is_document or not may_be_framed, address
            answer.close()


@pytest.mark.parametrize("role", ROLES)
def test_a_post_needs_both_the_right_and_the_token(full_copy, role):
    site = Site(full_copy.room)
    visitor = visitor_as(site, role)
    token, files, posts = token_of(visitor), files_of(site.room), routes(site.app, "POST")
    with watching(site.room) as has_changed:
        for rule in posts:
            address = full_copy.address(rule)
            if role not in roles_for("POST", rule):
                assert is_turned_away(visitor.client.post(address, data=token), role), address
            elif pattern_of(rule) not in FROM_THE_PLATFORM:
                answer = visitor.client.post(address, data={"language": "fr", "sure": "y"})
                assert (answer.status_code, "This form is out of date" in answer.text) == (400, True), address
            assert not has_changed(), address
    assert files_of(site.room) == files
    for rule in sorted(posts, key=lambda rule: rule.rule == "/sign-out"):
        if role in roles_for("POST", rule) and not rule.rule.startswith(NEED_A_TICKET):
            answer = visitor.client.post(address := full_copy.address(rule), data=token, buffered=True)
            assert not is_turned_away(answer, role), address
            assert b"This form is out of date" not in answer.data, address
            if answer.status_code == 303:  # it may have begun a new session
                token = token_of(visitor)


def test_an_assistant_cannot_reach_a_student_of_another_group(full_copy):
    site = Site(full_copy.room)
    site.student(SAM.id).post("/my/quiz/appeal", {"question": "why", "text": "Why?"})
    assistant, teacher = site.assistant("A"), site.instructor()
    form, tried = token_of(assistant) | {"score": "1", "text": "No.", "question": "why"}, 0
    with watching(site.room) as has_changed:
        for method in ("GET", "POST"):
            for rule in routes(site.app, method):
                names_one = "student" in rule.arguments or re.search(
                    "marking/<|identical|notebook-of", rule.rule
                )
                if names_one and "assistant" in roles_for(method, rule):
                    address, tried = full_copy.address(rule, SAM.id), tried + 1
                    assert teacher.client.get(address).status_code == 200, address
                    assert assistant.client.open(address, method=method, data=form).status_code == 404, (
                        address
                    )
                    assert not has_changed(), address
    assert tried >= 12


def test_an_assistants_pages_show_nothing_of_other_groups(full):
    site = Site(full.room)
    others = re.compile("|".join(rf"\b{word}\b" for one in THEIRS for word in (one.id, one.last, one.login)))
    addresses = {
        full.address(rule, student.id).replace("quiz", assignment)
        for rule in routes(site.app, "GET")
        for student in OURS
        for assignment in ("quiz", "project")
        if roles_for("GET", rule) == ("assistant", "instructor")
    }
    assistant, leaks = site.assistant("A"), {}
    for address in sorted(addresses):
        answer = assistant.client.get(address, follow_redirects=True)
        is_their_own_file = "/sent" in address  # which holds whatever they put in it
        if not is_their_own_file and (found := others.search(text := answer.data.decode(errors="replace"))):
            leaks[address] = text[max(0, found.start() - 80) : found.end() + 40]
    assert leaks == {}
    teacher = site.instructor()
    assert SAM.id in teacher.get("/assignments/quiz").soup.select_one("[data-concern=copying]").text
    assert others.search(teacher.get(f"/students/{OURS[2].id}/quiz").words)


def names_read():
    """Of the fields and queries that views read without a form."""
    source = "".join(path.read_text() for path in (REPOSITORY / "autograder/web").rglob("*.py"))
    read = r'(?:args|form|values)(?:\.get|\.getlist)?[\[(]"(\w+)"|"(\w+)" in request\.|_field\("(\w+)"'
    return sorted({"".join(names) for names in re.findall(read, source)} - {"csrf_token"})


def plausible(control):
    """So that junk in one field gets past the checks on the others."""
    if control.name == "select":
        return (control.select_one("[selected]") or control.select("option")[-1]).get("value")
    if control.get("value") or not control.has_attr("required"):
        return control.get("value", "")
    if re.search("student|who", control["name"]):
        return NOE.id
    return {"datetime-local": "2020-03-09T10:00", "number": "5"}.get(control.get("type"), "Something")


def forms_shown(visitor, addresses):
    """By action: the values of its fields, and the names of its files."""
    forms = {}
    for address in addresses:
        answer = visitor.client.get(address)
        page = BeautifulSoup(answer.text if answer.mimetype == "text/html" else "", "html.parser")
        for form in page.select("form[method=post]"):
            controls = form.select("[name]:not([name=csrf_token], [type=file])")
            files = [control["name"] for control in form.select("[type=file]")]
            forms[form["action"]] = {control["name"]: plausible(control) for control in controls}, files
    return forms


@pytest.mark.parametrize("role", ["student", "instructor"])
def test_junk_never_gives_a_fault(full_copy, role):
    """The application raises what would be a 500. Tasks are not carried out."""
    site, draw, names, faults = Site(full_copy.room), random.Random(1), names_read(), {}
    visitor = visitor_as(site, role)

    def some_junk():
        return draw.sample(JUNK, sample(1, of=len(JUNK)))

    def attempt(method, address, **sent):
        try:
            answer = visitor.client.open(address, method=method, buffered=True, **sent)
        except Exception as error:
            faults[method, address[:80], repr(error)[:150]] = repr(sent)[-300:]
        else:
            assert answer.status_code < 500 or UNUSUAL.get(address) == answer.status_code
            assert address.startswith(NEED_A_TICKET) or not is_turned_away(answer, role), address
            return answer

    gets, posts = (
        [rule for rule in routes(site.app, method) if role in roles_for(method, rule)]
        for method in ("GET", "POST")
    )
    forms = forms_shown(visitor, [full_copy.address(rule) for rule in gets if rule.endpoint != "static"])
    for rule in gets:
        path = urlsplit(full_copy.address(rule)).path
        for junk in some_junk():
            attempt("GET", path, query_string=dict.fromkeys(names, junk))
            if "question" in rule.arguments:
                attempt("GET", path, query_string=dict.fromkeys(names, junk) | {"answer": NOE.id})
        if rule.arguments:
            for junk in ("%00", "9" * 40, "%C3%A9" * 300):
                attempt("GET", f"{path.rpartition('/')[0]}/{junk}")

    unshown = {full_copy.address(rule): (dict.fromkeys(names, "1"), []) for rule in posts}
    token = token_of(visitor)
    # What signs out, removes or disconnects comes last, so that the other forms still have their subject.
    for action, (values, files) in sorted((unshown | forms).items(), key=lambda form: _is_final(form[0])):
        if action == "/sign-out":
            continue
        changes = [dict.fromkeys(values, junk) for junk in some_junk()]
        if action in forms:
            changes += [{name: junk} for name in values for junk in some_junk()]
            changes += [{name: junk} for name in files for junk in some_junk()[:2]]
        for change in changes:
            uploads = {
                name: file(draw.randbytes(50), f"junk.{draw.choice(['zip', 'csv', 'ipynb'])}")
                for name in files
            }
            answer = attempt("POST", action, data=values | uploads | change | token)
            if answer and "/tasks/" in (answer.location or ""):  # a restore begins a new session
                token = token_of(visitor)
            assert not (answer and b"This form is out of date" in answer.data), action
    assert faults == {}


def _is_final(action):
    return bool(re.search("remove|delete|disconnect|close|cancel|dismiss|/roster$", action))
