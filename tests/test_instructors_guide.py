"""The instructor's guide, today's and the released one, followed to the letter with an invented class."""

import csv
import json
import re
import shlex
import zipfile

import pytest

from tests.classroom import Classroom
from tests.released.frozen import DOCS, guide
from tests.thorough import sample

ASSIGNMENT = "least-squares"


def students_hand_in(room):
    with zipfile.ZipFile(room.root.parent / "submissions.zip", "w") as archive:
        for student in ("s001", "s002"):
            notebook = room.solved(student, ASSIGNMENT, slope="slope = np.polyfit(salary, gpa, 1)[0]")
            archive.writestr(f"{student}/{ASSIGNMENT}.ipynb", json.dumps(notebook))


def instructor_marks(room, arguments):
    with room.start("autograder", *arguments, "--no-browser") as server:
        assert any("Sign in at http://127.0.0.1" in line for line in server.stdout)
        server.terminate()
    for student in ("s001", "s002"):
        room.run("override", ASSIGNMENT, student, "2", "--question", "which_model", "--reason", "marked")


@pytest.mark.parametrize("docs", sample(["today"], of=DOCS))
def test_every_command_of_the_guide_works(tmp_path, docs):
    roster = [
        "id,first_name,last_name,email,group",
        *(f"s00{n},Invented,No{n},s00{n}@example.edu,A" for n in (1, 2, 3)),
    ]
    (tmp_path / "class.csv").write_text("\n".join(roster))
    blocks = re.findall(r"^```sh\n(.*?)^```", guide(docs, "instructors.md"), re.MULTILINE | re.DOTALL)
    room = Classroom(tmp_path)
    for line in "".join(blocks).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "cd":
            room = Classroom(room.root / arguments[0])
        elif arguments[0] == "mark":
            instructor_marks(room, arguments)
        else:
            if arguments[0] == "collect":
                students_hand_in(room)
            room.run(*arguments)

    # The swapped slope keeps a quarter of its 2 points.
    with (room.root / "marks.csv").open(encoding="utf-8-sig") as sheet:
        assert [float(row["score"]) for row in csv.DictReader(sheet)] == [18.5, 18.5, 0]
    final = [(row["status"], row["score"]) for row in room.export(ASSIGNMENT).values()]
    assert final == [("graded", 20), ("graded", 17), ("excused", None)]
    page = (room.root / f"feedback/s001/{ASSIGNMENT}/{ASSIGNMENT}.html").read_text()
    assert '<html lang="fr">' in page
    assert f"{ASSIGNMENT}-practice.ipynb" in page
