"""The exchange, between an instructor and students who have Unix accounts of their own."""

import json
import os
import pwd
import secrets
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from autograder.model.errors import Problem
from autograder.platforms.exchange.folders import hand_out, inbound
from tests.bridge.stock import nbgrader
from tests.classroom import REPOSITORY, Classroom
from tests.shortcuts import HIDDEN_MODULES
from tests.thorough import THOROUGH

pytestmark = [
    pytest.mark.skipif(os.getuid() != 0, reason="only root can create accounts: run the tests as root"),
    pytest.mark.skipif(not shutil.which("setfacl"), reason="the exchange needs setfacl: `apt install acl`"),
]


@dataclass
class Account:
    name: str
    hub: Path

    @property
    def home(self):
        return self.hub / self.name

    def run(self, *command, **environment):
        login = {"user": self.name, "group": pwd.getpwnam(self.name).pw_gid, "extra_groups": []}
        environment |= {"HOME": str(self.home), "PATH": os.defpath}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run(command, cwd=self.home, env=environment, **login, **pipes)

    def nbgrader(self, *commands):
        """With nbgrader and the students' wheel, and no riskgrader. One process, since each costs seconds."""
        script = """
import importlib.util, multiprocessing, sys
from nbgrader.apps.nbgraderapp import main
assert not importlib.util.find_spec("reference")
for command in sys.argv[1:]:
    sys.argv = ["nbgrader", *command.split()]
    (process := multiprocessing.get_context("fork").Process(target=main)).start()
    process.join()
"""
        site = self.hub / "site"
        (shipped,) = site.glob("*.data/data/etc/jupyter")
        paths = {
            "PYTHONPATH": f"{site}{os.pathsep}{sysconfig.get_path('purelib')}",
            "JUPYTER_CONFIG_PATH": f"{shipped}{os.pathsep}{self.hub}",
        }
        # The venv's own interpreter may lie in a folder that only root can enter.
        for python in (sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)):
            if self.run("env", python, "-S", "-c", "import rpds, traitlets", **paths).returncode == 0:
                ran = self.run(python, "-S", "-c", script, *commands, **paths)
                assert ran.returncode == 0, ran.stdout
                return ran.stdout
        return pytest.skip("no other account can read this environment")

    def readable(self, path):
        return self.run("test", "-r", path).returncode == 0


@pytest.fixture(scope="module")
def hub():
    """Not under tmp_path, which other accounts cannot enter."""
    with tempfile.TemporaryDirectory() as folder:
        hub = Path(folder)
        hub.chmod(0o755)
        (wheel,) = WheelBuilder(str(REPOSITORY / "exchange")).build(directory=folder, versions=["standard"])
        shutil.unpack_archive(wheel, hub / "site", "zip")
        if not THOROUGH:
            shutil.copytree(HIDDEN_MODULES, hub / "site", dirs_exist_ok=True)
        (hub / "nbgrader_config.py").write_text(f"c.Exchange.root = {str(hub / 'exchange')!r}\n")
        yield hub


@pytest.fixture(scope="module")
def accounts(hub):
    made = []
    try:
        for name in (f"invented-{secrets.token_hex(4)}" for _ in range(2)):
            # One group for all, as on many servers.
            subprocess.run(["useradd", "--no-user-group", "--no-log-init", "-M", name], check=True)
            made.append(Account(name, hub))
            made[-1].home.mkdir(0o700)
            shutil.chown(made[-1].home, name)
        yield made
    finally:
        for account in made:
            subprocess.run(["userdel", account.name], check=True)


@pytest.fixture(scope="module")
def room(released_room, hub, accounts, tmp_path_factory):
    room = Classroom(shutil.copytree(released_room.root, tmp_path_factory.mktemp("hub") / "course"))
    with (room.root / "nbgrader_config.py").open("a") as config:
        config.write((hub / "nbgrader_config.py").read_text())
    room.enrol(*(account.name for account in accounts))
    room.run("release", "quiz", *(f"--student={account.name}" for account in accounts))
    return room


@pytest.fixture(autouse=True)
def _empty_exchange(hub):
    shutil.rmtree(hub / "exchange", ignore_errors=True)


def test_the_students_wheel_holds_one_module_and_its_setting(hub):
    names = zipfile.ZipFile(next(hub.glob("*.whl"))).namelist()
    assert sorted(Path(name).name for name in names if ".dist-info" not in name) == [
        "nbgrader_config.json",
        "riskgrader_exchange.py",
    ]


def test_each_student_fetches_submits_and_gets_feedback_on_their_own_notebook(room, hub, accounts):
    first, second = accounts
    assert "s1: left out" in nbgrader(room, "release_assignment", "quiz")
    fetch, submit = (f"{command} quiz --course course" for command in ("fetch_assignment", "submit"))
    assert "course quiz" in first.nbgrader("list", fetch)
    # Naming a classmate changes nothing, and neither does knowing where their file is.
    second.nbgrader(f"{fetch} --student {first.name}", submit)
    for account, other in (accounts, accounts[::-1]):
        assert [path.name for path in (account.home / "quiz").iterdir()] == ["quiz.ipynb"]
        fetched = json.loads((account.home / "quiz/quiz.ipynb").read_text())
        assert fetched == room.notebook("release", account.name) != room.notebook("release", other.name)
        personal = hub / "exchange/course/personal" / account.name / "quiz/quiz.ipynb"
        assert account.readable(personal)
        assert not other.readable(personal)
    assert "gpa" not in (hub / "exchange/course/outbound/quiz/quiz.ipynb").read_text()

    (first.home / "quiz/quiz.ipynb").write_text(json.dumps(room.solved(first.name, why="Used twice.")))
    (first.home / "quiz/helper.py").write_text("")
    assert "missing" not in first.nbgrader(submit)
    assert "2 new" in nbgrader(room, "collect", "quiz")
    assert (room.root / "submitted" / first.name / "quiz/helper.py").exists()
    room.run("grade", "quiz")
    assert [room.export()[account.name]["auto_score"] for account in accounts] == [11, 0]

    room.run("feedback", "quiz")
    room.run("deadline", "quiz", "2000-01-01")
    (room.root / "feedback" / first.name / "quiz/quiz.html").unlink()
    assert "no page for their present mark" in hand_out(room.course, "quiz", [first.name], True)[0]
    room.run("feedback", "quiz")
    room.run("extend", "quiz", second.name, "2999-01-01")
    assert f"{second.name}: held back" in nbgrader(room, "release_feedback", "quiz")
    (page,) = (hub / "exchange/course/feedback").iterdir()
    assert not second.readable(page)
    assert "feedback already fetched" in first.nbgrader(
        "fetch_feedback quiz --course course", "list --cached"
    )
    (fetched,) = first.home.glob("quiz/feedback/*/quiz.html")
    assert fetched.read_bytes() == (room.root / "feedback" / first.name / "quiz/quiz.html").read_bytes()

    room.run("override", "quiz", first.name, "12.25", "--reason", "appeal")
    assert "<b>12.25</b>" in page.read_text()
    assert first.readable(page)
    assert not second.readable(page)
    room.run("extend", "quiz", first.name, "2999-01-01")
    assert not page.exists()
    room.run("extend", "quiz", first.name, "none")
    room.run("feedback", "quiz")
    assert first.readable(page)
    assert not second.readable(page)


def test_forged_folders_are_rejected_and_backdated_ones_dated_again(room, hub, accounts):
    first, second = accounts
    room.run("handout", "quiz", "--to", "exchange", "--student", first.name)
    box, start = hub / "exchange/course/inbound", datetime.now(UTC).replace(microsecond=0)
    now = f"{start:%Y-%m-%d %H:%M:%S} UTC"
    made = {
        "honest": (first, now),
        "backdated": (first, "2001-01-01 00:00:00 UTC"),
        "forged": (second, now),
        "unfinished": (first, now),
    }
    for tag, (author, when) in made.items():
        folder = box / f"{first.name}+quiz+{when}+{tag}"
        author.run("mkdir", folder)
        author.run("touch", folder / ("quiz.ipynb" if tag == "unfinished" else "timestamp.txt"))
    first.run(
        "ln", "-s", room.course.folder("solutions", first.name, "quiz"), box / f"{first.name}+quiz+{now}+link"
    )
    first.run("mkdir", box / f"{first.name}+other+{now}+elsewhere")

    attempts, notes = inbound(room.course, "quiz")
    times = {attempt.folder.name.rpartition("+")[2]: attempt.timestamp for attempt in attempts}
    assert times.pop("honest") == start
    assert times.pop("backdated").year == start.year
    assert not times
    said = (
        "+backdated: dated",
        "+forged: rejected, as its owner",
        "+link: rejected",
        "+unfinished: rejected",
    )
    assert all(words in note for words, note in zip(said, notes, strict=True))


def test_nothing_is_handed_out_where_it_could_not_be_kept_private(room, hub, accounts):
    with pytest.raises(Problem, match="No student has an account"):
        hand_out(room.course, "quiz", ["s1", "s2"], feedback=False)
    with pytest.raises(Problem, match="nothing came through the exchange"):
        inbound(room.course, "quiz")
    (hub / "exchange").mkdir()
    (hub / "exchange").chmod(0o777)
    accounts[1].run("mkdir", hub / "exchange/course")
    with pytest.raises(Problem, match="belongs to someone else"):
        hand_out(room.course, "quiz", [accounts[0].name], feedback=False)
    assert not list((hub / "exchange/course").iterdir())
