"""The pages that say why a request was not answered."""

from flask import Flask, current_app, request
from flask_wtf.csrf import CSRFError
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from autograder.model.errors import Problem
from autograder.services.processes import log_failure
from autograder.services.wrong_call import WrongCall
from autograder.web.responses import page
from autograder.web.wording import t

MB = 1_000_000
EXPLAINED = {403: "forbidden", 404: "not-found", 413: "too-large"}


def explain_errors(app: Flask) -> None:
    app.register_error_handler(Problem, _problem)
    app.register_error_handler(WrongCall, _problem)
    app.register_error_handler(HTTPException, _refusal)
    app.register_error_handler(Exception, _fault)


def _problem(problem: Exception) -> Response:
    return page("error.html", status=409, title=t("errors.problem"), text=problem)


def _refusal(error: HTTPException) -> Response:
    status = error.code or 400
    name = "stale-form" if isinstance(error, CSRFError) else EXPLAINED.get(status, "bad-request")
    text = t(f"errors.{name}-text", limit=(request.max_content_length or 0) // MB)
    return page("error.html", status=status, title=t(f"errors.{name}"), text=text)


def _fault(error: Exception) -> Response:
    if current_app.testing:
        raise error
    log_failure(f"{request.method} {request.url_rule}", error)
    return page("error.html", status=500, title=t("errors.fault"), text=t("errors.fault-text"))
