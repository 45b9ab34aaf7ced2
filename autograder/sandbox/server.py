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
import os
import signal
import socket
import struct
import sys
import traceback
from pathlib import Path
from typing import Any

from autograder.sandbox import scratch
from autograder.sandbox.confinement import Confinement, die_with_parent
from autograder.sandbox.readable import Readable


def main(settings: dict[str, Any]) -> None:
    root = Path.cwd()
    gc.disable()  # loading makes little garbage, and looking for it is a tenth of the start
    from autograder.sandbox import child, warmup

    if settings["confined"]:
        from autograder.sandbox import syscalls  # noqa: F401  (our packages are about to disappear)

    readable = Readable(settings["hidden"], settings["packages"])
    try:
        shell = warmup.start_shell(readable)
        if settings["control"] is None:
            gc.enable()
            child.run_job(shell, *_take_standard_streams(root), root / "scratch", None)
        warmup.warm(shell, settings["preload"], readable)
        trees = list(readable.trees()) if settings["confined"] else None
        gc.freeze()  # or each child's collector would touch, and so copy, every page
        gc.enable()
        _serve(socket.socket(fileno=settings["control"]), shell, root, trees)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        scratch.remove(root)
        os._exit(0)


def _serve(control: socket.socket, shell: Any, root: Path, trees: list[Path] | None) -> None:
    while (descriptor := _next_socket(control)) is not None:
        if os.fork() == 0:
            try:
                control.close()
                _run_lane(socket.socket(fileno=descriptor), shell, root / str(os.getpid()), trees)
            except BaseException:
                traceback.print_exc(file=sys.__stderr__)
            finally:
                os._exit(0)
        os.close(descriptor)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()


def _run_lane(grader: socket.socket, shell: Any, folder: Path, trees: list[Path] | None) -> None:
    run_job = sys.modules["autograder.sandbox.child"].run_job
    die_with_parent()
    folder.mkdir()
    confinement = None if trees is None else Confinement(trees, folder)
    gc.freeze()
    grader.sendall(struct.pack("i", os.getpid()))
    while (descriptor := _next_socket(grader)) is not None:
        pid = os.fork()
        if pid == 0:
            die_with_parent()
            grader.close()
            os.dup2(1, 2)  # the server's log is no place for a student to write
            run_job(shell, descriptor, descriptor, folder, confinement)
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


def _take_standard_streams(root: Path) -> tuple[int, int]:
    """Without fork, this process runs one job itself, from its standard input to its standard output."""
    jobs, replies = os.dup(0), os.dup(1)
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(null, descriptor)
    return jobs, replies
