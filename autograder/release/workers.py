"""The processes that share a class between the cores."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing.process import BaseProcess
from typing import TypeVar

OBJECTS_BETWEEN_COLLECTIONS = 10_000
MOST_AHEAD = 128  # students whose files wait in memory

Item = TypeVar("Item")
Made = TypeVar("Made")


def ahead_of_workers(job: Callable[[], Made]) -> Iterator[Made]:
    """Do one job here and now, so that forked workers inherit what it imports and caches.

    As with theirs, its result or its error comes when it is asked for.
    """
    outcome: Future[Made] = Future()
    gc.disable()  # nearly all that it makes is there to stay
    try:
        outcome.set_result(job())
    except Exception as error:
        outcome.set_exception(error)
    finally:
        gc.freeze()  # or the collector walks all that was imported, again and again
        gc.enable()
    return map(Future.result, [outcome])


def new_workers(count: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(count, initializer=_start)


def in_order(workers: ProcessPoolExecutor, job: Callable[[Item], Made], items: list[Item]) -> Iterator[Made]:
    """Like `workers.map`, it starts at once. But it never holds the results of a whole large class."""
    waiting = deque(workers.submit(job, item) for item in items[:MOST_AHEAD])

    def results() -> Iterator[Made]:
        for item in items[MOST_AHEAD:]:
            yield waiting.popleft().result()
            waiting.append(workers.submit(job, item))
        while waiting:
            yield waiting.popleft().result()

    return results()


def _start() -> None:
    """On Ctrl-C, each worker finishes its student. If the command is killed, they all stop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=[multiprocessing.parent_process()], daemon=True).start()
    # A figure is thousands of objects that die together. Looking for garbage among them sooner is wasted.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)


def _end_with(parent: BaseProcess) -> None:
    parent.join()
    os._exit(1)
