"""What we store as JSON: typed, versioned, and upgraded as it is read.

A record is a dataclass, and its `Format` reads and writes it:

    NOTE = Format(Note)                             # {"format": 1, "text": "..."}
    NOTE = Format(Note, upgrades=[_with_author])    # format 2, which still reads format 1

An upgrade takes the fields of one format, as plain data, and gives those of the next. Reading never changes a file.
JSON in the gradebook is versioned by the gradebook's own format, so it uses `encode` and `decode` alone.

A field typed `Said` keeps a `Message` in both languages. It also reads the bare English that older records hold.

Python's `json` writes NaN, Infinity and lone surrogates, and users have stored all three. msgspec reads none of them
and would write NaN as null. So `json` writes everything, and reads what msgspec's faster parser cannot.
"""

import json
from abc import ABC
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, is_dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

import msgspec

from autograder.language.message import Message, from_plain, to_plain
from autograder.model.errors import Problem
from autograder.system.files import write_whole

Record = TypeVar("Record")
Fields: TypeAlias = dict[str, Any]

RESTORE = "Restore it from your backup."

if TYPE_CHECKING:
    Said: TypeAlias = str
else:

    class Said(ABC):  # noqa: B024
        """A `Message` or plain text. msgspec hands a class that it does not know to `_said`."""

    Said.register(str)


@dataclass(frozen=True)
class Format(Generic[Record]):
    kind: type[Record]
    upgrades: Sequence[Callable[[Fields], Fields]] = ()  # the first leads from format 1 to format 2

    @property
    def version(self) -> int:
        return len(self.upgrades) + 1

    def fields(self, record: Record) -> Fields:
        return {"format": self.version, **to_fields(record)}

    def write(self, path: Path, record: Record) -> None:
        write_whole(path, json.dumps(self.fields(record), default=moment_text, indent=1))

    def read(self, path: Path) -> Record:
        try:
            content = path.read_bytes()
        except FileNotFoundError:
            raise Problem(Message("stored.missing", path=path)) from None
        return self.decode(content, path)

    def decode(self, content: str | bytes, where: object) -> Record:
        """`where` names the content in a message."""
        with suppress(ValueError, LookupError, RecursionError):
            unparsed = msgspec.json.decode(content, type=dict[str, msgspec.Raw])
            if int(bytes(unparsed.pop("format"))) == self.version:
                self._require_known(unparsed)
                return msgspec.json.decode(content, type=self.kind, dec_hook=_said)
        with reading(where):
            fields = msgspec.convert(json.loads(content), Fields)
            found = require_format(where, fields.pop("format"), self.version)
            for upgrade in self.upgrades[found - 1 :]:
                fields = upgrade(fields)
            self._require_known(fields)
            return msgspec.convert(fields, self.kind, dec_hook=_said)

    def _require_known(self, fields: Fields) -> None:
        """msgspec would skip a misspelt field, and its default would pass for what was stored."""
        if unknown := fields.keys() - self.kind.__annotations__.keys():
            raise ValueError(f"unknown field {min(unknown)!r}")


def encode(value: object) -> str:
    """Compact and in ASCII, with no version."""
    return json.dumps(to_fields(value), default=moment_text, separators=(",", ":"))


def decode(content: str | bytes, kind: type[Record], where: object) -> Record:
    """What `encode` gave, checked against `kind`: a dataclass, or a type such as `list[Note]`."""
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(content, type=kind, dec_hook=_said)
    with reading(where):
        return msgspec.convert(json.loads(content), kind, dec_hook=_said)


def to_fields(value: object) -> Any:
    """Plain data, but for instants, which `moment_text` spells."""
    messages = []

    def plain(unknown: object) -> Any:
        if not isinstance(unknown, Message):
            raise TypeError(f"{type(unknown).__name__} cannot be stored")
        messages.append(unknown)
        return to_plain(unknown)

    fields = msgspec.to_builtins(value, builtin_types=[datetime], enc_hook=plain)
    if messages and is_dataclass(value):  # a message in a field typed `str` could never be read back
        msgspec.convert(fields, type(value), dec_hook=_said)
    return fields


def _said(kind: type, plain: object) -> str:
    said = from_plain(plain)
    if kind is not Said or not isinstance(said, str):
        raise TypeError(f"expected text, got {type(plain).__name__}")
    return said


def moment_text(moment: datetime) -> str:
    """As RFC 3339, whose offsets are whole minutes. A zone's is not, for a mistyped year such as 1026."""
    offset = moment.utcoffset()
    if offset and offset % timedelta(minutes=1):
        moment = moment.astimezone(UTC)
    return str(moment)


def require_format(where: object, found: object, known: int) -> int:
    """Formats count from 1 up to `known`. Gives the one found, so that the caller upgrades an older one."""
    if not isinstance(found, int) or isinstance(found, bool) or found < 1:
        raise Problem(Message("stored.no-such-format", where=where, found=repr(found)))
    if found > known:
        raise Problem(Message("stored.later-format", where=where, found=found))
    return found


@contextmanager
def reading(where: object) -> Iterator[None]:
    """What goes wrong in the block is put down to damage in what is stored at `where`."""
    try:
        yield
    except KeyError as error:
        raise Problem(Message("stored.no-field", where=where, field=error)) from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Problem(Message("stored.damaged", where=where, error=error)) from error
