import subprocess
import sys

import pytest

from autograder.cli.app import TOUR
from tests.classroom import Classroom
from tests.command_reference import HOW_TO_WRITE, PAGE, command_reference

HEAVY = ("numpy", "scipy", "matplotlib", "nbgrader", "nbformat", "sqlalchemy", "IPython", "jinja2")


@pytest.mark.parametrize(
    ("arguments", "status"), [(["--help"], 0), (["grade"], 2), (["export", "x", "--to", "pdf"], 2)]
)
def test_help_and_usage_errors_import_nothing_heavy(arguments, status):
    command = [sys.executable, "-X", "importtime", "-m", "autograder", *arguments]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert ran.returncode == status
    assert "typer" in imported
    assert imported.isdisjoint(HEAVY)


def test_help_is_a_tour_of_every_command(tmp_path):
    text = Classroom(tmp_path).run("--help").out
    position = 0
    for stage, commands in TOUR.items():
        for word in (stage, *(f" {command}  " for command in commands)):
            position = text.index(word, position)


def test_the_command_reference_is_current():
    is_current = PAGE.read_text(encoding="utf-8") == command_reference()
    assert is_current, f"{PAGE} is out of date. Write it again with `{HOW_TO_WRITE}`."


def test_outside_a_course_nothing_is_written(tmp_path):
    assert f"{tmp_path} is not a course folder" in Classroom(tmp_path).run("grade", "losses", status=1).err
    assert list(tmp_path.iterdir()) == []


def test_a_new_course_keeps_its_secret_and_its_students_out_of_git(room):
    subprocess.run(["git", "init", "-q"], cwd=room.root, check=True)
    listed = subprocess.check_output(["git", "status", "--porcelain"], cwd=room.root, text=True).split()[1::2]
    assert listed == [".bundled.json", ".gitignore", "nbgrader_config.py", "riskgrader.toml", "source/"]
    assert (room.root / ".secret").stat().st_mode & 0o077 == 0


def test_doctor_tries_each_protection(room):
    rows = room.run("doctor").out.splitlines()[2:]
    assert len(rows) >= 8
    assert all(" yes " in row for row in rows)
