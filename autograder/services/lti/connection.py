"""Register the platform, and accept one of its courses."""

from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection

from autograder.gradebook.actors import acting_as, actor
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import COURSE, record_change
from autograder.gradebook.lti import (
    forget_deliveries,
    forget_platform,
    read_setup,
    read_users,
    save_setup,
    save_users,
)
from autograder.language.message import Message
from autograder.lti.client import Client
from autograder.lti.registering import check, register_at
from autograder.lti.transport import origin_of
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.lti import Registration, Setup, ToolAddresses
from autograder.services.lti.signing import Once, tool_key

INVITATION = Once("invitation", timedelta(days=7))


def current_setup(course: Course) -> Setup | None:
    with transaction(course) as db:
        return read_setup(db)


def required_setup(db: Connection) -> Setup:
    if (setup := read_setup(db)) is None:
        raise Problem(Message("lti.not-registered"))
    return setup


def client_of(course: Course) -> Client:
    with transaction(course) as db:
        setup = required_setup(db)
    if setup.context is None:
        raise Problem(Message("lti.no-course"))
    return Client(setup.registration, setup.context, tool_key(course))


def register(course: Course, registration: Registration) -> None:
    """Or correct the registration. Another issuer's ids mean other people, so all is then forgotten."""
    check(registration)
    tool_key(course)
    with transaction(course, write=True) as db:
        setup = read_setup(db)
        if setup and setup.registration.issuer != registration.issuer:
            forget_platform(db)
            setup = None
        _save(db, replace(setup, registration=registration) if setup else Setup(registration))


def _save(db: Connection, setup: Setup) -> None:
    save_setup(db, setup)
    record_change(db, COURSE, Message("lti.registered", issuer=setup.registration.issuer))


def invitation(course: Course, tool: ToolAddresses) -> str:
    """The address with which the platform's administrator can register us, once."""
    with transaction(course) as db:
        _require_none(db)
    return f"{tool.root}/lti/register/{INVITATION.make(course, by=actor())}"


def check_invitation(course: Course, token: str, configuration_url: str) -> str:
    """Gives the origin that registering would call."""
    with transaction(course) as db:
        _invited(db, course, token)
    if not configuration_url:
        raise Problem(Message("lti.invitation-opened"))
    return origin_of(configuration_url)


def register_by_invitation(
    course: Course, token: str, configuration_url: str, platform_token: str, tool: ToolAddresses
) -> None:
    """The invitation is spent first, so that it makes us call one site at most."""
    check_invitation(course, token, configuration_url)
    with transaction(course, write=True) as db:
        invited = _invited(db, course, token)
        INVITATION.spend(db, invited)
    tool_key(course)
    try:
        registration = register_at(configuration_url, platform_token, tool)
    except Problem as problem:
        raise Problem(Message("lti.invitation-failed", cause=problem.args[0])) from None
    with transaction(course, write=True) as db, acting_as(invited["by"]):
        _require_none(db)
        _save(db, Setup(registration))


def _invited(db: Connection, course: Course, token: str) -> dict[str, str]:
    invited = INVITATION.read(course, token)
    if not invited or INVITATION.is_spent(db, invited):
        raise Problem(Message("lti.invitation-spent"))
    _require_none(db)
    return invited


def _require_none(db: Connection) -> None:
    if read_setup(db):
        raise Problem(Message("lti.already-registered"))


def accept(course: Course, code: str) -> None:
    """A course that has launched takes the place of the one accepted before. Joins are kept."""
    with transaction(course, write=True) as db:
        setup = required_setup(db)
        context = next((offer for offer in setup.offered if offer.code == code), None)
        if context is None:
            raise Problem(Message("lti.no-such-offer"))
        if not context.is_same_course(setup.context):
            forget_deliveries(db, setup.columns)
            setup = Setup(setup.registration, offered=setup.offered)
            users = read_users(db).values()
            save_users(db, (replace(user, in_context=False, listed=False, waiting=False) for user in users))
        setup.context = context
        setup.offered = [offer for offer in setup.offered if not offer.is_same_course(context)]
        save_setup(db, setup)
        record_change(db, COURSE, Message("lti.accepted", title=context.title))


def decline(course: Course, code: str) -> None:
    with transaction(course, write=True) as db:
        setup = required_setup(db)
        save_setup(db, replace(setup, offered=[offer for offer in setup.offered if offer.code != code]))


def disconnect(course: Course) -> None:
    """Marks that were sent stay on the platform."""
    with transaction(course, write=True) as db:
        issuer = required_setup(db).registration.issuer
        forget_platform(db)
        record_change(db, COURSE, Message("lti.disconnected", issuer=issuer))
