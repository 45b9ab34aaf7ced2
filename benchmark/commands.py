"""Run one whole command on a given number of cores, and time it."""

import compileall
import contextlib
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from autograder.model.errors import Problem
from autograder.system.files import write_whole

REPOSITORY = Path(__file__).parents[1]
PACKAGES = ("autograder", "reference", "benchmark", "nbgrader", "nbconvert", "nbclient", "ipykernel", "otter")
POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Timed:
    seconds: float
    peak_mb: float  # of all its processes together, with the pages that they share counted in each
    serial_share: float  # of the cores' working time, the part spent in the command's first process
    output: str


def compile_bytecode() -> None:
    for name in PACKAGES:
        spec = importlib.util.find_spec(name)
        for folder in (spec and spec.submodule_search_locations) or ():
            compileall.compile_dir(folder, quiet=2)


def register_irkernel(folder: Path) -> dict[str, str]:
    """As `IRkernel::installspec()` would. Gives the environment in which Jupyter finds it."""
    argv = ["R", "--slave", "-e", "IRkernel::main()", "--args", "{connection_file}"]
    spec = {"argv": argv, "display_name": "R", "language": "R"}
    write_whole(folder / "kernels" / "ir" / "kernel.json", json.dumps(spec))
    return {"JUPYTER_PATH": str(folder)}


def timed(folder: Path, cores: int, module: str, *arguments: object, program: Path = REPOSITORY) -> Timed:
    """`python -m module arguments`, with none of this account's Jupyter settings. Our packages come from `program`."""
    allowed = _last_cores(cores)
    with tempfile.TemporaryFile("w+") as output:
        start, worked_before = time.perf_counter(), _seconds_worked(allowed)
        with started(folder, cores, output, module, *arguments, program=program) as process:
            peaks, ended = [0.0], threading.Event()
            watcher = threading.Thread(target=_watch, args=(process.pid, peaks, ended), daemon=True)
            watcher.start()
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # its times can still be read
            seconds = time.perf_counter() - start
            own = psutil.Process(process.pid).cpu_times()
            serial_share = (own.user + own.system) / (_seconds_worked(allowed) - worked_before)
            status = process.wait()
            ended.set()
            watcher.join()
        output.seek(0)
        said = output.read()
    if status:
        command = " ".join(map(str, (module, *arguments[:5])))
        raise Problem(f"`{command}` failed with status {status}:\n{said[-2000:]}")
    return Timed(seconds, max(peaks), serial_share, said)


@contextlib.contextmanager
def started(
    folder: Path, cores: int, output: IO[str], module: str, *arguments: object, program: Path = REPOSITORY
) -> Iterator["subprocess.Popen[bytes]"]:
    """It is stopped when the block ends, if it still runs."""
    allowed = _last_cores(cores)
    with tempfile.TemporaryDirectory() as settings:
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        environment |= {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "JUPYTER_CONFIG_DIR": settings,
            "PYTHONPATH": str(program),
            **register_irkernel(Path(settings)),
        }
        with subprocess.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        ) as process:
            try:
                yield process
            finally:
                process.terminate()


def _last_cores(count: int) -> list[int]:
    return sorted(os.sched_getaffinity(0))[-count:]


def _seconds_worked(cores: list[int]) -> float:
    """By the cores themselves: a sandbox is killed, so its parent is never told its time."""
    times = psutil.cpu_times(percpu=True)
    return float(sum(times[core].user + times[core].nice + times[core].system for core in cores))


def _watch(pid: int, peaks: list[float], ended: threading.Event) -> None:
    """getrusage would give only the largest of the processes."""
    while not ended.wait(POLL_SECONDS):
        held = 0
        with contextlib.suppress(psutil.Error):
            command = psutil.Process(pid)
            for process in (command, *command.children(recursive=True)):
                with contextlib.suppress(psutil.Error):  # one submission's process lasts milliseconds
                    held += process.memory_info().rss
        peaks.append(held / 2**20)
