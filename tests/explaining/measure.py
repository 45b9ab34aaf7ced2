"""Grade and explain a file of slips, to read beside their true causes: `python -m tests.explaining.measure FILE`.

For each bundled assignment, the file has `right`, a full solution, and `cases`, which each replace one answer.
An answer that `right` lacks is the worked solution's. With `"kernel": "r"`, the students get the R edition.
"""

import json
import sys
import tempfile
from pathlib import Path

from autograder.services.new_course import create_course
from tests.classroom import Classroom


def explained(room, assignment, sheet):
    """Each case with its exported answer and the other answers that lost points. Each has data of its own."""
    room.enrol(*(students := [f"{assignment}-{number}" for number in range(len(sheet["cases"]))]))
    named = (word for student in students for word in ("--student", student))
    room.run("release", assignment, "--kernel", sheet.get("kernel", "python"), *named)
    asked = {node.get("id") for node in room.notebook("release", students[0], assignment)["cells"]}
    cases = {
        student: case
        for student, case in zip(students, sheet["cases"], strict=True)
        if case["question"] in asked
    }
    right = {name: code for name, code in sheet.get("right", {}).items() if name in asked}
    for student, case in cases.items():
        room.submit(
            student, room.solved(student, assignment, **right | {case["question"]: case["code"]}), assignment
        )
    for command in ("grade", "close", "feedback"):
        room.run(command, assignment)
    marks = room.export(assignment)
    for student, case in cases.items():
        answers = dict(marks[student]["questions"])
        own = answers.pop(case["question"])
        also = [
            name for name in right if name in answers and answers[name]["score"] != answers[name]["max_score"]
        ]
        yield case | {"student": student, "answer": own, "also_lost": also}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        room = Classroom(create_course(Path(folder) / "course", "en").root)
        for assignment, sheet in json.loads(Path(sys.argv[1]).read_text()).items():
            for row in explained(room, assignment, sheet):
                print(json.dumps(row), flush=True)
