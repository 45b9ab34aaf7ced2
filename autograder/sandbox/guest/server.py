"""The warm server. It is started by exec, so it has never held a check, an answer or the secret.

For each of the pool's workers it forks a lane, which owns one scratch folder and forks one child per job:

    grader -> server   a socket             fork a lane that listens on it
    lane -> grader     its folder's number
    grader -> lane     a socket             fork a child that reads its job from it and replies on it
    lane -> grader     the child's id
    grader -> lane     one byte             end the child
    lane -> grader     the child's exit code

Neither server nor lane ever sees a job or a reply, so no child inherits a classmate's. When the grader
goes, for whatever reason, the sockets close, and all of them clear up and leave.
"""

import contextlib
import gc
import importlib
import os
import signal
import socket
import struct
import sys
import threading
import traceback
from pathlib import Path
from typing import Any

import psutil

from autograder.sandbox import scratch
from autograder.sandbox.guest import forking
from autograder.sandbox.guest.child import make_home, point_at_nothing, run_job
from autograder.sandbox.guest.confinement import Confinement, die_with_parent
from autograder.sandbox.guest.interpreter import Interpreter, forget_our_modules, hide_our_packages
from autograder.sandbox.guest.readable import Readable


def main(settings: dict[str, Any]) -> None:
    root = Path.cwd()
    try:
        _leave_terminal()
        shown = [*settings["data"].values(), *settings["r"].get("folders", ())]
        readable = Readable([*settings["hidden"], str(root)], settings["packages"], shown)
        if settings["confined"]:
            importlib.import_module("autograder.sandbox.guest.syscalls")  # while our packages can be found
        interpreter = _start(settings, readable)
        if settings["control"] is None:
            _run_spawned(interpreter, root)
        interpreter.warm(settings["preload"])
        trees = list(readable.trees()) if settings["confined"] else None
        _serve(socket.socket(fileno=settings["control"]), interpreter, root, trees, settings["data"])
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        scratch.remove(root)
        os._exit(0)


def _leave_terminal() -> None:
    """So that even unconfined code cannot ask the instructor for a password."""
    if sys.platform != "win32":
        import fcntl
        import termios

        with contextlib.suppress(OSError), Path("/dev/tty").open("rb") as terminal:
            fcntl.ioctl(terminal, termios.TIOCNOTTY)


def _start(settings: dict[str, Any], readable: Readable) -> Interpreter:
    """Each language's libraries take a second to load, so a server holds only its own."""
    if settings["r"]:
        from autograder.sandbox.guest.r.warmup import R

        hide_our_packages(readable)
        return R()
    from autograder.sandbox.guest.warmup import Python

    hide_our_packages(readable)
    return Python(readable)


def _serve(
    control: socket.socket,
    interpreter: Interpreter,
    root: Path,
    trees: list[Path] | None,
    data: dict[str, str],
) -> None:
    while (descriptor := _next_socket(control)) is not None:
        if os.fork() == 0:
            try:
                control.close()
                folder = scratch.make(root / str(os.getpid()), data)
                _run_lane(socket.socket(fileno=descriptor), interpreter, folder, trees)
            except BaseException:
                traceback.print_exc(file=sys.__stderr__)
            finally:
                os._exit(0)
        os.close(descriptor)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()


def _run_lane(
    grader: socket.socket, interpreter: Interpreter, folder: Path, trees: list[Path] | None
) -> None:
    die_with_parent()
    confinement = None if trees is None else Confinement(trees, folder)
    make_home(folder)
    interpreter.rehearse(folder)
    forget_our_modules()
    fork = forking.prepare()
    grader.sendall(struct.pack("i", os.getpid()))
    while (descriptor := _next_socket(grader)) is not None:
        if confinement:
            confinement.prepare()
        pid = fork()
        if pid == 0:
            die_with_parent()
            grader.close()
            os.set_inheritable(descriptor, False)
            run_job(interpreter, descriptor, descriptor, folder, confinement)
        try:
            os.close(descriptor)
            grader.sendall(struct.pack("i", pid))
            grader.recv(1)
        finally:
            os.kill(pid, signal.SIGKILL)
            status = os.waitpid(pid, 0)[1]
        grader.sendall(struct.pack("i", os.waitstatus_to_exitcode(status)))


def _next_socket(channel: socket.socket) -> int | None:
    descriptors = socket.recv_fds(channel, 1, 1)[1]
    return descriptors[0] if descriptors else None


def _run_spawned(interpreter: Interpreter, home: Path) -> None:
    """Without fork, this process runs one job itself, from its standard input to its standard output."""

    def leave_with(grader: psutil.Process) -> None:
        grader.wait()
        with contextlib.suppress(OSError):
            scratch.remove(home.parent)
        os._exit(0)

    forget_our_modules()
    gc.enable()
    threading.Thread(target=leave_with, args=[psutil.Process(os.getppid())], daemon=True).start()
    jobs, replies = os.dup(0), os.dup(1)
    point_at_nothing(range(3))
    make_home(scratch.within(home))
    run_job(interpreter, jobs, replies, scratch.within(home), None)
