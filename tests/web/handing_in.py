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
from tests.classroom import cell

PATIENCE_SECONDS = 120
# By hand. They hold for any data: slope 2, intercept 1, residuals 1, line_risk 2, middle 1, fit_line 3, richer 1.
ANSWERS = {
    "slope": "slope = np.cov(gpa, salary)[0, 1] / np.var(gpa, ddof=1)",
    "intercept": "intercept = salary.mean() - slope * gpa.mean()",
    "residuals": "residuals = salary - intercept - slope * gpa",
    "line_risk": "line_risk = np.mean(residuals**2)",
    "middle": "middle = np.median(salary)",
    "fit_line": "def fit_line(x, y):\n    return tuple(np.polyfit(x, y, 1)[::-1])",
    "richer": "richer = 'down'",
}


def answered(content, **answers):
    notebook = json.loads(content)
    for name, source in (ANSWERS | answers).items():
        cell(notebook, name)["source"] = source
    return notebook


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
def checker_of(room):
    """Gives `work(until)`, which by default goes on until nothing is owed."""
    woken = threading.Event()
    with closing(Sandbox(Course(room.root, patience=0), None, woken.set)) as sandbox:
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
