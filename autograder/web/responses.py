"""The kinds of answer that views give, and the headers that keep students' text from running in them."""

import io

from flask import Response as FlaskResponse
from flask import flash, make_response, redirect, render_template, request, send_file, url_for
from werkzeug import Response

from autograder.web.wording import told

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self' data:; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
# A page that stands alone has its style inside. It gets no script, and no share of our origin.
DOCUMENT_POLICY = (
    "sandbox allow-downloads allow-popups allow-popups-to-escape-sandbox; default-src 'none'; "
    "style-src 'unsafe-inline'; img-src data:; font-src data:; frame-ancestors 'self'"
)


def page(template: str, /, status: int | None = None, **values: object) -> Response:
    """A form that was accepted redirects, so a page in answer to one is a refusal unless told."""
    usual = 422 if request.method == "POST" else 200
    return make_response(render_template(template, **values), status or usual)


def done(url: str, *messages: object) -> Response:
    """After a change: the next page, with what happened at its top. Keep it short, since it travels in the cookie."""
    for message in messages:
        flash(told(message))
    return redirect(url, 303)


def to_task(id: int) -> Response:
    return redirect(url_for("tasks.show", id=id), 303)


def document(html: str | bytes) -> Response:
    """Feedback, a report or a preview."""
    return FlaskResponse(html, mimetype="text/html", headers={"Content-Security-Policy": DOCUMENT_POLICY})


def download(name: str, content: str | bytes) -> Response:
    data = content.encode() if isinstance(content, str) else content
    return send_file(io.BytesIO(data), "application/octet-stream", as_attachment=True, download_name=name)


def protect(response: FlaskResponse) -> FlaskResponse:
    response.headers.setdefault("Content-Security-Policy", POLICY)
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    return response
