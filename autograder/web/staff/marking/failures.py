"""A save that fails for a cause outside the form comes back whole, on a page that needs no gradebook."""

from flask import Response as FlaskResponse
from flask import request, url_for
from flask_wtf.csrf import CSRFError
from werkzeug import Response

from autograder.model.errors import Problem
from autograder.services.marking.desk import NotFound
from autograder.web.responses import page
from autograder.web.staff.marking.shared import pages
from autograder.web.wording import t


@pages.errorhandler(Problem)
def _problem(problem: Problem) -> Response:
    status = 404 if isinstance(problem, NotFound) else 409
    if _is_a_save():
        return _unsaved(status, problem)
    return page(
        "error.html",
        status=status,
        title=t("errors.not-found" if status == 404 else "errors.problem"),
        text=problem,
    )


@pages.errorhandler(CSRFError)
def _earlier_session(error: CSRFError) -> Response:
    if _is_a_save() and _is_from_our_page():
        return _unsaved(400, t("marking.session-renewed"))
    return page("error.html", status=400, title=t("errors.stale-form"), text=t("errors.stale-form-text"))


@pages.after_request
def _ended_session(response: FlaskResponse) -> Response:
    if _is_a_save() and _is_from_our_page() and response.location == url_for("sign_in.explain"):
        return _unsaved(403, t("marking.session-ended"))
    return response


def _is_a_save() -> bool:
    return request.endpoint == "marking.save"


def _is_from_our_page() -> bool:
    """Another site's form must not come back with our token in it."""
    return (request.referrer or "").startswith(request.url_root)


def _unsaved(status: int, cause: object) -> Response:
    sent = [(name, value) for name, value in request.form.items(multi=True) if name != "csrf_token"]
    return page("staff/marking/unsaved.html", status=status, cause=cause, sent=sent)
