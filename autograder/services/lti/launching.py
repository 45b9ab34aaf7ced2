"""Come in from the platform, in three requests.

1. `begin`: the browser gets a cookie, and goes to the platform with a signed state and its nonce.
2. `arrive`: the platform posts its token. The state is spent. That post comes from another site, so it has no cookie.
3. `enter`: after a redirect the cookie is back, and shows that this is the browser that began. Without that, a student
   could have a classmate's browser signed in as themselves, and receive the classmate's work.
"""

import hmac
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import timedelta

from sqlalchemy import Connection

from autograder.gradebook.database import transaction
from autograder.gradebook.lti import read_setup, save_setup
from autograder.language.message import Message
from autograder.lti.claims import text
from autograder.lti.deep_linking import reply
from autograder.lti.keys import signer
from autograder.lti.launch import Launch, authentication_url, read_launch
from autograder.lti.transport import LONGEST_ADDRESS, origin_of
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.lti import Registration, Setup, ToolAddresses
from autograder.model.person import Person
from autograder.services.accounts import find_person, person_in_session, session_of, signing_key
from autograder.services.lti.activities import Activity, activity_of
from autograder.services.lti.connection import current_setup
from autograder.services.lti.signing import Once, tool_key
from autograder.services.lti.users import recognise

STATE = Once("state", timedelta(minutes=10))
TICKET = Once("ticket", timedelta(minutes=2))
OFFERS_KEPT = 20


@dataclass(frozen=True)
class Begun:
    url: str
    cookie_name: str
    cookie: str


@dataclass(frozen=True)
class Choice:
    """A teacher picks an activity by posting its reply to the platform. That needs no session here."""

    return_url: str
    replies: list[tuple[Activity, str]]


def check_login(course: Course, asked: Mapping[str, str]) -> Registration:
    setup = current_setup(course)
    if not setup or asked.get("iss") != setup.registration.issuer:
        raise Problem(Message("lti.unknown-platform"))
    if asked.get("client_id") not in (None, "", setup.registration.client_id):
        raise Problem(Message("lti.unknown-platform"))
    if not asked.get("login_hint"):
        raise Problem(Message("lti.launch-incomplete"))
    return setup.registration


def is_choosing(asked: Mapping[str, str], tool: ToolAddresses) -> bool:
    """Moodle uses the tool's own address when it has no other, but its hint tells."""
    hint = asked.get("lti_message_hint", "")
    return asked.get("target_link_uri") == tool.choose or "ContentItemSelectionRequest" in hint


def begin(course: Course, asked: Mapping[str, str], tool: ToolAddresses) -> Begun:
    registration, visit = check_login(course, asked), secrets.token_hex(16)
    hints = {name: asked[name] for name in ("login_hint", "lti_message_hint") if name in asked}
    state, nonce = STATE.make(course, visit=visit), _derived(course, "nonce", visit)
    url = authentication_url(registration, tool.launch, state, nonce, hints)
    return Begun(url, _cookie_name(visit), _derived(course, "cookie", visit))


def arrive(course: Course, posted: Mapping[str, str], tool: ToolAddresses) -> Choice | str:
    """Gives the assignments to choose from, or a ticket for `enter`."""
    if (setup := current_setup(course)) is None:
        raise Problem(Message("lti.unknown-platform"))
    if (state := STATE.read(course, posted.get("state", ""))) is None:
        raise Problem(Message("lti.launch-used"))
    if "error" in posted:
        raise Problem(Message("lti.launch-denied", error=text(posted["error"], 40)))
    nonce = _derived(course, "nonce", state["visit"])
    launch = read_launch(setup.registration, posted.get("id_token", ""), nonce)
    with transaction(course, write=True) as db:
        if not STATE.spend(db, state):
            raise Problem(Message("lti.launch-used"))
        accepted = _note_context(db, course, setup.registration, launch)
    if not accepted:
        raise Problem(Message("lti.course-not-accepted", title=launch.context.title))
    user = recognise(course, launch)
    if launch.deep_linking:
        return _choice(course, setup, launch, tool)
    if user.student:
        if (person := find_person(course, f"student:{user.student}")) is None:
            raise Problem(Message("lti.has-left"))
    elif user.staff and not launch.teaches:
        raise Problem(Message("lti.no-longer-teaching"))
    elif not (user.staff and (person := person_in_session(course, user.staff))):
        raise Problem(Message("lti.teacher-waits" if launch.teaches else "lti.student-waits"))
    session = session_of(course, person)
    return TICKET.make(course, visit=state["visit"], session=session, assignment=launch.assignment)


def enter(course: Course, ticket: str, cookies: Mapping[str, str]) -> tuple[Person, str | None]:
    """Who to sign in, and the assignment that they asked for."""
    if (content := TICKET.read(course, ticket)) is None:
        raise Problem(Message("lti.launch-used"))
    cookie = cookies.get(_cookie_name(content["visit"]), "")
    if not hmac.compare_digest(cookie.encode(), _derived(course, "cookie", content["visit"]).encode()):
        raise Problem(Message("lti.other-browser"))
    with transaction(course, write=True) as db:
        fresh = TICKET.spend(db, content)
    if not (fresh and (person := person_in_session(course, content["session"]))):
        raise Problem(Message("lti.launch-used"))
    return person, content["assignment"] if content["assignment"] in course.assignments() else None


def _note_context(db: Connection, course: Course, registration: Registration, launch: Launch) -> bool:
    """Whether it is the accepted one. A token goes only to origins that were registered or accepted."""
    setup, seen = read_setup(db), launch.context
    if not setup or setup.registration != registration:
        raise Problem(Message("lti.unknown-platform"))
    known = setup.context if seen.is_same_course(setup.context) else None
    if known and set(seen.origins) <= {*known.origins, origin_of(registration.token_url)}:
        # A teacher's choice of content comes without some services, and an activity with no grade without others.
        setup.context = replace(
            known,
            title=seen.title,
            members_url=seen.members_url or known.members_url,
            columns_url=seen.columns_url or known.columns_url,
            scopes=seen.scopes or known.scopes,
            origins=tuple(sorted({*known.origins, *seen.origins})),
        )
        if launch.column and launch.assignment in course.assignments():
            setup.columns[launch.column] = launch.assignment
    elif not any(offer.code == seen.code for offer in setup.offered):
        setup.offered = [seen, *setup.offered][:OFFERS_KEPT]
    save_setup(db, setup)
    return known is not None


def _choice(course: Course, setup: Setup, launch: Launch, tool: ToolAddresses) -> Choice:
    if not launch.teaches:
        raise Problem(Message("lti.teachers-choose"))
    return_url = text(launch.deep_linking.get("deep_link_return_url"), LONGEST_ADDRESS)
    origin_of(return_url)
    ours = signer(setup.registration, tool_key(course))
    activities = [activity_of(course, name) for name in course.assignments()]
    activities.sort(key=lambda activity: not activity.released)
    replies = [(a, reply(ours, launch, tool.launch, a.assignment, a.title, a.points)) for a in activities]
    return Choice(return_url, replies)


def _derived(course: Course, purpose: str, visit: str) -> str:
    return hmac.new(signing_key(course, f"lti {purpose}"), visit.encode(), "sha256").hexdigest()


def _cookie_name(visit: str) -> str:
    """One for each launch, since a student may open two activities at once."""
    return f"riskgrader-launch-{visit[:8]}"
