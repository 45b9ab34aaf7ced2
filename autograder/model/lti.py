"""What a course knows of the learning platform that it is connected to by LTI."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class Registration:
    """What the platform gave when riskgrader was registered on it."""

    issuer: str
    client_id: str
    login_url: str
    token_url: str
    keys_url: str
    audience: str = ""  # of a request for a token, where it is not `token_url`


@dataclass(frozen=True)
class ToolAddresses:
    """Ours, which the platform needs."""

    root: str

    @property
    def login(self) -> str:
        return f"{self.root}/lti/login"

    @property
    def launch(self) -> str:
        return f"{self.root}/lti/launch"

    @property
    def choose(self) -> str:
        return f"{self.root}/lti/choose"

    @property
    def keys(self) -> str:
        return f"{self.root}/lti/keys"


@dataclass(frozen=True)
class Context:
    """One course of the platform, under one deployment, as a launch described it."""

    deployment: str
    id: str
    title: str
    opened_by: str
    members_url: str = ""
    columns_url: str = ""
    scopes: tuple[str, ...] = ()  # of the grade services
    origins: tuple[str, ...] = ()  # of its services

    def is_same_course(self, other: "Context | None") -> bool:
        return other is not None and (self.deployment, self.id) == (other.deployment, other.id)

    @property
    def code(self) -> str:
        """Names exactly what an instructor accepts."""
        return hashlib.sha256(ascii((self.deployment, self.id, self.origins)).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Reach:
    """Of an assignment's published marks, when they were last compared with what was sent."""

    published: int
    unjoined: int  # whose student has no user on the platform
    unreadable: Any = None  # a stored message, if the marks could not be read


@dataclass
class Setup:
    registration: Registration
    context: Context | None = None  # which an instructor accepted
    offered: list[Context] = field(default_factory=list)  # which launched, and are not accepted
    columns: dict[str, str] = field(default_factory=dict)  # the assignment of each line item's address
    columns_read: datetime | None = None
    reach: dict[str, Reach] = field(default_factory=dict)


@dataclass(frozen=True)
class PlatformUser:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    number: str = ""  # the institution's
    username: str = ""
    teaches: bool = False  # has ever had a teacher's role
    student: str = ""  # whom they are joined to
    staff: str = ""  # or which account, as a session names it, so that revoking the account ends the join
    by_hand: bool = False  # a person decided, so no rule joins them
    waiting: bool = False  # for a person to say who they are
    listed: bool = False  # as a learner, when the platform's roster was last read
    in_context: bool = True  # False once another course is accepted, until they are seen in it

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def label(self) -> str:
        return self.name or self.email or self.number or self.id


@dataclass(frozen=True)
class Score:
    given: float
    out_of: float


@dataclass(frozen=True)
class Delivery:
    """One cell of the platform's gradebook. A score of None is an empty cell."""

    column: str
    user: str
    student: str
    held: Score | None = None  # what the platform last took
    sure: bool = True  # False while a score may or may not have arrived
    wanted: Score | None = None  # what was last tried
    failure: Any = None  # a stored message
    failures: int = 0  # in a row
    retry_at: datetime | None = None
