import shutil

import pytest

from tests.classroom import Classroom
from tests.sharing.teams import TEAMS, team_roster


@pytest.fixture(scope="session")
def _in_teams(_empty, tmp_path_factory):
    room = Classroom(shutil.copytree(_empty.root, tmp_path_factory.mktemp("teams") / "course"))
    room.edit("source/quiz/assignment.toml", "exercises =", "teams = true\nexercises =")
    room.run("roster", team_roster(room, TEAMS))
    room.run("release", "quiz")
    return room


@pytest.fixture
def teams(_in_teams, tmp_path):
    """`quiz`, released to Équipe A (Anaïs, Noé), Team_B (both Sams), and Inès, who works alone."""
    return Classroom(shutil.copytree(_in_teams.root, tmp_path / "course"))


@pytest.fixture(scope="session")
def _graded_teams(_in_teams, tmp_path_factory):
    room = Classroom(shutil.copytree(_in_teams.root, tmp_path_factory.mktemp("graded") / "course"))
    room.run("deadline", "quiz", "2020-03-10 18:00", "--penalty", 10)
    room.submit(
        "31002", room.solved("31002", middle="middle = 0", why="Reused."), at="2020-03-10 12:00:00 UTC"
    )
    room.submit("31003", room.solved("31003", why=""), at="2020-03-12 12:00:00 UTC")
    room.run("grade", "quiz")
    return room


@pytest.fixture
def graded(_graded_teams, tmp_path):
    """Noé sent 10 automatic points and a written answer on time, and Sam 11 and none, two days late."""
    return Classroom(shutil.copytree(_graded_teams.root, tmp_path / "course"))
