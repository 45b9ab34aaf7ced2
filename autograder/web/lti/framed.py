"""Pages that may stand in a platform's frame.

They neither read nor set the session. A request from another site comes without its cookie, so setting it would sign
the reader out.
"""

from werkzeug import Response

from autograder.model.errors import Problem
from autograder.web.responses import page
from autograder.web.wording import t

# Any site may frame them, since they act for no session. Canvas's own addresses are not in its registration.
POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; base-uri 'none'"


def framed(template: str, /, status: int = 200, **values: object) -> Response:
    response = page(f"lti/{template}.html", status, **values)
    response.headers["Content-Security-Policy"] = POLICY
    return response


def refusal(problem: Problem) -> Response:
    return framed("refused", 403, title=t("lti.refused"), text=problem)
