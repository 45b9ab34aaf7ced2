"""Run many versions of one answer in the sandbox, each from the same start.

These functions are copied into a job and run beside student code, so nothing that they give is trusted. They know
no answer. Work is counted in lines, calls and array entries, so a budget ends at the same version on any machine.
"""

import copy
import pickle
import random
import signal
import sys
import time
import warnings
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from autograder.model.plain_data import read_with

FILE = "<answer>"
PER_CALL, PER_VERSION, ENTRIES_PER_UNIT = 3, 300, 50  # a unit of work is about a microsecond
# For a long step inside a library, which is not counted. The second timer ends the process.
LEAST_SECONDS, SECONDS_PER_UNIT = 0.25, 5e-6


class Spent(BaseException):
    pass


class Mute:
    """Stands for `plt`, `print` and the like."""

    def __call__(self, *arguments: Any, **named: Any) -> "Mute":
        return self

    def __getattr__(self, name: str) -> "Mute":
        return self


def metered(action: Callable[[], Any], limit: int) -> tuple[Any, str, int]:
    """What the action gave, its error, and the work that it took."""
    work, importing = 0, False

    def on_line(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal work
        work += 1
        if work > limit:
            raise Spent
        return on_line

    def on_import(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal importing
        importing = event != "return"
        return on_import

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal work, importing
        if importing:  # which depends on what was preloaded
            return None
        work += PER_CALL
        if frame.f_code.co_name == "_find_and_load":
            importing = True
            return on_import
        if work > limit:
            raise Spent
        return on_line if frame.f_code.co_filename == FILE else None

    try:
        try:
            set_timers(LEAST_SECONDS + limit * SECONDS_PER_UNIT)
            sys.settrace(on_call)
            value = action()
        finally:
            sys.settrace(None)
            set_timers(0)
    except Spent:
        return None, "Timeout", limit
    except BaseException as error:
        return None, type(error).__name__[:40], work
    return value, "", work


def set_timers(seconds: float) -> None:
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds and 0.01)
        signal.setitimer(signal.ITIMER_PROF, 3 * seconds)


def interrupt(number: int, frame: FrameType | None) -> None:
    if frame and frame.f_code.co_name not in ("metered", "set_timers"):
        raise Spent


def trial_bench(variables: dict[str, Any], read: Callable[[Any], Any]) -> Callable[..., Any]:
    """Gives `bench("prepare", ...)`, which starts afresh on some data, and `bench("attempt", source)`."""
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGVTALRM, interrupt)
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    space: dict[str, Any] = {}  # always the same dict, since the functions of the setting read it
    start: dict[str, Any] = {}
    orders: dict[str, Any] = {}

    def prepare(setting: list[str], given: dict[str, Any]) -> None:
        space.clear()
        mute = dict.fromkeys(("print", "display", "plt", "check_form"), Mute())
        for source in setting:
            space.update(mute)
            reseed()
            metered(lambda source=source: exec(compile(source, FILE, "exec"), space), given["setting_limit"])  # type: ignore[misc]
        start.clear()
        start.update(space | mute)
        orders.update(given)
        if given["calls"] is not None:
            orders["calls"] = [[packed(item) for item in arguments] for arguments in given["calls"]]

    def packed(item: Any) -> Any:
        """Unpickling is the quickest way to a fresh copy. It all stays in this process."""
        return eval(item.source, {"np": np}) if type(item).__name__ == "Expression" else pickle.dumps(item)

    def reseed() -> None:
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002

    def restart(source: str) -> None:
        space.clear()
        space.update(start)
        for name, value in start.items():
            if name in source:
                if isinstance(value, np.random.Generator):
                    space[name] = copy.deepcopy(value)
                elif isinstance(value, np.ndarray | list | dict | set) or hasattr(type(value), "iloc"):
                    space[name] = value.copy()
        if "random" in source:
            reseed()

    def define(source: str, limit: int) -> tuple[Any, str, int]:
        restart(source)
        _, error, work = metered(lambda: exec(compile(source, FILE, "exec"), space), limit)
        made = (value for name, value in space.items() if value is not start.get(name))
        work += sum(value.size for value in made if type(value) is np.ndarray) // ENTRIES_PER_UNIT
        return space.get(orders["name"]), error, work

    def call(function: Any, items: list[Any]) -> tuple[Any, str, int]:
        arguments = [pickle.loads(item) if isinstance(item, bytes) else item for item in items]
        return metered(lambda: function(*arguments), orders["limit"])

    def attempt(source: str) -> Any:
        if orders["budget"] <= 0:
            return None
        began = time.process_time()
        results = [define(source, orders["limit"])]
        function, error, work = results[0]
        if orders["calls"] is not None and not error:
            results = []
            for items in orders["calls"]:
                if orders["apart"]:
                    function = define(source, orders["limit"])[0]
                results.append(call(function, items))
                if results[-1][1] == "Timeout" and not orders["apart"]:
                    break
        else:
            work = 0
        work += PER_VERSION + sum(spent for _, _, spent in results)
        orders["budget"] -= work
        return [
            [None if error else read_with(read, value) for value, error, _ in results],
            [error for _, error, _ in results],
            work,
            time.process_time() - began,
        ]

    def bench(order: str, *details: Any) -> Any:
        return prepare(*details) if order == "prepare" else attempt(*details)

    return bench
