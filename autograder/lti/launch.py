"""Ask the platform who is coming, and check its answer.

The library's own launch is not used. It accepts a nonce again and a token with no expiry, allows clocks no skew,
and needs a cookie that a platform's frame does not get. Its checks of each kind of message are used.
"""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import jwt
from pylti1p3.message_validators.deep_link import DeepLinkMessageValidator
from pylti1p3.message_validators.resource_message import ResourceMessageValidator

from autograder.language.message import Message
from autograder.lti.claims import TEACHING, course_roles, part, text, texts, user_of
from autograder.lti.failures import MALFORMED
from autograder.lti.keys import platform_keys
from autograder.lti.transport import LONGEST_ADDRESS, PlatformFailure, origin_of
from autograder.model.errors import Problem
from autograder.model.lti import Context, PlatformUser, Registration

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
SKEW_SECONDS = 30


@dataclass(frozen=True)
class Launch:
    user: PlatformUser
    teaches: bool
    learns: bool
    context: Context
    assignment: str  # as the activity names it, if it does
    column: str  # the activity's line item, if it has one
    deep_linking: dict[str, Any]  # its settings, if a teacher is choosing an assignment
    product: str


def authentication_url(
    registration: Registration, redirect: str, state: str, nonce: str, hints: dict[str, str]
) -> str:
    query = hints | {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": registration.client_id,
        "redirect_uri": redirect,
        "state": state,
        "nonce": nonce,
    }
    return f"{registration.login_url}{'&' if '?' in registration.login_url else '?'}{urlencode(query)}"


def read_launch(registration: Registration, token: str, nonce: str) -> Launch:
    claims = _verified(registration, token)
    if claims["nonce"] != nonce:
        raise Problem(Message("lti.launch-used"))
    kinds = (ResourceMessageValidator(), DeepLinkMessageValidator())
    try:
        [kind] = [kind for kind in kinds if kind.can_validate(claims)]
        kind.validate(claims)
    except MALFORMED:
        raise Problem(Message("lti.launch-incomplete")) from None
    number = part(claims, CLAIM + "lis").get("person_sourcedid")
    user = user_of(claims["sub"], claims, number, part(claims, CLAIM + "ext").get("user_username"))
    roles, column = course_roles(claims[CLAIM + "roles"]), _service(part(claims, GRADES).get("lineitem"))
    context = _context(claims, user, column)
    if not (user.id and context.id and context.deployment):
        raise Problem(Message("lti.launch-incomplete"))
    return Launch(
        user,
        teaches=bool(roles & TEACHING),
        learns="Learner" in roles,
        context=context,
        assignment=text(part(claims, CLAIM + "custom").get("assignment")),
        column=column,
        deep_linking=part(claims, DEEP_LINKING) if isinstance(kind, DeepLinkMessageValidator) else {},
        product=text(part(claims, CLAIM + "tool_platform").get("product_family_code")),
    )


def _verified(registration: Registration, token: str) -> dict[str, Any]:
    try:
        key = platform_keys(registration.keys_url).find(jwt.get_unverified_header(token).get("kid"))
        if key is None:
            raise jwt.InvalidSignatureError
        claims = jwt.decode(
            token,
            key.key,
            algorithms=["RS256"],
            audience=registration.client_id,
            issuer=registration.issuer,
            leeway=SKEW_SECONDS,
            options={"require": ["exp", "iat", "nonce", "sub"]},
        )
    except (jwt.ExpiredSignatureError, jwt.ImmatureSignatureError):
        raise Problem(Message("lti.launch-expired")) from None
    except (jwt.InvalidAudienceError, jwt.InvalidIssuerError):
        raise Problem(Message("lti.unknown-platform")) from None
    except jwt.MissingRequiredClaimError:
        raise Problem(Message("lti.launch-incomplete")) from None
    except (jwt.PyJWTError, *MALFORMED):
        raise Problem(Message("lti.launch-forged")) from None
    # With several audiences, the token says which of them it was made for.
    alone = claims["aud"] in (registration.client_id, [registration.client_id])
    if claims.get("azp", registration.client_id if alone else None) != registration.client_id:
        raise Problem(Message("lti.unknown-platform"))
    return claims


def _context(claims: dict[str, Any], user: PlatformUser, column: str) -> Context:
    course, grades = part(claims, CLAIM + "context"), part(claims, GRADES)
    members = _service(part(claims, MEMBERS).get("context_memberships_url"))
    columns = _service(grades.get("lineitems"))
    return Context(
        deployment=text(claims.get(CLAIM + "deployment_id")),
        id=text(course.get("id")),
        title=text(course.get("title")) or text(course.get("label")) or text(course.get("id")),
        opened_by=user.label,
        members_url=members,
        columns_url=columns,
        scopes=tuple(sorted(texts(grades.get("scope")))),
        origins=tuple(sorted({origin_of(url) for url in (members, columns, column) if url})),
    )


def _service(address: object) -> str:
    """A service that we could not safely call is as good as off."""
    url = text(address, LONGEST_ADDRESS)
    try:
        origin_of(url)
    except PlatformFailure:
        return ""
    return url
