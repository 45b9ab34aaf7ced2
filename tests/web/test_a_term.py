"""A French class's term in Chromium, with no command but `serve`. A twin course does the same by commands."""

import json
import os
import shutil
from collections import Counter

import pytest
from playwright.sync_api import expect

from autograder.services.new_course import create_course
from tests.classroom import QUIZ, REPOSITORY, Classroom, cell
from tests.platforms import invented
from tests.platforms.invented import ANAIS, INES, NOE, OTHER_SAM, SAM, moodle_entry, read_table, unzipped
from tests.thorough import sample
from tests.web.site import Server

PATIENCE_MS = 240_000
expect.set_options(timeout=60_000)
TITLES = {"quiz": "Interrogation", "fiche": "Fiche"}
SOURCES = {
    "quiz": {path.name: path.read_bytes() for path in QUIZ.iterdir() if path.is_file()},
    "fiche": {
        "assignment.toml": 'title.fr = "Fiche"\nexercises = ["somme"]\n',
        "somme.fr.md": "## Somme\n\n::: data\n\n::: question total | Le total\nRangez la somme dans `total`.\n",
        "somme.py": """from autograder import Exercise

exercise = Exercise()


@exercise.data(textbook={"x": [1.5, 2.0, 4.0]})
def draw(rng):
    return {"x": rng.uniform(1, 90, 3).round(1)}


@exercise.question(points=2, solution="total = x.sum()")
def total(x):
    return x.sum()
""",
    },
}
RIGHT = {
    "slope": "slope = np.polyfit(gpa, salary, 1)[0]",
    "intercept": "intercept = salary.mean() - slope * gpa.mean()",
    "residuals": "residuals = salary - intercept - slope * gpa",
    "line_risk": "line_risk = np.mean(residuals**2)",
    "middle": "middle = np.median(salary)",
    "fit_line": "def fit_line(x, y):\n    return tuple(np.polyfit(x, y, 1)[::-1])",
    "richer": "richer = 'down'",
    "why": "La droite a été choisie sur ces données.",
}
ANSWERS = {
    "quiz": dict.fromkeys((ANAIS, NOE, SAM), RIGHT)
    | {INES: RIGHT | {"line_risk": "line_risk = np.sum(residuals**2)"}},
    "fiche": {person: {"total": "total = x.sum()"} for person in (ANAIS, OTHER_SAM, INES)}
    | {NOE: {"total": "total = -1"}},
}
ON_TIME = "lundi 2 mars 2020, 10:00"
SENT = {ANAIS: ON_TIME, NOE: "mercredi 4 mars 2020, 10:00", SAM: "jeudi 5 mars 2020, 10:00"}

# Once the slope is worth 4, the quiz has 13 automatic points and 4 written. Noé's day costs a tenth of 17.
# Sam's extension covers his two. Inès's sum for a mean costs 1.
QUIZ_MARKS = {ANAIS: 13 + 3, NOE: 13 + 3 - 1.7, SAM: 13 + 0.5, INES: 12 + 2}
# Out of 20, with the quiz weighing 3. Noé's sheet is overridden, and Sam sent none.
# His namesake is excused from the quiz.
TOTALS = {
    ANAIS: 15 * 16 / 17 + 5,
    NOE: 15 * 14.3 / 17 + 5 * 1.5 / 2,
    SAM: 15 * 13.5 / 17,
    OTHER_SAM: 20,
    INES: 15 * 14 / 17 + 5,
}


class Teacher:
    def __init__(self, page, address, folder):
        self.page, self.address, self.folder = page, address, folder
        self.main = page.locator("main")

    def go(self, *links):
        """From the home page, by links alone."""
        self.page.goto(self.address)
        for name in links:
            self.page.get_by_role("link", name=TITLES.get(name, name), exact=True).first.click()

    def send(self, form="main form", fields=None):
        """Unfolds the form, fills it in and sends it. Waits for any task, which must succeed."""
        form = self.page.locator(form).first
        if not form.is_visible():
            form.locator("xpath=ancestor::details[1]/summary").click()
        for name, value in (fields or {}).items():
            control = form.locator(f"[name='{name}']")
            if hasattr(value, "suffix"):
                control.set_input_files(value)
            elif control.evaluate("control => control.tagName") == "SELECT":
                control.select_option(value)
            else:
                control.fill(value)
        with self.page.expect_navigation() as navigation:
            form.locator("button").last.click()
        assert navigation.value.ok, self.main.inner_text()
        if "/tasks/" in self.page.url:
            assert self.page.locator("[data-task]").get_attribute("data-task") == "done", (
                self.main.inner_text()
            )
        expect(self.page.locator("html")).to_have_attribute("lang", "fr")

    def download(self, link="main a.primary"):
        with self.page.expect_download() as download:
            self.page.locator(link).click()
        download.value.save_as(path := self.folder / download.value.suggested_filename)
        return path

    def hand_out(self, assignment):
        """Gives the archive that Moodle would make of the class's answers."""
        self.page.goto(f"{self.address}/assignments/{assignment}")
        self.send("form[action$='/release']")
        self.go(assignment, "Échéances")
        self.send("form[action$='/deadlines']", {"when": "2020-03-03T23:59", "penalty": "10"})
        self.go(assignment)
        self.send("form[action$='/pack/notebooks']", {"notebooks-to": "zip"})
        notebooks, entries = unzipped(self.download()), {}
        for person, answers in ANSWERS[assignment].items():
            notebook = json.loads(notebooks[f"{person.id}/{assignment}.ipynb"])
            assert "Rangez" in str(notebook)
            for name, answer in answers.items():
                cell(notebook, name)["source"] = answer
            is_stray = (assignment, person) == ("quiz", INES)
            name = "Nom Inconnu_999_assignsubmission_file/quiz.ipynb" if is_stray else None
            entries[name or moodle_entry(person, f"{assignment}.ipynb")] = notebook
        return invented.archive(self.folder / f"{assignment}-copies.zip", entries)

    def mark(self, person, keys, saved, new_item=None):
        self.go("quiz", "Correction")
        self.page.locator("a[href$='/answers/why']").click()
        self.page.locator(f"a[href$='answer={person.id}']").click()
        expect(self.page.locator("h1")).to_be_focused()
        if new_item:
            self.page.keyboard.type(f"r{new_item}")
            self.page.locator("[name=way][value=off]").check()
            self.page.locator("#points").focus()
        self.page.keyboard.type(keys)
        expect(self.page.locator(".notice.good").first).to_contain_text(saved)

    def change(self, person, assignment, action, **fields):
        self.go(assignment, "Notes")
        self.page.locator(f"a[href='/students/{person.id}/{assignment}']").click()
        self.send(f"form[action$='/{action}']", {f"{action}-{name}": text for name, text in fields.items()})


def test_a_french_term(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY), prepend=os.pathsep)
    room, command = Classroom(tmp_path / "cours"), sample("tests.web.quick_command", of="autograder")
    room.root.mkdir()
    roster = invented.participants(tmp_path / "participants.csv")
    sheets = {
        "quiz": invented.worksheet(tmp_path / "quiz-feuille.csv", sent=SENT),
        "fiche": invented.worksheet(
            tmp_path / "fiche-feuille.csv", sent=dict.fromkeys(ANSWERS["fiche"], ON_TIME)
        ),
    }
    with (
        Server(room, command=command) as server,
        browser.new_context(locale="fr-FR", timezone_id="Europe/Paris") as context,
    ):
        context.set_default_timeout(PATIENCE_MS)
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        teacher = Teacher(page, server.address, tmp_path)

        page.goto(server.link)
        expect(page.locator("#timezone")).to_have_value("Europe/Paris")
        teacher.send(fields={"name": "Enseignante inventée", "language": "fr"})
        teacher.send(fields={"file": roster})
        expect(teacher.main).to_contain_text(INES.name)
        teacher.send("form[action$='/roster/preview']")
        archives = {}
        for name, files in SOURCES.items():
            teacher.go("Devoirs")
            teacher.send(fields={"files": invented.archive(tmp_path / f"{name}.zip", files)})
            archives[name] = teacher.hand_out(name)
            teacher.go(name)
            sent = {"collect-archive": archives[name], "collect-worksheet": sheets[name]}
            teacher.send("form[action$='/collect']", sent)
        teacher.go("quiz")
        teacher.send("[data-concern=unmatched] form", {"student": INES.name})

        teacher.mark(ANAIS, "1\n", "3 sur 4", new_item="Pas de remède")
        teacher.mark(NOE, "1n", "3 sur 4")
        teacher.mark(SAM, "s0,5\n", "0,5 sur 4")
        teacher.mark(INES, "s2\n", "2 sur 4")
        teacher.change(SAM, "quiz", "extend", until="2020-03-06T23:59", reason="Malade")
        teacher.change(OTHER_SAM, "quiz", "excuse", reason="En stage")
        teacher.change(NOE, "fiche", "override", score="1,5", reason="Oral")
        teacher.go("quiz", "Questions")
        teacher.send("form[action$='/questions']", {"points-slope": "4"})
        expect(teacher.main).to_contain_text("14 / 15 → 16 / 17")
        teacher.send("form[action$='/regrade']")

        teacher.go("quiz")
        teacher.send("form[action$='/publish']")
        teacher.go("quiz")
        teacher.send("form[action$='/export']", {"marks-to": "moodle", "marks-worksheet": sheets["quiz"]})
        for_moodle = read_table(teacher.download().read_text(encoding="utf-8-sig"))
        teacher.go("quiz")
        teacher.send("form[action$='/pack/feedback']", {"feedback-to": "moodle"})
        feedback = unzipped(teacher.download())
        teacher.go("Semestre", "Coefficients")
        weight = page.locator("tr:has([value=quiz]) [name$=weight]").get_attribute("name")
        teacher.send(fields={"scale": "20", weight: "3"})
        expect(page.locator("tr", has_text=NOE.name)).to_contain_text("14,3 / 17")
        term = json.loads(teacher.download("a[href$='to=json']").read_text())
        teacher.go("Réglages", "Sauvegarde")
        teacher.send("form[action$='/make']")
        backup = teacher.download()
    assert faults == []
    assert "Traceback" not in server.log

    in_moodle = {row["Adresse de courriel"]: float(row["Note"].replace(",", ".")) for row in for_moodle}
    assert in_moodle == pytest.approx({p.email: mark * 20 / 17 for p, mark in QUIZ_MARKS.items()}, abs=0.005)
    totals = {row["student"]: row["total"] for row in term}
    assert totals == pytest.approx({person.id: total for person, total in TOTALS.items()}, abs=0.005)
    [noes] = [html.decode() for name, html in feedback.items() if f"_{NOE.participant}_" in name]
    assert ("<b>14,3</b>" in noes, "Pas de remède" in noes) == (True, True)

    twin = by_commands(tmp_path / "twin", room, roster, archives, sheets)
    assert json.loads(twin.run("term", "--to", "json").out) == term
    twin.run("restore", backup, tmp_path / "restored")
    for name in SOURCES:
        assert twin.export(name) == room.export(name) == Classroom(tmp_path / "restored").export(name)
    assert Counter(row["status"] for row in twin.export().values()) == {"graded": 4, "excused": 1}


def by_commands(root, original, roster, archives, sheets):
    """With the same secret, so that each student has the same data."""
    root.mkdir()
    create_course(root, "fr")
    shutil.copy(original.root / ".secret", root)
    (root / "riskgrader.toml").write_text('language = "fr"\ntimezone = "Europe/Paris"\n')
    (root / "term.toml").write_text("scale = 20\n[weights]\nquiz = 3\n")
    twin = Classroom(root)
    twin.run("roster", roster)
    for name, files in SOURCES.items():
        shutil.unpack_archive(invented.archive(root.parent / "source.zip", files), root / "source" / name)
        twin.run("release", name)
        twin.run("deadline", name, "2020-03-03 23:59", "--penalty", 10)
        twin.run("collect", name, archives[name], "--worksheet", sheets[name])
    twin.run("collect", "quiz", "--give", 1, "--student", INES.id)
    for name in SOURCES:
        twin.run("grade", name)
    twin.run("rubric", "quiz", "why", "--fr", "Pas de remède", "--points", "-1")
    for person, given in {
        ANAIS: "--item=1",
        NOE: "--item=1",
        SAM: "--points=0.5",
        INES: "--points=2",
    }.items():
        twin.run("score", "quiz", person.id, "why", given)
    twin.run("extend", "quiz", SAM.id, "2020-03-06 23:59", "--reason", "Malade")
    twin.run("excuse", "quiz", OTHER_SAM.id, "--reason", "En stage")
    twin.run("override", "fiche", NOE.id, 1.5, "--reason", "Oral")
    twin.edit("source/quiz/line.py", 'points=2, solution="slope', 'points=4, solution="slope')
    twin.run("regrade", "quiz", "--apply")
    twin.run("feedback", "quiz")
    return twin
