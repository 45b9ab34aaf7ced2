"""For whoever watches over the server. It needs no session, and tells nothing of the course."""

from flask import Blueprint, current_app, jsonify
from werkzeug import Response

from autograder.services.health import Behind, health
from autograder.web.access import for_anyone
from autograder.web.context import course

pages = Blueprint("health", __name__)


@pages.get("/health")
@for_anyone
def show() -> tuple[Response, int]:
    found = health(course(), current_app.config.get("BEHIND") or Behind())
    return jsonify(found), 200 if all(found.values()) else 503
