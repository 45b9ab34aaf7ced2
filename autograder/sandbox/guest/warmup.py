"""Load and exercise, once, what every submission would otherwise pay for."""

import contextlib
import importlib
import importlib.util
import io
import math
import pickle
import sys
from collections.abc import Iterable
from pathlib import Path

from autograder.sandbox.compiling import precompile
from autograder.sandbox.guest import seeding
from autograder.sandbox.guest.child import JobReader
from autograder.sandbox.guest.interpreter import Send
from autograder.sandbox.guest.readable import Readable
from autograder.sandbox.guest.shell import Shell
from autograder.sandbox.guest.steps import Steps
from autograder.sandbox.protocol import Job, Read, Run

# Importing rich.style, as scikit-learn does, draws from `random`. Here it cannot shift a student's numbers.
_USUAL_MODULES = ("numpy.polynomial", "statistics", "rich.style")
_TEST = "import numpy as np\nassert np.all(np.abs(np.array([1.0]).mean() - 1) <= np.sum([0.1]))"
_REHEARSAL = Job(
    (
        Run(_TEST, compiled=precompile(_TEST, 0)),
        Run("%matplotlib inline\nimport numpy as np, matplotlib.pyplot as plt"),
        Run("x = np.arange(9.0)\nprint(x, np.median(x), x.std())\nnp.polyfit(x, x @ np.eye(9), 1)", ("x",)),
        Run("np.random.default_rng().normal(size=3).mean()"),
        Run("def f(x):\n    return 1 / x"),
        Read("x"),
        Read("f", ((1,), (0,))),
    )
)
_PLOT = Job((Run("plt.scatter(x, x)\nplt.plot(x, label='a')\nplt.xlabel('$x^2$')\nplt.legend()"),))
_ROUNDS = 10  # Python rewrites code that runs often, and each child would copy the pages it rewrote
_kept: list[Steps] = []  # or each child would be the one to free the last, and write on all its pages


class Python:
    def __init__(self, readable: Readable) -> None:
        sys.argv[:] = ["ipykernel_launcher.py"]
        seeding.replace_entropy()
        self.shell, self.readable = Shell.start(), readable

    def warm(self, preload: Iterable[str]) -> None:
        for name in (*_USUAL_MODULES, *preload):
            # A module that fails here fails again in the cell that imports it, where the error belongs.
            with contextlib.suppress(Exception, SystemExit):
                if _may_preload(name.partition(".")[0], self.readable):
                    importlib.import_module(name)
        _play(self.shell, [_REHEARSAL, _PLOT], Path.cwd())

    def rehearse(self, folder: Path) -> None:
        """Python caches where it found each attribute, and a child that misses writes on three pages."""
        _play(self.shell, [_REHEARSAL] * _ROUNDS, folder)

    def steps(self, job: Job, folder: Path, room: float, send: Send) -> Steps:
        return Steps(self.shell, job, folder, room, send)


def _play(shell: Shell, jobs: list[Job], folder: Path) -> None:
    pristine = [(variables, dict(variables)) for variables in (shell.user_ns, shell.user_ns_hidden)]
    for job in jobs:
        sent = JobReader(io.BytesIO(pickle.dumps(job))).load()
        steps = Steps(shell, sent, folder, math.inf, lambda _: None)
        steps.run({})
        steps.reserve.close()
        _kept[:] = [steps]
    shell.forget()
    for variables, before in pristine:
        variables.clear()
        variables.update(before)


def _may_preload(package: str, readable: Readable) -> bool:
    spec = None if package in ("nbformat", "nbgrader") else importlib.util.find_spec(package)
    if spec is None:
        return False
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    return not any(readable.hides(str(place)) for place in places)
