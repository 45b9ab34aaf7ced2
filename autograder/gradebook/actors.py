"""Who is making the current change. The history names them."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_ACTOR: ContextVar[str | None] = ContextVar("actor", default=None)
NOBODY = ""  # riskgrader itself, or another program


@contextmanager
def acting_as(name: str) -> Iterator[None]:
    earlier = _ACTOR.set(name)
    try:
        yield
    finally:
        _ACTOR.reset(earlier)


def actor() -> str:
    """On the command line, that is the system's user."""
    if (name := _ACTOR.get()) is not None:
        return name
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return NOBODY
