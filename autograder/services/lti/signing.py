"""Our key, and the signed tokens that work once."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from itsdangerous import BadData, URLSafeTimedSerializer
from sqlalchemy import Connection

from autograder.gradebook.database import transaction
from autograder.gradebook.lti import is_spent, read_setting, save_setting, spend
from autograder.lti.keys import new_key, open_key, public_jwk
from autograder.model.course import Course
from autograder.services.accounts import signing_key


def tool_key(course: Course) -> RSAPrivateKey:
    """It lies in the gradebook, locked by the course's secret. A new secret brings a new key."""
    password = signing_key(course, "lti key").hex().encode()
    with transaction(course) as db:
        if key := open_key(read_setting(db, "key") or "", password):
            return key
    made = new_key(password)
    with transaction(course, write=True) as db:
        if not open_key(read_setting(db, "key") or "", password):  # another request may have got there first
            save_setting(db, "key", made)
    return tool_key(course)


def public_keys(course: Course) -> dict[str, Any]:
    """A JWK set. It is empty until a registration begins."""
    with transaction(course) as db:
        exists = read_setting(db, "key")
    return {"keys": [public_jwk(tool_key(course))] if exists else []}


@dataclass(frozen=True)
class Once:
    """A kind of token. Nothing is stored until one is spent, so a stranger cannot fill the gradebook."""

    purpose: str
    life: timedelta

    def make(self, course: Course, **content: str) -> str:
        return self._serializer(course).dumps({"id": secrets.token_hex(16)} | content)

    def read(self, course: Course, token: str) -> dict[str, str] | None:
        """None if it is not ours, or has expired."""
        try:
            return dict(self._serializer(course).loads(token, max_age=int(self.life.total_seconds())))
        except BadData:
            return None

    def is_spent(self, db: Connection, content: dict[str, str]) -> bool:
        return is_spent(db, content["id"])

    def spend(self, db: Connection, content: dict[str, str]) -> bool:
        return spend(db, content["id"], self.life)

    def _serializer(self, course: Course) -> URLSafeTimedSerializer:
        return URLSafeTimedSerializer(signing_key(course, f"lti {self.purpose}"))
