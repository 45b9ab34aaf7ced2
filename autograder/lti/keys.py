"""Our key pair, and the platform's public keys."""

import threading
import time
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, cast

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from pylti1p3.registration import Registration as Signer

from autograder.language.message import Message
from autograder.lti.failures import answer_of, explained
from autograder.lti.transport import PlatformFailure, Transport
from autograder.model.lti import Registration

KEPT_SECONDS = 600
ASK_AGAIN_SECONDS = 5  # so that launches with made-up keys cannot make us flood the platform


def new_key(password: bytes) -> str:
    """As encrypted PEM."""
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    locked = serialization.BestAvailableEncryption(password)
    return key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, locked).decode()


@lru_cache(maxsize=4)
def open_key(pem: str, password: bytes) -> rsa.RSAPrivateKey | None:
    """None if the password is not its own."""
    try:
        return cast(rsa.RSAPrivateKey, serialization.load_pem_private_key(pem.encode(), password))
    except ValueError:
        return None


def public_jwk(key: rsa.RSAPrivateKey) -> dict[str, Any]:
    return dict(Signer.get_jwk(_public_pem(key)))


def signer(registration: Registration, key: rsa.RSAPrivateKey) -> Signer:
    """The registration as the library takes it. PyJWT accepts the key itself, which is slow to load from text."""
    return (
        Signer()
        .set_issuer(registration.issuer)
        .set_client_id(registration.client_id)
        .set_auth_token_url(registration.token_url)
        .set_auth_audience(registration.audience)
        .set_tool_private_key(cast(str, key))
        .set_tool_public_key(_public_pem(key))
    )


def _public_pem(key: rsa.RSAPrivateKey) -> str:
    form = serialization.PublicFormat.SubjectPublicKeyInfo
    return key.public_key().public_bytes(serialization.Encoding.PEM, form).decode()


@dataclass
class PlatformKeys:
    """Read again when they are old, or when a launch names another: platforms change their keys."""

    url: str
    keys: list[jwt.PyJWK] = field(default_factory=list)
    failure: str = ""
    read_at: float = float("-inf")
    lock: threading.Lock = field(default_factory=threading.Lock)

    def find(self, id: object) -> jwt.PyJWK | None:
        with self.lock:
            age = time.monotonic() - self.read_at
            if age > KEPT_SECONDS or (age >= ASK_AGAIN_SECONDS and not self._known(id)):
                self._read()
            if self.failure and not self._known(id):
                raise PlatformFailure(Message("lti.no-keys", cause=self.failure))
            return self._known(id)

    def _known(self, id: object) -> jwt.PyJWK | None:
        return next((key for key in self.keys if key.key_id == id and key.key_type == "RSA"), None)

    def _read(self) -> None:
        try:
            with Transport([self.url]) as transport, explained():
                response = transport.get(self.url)
                if not response.ok:
                    raise PlatformFailure(Message("lti.refused", answer=answer_of(response)))
                self.keys, self.failure = jwt.PyJWKSet.from_dict(response.json()).keys, ""
        except PlatformFailure as failure:
            self.failure = failure.args[0]
        except jwt.PyJWTError:
            self.failure = Message("lti.malformed")
        self.read_at = time.monotonic()


@lru_cache(maxsize=4)
def platform_keys(url: str) -> PlatformKeys:
    return PlatformKeys(url)
