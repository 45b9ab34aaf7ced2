"""Put the application together."""

import importlib
import pkgutil
from contextlib import ExitStack
from datetime import timedelta
from urllib.parse import urlsplit

from flask import Flask, current_app, g, request
from flask_wtf import CSRFProtect
from jinja2 import StrictUndefined

from autograder.model.course import Course
from autograder.services.accounts import signing_key
from autograder.services.prose import line, prose
from autograder.services.serving import sharing_connection
from autograder.web import context, health, menus, sign_in, staff, student, wording
from autograder.web.access import guard, may_open
from autograder.web.errors import MB, explain_errors
from autograder.web.lti import launch, registration
from autograder.web.pagination import paged
from autograder.web.responses import protect

SESSION_LIFE = timedelta(days=14)  # since its last use
LARGEST_FORM = 1 * MB
SIDES = (staff, student)

csrf = CSRFProtect()
# A platform posts these from its own site or frame. The first changes nothing, and the others need a signed token.
for posted in (launch.login, launch.launch, registration.register):
    csrf.exempt(posted)


def create_app(course: Course, address: str | None = None) -> Flask:
    """`address` is the public one, when a proxy stands in front."""
    app = Flask(__package__)
    app.config.update(
        COURSE=course.root,
        ADDRESS=address,
        SECRET_KEY=signing_key(course, "sessions"),
        # Browsers share cookies between the ports of a host, so each course names its own.
        SESSION_COOKIE_NAME=f"riskgrader-{signing_key(course, 'cookie name').hex()[:8]}",
        SESSION_COOKIE_PATH=urlsplit(address or "").path or "/",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=bool(address and address.startswith("https:")),
        PERMANENT_SESSION_LIFETIME=SESSION_LIFE,
        MAX_CONTENT_LENGTH=LARGEST_FORM,
        WTF_CSRF_TIME_LIMIT=None,  # as long as the session: a marker's page stays open for hours
        WTF_I18N_ENABLED=False,  # WTForms translates its own messages
    )
    app.jinja_env.undefined = StrictUndefined
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(say=wording.say, number=wording.number, when=wording.when)
    app.jinja_env.globals.update(
        t=wording.t, links=menus.links, may_open=may_open, language=context.language, course=context.course
    )
    for helper in (paged, wording.title_of, line, prose):
        app.add_template_global(helper)
    app.register_blueprint(sign_in.pages)
    app.register_blueprint(health.pages)
    app.register_blueprint(launch.pages)
    app.register_blueprint(registration.pages)
    for side in SIDES:
        for module in pkgutil.iter_modules(side.__path__, f"{side.__name__}."):
            if pages := getattr(importlib.import_module(module.name), "pages", None):
                app.register_blueprint(pages)
    # In this order: no body is read until its sender is known to be allowed one.
    app.before_request(_begin)
    guard(app)
    app.before_request(_raise_size_limit)
    csrf.init_app(app)
    app.after_request(protect)
    app.teardown_request(_end)
    explain_errors(app)
    return app


def _begin() -> None:
    g.contexts = ExitStack()
    g.contexts.enter_context(sharing_connection())


def _end(error: BaseException | None) -> None:
    g.pop("contexts", ExitStack()).close()


def _raise_size_limit() -> None:
    request.max_content_length = size_limit()


def size_limit() -> int:
    """Of the current request's body, in bytes."""
    view = current_app.view_functions.get(request.endpoint or "")
    if megabytes := getattr(view, "upload_mb", None):
        return int(megabytes(context.course()) * MB) + LARGEST_FORM // 100
    return LARGEST_FORM
