"""The life of the process that runs one job: read it, give up all powers, run it, exit."""

import faulthandler
import os
import pickle
import signal
import sys
import tempfile
import traceback
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

from autograder.model.limits import Limits
from autograder.model.plain_data import Expression
from autograder.sandbox import wire
from autograder.sandbox.guest.confinement import Confinement
from autograder.sandbox.guest.interpreter import Interpreter
from autograder.sandbox.protocol import Job, Read, Run

if sys.platform == "linux":
    import resource

_OPEN_FILES = 256
_JOB_CLASSES = {kind.__name__: kind for kind in (Job, Run, Read, Limits, Expression)}


class JobReader(pickle.Unpickler):
    """Jobs are pickled by the grader. Nothing is ever unpickled the other way."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("autograder."):  # which can no longer be imported
            return _JOB_CLASSES[name]
        return super().find_class(module, name)


def run_job(
    interpreter: Interpreter, jobs: int, replies: int, folder: Path, confinement: Confinement | None
) -> NoReturn:
    """`jobs` and `replies` are file descriptors that lead straight to the grader."""

    def send(data: bytes) -> None:
        while data:
            data = data[os.write(replies, data) :]

    try:
        with open(jobs, "rb", closefd=False) as stream:
            job, cut, room = JobReader(stream).load()
        os.chdir(folder)
        sys.path.append(str(folder))  # last, so that a stray numpy.py shadows nothing
        steps = interpreter.steps(job, folder, room, send)
        if sys.platform == "linux":
            _limit_resources(job)
            if job.gives_way:
                os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
            inherited = set(map(int, os.listdir("/proc/self/fd"))) - {jobs, replies}  # noqa: PTH208
            if confinement:
                confinement.enter()
            # The ruleset is among these, and whoever held it could widen it for the next child.
            point_at_nothing(inherited)
        faulthandler.enable(replies, all_threads=False)
        if sys.platform != "win32":
            faulthandler.register(signal.SIGTERM, replies, all_threads=False, chain=True)
        send(wire.READY + b"\n")
        steps.run(cut)
    except BaseException:
        send(traceback.format_exc().encode(errors="replace"))
    finally:
        os._exit(0)


def point_at_nothing(descriptors: Iterable[int]) -> None:
    """Safer than closing them: an object that still holds one cannot later close somebody else's file."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(null, descriptor)


def make_home(folder: Path) -> None:
    """Once for all the jobs that will run in this folder."""
    os.environ.update(HOME=str(folder), TMPDIR=str(folder), NBGRADER_EXECUTION="autograde")
    tempfile.tempdir = str(folder)
    sys.dont_write_bytecode = True


def _limit_resources(job: Job) -> None:
    sizes = os.open("/proc/self/statm", os.O_RDONLY)
    mapped = int(os.read(sizes, 100).split()[0]) * resource.getpagesize()
    os.close(sizes)
    for kind, wanted in (
        (resource.RLIMIT_AS, mapped + int(job.limits.memory_mb * 2**20)),
        (resource.RLIMIT_FSIZE, int(job.limits.scratch_mb * 2**20)),
        (resource.RLIMIT_NOFILE, _OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))
