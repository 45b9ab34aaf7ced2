"""Check a registration, or get one from the platform by dynamic registration."""

from typing import Any, cast
from urllib.parse import urlsplit

from pylti1p3.dynamic_registration import DynamicRegistration

from autograder.language.message import Message
from autograder.lti.claims import text
from autograder.lti.client import GRADE_SCOPES, READ_MEMBERS
from autograder.lti.failures import answer_of, explained
from autograder.lti.transport import LONGEST_ADDRESS, PlatformFailure, Transport, origin_of
from autograder.model.errors import Problem
from autograder.model.lti import Registration, ToolAddresses


def check(registration: Registration) -> None:
    names = (registration.issuer, registration.client_id)
    if not all(names) or any(name != text(name) for name in (*names, registration.audience)):
        raise Problem(Message("lti.bad-names"))
    for url in (registration.login_url, registration.token_url, registration.keys_url):
        origin_of(url)


def register_at(configuration_url: str, token: str, tool: ToolAddresses) -> Registration:
    with explained():
        registration = cast(Registration, _Dynamic(configuration_url, token, tool).register())
    check(registration)
    return registration


class _Dynamic(DynamicRegistration):
    client_name = "riskgrader"

    def __init__(self, configuration_url: str, token: str, tool: ToolAddresses):
        self.configuration_url, self.token, self.tool = configuration_url, token, tool

    def get_request_session(self) -> Transport:
        return Transport([self.configuration_url])

    def get_openid_configuration_endpoint(self) -> str:
        return self.configuration_url

    def get_registration_token(self) -> Any:
        return self.token or None

    def get_openid_configuration(self) -> dict[str, Any]:
        """The library would believe a site that claims to be another."""
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        with self.get_request_session() as transport:
            response = transport.get(self.configuration_url, headers=headers | {"Accept": "application/json"})
        if not response.ok:
            raise PlatformFailure(Message("lti.refused", answer=answer_of(response)))
        configuration: dict[str, Any] = response.json()
        origin, issuer = origin_of(self.configuration_url), text(configuration["issuer"])
        if origin_of(issuer) != origin:
            raise PlatformFailure(Message("lti.other-issuer", origin=origin, issuer=issuer))
        return configuration

    def get_initiate_login_uri(self) -> str:
        return self.tool.login

    def get_jwks_uri(self) -> str:
        return self.tool.keys

    def get_redirect_uris(self) -> list[str]:
        return [self.tool.launch]

    def get_target_link_uri(self) -> str:
        return self.tool.launch

    def get_domain(self) -> str:
        return urlsplit(self.tool.root).netloc

    def get_logo_uri(self) -> str:
        return f"{self.tool.root}/static/icon.svg"

    def get_scopes(self) -> list[str]:
        return [*GRADE_SCOPES, READ_MEMBERS]

    def get_claims(self) -> list[str]:
        return ["iss", "sub", "name", "given_name", "family_name", "email"]

    def get_messages(self) -> list[dict[str, str]]:
        return [{"type": "LtiDeepLinkingRequest", "target_link_uri": self.tool.choose, "label": "riskgrader"}]

    def complete_registration(
        self, openid_configuration: dict[str, Any], openid_registration: dict[str, Any]
    ) -> Registration:
        return Registration(
            issuer=text(openid_configuration["issuer"]),
            client_id=text(openid_registration["client_id"]),
            login_url=text(openid_configuration["authorization_endpoint"], LONGEST_ADDRESS),
            token_url=text(openid_configuration["token_endpoint"], LONGEST_ADDRESS),
            keys_url=text(openid_configuration["jwks_uri"], LONGEST_ADDRESS),
            audience=text(openid_configuration.get("authorization_server")),
        )
