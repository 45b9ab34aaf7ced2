"""The Moodle commands of docs/platforms.md, run as printed with an invented class."""

import json
import re
import shlex

from tests.platforms import invented
from tests.platforms.invented import ANAIS, NOE, SAM, moodle_entry, read_table, unzipped
from tests.released.frozen import guide

SHEET = "losses"
SENT = {
    ANAIS: "lundi 12 octobre 2026, 20:00",
    NOE: "mardi 13 octobre 2026, 08:00",
    SAM: "jeudi 15 octobre 2026, 08:00",
}


def students_hand_in(room):
    handed_out = unzipped(room.root / f"handout/{SHEET}/moodle-notebooks.zip")
    for person in SENT:
        (notebook,) = (file for name, file in handed_out.items() if f"_{person.participant}_" in name)
        assert json.loads(notebook) == room.notebook("release", person.id, SHEET)
    solved = {moodle_entry(person, f"{SHEET}.ipynb"): room.solved(person.id, SHEET) for person in SENT}
    invented.archive(room.root / "submissions.zip", solved)
    status = {SAM: "Remis pour évaluation - Prolongation accordée jusqu’au : vendredi 16 octobre 2026, 18:00"}
    invented.worksheet(room.root / "worksheet.csv", SENT, status=status, people=SENT)


def instructor_gives_full_marks(room):
    """In place of the marking page, which the instructor's guide's test starts."""
    for id, row in room.export(SHEET).items():
        for name, question in row["questions"].items():
            if question["outcome"] == "needs-marking":
                room.run("override", SHEET, id, question["max_score"], "--question", name, "--reason", "read")


def test_the_moodle_commands_run_as_printed(new_classroom):
    room = new_classroom()
    invented.participants(room.root / "participants.csv", SENT)
    invented.worksheet(room.root / "worksheet.csv", people=SENT)
    section = guide("today", "platforms.md").partition("\n## Moodle\n")[2].partition("\n## ")[0]
    blocks = re.findall(r"^```sh\n(.*?)^```", section, re.MULTILINE | re.DOTALL)
    for _, *arguments in map(shlex.split, "".join(blocks).splitlines()):
        if arguments[0] == "collect":
            students_hand_in(room)
        if arguments[0] == "mark":
            instructor_gives_full_marks(room)
        else:
            room.run(*arguments)

    # Noé is a day late, which costs 10% of 20. Sam has an extension in Moodle.
    rows = read_table((room.root / "marks.csv").read_text())
    assert {row["Adresse de courriel"]: float(row["Note"]) for row in rows} == {
        ANAIS.email: 20,
        NOE.email: 18,
        SAM.email: 20,
    }
    assert len(unzipped(room.root / f"handout/{SHEET}/moodle-feedback.zip")) == len(SENT)
