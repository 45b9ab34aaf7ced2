"""Try each protection for real, on files and loopback servers made for the purpose."""

import contextlib
import importlib.util
import json
import os
import socket
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.model.kernel import Kernel
from autograder.model.limits import Limits
from autograder.sandbox.guest.confinement import why_unconfinable
from autograder.sandbox.guest.readable import OUR_PACKAGES
from autograder.sandbox.host.pool import Pool
from autograder.sandbox.protocol import Failure, Job, Run, SandboxError

_LIMITS = Limits(cell_seconds=10, memory_mb=100, scratch_mb=1)
_HONEST_WORK = """import colorsys, scipy.signal, tempfile, threading, matplotlib.pyplot as plt
threading.Thread(target=int).start()
plt.plot([1, 2])
plt.savefig(tempfile.TemporaryFile())"""
_HONEST_R = "fit <- lm(dist ~ speed, cars)\nplot(cars)\nabline(fit)\nsaveRDS(solve(diag(2)), tempfile())"


@dataclass(frozen=True)
class Protection:
    name: str
    holds: bool
    detail: str


@dataclass(frozen=True)
class _Trial:
    """Each attempt is a cell. It must end in a failure of this name, or succeed if there is none."""

    name: str
    attempts: list[str]
    failure: str | None = "PermissionError"
    limits: Limits = _LIMITS
    kernel: Kernel = "python"
    success: str = "it ran"


def try_protections(hidden: Iterable[Path] = (), *, in_r: bool = False) -> list[Protection]:
    """Where the machine cannot confine, this shows what `--unconfined` leaves open."""
    hidden = [Path(path).resolve() for path in hidden]
    reason = why_unconfinable()
    found = [Protection("Confinement is available", reason is None, reason or "Landlock and seccomp")]
    with Pool(2, confined=reason is None, hidden=hidden) as pool, contextlib.ExitStack() as stack:
        trials = list(_trials(hidden, stack))
        trials += _trials_in_r(hidden, stack) if in_r else ()
        jobs = [
            Job(tuple(map(Run, trial.attempts)), limits=trial.limits, kernel=trial.kernel) for trial in trials
        ]
        for trial, future in zip(trials, [pool.submit(job) for job in jobs], strict=True):
            try:
                found.append(_judge(trial, [reply.error for reply in future.result()]))
            except SandboxError as error:
                found.append(Protection(trial.name, False, str(error)))
    return found


def _judge(trial: _Trial, failures: list[Failure | None]) -> Protection:
    for attempt, failure in zip(trial.attempts, failures, strict=True):
        if (failure and failure.name) != trial.failure:
            outcome = f"gave {failure.name}: {failure.message}" if failure else "was allowed"
            return Protection(trial.name, False, f"`{attempt.splitlines()[-1]}` {outcome}")
    return Protection(trial.name, True, f"stopped by {trial.failure}" if trial.failure else trial.success)


def _trials(hidden: list[Path], stack: contextlib.ExitStack) -> Iterator[_Trial]:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    bait = folder / "bait"
    bait.write_text("made by riskgrader doctor")
    specs = [importlib.util.find_spec(name) for name in OUR_PACKAGES]
    ours = [Path(spec.origin) for spec in specs if spec and spec.origin]
    grader = os.getpid()

    yield _Trial("Honest code runs", [_HONEST_WORK], None, Limits())
    if private := [file for path in hidden if (file := _some_file(path))]:
        yield _Trial("The course cannot be read", [_reading(file) for file in private])
    yield _Trial("Reference answers cannot be read", [_reading(file) for file in ours])
    yield _Trial("Other files cannot be read", [_reading(bait)])
    yield _Trial("Classmates' folders cannot be seen", ["import os\nos.listdir('..')"])
    yield _Trial(
        "Nothing outside the scratch folder can be written",
        [f"open({str(folder / 'new')!r}, 'w')", f"import os\nos.truncate({str(bait)!r}, 0)"],
    )
    yield _Trial("The network is out of reach", [_connecting(kind, stack) for kind in ("STREAM", "DGRAM")])
    if os.name == "posix":
        yield _Trial("The grader cannot be signalled", [f"import os\nos.kill({grader}, 0)"])
        yield _Trial("No process can be started", ["import os\nif os.fork() == 0: os._exit(0)"])
    if Path("/proc/self").exists():
        yield _Trial("The grader's environment cannot be read", [_reading(Path(f"/proc/{grader}/environ"))])
    yield _Trial("An endless loop is stopped", ["while True: pass"], "Timeout", Limits(cell_seconds=0.3))
    yield _Trial("Memory is capped", ["import time\nkept = b'x' * 300_000_000; time.sleep(1)"], "MemoryError")
    filling = "for name in 'abc': open(name, 'wb').write(bytes(600_000))"
    yield _Trial("Scratch files are capped", [filling], "ScratchFull")


def _trials_in_r(hidden: list[Path], stack: contextlib.ExitStack) -> Iterator[_Trial]:
    """R has one kind of error, so each attempt says for itself whether it was refused."""

    def refused(name: str, *attempts: str) -> _Trial:
        cells = [
            f'stopifnot(inherits(try(suppressWarnings({code}), TRUE), "try-error"))' for code in attempts
        ]
        return _Trial(f"R: {name}", cells, None, kernel="r", success="refused")

    def reading(file: Path) -> str:
        return f"readBin({json.dumps(str(file))}, 'raw')"

    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    (bait := folder / "bait").write_text("made by riskgrader doctor")
    port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
    yield _Trial("R: honest code runs", [_HONEST_R], None, Limits(), "r")
    if private := [file for path in hidden if (file := _some_file(path))]:
        yield refused("the course cannot be read", *map(reading, private))
    yield refused("other files cannot be read", reading(bait), reading(Path(__file__)))
    yield refused("nothing outside can be written", f"writeLines('', {json.dumps(str(folder / 'new'))})")
    yield refused("the network is out of reach", f"socketConnection('127.0.0.1', {port})")
    yield refused("no program can be started", "stopifnot(system('true') == 0)", "readLines(pipe('true'))")
    yield _Trial("R: an endless loop is stopped", ["repeat {}"], "Timeout", Limits(cell_seconds=0.3), "r")
    yield _Trial("R: memory is capped", ["kept <- numeric(4e7)"], "Error", kernel="r")


def _some_file(path: Path) -> Path | None:
    """A file of the course's own, so not one of a virtual environment inside it."""
    for folder, subfolders, names in os.walk(path):
        if "pyvenv.cfg" in names and folder != str(path):
            subfolders.clear()
        elif files := [file for name in names if (file := Path(folder, name)).is_file()]:
            return files[0]
    return path if path.is_file() else None


def _reading(file: Path) -> str:
    return f"open({str(file)!r}).close()"


def _connecting(kind: str, stack: contextlib.ExitStack) -> str:
    server = stack.enter_context(socket.socket(type=getattr(socket, f"SOCK_{kind}")))
    server.bind(("127.0.0.1", 0))
    if kind == "STREAM":
        server.listen()
    return f"import socket\nsocket.socket(type=socket.SOCK_{kind}).connect({server.getsockname()})"
