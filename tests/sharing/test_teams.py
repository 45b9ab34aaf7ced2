"""`teams = true`: one notebook, one submission and one mark for each team."""

import random
import re
from dataclasses import replace

from nbgrader.api import Gradebook

from autograder.gradebook.database import transaction
from autograder.gradebook.students import read_students
from autograder.model.team import team_id
from tests.platforms.invented import ANAIS, CLASS, INES, NOE, OTHER_SAM, SAM, archive, tree
from tests.sharing.teams import TEAMS, A, B, data_of, field, team_roster

LATECOMER = replace(INES, id="31006", first="Lou", last="Tardif", login="ltardif")
ANOTHER = replace(INES, id="31007", first="Eli", last="Après", login="eapres")


def test_teammates_get_the_same_notebook_and_nobody_else_does(teams):
    assert teams.notebook("release", ANAIS.id) == teams.notebook("release", NOE.id)
    assert teams.notebook("solutions", SAM.id) == teams.notebook("solutions", OTHER_SAM.id)
    assert len({data_of(teams, person) for person in CLASS}) == 3
    heading = teams.notebook("release", NOE.id)["cells"][0]["source"]
    assert all(name in heading for name in ("Équipe A", ANAIS.name, NOE.name))
    assert list(teams.export()) == [person.id for person in CLASS]
    assert field(teams, "team") == ["Équipe A", "Équipe A", "Team_B", "Team_B", None]
    assert "team~" not in teams.run("roster").out


def test_the_mark_is_the_teams_and_decisions_are_personal(graded):
    assert field(graded, "auto_score") == [10, 10, 11, 11, None]
    with Gradebook(graded.course.db_url) as book:  # as the formgrader does
        assert sorted(row["student"] for row in book.notebook_submission_dicts("quiz", "quiz")) == [A, B]
        book.find_grade("why", "quiz", "quiz", A).manual_score = 3
        book.db.commit()
    # Two days cost 20% of 15 points.
    assert field(graded, "score") == [13, 13, 8, 8, None]
    graded.run("override", "quiz", ANAIS.id, 1, "--question", "middle", "--reason", "appeal")
    graded.run("override", "quiz", NOE.id, 5, "--reason", "did little")
    assert "extend quiz team~team-b" in graded.run("extend", "quiz", SAM.id, "2020-03-13").out
    assert field(graded, "score") == [14, 5, 11, 8, None]
    assert f"lateness costs {OTHER_SAM.id} more" in graded.run("status", "quiz").out
    graded.run("extend", "quiz", B, "2020-03-11 18:00")
    graded.run("excuse", "quiz", ANAIS.id, "--reason", "ill")
    assert field(graded, "score") == [None, 5, 11, 9.5, None]
    history = graded.run("history", "quiz", NOE.id).out
    assert all(reason in history for reason in ("appeal", "did little", "as on the roster at release"))
    assert not re.search(r"\bill\b", history)
    assert f"Team: Team_B ({B})" in graded.run("show", "quiz", OTHER_SAM.id).out


def test_feedback_waits_for_the_teams_last_deadline(graded):
    def with_page():
        return graded.course.students_in("feedback", "quiz")

    def page(person):
        return graded.root / "feedback" / person.id / "quiz/quiz.html"

    graded.run("extend", "quiz", ANAIS.id, "2999-01-01")
    graded.run("feedback", "quiz")
    assert with_page() == [SAM.id, OTHER_SAM.id]
    graded.run("extend", "quiz", ANAIS.id, "none")
    graded.run("feedback", "quiz", "--solutions")
    assert all("middle = 0" in re.sub("<.*?>", "", page(person).read_text()) for person in (ANAIS, NOE))
    assert "The worked slope" in page(ANAIS).read_text()
    graded.run("extend", "quiz", SAM.id, "2999-01-01")
    assert not page(OTHER_SAM).exists()
    # Anaïs had sent nothing herself, but has read the team's feedback.
    sent = archive(graded.root / "late.zip", {f"{ANAIS.id}.ipynb": graded.solved(ANAIS.id)})
    assert "after their feedback" in graded.run("collect", "quiz", sent).out
    assert field(graded, "auto_score")[:2] == [10, 10]


def test_a_teammates_later_work_replaces_the_teams_and_can_be_undone(graded):
    before = tree(graded.root / "submitted" / NOE.id)
    graded.run("override", "quiz", NOE.id, 3, "--question", "why", "--reason", "marked")
    sent = archive(graded.root / "sent.zip", {"quiz.ipynb": graded.solved(ANAIS.id, why="Reused.")})
    graded.run("collect", "quiz", sent, "--student", ANAIS.id, "--at", "2020-03-10 17:00")
    assert field(graded, "status")[:2] == ["not-graded"] * 2
    graded.run("grade", "quiz", "--student", NOE.id)
    assert field(graded, "score")[:2] == [14, 14]
    listed = graded.run("collect", "quiz", "--list", "--student", NOE.id).out
    assert all(f"{person.id}, in " in listed for person in (NOE, ANAIS))
    graded.run("collect", "quiz", "--undo")
    assert field(graded, "score")[:2] == [13, 13]
    assert tree(graded.root / "submitted" / NOE.id) == before


def test_two_members_works_with_no_order_wait_for_a_person(teams):
    right, slipped = teams.solved(ANAIS.id), teams.solved(NOE.id, middle="middle = 0")
    same = teams.solved(SAM.id)
    entries = {ANAIS: right, NOE: slipped, SAM: same, OTHER_SAM: same}
    sent = archive(teams.root / "sent.zip", {f"{p.id}.ipynb": notebook for p, notebook in entries.items()})
    out = teams.run("collect", "quiz", sent).out
    assert f"{A}: attempt 2 is held, as a teammate sent other work" in out
    assert f"{B}: attempt" not in out
    teams.run("collect", "quiz", "--student", ANAIS.id, "--attempt", 2)
    assert "middle = 0" in str(teams.notebook("submitted", A))


def test_work_put_by_hand_is_never_taken_for_missing(teams):
    teams.run("deadline", "quiz", "2020-03-10")
    teams.submit(NOE.id, teams.solved(NOE.id))
    out = teams.run("export", "quiz", "--to", "csv", "--missing", "zero")
    assert f"Zero for handing in nothing: {SAM.id}, {OTHER_SAM.id}, {INES.id}" in out.err
    assert field(teams, "status")[:2] == ["not-graded"] * 2


def test_a_later_roster_moves_no_mark_and_a_latecomer_earns_none(graded):
    before = field(graded, "auto_score"), [data_of(graded, person) for person in CLASS]
    later = TEAMS | {NOE: "Team_B", INES: "Équipe A", SAM: "none", LATECOMER: "Team_B", ANOTHER: "C"}
    graded.run("roster", team_roster(graded, later))
    assert f"{NOE.id}, {SAM.id}, {INES.id}, {LATECOMER.id}" in graded.run("release", "quiz").out
    assert "Not moved" in graded.run("team", "quiz", "--from-roster").out
    assert (field(graded, "auto_score"), [data_of(graded, person) for person in CLASS]) == before
    rows = graded.export()
    assert (rows[LATECOMER.id]["status"], rows[LATECOMER.id].get("team")) == ("not-submitted", None)
    assert rows[ANOTHER.id]["team"] == "C"


def test_teams_follow_the_roster_on_request_until_work_comes(teams):
    teams.run("roster", team_roster(teams, TEAMS | {NOE: "-", INES: "Team_B", LATECOMER: "Équipe A"}))
    teams.run("release", "quiz", "--student", LATECOMER.id)
    assert data_of(teams, LATECOMER) == data_of(teams, ANAIS) == data_of(teams, NOE)
    teams.run("team", "quiz", "--from-roster")
    assert field(teams, "team") == ["Équipe A", None, "Team_B", "Team_B", "Team_B"]
    assert data_of(teams, INES) == data_of(teams, SAM)
    assert data_of(teams, NOE) != data_of(teams, ANAIS)
    assert NOE.name not in teams.notebook("release", ANAIS.id)["cells"][0]["source"]


def test_a_moved_student_takes_the_new_teams_mark_and_leaves_their_work(graded):
    old = archive(graded.root / "old.zip", {f"{NOE.id}.ipynb": graded.notebook("submitted", NOE.id)})
    assert "has a team" in graded.run("team", "quiz", NOE.id, "Taem B", status=1).err
    graded.run("team", "quiz", NOE.id, "team b", "--reason", "wrong line")
    graded.run("team", "quiz", SAM.id, "none")
    graded.run("collect", "quiz", old)
    graded.run("grade", "quiz")
    assert field(graded, "auto_score") == [10, 11, None, 11, None]
    assert field(graded, "status")[2] == "not-submitted"
    assert len(list((graded.root / "attempts" / B / "quiz").iterdir())) == 1


def test_teammates_do_not_copy_but_teams_can_and_the_report_counts_each_once(graded):
    graded.submit(INES.id, graded.solved(ANAIS.id))
    assert f"{INES.id}: flag: the notebook carries the data of {A}" in graded.run("grade", "quiz").out
    graded.run("report", "quiz")
    text = " ".join(re.sub("<.*?>", " ", (graded.root / "reports/quiz.html").read_text()).split())
    assert " 3 of 3 " in text
    assert re.findall(r"data that only (\S+) was given", text) == [A]


def test_the_roster_keeps_groups_and_teams(empty):
    roster = team_roster(empty, {ANAIS: "7.0", NOE: "N/A"}, Groupe={ANAIS: "TD 1", NOE: "TD 2"})
    roster.write_bytes(roster.read_bytes() + b",,,,Team Z,\r\n")
    empty.run("roster", roster)
    empty.run("roster", team_roster(empty, {ANAIS: "", NOE: ""}))
    with transaction(empty.course) as db:
        kept = [(student.group, student.team) for student in read_students(db).values()]
    assert kept == [("TD 1", "7"), ("TD 2", "")]


def test_any_name_gives_a_safe_id_of_its_own():
    rng, letters = random.Random(5), "ab1/.+*<'\\中🎲"
    names = {"".join(rng.choices(letters, k=rng.choice([1, 2, 3, 90]))) for _ in range(500)}
    ids = {team_id(name) for name in names}
    assert len(ids) == len(names)
    assert all(re.fullmatch(r"team~[a-z0-9.-]{1,60}", id) for id in ids)
