"""What the grader asks of the sandbox, and what comes back. Everything here is plain data."""

from dataclasses import dataclass, field
from typing import Any, Literal

from autograder.sandbox.plain import Plain


@dataclass(frozen=True)
class Limits:
    """Times are CPU seconds, so that a busy machine changes no mark."""

    cell_seconds: float = 30
    notebook_seconds: float = 120
    grace_seconds: float = 2  # for each cell that remains once the notebook's time is spent
    memory_mb: int = 2048
    scratch_mb: int = 256
    text_kb: int = 100  # output kept per cell
    images_mb: int = 5
    notebook_mb: int = 50
    cells: int = 2000
    archive_mb: int = 5000
    archive_files: int = 100_000


@dataclass(frozen=True)
class Expression:
    """An argument given as source text, such as a lambda. It is evaluated with only `np` in scope."""

    source: str


@dataclass(frozen=True)
class Run:
    """Run one cell. The variables in `watch` are noted once it ends, and later changes are reported."""

    source: str
    watch: tuple[str, ...] = ()


@dataclass(frozen=True)
class Read:
    """Read a variable or, given `calls`, call it once with each tuple of arguments.

    Arguments are numbers, strings, lists, NumPy arrays and expressions, and arrive as such. A read is
    skipped once an earlier read of the same name has settled it. A read settles its name unless the
    variable is undefined, None or `...`, or calling it raises NameError.
    """

    name: str
    calls: tuple[tuple[Any, ...], ...] | None = None
    again: bool = False  # even if the name is settled


@dataclass(frozen=True)
class Job:
    steps: tuple[Run | Read, ...]
    seed: int = 0  # for every source of randomness that the cells leave unseeded
    files: dict[str, bytes] = field(default_factory=dict)  # laid out in the scratch folder, by relative path
    limits: Limits = Limits()


@dataclass(frozen=True)
class Failure:
    """Why a step did not reach its end."""

    kind: Literal["exception", "input", "exit", "memory", "crash", "timeout"]
    name: str = ""  # the exception's class, or the signal
    message: str = ""
    step: int | None = None  # the Run step that holds the student's innermost line
    line: int | None = None  # counted from 1 in that step's source


@dataclass(frozen=True)
class Reply:
    """What one step gave."""

    outputs: list[dict[str, Any]] = field(default_factory=list)  # of a Run: valid nbformat 4 outputs
    changed: tuple[str, ...] = ()  # of a Run: watched variables that this cell was the first to change
    skipped: bool = False  # of a Read: an earlier read had settled the name
    value: Plain = None  # of a Read: the variable, or None when undefined
    returned: list[Plain] = field(default_factory=list)  # of a Read with calls: one per finished call
    failure: Failure | None = None


class SandboxError(Exception):
    """The sandbox itself failed. This is never the student's fault, and never their zero."""
