"""Start a fresh process for each job: forked from the warm server on Linux, spawned elsewhere."""

import contextlib
import importlib.util
import json
import os
import queue
import select
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol

from autograder.sandbox import scratch
from autograder.sandbox.host.r import Installation
from autograder.sandbox.protocol import R_PACKAGE

# Loading makes little garbage, and looking for it would be a tenth of the start.
_BOOT = """import gc, json, site, sys
gc.disable()
settings = json.loads(sys.argv[1])
for folder in settings["packages"]: site.addsitedir(folder)
sys.path.insert(0, settings["home"])
import autograder
del sys.path[0]
from autograder.sandbox.guest.server import main
main(settings)"""
_CHUNK = 1 << 18
# All that is inherited. Without them, some machines cannot start Python or pick their arithmetic routines.
_MACHINE_VARIABLES = ("LD_LIBRARY_PATH", "SYSTEMROOT", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class Child(Protocol):
    pid: int

    def send(self, data: bytes) -> None: ...

    def receive(self, seconds: float) -> bytes | None:
        """Some of what the child wrote; None if nothing came in time; empty once it has gone."""

    def end(self) -> int:
        """Kill the child if it still runs, and give its exit code."""


class Lane(Protocol):
    """Runs one child at a time, in one scratch folder."""

    folder: Path

    def start(self) -> Child: ...

    def close(self) -> None: ...


class ForkServer:
    def __init__(self, settings: dict[str, Any]) -> None:
        self._control, theirs = socket.socketpair()
        self._root = _new_root()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            self._process = _start_python(
                settings | {"control": theirs.fileno()},
                self._root,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
            )

    def open_lane(self) -> Lane:
        return _ForkLane(_hand_over_socket(self._control), self._root)

    def close(self) -> str:
        """Stop the server and all that it started, and give the end of what it complained of."""
        if self._log.closed:
            return ""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._control.close()
        with self._log:
            self._log.seek(0)
            return self._log.read()[-1000:].decode(errors="replace").strip()

    def remove_files(self) -> None:
        scratch.remove(self._root)


class _ForkLane:
    def __init__(self, channel: socket.socket, root: Path) -> None:
        self.channel = channel
        try:
            self.folder = scratch.within(root / str(self.next_number()))
        except OSError:
            channel.close()
            raise

    def start(self) -> Child:
        return _ForkedChild(self)

    def next_number(self) -> int:
        data = self.channel.recv(4, socket.MSG_WAITALL)
        if len(data) < 4:
            raise ConnectionError("the warm server stopped")
        return int(struct.unpack("i", data)[0])

    def close(self) -> None:
        self.channel.close()


class _ForkedChild:
    def __init__(self, lane: _ForkLane) -> None:
        self._lane = lane
        self._channel = _hand_over_socket(lane.channel)
        self._busy = False
        try:
            self.pid = lane.next_number()
        except OSError:
            self._channel.close()
            raise

    def send(self, data: bytes) -> None:
        self._channel.sendall(data)

    def receive(self, seconds: float) -> bytes | None:
        waiting = select.poll()
        if not self._busy:
            # Waking for each short line would cost more than the cells do, so let them gather.
            waiting.register(self._channel, select.POLLRDHUP)
            waiting.poll(20)
        waiting.register(self._channel, select.POLLIN)
        if not waiting.poll(seconds * 1000):
            return None
        try:
            data = self._channel.recv(_CHUNK)
        except ConnectionResetError:
            return b""
        self._busy = len(data) > _CHUNK // 8
        return data

    def end(self) -> int:
        with self._channel:
            self._lane.channel.sendall(b"!")
            return self._lane.next_number()


class Spawner:
    """Stands in for the server where there is no fork. Each job pays for a new interpreter."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings | {"control": None}
        self._root = _new_root()

    def open_lane(self) -> Lane:
        return _SpawnLane(self._settings, Path(tempfile.mkdtemp(dir=self._root)))

    def close(self) -> str:
        return ""

    def remove_files(self) -> None:
        scratch.remove(self._root)


class _SpawnLane:
    def __init__(self, settings: dict[str, Any], home: Path) -> None:
        self._settings, self._home = settings, home
        self.folder = scratch.make(home, settings["data"])

    def start(self) -> Child:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return _SpawnedChild(_start_python(self._settings, self._home, **pipes))

    def close(self) -> None:
        """Nothing is held between children."""


class _SpawnedChild:
    def __init__(self, process: Any) -> None:
        self._process, self.pid = process, process.pid
        # Windows cannot wait on a pipe with a time limit, so a thread does the reading.
        self._chunks: queue.Queue[bytes] = queue.Queue(maxsize=16)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        with self._process.stdout as stream:
            while chunk := stream.read1(_CHUNK):
                self._chunks.put(chunk)
        self._chunks.put(b"")

    def send(self, data: bytes) -> None:
        self._process.stdin.write(data)
        self._process.stdin.flush()

    def receive(self, seconds: float) -> bytes | None:
        try:
            return self._chunks.get(timeout=seconds)
        except queue.Empty:
            return None

    def end(self) -> int:
        self._process.kill()
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        while self._reader.is_alive() and self.receive(0.1):
            pass
        return int(self._process.wait())


def settings_for(
    confined: bool,
    preload: Iterable[str],
    hidden: Iterable[Path],
    data: Mapping[str, Path],
    r: Installation | None = None,
) -> dict[str, Any]:
    """All that the server is told. Of the grader's import path, it gets only the folders of libraries."""
    packages = [folder for folder in sys.path if Path(folder).name in ("site-packages", "dist-packages")]
    for name in ("numpy", "scipy", "matplotlib", "IPython"):
        if (spec := importlib.util.find_spec(name)) and spec.origin:
            packages.append(str(Path(spec.origin).parents[1]))
    return {
        "confined": confined,
        "preload": [name for name in preload if name.startswith(R_PACKAGE) == bool(r)],
        "r": {"folders": r.folders, "environment": r.environment} if r else {},
        "hidden": [str(Path(path).resolve()) for path in hidden],
        "data": {name: str(folder.resolve()) for name, folder in data.items()},
        "packages": list(dict.fromkeys(str(Path(folder).resolve()) for folder in packages)),
        "home": str(Path(__file__).parents[3]),
    }


def _new_root() -> Path:
    return Path(tempfile.mkdtemp(prefix="riskgrader-")).resolve()


def _hand_over_socket(channel: socket.socket) -> socket.socket:
    ours, theirs = socket.socketpair()
    with theirs, contextlib.ExitStack() as on_failure:
        on_failure.callback(ours.close)
        socket.send_fds(channel, [b"+"], [theirs.fileno()])
        on_failure.pop_all()
    return ours


def _start_python(settings: dict[str, Any], folder: Path, **streams: Any) -> "subprocess.Popen[bytes]":
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    environment = {
        **{name: os.environ[name] for name in _MACHINE_VARIABLES if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "IPYTHONDIR"), str(folder)),
        **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
        **dict.fromkeys(("USER", "LOGNAME"), "student"),  # the list of accounts cannot be read
        "PATH": os.defpath,
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONBREAKPOINT": "0",
        "MALLOC_ARENA_MAX": "1",  # or each thread would reserve 64 MB of the cap on memory
        "JOBLIB_MULTIPROCESSING": "0",  # scikit-learn's `n_jobs` then needs no new process
        "LOKY_MAX_CPU_COUNT": "1",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "MPLCONFIGDIR": str(cache / "riskgrader" / "matplotlib"),  # listing fonts takes a second
        **settings["r"].get("environment", {}),
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-s", "-c", _BOOT, json.dumps(settings)],
        cwd=folder,
        env=environment,
        # Ctrl-C is for the grader, which then closes the pool. In a session of its own, Linux would give the
        # sandbox as much of the processors as the web server, whatever its priority.
        process_group=0,
        **streams,
    )
