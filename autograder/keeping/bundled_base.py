"""The bundled files as a course received them, which tells its own edits from ours."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.model.stored import Format
from autograder.system.digests import files_under

BASE_FILE = ".bundled.json"
# Release 0.1.0 recorded nothing, so its files are known by their digests alone.
FIRST_DIGESTS = Path(__file__).with_name("bundled-0.1.0.json")

Files = dict[str, bytes]  # by path under source/


@dataclass(frozen=True)
class Received:
    digest: str
    text: str | None = None  # without it, edits cannot be merged

    @classmethod
    def of(cls, content: bytes) -> "Received":
        return cls(digest_of(content), text_of(content))


@dataclass(frozen=True)
class Base:
    files: dict[str, Received]


BASE = Format(Base)


def read_base(root: Path) -> dict[str, Received]:
    if (root / BASE_FILE).exists():
        return BASE.read(root / BASE_FILE).files
    return {name: Received(digest) for name, digest in json.loads(FIRST_DIGESTS.read_bytes()).items()}


def write_base(root: Path, files: dict[str, Received]) -> None:
    BASE.write(root / BASE_FILE, Base(dict(sorted(files.items()))))


def read_files(folder: Path, part: str = "") -> Files:
    """All of them, or those of one assignment or shared file."""
    top = folder / part
    paths = [top] if top.is_file() else files_under(top)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def text_of(content: bytes) -> str | None:
    """The same whichever editor has saved it. None if it is not text."""
    with suppress(UnicodeDecodeError):
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    return None


def digest_of(content: bytes) -> str:
    text = text_of(content)
    return hashlib.sha256(content if text is None else text.encode()).hexdigest()[:32]
