"""What the server asks of a programming language, and how our own packages are kept out of its sight."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Protocol

from autograder.sandbox.guest.readable import OUR_PACKAGES, Readable
from autograder.sandbox.protocol import Job

Send = Callable[[bytes], object]


class Runnable(Protocol):
    def run(self, cut: dict[int, int]) -> None:
        """`cut` gives, for each step that killed an earlier child, how many of its statements to keep."""


class Interpreter(Protocol):
    def warm(self, preload: Iterable[str]) -> None:
        """Once, in the server."""

    def rehearse(self, folder: Path) -> None:
        """Once in each lane, just before it starts to fork."""

    def steps(self, job: Job, folder: Path, room: float, send: Send) -> Runnable:
        """In the child, before it is confined."""


class _NotInstalled:
    """Makes our packages look absent. It is Landlock that keeps their files closed."""

    @staticmethod
    def find_spec(name: str, *_: Any) -> None:
        if name.partition(".")[0] in OUR_PACKAGES:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def hide_our_packages(readable: Readable) -> None:
    sys.path[:] = [folder for folder in sys.path if not readable.hides(folder)]
    sys.meta_path.insert(0, _NotInstalled)


def forget_our_modules() -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] in OUR_PACKAGES]:
        del sys.modules[name]
