"""The signed reply that makes an activity of an assignment."""

from typing import Any, cast

from pylti1p3.deep_link import DeepLink, TDeepLinkData
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.lineitem import LineItem
from pylti1p3.registration import Registration as Signer

from autograder.lti.launch import Launch

ITEMS = "https://purl.imsglobal.org/spec/lti-dl/claim/content_items"


def column_for(assignment: str, title: str, points: float) -> LineItem:
    return LineItem().set_label(title).set_score_maximum(points).set_resource_id(assignment).set_tag("mark")


def reply(signer: Signer, launch: Launch, launch_url: str, assignment: str, title: str, points: float) -> str:
    link = DeepLink(signer, launch.context.deployment, cast(TDeepLinkData, launch.deep_linking))
    activity = DeepLinkResource().set_title(title).set_custom_params({"assignment": assignment})
    activity.set_lineitem(column_for(assignment, title, points))
    if launch.product != "moodle":  # which, given an address, forgets the tool and guesses it at each launch
        activity.set_url(launch_url)
    message = _without_nulls(link.get_message_jwt([activity]))
    message[ITEMS] = [_without_nulls(item) | {"window": {"targetName": "_blank"}} for item in message[ITEMS]]
    message["aud"] = signer.get_issuer()
    return str(link.encode_jwt(message))


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
