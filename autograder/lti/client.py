"""Call the platform's services: Names and Roles, and Assignment and Grade Services."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any, cast

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from pylti1p3.assignments_grades import AssignmentsGradesService, TAssignmentsGradersData
from pylti1p3.exception import LtiServiceException
from pylti1p3.grade import Grade
from pylti1p3.lineitem import LineItem
from pylti1p3.names_roles import NamesRolesProvisioningService
from pylti1p3.registration import Registration as Signer
from pylti1p3.service_connector import ServiceConnector, TServiceConnectorResponse

from autograder.language.message import Message
from autograder.lti.claims import TEACHING, course_roles, part, text, user_of
from autograder.lti.failures import answer_of, explained
from autograder.lti.keys import signer
from autograder.lti.transport import LONGEST_ADDRESS, PlatformFailure, Transport
from autograder.model.lti import Context, PlatformUser, Registration, Score

GRADE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
POST_SCORES, READ_RESULTS = GRADE_SCOPE + "score", GRADE_SCOPE + "result.readonly"
READ_COLUMNS, MAKE_COLUMNS = GRADE_SCOPE + "lineitem.readonly", GRADE_SCOPE + "lineitem"
GRADE_SCOPES = (POST_SCORES, READ_RESULTS, READ_COLUMNS, MAKE_COLUMNS)
READ_MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
MOST_PAGES = 1000
# Moodle puts curly quotes around `next` for line items, and others put none.
NEXT_PAGE = re.compile(r"<([^>]*)>[^<]*?;\s*rel=[^a-z<,]*next(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Shown:
    """What the platform's gradebook shows for one user."""

    share: float | None  # of the column's points
    comment: str


class Client:
    """For a `with` block. Each method raises `PlatformFailure`."""

    def __init__(self, registration: Registration, context: Context, key: RSAPrivateKey):
        self.context = context
        self._transport = Transport([registration.token_url, *context.origins])
        self._connector = _Connector(signer(registration, key), self._transport)
        scopes = [scope for scope in context.scopes if scope in GRADE_SCOPES]
        endpoint = cast(TAssignmentsGradersData, {"scope": scopes, "lineitems": context.columns_url})
        self._grades = AssignmentsGradesService(self._connector, endpoint)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *error: object) -> None:
        self._transport.close()

    def members(self) -> list[PlatformUser]:
        """Learners are `listed`. We ask for no role, since Moodle forgets it after the first page."""
        if not self.context.members_url:
            raise PlatformFailure(Message("lti.members-off"))
        service, members = NamesRolesProvisioningService(self._connector, {}), {}
        url: str | None = self.context.members_url
        with explained():
            while url:
                page = service.get_nrps_data(url)
                if text(part(page["body"], "context").get("id")) not in ("", self.context.id):
                    raise PlatformFailure(Message("lti.other-roster"))
                for member in page["body"]["members"]:
                    if (user := _member(member)).id and member.get("status", "Active") == "Active":
                        members[user.id] = user
                url = page["next_page_url"]
        return list(members.values())

    def columns(self) -> dict[str, str] | None:
        """The resource id of each, by address. None if the platform does not list them."""
        if not (self.context.columns_url and self._grades.can_read_lineitem()):
            return None
        with explained():
            items = list(self._grades.get_lineitems())
            return {text(item["id"], LONGEST_ADDRESS): text(item.get("resourceId")) for item in items}

    def add_column(self, column: LineItem) -> str:
        """Unless one has its resource id already."""
        if not (self.context.columns_url and self._grades.can_create_lineitem()):
            raise PlatformFailure(Message("lti.columns-off"))
        with explained():
            made = self._grades.find_or_create_lineitem(column, find_by="resource_id")
            return text(made.get_id(), LONGEST_ADDRESS)

    def shown(self, column: str) -> dict[str, Shown]:
        """By user. Empty if the platform does not tell."""
        if not self._grades.can_read_grades():
            return {}
        with explained():
            results = self._grades.get_grades(LineItem().set_id(column))
            return {text(result["userId"]): _shown(result) for result in results}

    def post(self, column: str, user: str, score: Score | None, comment: str = "") -> None:
        """No score empties the cell. A platform refuses one dated before the last arrived, so the time is now."""
        if not self._grades.can_put_grade():
            raise PlatformFailure(Message("lti.grades-off"))
        grade = Grade().set_user_id(user).set_timestamp(datetime.now(UTC).isoformat(timespec="milliseconds"))
        with explained():
            if score:
                grade.set_score_given(score.given).set_score_maximum(score.out_of)
                grade.set_activity_progress("Completed").set_grading_progress("FullyGraded")
            else:
                grade.set_activity_progress("Initialized").set_grading_progress("NotReady")
            if comment:
                grade.set_comment(comment)
            self._grades.put_grade(grade, LineItem().set_id(column))


def _member(member: dict[str, Any]) -> PlatformUser:
    roles = course_roles(member.get("roles"))
    number, username = member.get("lis_person_sourcedid"), member.get("ext_user_username")
    user = user_of(member.get("user_id"), member, number, username)
    return replace(user, listed="Learner" in roles, teaches=bool(roles & TEACHING))


def _shown(result: dict[str, Any]) -> Shown:
    score, comment = result.get("resultScore"), result.get("comment")
    share = None if score is None else float(score) / (float(result.get("resultMaximum") or 0) or 1)
    return Shown(share, comment if isinstance(comment, str) else "")


class _Connector(ServiceConnector):
    """The library's keeps no token, misses some links to a next page, and follows others for ever."""

    def __init__(self, signer: Signer, transport: Transport):
        super().__init__(signer, transport)
        self._tokens: dict[str, tuple[str, float]] = {}
        self._pages: list[str] = []  # of the listing under way, with the next one last

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, end = self._tokens.get(scope_key, (None, 0))
        return token if time.monotonic() < end else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = (access_token, time.monotonic() + float(expires_in or 300) / 2)

    def get_access_token(self, scopes: Sequence[str]) -> str:
        try:
            return super().get_access_token(scopes)
        except LtiServiceException as error:
            key = "lti.refused" if error.response.status_code >= HTTPStatus.BAD_GATEWAY else "lti.no-token"
            raise PlatformFailure(Message(key, answer=answer_of(error.response))) from None

    def make_service_request(
        self, scopes: Sequence[str], url: str, **options: Any
    ) -> TServiceConnectorResponse:
        if self._pages[-1:] != [url]:
            self._pages = [url]
        options["case_insensitive_headers"] = True
        page = super().make_service_request(scopes, url, **options)
        page["next_page_url"] = None
        if found := NEXT_PAGE.search(page["headers"].get("link", "")):
            page["next_page_url"] = following = found[1].replace("&amp;", "&")
            if following in self._pages or len(self._pages) >= MOST_PAGES:
                raise PlatformFailure(Message("lti.endless"))
            self._pages.append(following)
        return page
