"""Hand in as a student would, and run the server's checker in this process."""

import io
import json
import threading
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

from autograder.model.course import Course
from autograder.services.checking.loop import Checker
from autograder.services.checking.sandbox import Sandbox

PATIENCE_SECONDS = 120


def upload(student, notebook, assignment="quiz", *, name=None, status=200):
    """Gives the receipt, or the page that refuses it."""
    content = notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode()
    file = (io.BytesIO(content), name or f"{assignment}.ipynb")
    return student.post(f"/my/{assignment}/uploads", {"files": file}, status)


def found_in(page):
    return [item["data-found"] for item in page.soup.select("[data-found]")]


def states_in(page):
    return [item.select_one(".badge").text for item in page.soup.select("#uploads li")]


def in_minutes(minutes):
    return (datetime.now(UTC) + timedelta(minutes=minutes)).isoformat(timespec="seconds")


def owed(room):
    """What the server has yet to take in, read back, grade or draw."""
    shelves = (room.root / "attempts" / "_class").glob("*/*")
    queues = [shelf for shelf in shelves if shelf.name in ("inbox", "unread", "ungraded", "practice")]
    return [path for shelf in queues for path in shelf.glob("[!.]*")]


@contextmanager
def checker_of(room, scheduler=None):
    """Gives `work(until)`, which by default goes on until nothing is owed."""
    woken = threading.Event()
    with closing(Sandbox(Course(room.root, patience=0), scheduler, woken.set)) as sandbox:
        checker = Checker(sandbox)

        def work(until=lambda: not owed(room)):
            end = time.monotonic() + PATIENCE_SECONDS
            checker.advance()
            while not until():
                assert time.monotonic() < end, owed(room)
                woken.wait(0.05)
                woken.clear()
                checker.advance()

        yield work
