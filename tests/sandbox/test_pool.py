import os
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from autograder.sandbox import Job, Limits, Pool, Read, Run, SandboxError, why_unconfinable
from autograder.sandbox.host import launcher
from tests.sandbox.waiting import all_gone, until

CONFINED = why_unconfinable() is None
forking = pytest.mark.skipif(sys.platform != "linux", reason="there is a server on Linux only")
DRAW = Job((Run("import random\nx = [random.random(), str(hash('a')), list({'a', 'b', 'c'})]"), Read("x")), 7)
ENDLESS = "open('started', 'w').close()\nwhile True: pass"


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return tmp_path


def working_in(folder):
    children = psutil.Process().children(recursive=True)
    return [child for child in children if (child.as_dict(["cwd"])["cwd"] or "").startswith(str(folder))]


def test_importing_the_sandbox_is_light():
    source = (
        "import sys, autograder.sandbox.host.cluster, autograder.sandbox.host.doctor; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", source], text=True).split()
    assert not {"IPython", "scipy", "matplotlib", "numpy", "distributed"} & set(loaded)


@forking
def test_a_killed_server_costs_no_job_and_closing_leaves_nothing(pool, temporary):
    waits = "import os, time\nopen('started', 'w').close()\nwhile not os.path.exists('go'): time.sleep(0.01)"
    with Pool(1, confined=CONFINED) as own:
        future = own.submit(Job((Run(waits), *DRAW.steps), DRAW.seed))
        (first,) = until(lambda: list(temporary.glob("*/*/course/*/*/*/started")))
        processes = working_in(temporary)
        next(process for process in processes if process.ppid() == os.getpid()).kill()
        (second,) = until(lambda: [path for path in list_started(temporary) if path != first])
        (second.parent / "go").touch()
        assert future.result()[-1] == pool.submit(DRAW).result()[-1]

        running, waiting = own.submit(Job((Run(ENDLESS),))), own.submit(DRAW)
        until(lambda: list_started(temporary))
        processes += working_in(temporary)
    assert isinstance(running.exception(), SandboxError)
    assert waiting.cancelled()
    assert not list(temporary.iterdir())
    until(lambda: all_gone(processes))


def list_started(folder):
    try:
        return list(folder.glob("*/*/course/*/*/*/started"))
    except FileNotFoundError:  # the dead server's folder is being removed
        return []


@forking
def test_nothing_outlives_a_killed_grader(tmp_path):
    source = f"""from autograder.sandbox import *
Pool(1, confined={CONFINED}).submit(Job((Run({ENDLESS!r}),))).result()"""
    with subprocess.Popen(
        [sys.executable, "-c", source], env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as grader:
        until(lambda: list_started(tmp_path))
        processes = psutil.Process(grader.pid).children(recursive=True)
        grader.kill()
    assert len(processes) == 3
    until(lambda: all_gone(processes))
    assert not list(tmp_path.iterdir())


def test_a_server_that_cannot_start_is_our_failure(monkeypatch):
    monkeypatch.setattr(launcher, "_BOOT", "import absent_library")
    with Pool(2, confined=False) as pool:
        for future in [pool.submit(DRAW) for _ in range(4)]:
            with pytest.raises(SandboxError, match="absent_library"):
                future.result()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this priority")
def test_a_job_that_gives_way_has_the_lowest_priority_of_our_own_session():
    steps = (Run("import os\nprint(os.sched_getscheduler(0) == os.SCHED_IDLE, os.getsid(0))"),)
    with Pool(1, confined=False) as pool:
        for gives_way in (True, False):
            (reply,) = pool.submit(Job(steps, gives_way=gives_way)).result()
            assert reply.outputs[0]["text"] == f"{gives_way} {os.getsid(0)}\n"


def test_a_full_disk_is_our_failure_only_if_it_is_full(run, monkeypatch):
    write = "raise OSError(28, 'No space left on device')"
    assert run(write, scratch_mb=1)[0].failure.name == "OSError"
    monkeypatch.setattr("autograder.sandbox.host.pool._TRIES", 1)
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0))
    with pytest.raises(SandboxError, match="short of space"):
        run(write)


def test_without_fork_the_replies_are_the_same(pool, temporary, monkeypatch):
    steps = (Run("import h\nx = h.x\nwhile True: pass"), Run("print(x)"), *DRAW.steps)
    job = Job(steps, 7, {"h.py": b"x = 1"}, Limits(cell_seconds=0.3))
    forked = pool.submit(job).result()
    monkeypatch.setattr("autograder.sandbox.host.pool.CAN_FORK", False)
    with Pool(1, confined=False) as spawning:
        assert spawning.submit(job).result() == forked
    assert (forked[0].failure.kind, forked[1].outputs[0]["text"]) == ("timeout", "1\n")
    assert not list(temporary.iterdir())


def test_another_system_is_told_how_to_confine(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "WSL2" in why_unconfinable()
