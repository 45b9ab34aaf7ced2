"""Read what a platform says of a person. Any field may be missing, null or of another type."""

import re
from collections.abc import Mapping
from typing import Any

from autograder.model.lti import PlatformUser

LONGEST_TEXT = 255
UNSTORABLE = re.compile(r"[\x00-\x1f\ud800-\udfff]")
MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
TEACHING = {"Instructor", "TeachingAssistant", "ContentDeveloper", "Administrator"}


def text(value: object, longest: int = LONGEST_TEXT) -> str:
    """Empty too for a variable that the platform does not know, and so sends as `$Its.name`."""
    if not isinstance(value, str | int) or str(value).startswith("$"):
        return ""
    return UNSTORABLE.sub(" ", str(value)).strip()[:longest]


def part(claims: Mapping[str, Any], name: str) -> dict[str, Any]:
    found = claims.get(name)
    return found if isinstance(found, dict) else {}


def texts(values: object) -> list[str]:
    return [text(value) for value in values] if isinstance(values, list) else []


def course_roles(roles: object) -> set[str]:
    """Short, as Moodle's roster gives them. A role in the institution says nothing of this course."""
    short = set()
    for role in texts(roles):
        if found := re.fullmatch(rf"(?:{re.escape(MEMBERSHIP)}[#/])?(\w+)(?:#\w+)?", role):
            short.add(found[1])
    return short


def user_of(id: object, details: Mapping[str, Any], number: object, username: object) -> PlatformUser:
    first, last = text(details.get("given_name")), text(details.get("family_name"))
    if not (first or last):
        first, _, last = text(details.get("name")).partition(" ")
    return PlatformUser(text(id), first, last, text(details.get("email")), text(number), text(username))
