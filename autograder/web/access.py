"""Who may have each page. Every view says so with one of these decorators, or the application does not start.

The `assignment` and `student` in an address are checked here too, so that no view can forget to.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from flask import Flask, abort, current_app, g, redirect, request, session, url_for
from flask_login import LoginManager, UserMixin, login_user
from werkzeug import Response

from autograder.model.person import Person
from autograder.services.accounts import acting_as, person_in_session, session_of
from autograder.services.following import following_later
from autograder.services.rights import may_see
from autograder.web.context import course, visitor

View = TypeVar("View", bound=Callable[..., Any])
NOBODY = "nobody"  # the role of someone who has no session


def allow(*roles: str) -> Callable[[View], View]:
    def mark(view: View) -> View:
        view.roles = frozenset(roles)  # type: ignore[attr-defined]
        return view

    return mark


for_instructors = allow("instructor")
for_staff = allow("instructor", "assistant")
for_students = allow("student")
for_signed_in = allow("instructor", "assistant", "student")
for_anyone = allow("instructor", "assistant", "student", NOBODY)


def roles_of(endpoint: str) -> frozenset[str]:
    roles: frozenset[str] = current_app.view_functions[endpoint].roles  # type: ignore[union-attr]
    return roles


def may_open(endpoint: str) -> bool:
    person = visitor()
    return (person.role if person else NOBODY) in roles_of(endpoint)


@dataclass
class User(UserMixin):  # type: ignore[misc]
    person: Person
    id: str


def sign_in(person: Person) -> None:
    session.clear()
    session.permanent = True
    login_user(User(person, session_of(course(), person)))


def guard(app: Flask) -> None:
    """Call it once every view is registered."""
    for_anyone(app.view_functions["static"])  # the sign-in page needs its style
    for endpoint, view in app.view_functions.items():
        if not hasattr(view, "roles"):
            raise TypeError(f"{endpoint} does not say who may open it")
    # Templates must not load the user: an error page has to work while the gradebook is locked.
    LoginManager(app, add_context_processor=False).user_loader(_user)
    app.before_request(_check_rights)


def _user(id: str) -> User | None:
    person = person_in_session(course(), id)
    return User(person, id) if person else None


def _check_rights() -> Response | None:
    if request.endpoint == "static":
        return None
    g.person = person = visitor()
    if not (request.endpoint and may_open(request.endpoint)):
        if person is None:
            return redirect(url_for("sign_in.explain"), 303)
        if person.role == "student" and request.path == "/":
            return redirect(url_for("mine.home"), 303)
        if request.endpoint:
            abort(403)
        return None  # Flask answers 404 or 405
    named = request.view_args or {}
    if "assignment" in named and named["assignment"] not in course().assignments():
        abort(404)
    if "student" in named and not (
        person and may_see(course(), person, named["student"], named.get("assignment"))
    ):
        abort(404)
    g.contexts.enter_context(acting_as(person.label if person else ""))
    g.contexts.enter_context(following_later())
    return None
