"""Teams in Moodle's and Canvas's group assignments, in the exchange and on Gradescope."""

import json
import os
import shutil
from unittest.mock import patch

import pytest

from autograder.platforms.exchange.folders import hand_out
from tests.platforms.invented import (
    ANAIS,
    CLASS,
    INES,
    NOE,
    OTHER_SAM,
    SAM,
    archive,
    canvas_gradebook,
    moodle_entry,
    read_table,
    unzipped,
    worksheet,
)
from tests.sharing.teams import TEAMS, A, B, field, team_roster

GROUPS = TEAMS | {NOE: "Équipe A", INES: "Default group"}
SENT = dict.fromkeys(CLASS, "Tuesday, 10 March 2020, 10:00 AM")


def group_worksheet(room, groups=GROUPS):
    return worksheet(room.root / "sheet.csv", SENT, language="en", columns={"Group": groups})


def group_archive(room):
    """Each group's number is that of a participant in the other."""
    entries = {
        f"Équipe A_{SAM.participant}_assignsubmission_file/quiz.ipynb": room.solved(ANAIS.id, why=""),
        f"Team B_{ANAIS.participant}_assignsubmission_file/quiz.ipynb": room.solved(
            SAM.id, why="", middle=""
        ),
        "Default group_assignsubmission_file/quiz.ipynb": room.solved(INES.id, why="", fit_line=""),
    }
    return archive(room.root / "groups.zip", entries)


def senders(room):
    return room.course.students_in("submitted", "quiz")


def test_a_term_in_a_moodle_group_assignment(teams):
    sheet = group_worksheet(teams)
    teams.run("deadline", "quiz", "2020-03-11")
    teams.run("collect", "quiz", group_archive(teams), "--worksheet", sheet)
    teams.run("grade", "quiz")
    assert field(teams, "score") == [11, 11, 10, 10, 8]
    assert set(field(teams, "submitted")) == {"2020-03-10T09:00:00+00:00"}
    assert "newer than" not in teams.run("status", "quiz").out
    teams.run("override", "quiz", ANAIS.id, 4.5, "--reason", "private")
    rows = read_table(teams.run("export", "quiz", "--to", "moodle", "--worksheet", sheet).out)
    assert [row["Grade"] for row in rows] == ["6.00", "14.67", "13.33", "13.33", "10.67"]

    teams.run("feedback", "quiz")
    out = teams.run("handout", "quiz", "--to", "moodle", "--feedback").out
    assert f"their group is unknown: {INES.id}" in out
    assert f"not the mark of {ANAIS.id}" in out
    zip = teams.root / "handout/quiz/moodle-feedback.zip"
    of_a = f"Équipe A_{SAM.participant}_assignsubmission_file_quiz.html"
    of_b = f"Team B_{ANAIS.participant}_assignsubmission_file_quiz.html"
    pages = unzipped(zip)
    assert pages.keys() == {of_a, of_b}
    assert b"<b>11</b>" in pages[of_a]
    assert b"<b>4.5</b>" not in pages[of_a]
    assert "replaced" not in teams.run("deadline", "quiz").out
    teams.run("override", "quiz", A, 12, "--reason", "appeal")
    teams.run("extend", "quiz", SAM.id, "2999-01-01")
    ((name, page),) = unzipped(zip).items()
    assert (name, b"<b>12</b>" in page) == (of_a, True)
    assert field(teams, "score")[:2] == [4.5, 12]


def test_without_a_worksheet_groups_are_known_by_name_and_never_by_number(teams):
    teams.run("handout", "quiz", "--to", "moodle", "--worksheet", worksheet(teams.root / "individual.csv"))
    assert "Default group" in teams.run("collect", "quiz", group_archive(teams)).out
    assert senders(teams) == [A, B]
    assert ANAIS.name in str(teams.notebook("submitted", A))
    teams.run("collect", "quiz", "--rematch", "--worksheet", group_worksheet(teams))
    assert senders(teams) == [INES.id, A, B]


def test_a_group_that_is_not_a_team_gives_and_gets_nothing(teams):
    teams.run("roster", team_roster(teams, TEAMS, moodle_group_id={ANAIS: "7", SAM: "8"}))
    sheet = group_worksheet(teams, GROUPS | {INES: "Team_B"})
    assert "not in their team" in teams.run("handout", "quiz", "--to", "moodle", "--worksheet", sheet).out
    packed = unzipped(teams.root / "handout/quiz/moodle-notebooks.zip")
    assert {name: json.loads(content) for name, content in packed.items()} == {
        "Équipe A_7_assignsubmission_file_quiz.ipynb": teams.notebook("release", NOE.id)
    }
    assert f"could be from {INES.id} or {B}" in teams.run("collect", "quiz", group_archive(teams)).out
    assert senders(teams) == [A]


def test_in_an_individual_moodle_assignment_the_members_last_work_counts(teams):
    times = {ANAIS: "Tuesday, 10 March 2020, 11:00 AM", NOE: SENT[NOE]}
    entries = {moodle_entry(p): teams.solved(p.id, why=p.login) for p in times}
    sheet = worksheet(teams.root / "sheet.csv", times, language="en")
    out = teams.run("collect", "quiz", archive(teams.root / "sent.zip", entries), "--worksheet", sheet).out
    assert ANAIS.login in str(teams.notebook("submitted", A))
    assert "held" not in out
    assert "newer than" not in out


def test_canvas_labels_a_groups_work_with_any_name_and_one_members_id(teams):
    teams.run("roster", canvas_gradebook(teams.root / "canvas.csv"))
    entries = {
        f"projectgroup1_{NOE.canvas}_901_quiz.ipynb": teams.solved(NOE.id),
        f"teamb_{OTHER_SAM.canvas}_902_quiz.ipynb": teams.solved(SAM.id),
        f"equipea_{INES.canvas}_903_quiz.ipynb": teams.solved(INES.id),
    }
    out = teams.run("collect", "quiz", archive(teams.root / "sent.zip", entries)).out
    assert senders(teams) == [A, B]
    assert f"could be from {INES.id} or {A}" in out


def test_gradescope_grades_any_member_on_the_teams_data(teams):
    teams.run("handout", "quiz", "--to", "gradescope", "--output", teams.root / "bundle.zip")
    packed = unzipped(teams.root / "bundle.zip")
    (manifest,) = (
        json.loads(content) for name, content in packed.items() if "/" not in name and ".json" in name
    )
    assert [manifest["students"][person.email] for person in CLASS] == [A, A, B, B, INES.id]
    assert f"course/variants/{A}/quiz/variant.json" in packed


@pytest.mark.skipif(not shutil.which("setfacl"), reason="the exchange needs setfacl: `apt install acl`")
def test_in_the_exchange_a_member_who_sent_nothing_gets_the_page_too(teams, tmp_path):
    with (teams.root / "nbgrader_config.py").open("a") as config:
        config.write(
            f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\nc.ExchangeCollect.check_owner = False\n"
        )
    home, members = tmp_path / "exchange" / teams.course.course_id, [ANAIS.id, NOE.id]
    # tests/bridge/test_exchange.py has real accounts.
    with patch("pwd.getpwnam", return_value=type("Account", (), {"pw_uid": os.getuid()})):
        hand_out(teams.course, "quiz", members, feedback=False)
        sent = home / "inbound" / f"{NOE.id}+quiz+2020-03-10 12:00:00.000000 UTC+x"
        sent.mkdir()
        (sent / "quiz.ipynb").write_text(json.dumps(teams.solved(NOE.id, why="")))
        (sent / "timestamp.txt").write_text("2020-03-10 12:00:00.000000 UTC")
        (sent / "submission_secret.txt").write_text("invented")
        for command in ("collect", "grade", "feedback"):
            teams.run(command, "quiz")
        (note,) = hand_out(teams.course, "quiz", members, feedback=True)
        assert note.startswith(f"{ANAIS.id}: a teammate handed in")
        (of_noe,), of_anais = (
            (home / "feedback").iterdir(),
            home / f"personal/{ANAIS.id}/quiz/quiz-feedback.html",
        )
        assert all("<b>11</b>" in page.read_text() for page in (of_noe, of_anais))
        teams.run("deadline", "quiz", "2999-01-01")
        assert not of_anais.exists()
