"""Move from one submission to the next in nbgrader's formgrader, with the requests that its page sends."""

import json
import re
import secrets
import socket
import time

from sqlalchemy import select

from autograder.gradebook import tables as t
from autograder.gradebook.database import transaction
from autograder.model.course import Course
from autograder.model.errors import Problem
from benchmark.served import LOOPBACK, Page, Visitor, listening


def time_formgrader(course: Course, assignment: str, moves: int) -> list[float]:
    """Without its scripts, styles and MathJax. One more move comes first, to warm it."""
    with transaction(course) as db:
        first = db.scalar(
            select(t.submitted_notebook.c.id)
            .join(t.submission, t.submission.c.id == t.submitted_notebook.c.assignment_id)
            .join(t.assignment, t.assignment.c.id == t.submission.c.assignment_id)
            .where(t.assignment.c.name == assignment)
            .order_by(t.submitted_notebook.c.id)
        )
    token, seconds = secrets.token_hex(), []
    options = (
        f"--ip={LOOPBACK}",
        f"--port={_free_port()}",
        f"--IdentityProvider.token={token}",
        "--allow-root",
    )
    with listening(course.root, "jupyter_server", *options) as server:
        marker, id = Visitor(server.port, {"Authorization": f"token {token}"}), first
        grades = json.loads(_found(marker.get(f"/formgrader/api/grades?submission_id={id}")).body)
        for _ in range(1 + moves):
            start, mark = time.perf_counter(), json.dumps(grades[-1] | {"manual_score": 0}).encode()
            _found(marker.ask("PUT", f"/formgrader/api/grade/{grades[-1]['id']}", mark, "application/json"))
            page = _found(marker.get(f"/formgrader/submissions/{id}/next"))
            id = re.findall(r"/submissions/(\w+)", page.path)[0]
            grades = json.loads(_found(marker.get(f"/formgrader/api/grades?submission_id={id}")).body)
            seconds.append(time.perf_counter() - start)
    return seconds[1:]


def _found(page: Page) -> Page:
    if page.status != 200:
        raise Problem(f"The formgrader answered {page.status} at {page.path}.")
    return page


def _free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])
