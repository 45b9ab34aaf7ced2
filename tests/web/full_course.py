"""A course in which every page has something to show, and the address of each of its pages."""

import io
import json
import re
import shutil
from dataclasses import dataclass, field

from autograder.authoring.assignment import load_assignment
from autograder.model.variant import read_record
from autograder.services.backups import stored_backups
from autograder.services.tasks import read_task
from tests.classroom import code
from tests.grading.bench import insert
from tests.platforms import invented
from tests.platforms.invented import ANAIS, INES, NOE, OTHER_SAM, SAM, Person, moodle_entry, zipped
from tests.web.handing_in import checker_of, upload
from tests.web.site import Site

# Each part would set `window.ran`. It has no slash or double quote, so that it can name a file.
MARKUP = "'><img src=x onerror=ran=1><svg onload=ran=1>"
SCRIPT = f'</textarea></title></pre><script>ran=1</script>"{MARKUP} [link](javascript:ran=1)'
DISPLAYS = f"""from IPython.display import HTML, SVG, Javascript, Markdown
print({SCRIPT!r})
display(HTML({SCRIPT!r}), Markdown({SCRIPT!r}), Javascript("ran=1"))
display(SVG("<svg xmlns='http://www.w3.org/2000/svg' onload='ran=1'/>"))"""
PRANKSTER = Person("31006", "Invented", MARKUP, "prankster", 316, 46)
OURS, THEIRS = (ANAIS, NOE, PRANKSTER), (SAM, OTHER_SAM, INES)  # groups A and B
WEEK = "/assignments/quiz"


@dataclass
class Places:
    """What stands in each address. A name that is not here fails the tests, which then need it."""

    room: object
    tasks: dict = field(default_factory=dict)  # one id of each kind
    special: dict = field(default_factory=dict)  # by endpoint

    def address(self, rule, student=NOE.id):
        values = {
            **{"assignment": "quiz", "student": student, "question": "why", "what": "notebooks"},
            **{"route": "zip", "kind": "feedback", "token": "none", "filename": "site.css", "name": "none"},
            **{"id": 1, "task": 1, "number": 1, "attempt": 1, "index": 0},
            **self.special.get(rule.endpoint.partition(".")[0], {}),
            **self.special.get(rule.endpoint, {}),
        }
        path = re.sub(r"<(\w+)>", lambda found: str(values[found[1]]), pattern_of(rule))
        return f"{path}?answer={student}" if "question" in rule.arguments else path


def pattern_of(rule):
    return re.sub(r"<[^>]*:", "<", rule.rule)


def routes(app, method):
    return sorted((rule for rule in app.url_map.iter_rules() if method in rule.methods), key=str)


def file(content, name):
    return io.BytesIO(content), name


def fill(room, moodle):
    """`quiz` is graded, partly marked and published. `project` is an exam, for teams. `other` is broken."""
    shutil.copytree(room.root / "source/quiz", room.root / "source/project")
    room.edit("source/project/assignment.toml", "exercises", "teams = true\nexercises")
    room.edit("source/project/assignment.toml", "Interrogation", "Projet")
    room.run("roster", _roster(room.root.parent / "class.csv", OURS, THEIRS))
    site = Site(room)
    teacher = site.instructor()
    teacher.post("/set-up", {"name": "Invented teacher", "language": "en", "timezone": "Europe/Paris"})
    site.assistant("A")
    teacher.post("/settings/staff", {"name": MARKUP, "role": "assistant", "groups": "B", "language": ""})
    teacher.post(f"{WEEK}/release")
    room.run("mode", "project", "exam", "--minutes", 90)
    room.run("release", "project")
    _collect(room, teacher)
    _mark(room, teacher)
    _hand_out(room, teacher)
    receipt = _as_students(site)
    moodle.connect(site)
    moodle.launch(site.nobody(), moodle.claims("77", name=SCRIPT))
    newcomer = Person("31007", "Newcomer", MARKUP, "newcomer", 317, 47)
    next_roster = _roster(room.root.parent / "next.csv", (ANAIS, newcomer), (NOE, *THEIRS))
    teacher.post("/roster", {"file": file(next_roster.read_bytes(), f"{MARKUP}.csv")})

    tasks, id = {}, 1
    while task := read_task(room.course, id):
        assert task.state == "done", task.lines
        tasks[task.kind], id = id, id + 1
    special = {
        "members": {"id": "Invented-assistant"},
        "backups": {"name": stored_backups(room.course)[0].path.name},
        "week.exported": {"task": tasks["prepare_marks"]},
        "questions.previewed": {"name": read_task(room.course, tasks["preview_variant"]).data["files"][1]},
        "class_marks.teams": {"assignment": "project"},
        "modes": {"assignment": "project"},
        "mine.receipt": {"assignment": "project", "id": receipt},
        "mine.sent_file": {"assignment": "project", "id": receipt},
    }
    return Places(room, tasks, special)


def _roster(path, first, second):
    rows = [
        (person.id, person.first, person.last, person.email, group, f"Team {group}")
        for group, people in (("A", first), ("B", second))
        for person in people
    ]
    return invented.write_table(path, [("id", "first_name", "last_name", "email", "group", "team"), *rows])


def _collect(room, teacher):
    """Noé types Sam's values, and the prankster sends Inès's notebook. Both are of the other group."""
    sams = load_assignment(room.course.source("quiz")).keys_for(read_record(room.course, SAM.id, "quiz"))
    typed = {name: f"{name} = {sams['line'].value(name):.6f}" for name in ("slope", "intercept", "line_risk")}
    answers = {"why": SCRIPT, "richer": f"richer = {SCRIPT!r}", "middle": f"raise ValueError({SCRIPT!r})"}
    prank = insert(room.solved(INES.id, **answers), code(DISPLAYS), after="middle")
    entries = {moodle_entry(person): room.solved(person.id, why="Reuse.") for person in (ANAIS, SAM)}
    entries |= {
        moodle_entry(NOE): room.solved(NOE.id, why="Reuse.", **typed),
        moodle_entry(PRANKSTER, f"{MARKUP}.ipynb"): prank,
        moodle_entry(OTHER_SAM, f"{MARKUP}.ipynb"): room.notebook("release", OTHER_SAM.id),
        moodle_entry(OTHER_SAM, "final.ipynb"): room.solved(OTHER_SAM.id),
        f"Nobody Known_999_assignsubmission_file/{MARKUP}.ipynb": {"cells": []},
    }
    sent = dict.fromkeys((ANAIS, PRANKSTER, SAM, OTHER_SAM), "lundi 2 mars 2020, 10:00")
    sent[NOE] = "mercredi 4 mars 2020, 10:00"
    sheet = invented.worksheet(room.root.parent / "sheet.csv", sent=sent, people=OURS + THEIRS)
    teacher.post(f"{WEEK}/deadlines", {"when": "2020-03-03T23:59", "penalty": "10"})
    files = {
        "archive": file(zipped(entries), "copies.zip"),
        "worksheet": file(sheet.read_bytes(), "notes.csv"),
    }
    teacher.post(f"{WEEK}/collect", {f"collect-{name}": sent for name, sent in files.items()})


def _mark(room, teacher):
    for text in ("No remedy", SCRIPT):
        teacher.post(f"{WEEK}/rubric/why", {"text_en": text, "points": "1", "way": "off"})
    room.run("score", "quiz", PRANKSTER.id, "why", "--points", 0, "--comment", SCRIPT)
    room.run("score", "quiz", NOE.id, "why", "--points", 2.5, "--comment", "Say what to do about it.")
    room.run("score", "quiz", SAM.id, "why", "--points", 4)
    room.run("extend", "quiz", SAM.id, "2020-03-06", "--reason", "Ill")
    room.run("extend", "quiz", PRANKSTER.id, "2020-03-06", "--reason", SCRIPT)
    room.run("excuse", "quiz", INES.id, "--reason", "Abroad")
    room.run("status", "quiz", "--seen", PRANKSTER.id)


def _hand_out(room, teacher):
    teacher.post(f"{WEEK}/pack/notebooks", {"notebooks-to": "zip"})
    teacher.post(f"{WEEK}/publish", {f"publish-{name}": "y" for name in ("solutions", "practice", "edits")})
    teacher.post(f"{WEEK}/pack/feedback", {"feedback-to": "zip"})
    teacher.post(f"{WEEK}/preview", {"variant": NOE.id, "language": "", "kernel": ""})
    teacher.post("/settings/backup/make")
    for language in ("en", "fr"):
        teacher.post("/language", {"language": language})
        teacher.post(f"{WEEK}/report")
    teacher.post(f"{WEEK}/export", {"marks-to": "csv"})


def _as_students(site):
    """Gives the id of a receipt."""
    noe = site.student(NOE.id)
    noe.post("/my/quiz/appeal", {"question": "why", "text": "I did name a remedy."})
    site.student(PRANKSTER.id).post("/my/quiz/appeal", {"question": "why", "text": SCRIPT})
    noe.post("/my/quiz/practice")
    noe.post("/my/project/start")
    notebook = json.loads(noe.get("/my/project/notebook").data)
    receipt = upload(noe, notebook, "project", name=f"{MARKUP}.ipynb")
    with checker_of(site.room) as work:
        work()
    site.finish_tasks()
    return receipt.request.path.rpartition("/")[2]
