"""Choose which of the identical answers get a mark."""

from flask import redirect, request, url_for
from werkzeug import Response

from autograder.services.marking.identical import AT_ONCE, mark_identical, read_identical
from autograder.services.marking.scoring import Refused
from autograder.web.access import for_staff
from autograder.web.context import course
from autograder.web.responses import done, page
from autograder.web.staff.marking.shared import (
    ASSIGNMENT,
    answer_url,
    asked_address,
    asked_page,
    marker,
    pages,
)
from autograder.web.wording import t


@pages.route(f"{ASSIGNMENT}/identical/<path:question>", methods=["GET", "POST"])
@for_staff
def identical(assignment: str, question: str) -> Response:
    address, refusal = asked_address(), None
    if request.method == "POST":
        chosen = dict(twin.rpartition(" ")[::2] for twin in request.form.getlist("twin"))
        version = request.form.get("version", "")
        try:
            count = mark_identical(course(), assignment, question, address, marker(), version, chosen).value
        except Refused as problem:
            refusal = problem
        else:
            onward = _url(assignment, question, address) if "more" in request.form else None
            return done(
                onward or answer_url(assignment, question, address), t("marking.given-to", count=count)
            )
    found = read_identical(course(), assignment, question, address, marker(), asked_page())
    if found.original.address != address and not refusal:
        return redirect(_url(assignment, question, found.original.address), 303)
    return page(
        "staff/marking/identical.html",
        assignment=assignment,
        question=question,
        found=found,
        refusal=refusal,
        page=asked_page(),
        pages=-(-found.count // AT_ONCE),
    )


def _url(assignment: str, question: str, address: str) -> str:
    return url_for(".identical", assignment=assignment, question=question, answer=address)
