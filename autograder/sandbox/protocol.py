"""What the grader asks of the sandbox, and what comes back. Everything here is plain data."""

from dataclasses import dataclass, field
from typing import Any, Literal

from autograder.model.kernel import Kernel
from autograder.model.limits import Limits
from autograder.model.plain_data import Plain

R_PACKAGE = "r:"  # in a list of libraries to preload, what comes before one of R's


@dataclass(frozen=True)
class Run:
    """Run one cell. The variables in `watch` are noted once it ends, and later changes are reported."""

    source: str
    watch: tuple[str, ...] = ()
    worked: bool = False  # the saved notebook shows that it ran without error for its author
    verbatim: bool = False  # and it is their own code, so that no hidden test can be what fails
    ours: bool = False  # no cell of the notebook, so it takes no number and stays out of `In`
    compiled: bytes = field(default=b"", repr=False)  # from `precompile`, for a cell that the course wrote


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
    # Source that defines `read(value)`, for an answer kind whose values `to_plain` does not carry. It reads
    # the variable or, given `calls`, what each returns. It is only a conversion: it knows no answer.
    # In R, it is the name of a function of guest/r/readers/.
    reader: str = ""
    probe: Plain = None  # the inputs on which the reader tries a model, as its second argument
    patience: float = 1  # the time that the read may take, in cells


@dataclass(frozen=True)
class Job:
    steps: tuple[Run | Read, ...]
    seed: int = 0  # for every source of randomness that the cells leave unseeded
    files: dict[str, bytes] = field(default_factory=dict)  # laid out in the scratch folder, by relative path
    limits: Limits = field(default_factory=Limits)
    off_limits: tuple[str, ...] = ()  # paths that the student could not open either, so they are no obstacle
    following: "Job | None" = None  # runs next, in a new interpreter, with the files that this one leaves
    kernel: Kernel = "python"  # the language of its cells, readers and expressions
    gives_way: bool = False  # it runs only while a processor has nothing else to do

    @property
    def chain(self) -> list["Job"]:
        """This job and those that follow. Their replies come back in one list."""
        return [self, *self.following.chain] if self.following else [self]


@dataclass(frozen=True)
class Failure:
    """Why a step did not reach its end."""

    kind: Literal["exception", "input", "exit", "memory", "crash", "timeout"]
    name: str = ""  # the exception's class, or the signal
    message: str = ""
    step: int | None = None  # the Run step that holds the student's innermost line
    line: int | None = None  # counted from 1 in that step's source


# A "file" could not be opened. A "path" is only named, by code that may go on without it, as `glob` does.
ObstacleKind = Literal["package", "r-package", "file", "path", "program", "network", "call", "version"]


@dataclass(frozen=True)
class Obstacle:
    """Something that our environment lacks or forbids. The statement that meets it is left out."""

    kind: ObstacleKind
    subject: str  # the package, the path, the command or the error
    step: int | None = None  # the Run step whose code met it


@dataclass(frozen=True)
class Reply:
    """What one step gave."""

    outputs: list[dict[str, Any]] = field(default_factory=list)  # of a Run: valid nbformat 4 outputs
    changed: tuple[str, ...] = ()  # of a Run: watched variables that this cell was the first to change
    skipped: bool = False  # of a Read: an earlier read had settled the name
    value: Plain = None  # of a Read: the variable, or None when undefined
    returned: list[Plain] = field(default_factory=list)  # of a Read with calls: one per finished call
    failure: Failure | None = None
    obstacles: tuple[Obstacle, ...] = ()  # met by the step, or by what computed the variables that it used
    # The statement that was left out: of a Run, the first; of a Read, the one that would have set the variable.
    blocked: Failure | None = None

    @property
    def error(self) -> Failure | None:
        """Whoever is to blame for it."""
        return self.failure or self.blocked


class SandboxError(Exception):
    """The sandbox itself failed. This is never the student's fault, and never their zero."""
