"""The life of the process that runs one job: read it, give up all powers, run it, exit."""

import faulthandler
import os
import pickle
import signal
import sys
import tempfile
import traceback
from pathlib import Path
from typing import NoReturn

from autograder.sandbox import wire
from autograder.sandbox.confinement import Confinement
from autograder.sandbox.protocol import Job
from autograder.sandbox.readable import OUR_PACKAGES
from autograder.sandbox.shell import Shell
from autograder.sandbox.steps import Steps

_OPEN_FILES = 256
_our_modules = [name for name in sys.modules if name.partition(".")[0] in OUR_PACKAGES]


def run_job(shell: Shell, jobs: int, replies: int, folder: Path, confinement: Confinement | None) -> NoReturn:
    """`jobs` and `replies` are file descriptors that lead straight to the grader."""

    def send(data: bytes) -> None:
        while data:
            data = data[os.write(replies, data) :]

    try:
        with os.fdopen(jobs, "rb", closefd=False) as stream:
            job, cut, room = pickle.load(stream)  # written by the grader: nothing is unpickled the other way
        _move_into(folder)
        steps = Steps(shell, job, room, send)
        if sys.platform == "linux":
            _limit_resources(job)
        if confinement:
            inherited = set(map(int, os.listdir("/proc/self/fd")))  # noqa: PTH208
            confinement.enter()
            # The ruleset is among these, and whoever holds it could widen it for the next child.
            for descriptor in inherited - {0, 1, 2, replies}:
                os.closerange(descriptor, descriptor + 1)
        faulthandler.enable(replies, all_threads=False)
        if sys.platform != "win32":
            faulthandler.register(signal.SIGTERM, replies, all_threads=False, chain=True)
        for name in _our_modules:
            del sys.modules[name]
        send(wire.READY + b"\n")
        steps.run(cut)
    except BaseException:
        send(traceback.format_exc().encode(errors="replace"))
    finally:
        os._exit(0)


def _move_into(folder: Path) -> None:
    os.chdir(folder)
    os.environ.update(HOME=str(folder), TMPDIR=str(folder), NBGRADER_EXECUTION="autograde")
    tempfile.tempdir = str(folder)
    sys.path.append(str(folder))  # last, so that a stray numpy.py shadows nothing
    sys.dont_write_bytecode = True


def _limit_resources(job: Job) -> None:
    import resource

    mapped = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
    for kind, wanted in (
        (resource.RLIMIT_AS, mapped + int(job.limits.memory_mb * 2**20)),
        (resource.RLIMIT_FSIZE, int(job.limits.scratch_mb * 2**20)),
        (resource.RLIMIT_NOFILE, _OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))
