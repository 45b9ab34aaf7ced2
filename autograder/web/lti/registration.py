"""Dynamic registration. The platform's administrator opens it, with an address that an instructor gave them."""

from flask import Blueprint, request
from werkzeug import Response

from autograder.model.errors import Problem
from autograder.model.lti import ToolAddresses
from autograder.services.lti.connection import check_invitation, register_by_invitation
from autograder.web.access import for_anyone
from autograder.web.context import address, course
from autograder.web.lti.framed import framed, refusal

pages = Blueprint("lti_registration", __name__, url_prefix="/lti/register/<token>")
pages.register_error_handler(Problem, refusal)


@pages.get("")
@for_anyone
def confirm(token: str) -> Response:
    origin = check_invitation(course(), token, request.args.get("openid_configuration", ""))
    return framed("register", origin=origin)


@pages.post("")
@for_anyone
def register(token: str) -> Response:
    configuration = request.form.get("openid_configuration", "")
    platform_token = request.form.get("registration_token", "")
    register_by_invitation(course(), token, configuration, platform_token, ToolAddresses(address()))
    return framed("registered")
