import shutil

import pytest

from tests.classroom import Classroom


@pytest.fixture(scope="session")
def _marked(released_room, tmp_path_factory):
    room = Classroom(shutil.copytree(released_room.root, tmp_path_factory.mktemp("marked") / "course"))
    for assignment in set(room.course.assignments()) - {"quiz"}:
        shutil.rmtree(room.root / "source" / assignment)
    for id in ("s1", "s2"):
        room.submit(id, room.solved(id), at="2020-03-10 10:00:00 UTC")
    room.run("grade", "quiz")
    room.run("override", "quiz", "s1", "12", "--reason", "oral")
    return room


@pytest.fixture
def marked(_marked, tmp_path):
    """`quiz` alone, out of 15. s1 has 12, s2's written answer waits for a person, and s3 and s4 sent nothing."""
    return Classroom(shutil.copytree(_marked.root, tmp_path / "course"))
