import shutil

import pytest

from tests.classroom import Classroom
from tests.platforms.invented import simple_roster


@pytest.fixture(scope="session")
def _empty(new_classroom):
    room = new_classroom()
    for assignment in set(room.course.assignments()) - {"quiz"}:
        shutil.rmtree(room.root / "source" / assignment)
    (room.root / "source" / "other").mkdir()
    return room


@pytest.fixture
def empty(_empty, tmp_path):
    """A course in Paris time with `quiz`, and no student."""
    return Classroom(shutil.copytree(_empty.root, tmp_path / "course"))


@pytest.fixture
def enrolled(empty, tmp_path):
    """The same, with the invented class known by id, name and email."""
    empty.run("roster", simple_roster(tmp_path / "class.csv"))
    return empty


@pytest.fixture(scope="session")
def _released_class(_empty, tmp_path_factory):
    room = Classroom(shutil.copytree(_empty.root, tmp_path_factory.mktemp("released") / "course"))
    room.run("roster", simple_roster(room.root / "class.csv"))
    room.run("release", "quiz")
    return room


@pytest.fixture(scope="module")
def released_copy(_released_class, tmp_path_factory):
    """Makes courses with `quiz` released to the invented class."""
    return lambda: Classroom(
        shutil.copytree(_released_class.root, tmp_path_factory.mktemp("copy") / "course")
    )
