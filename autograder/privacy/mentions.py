"""Recognise people in what belongs to someone else: by id, email or full name."""

import json
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from autograder.model.student import Student

ERASED = "[…]"
OUR_WORDS = (
    "key",
    "question",
)  # fields that name a message or a question, even if a student's id is the same
PLAINLY_AN_ID = 5  # characters. A shorter one may be a word or a number
CHUNK, OVERLAP = 4_000_000, 1000
MOST_UNPACKED = 200_000_000  # bytes read of one file in a zip
ESCAPES = re.compile(r"\\u([0-9a-fA-F]{4})|\\[ntr]")


class Mentions:
    def __init__(self, people: Iterable[Student], spared: Iterable[Student], *, short_ids: bool = True):
        """`spared` keep their own id and name, even one that holds another's, as `a.roy-2` holds `a.roy`."""
        people, spared = list(people), list(spared)
        self._ids = {person.id for person in people}
        wanted = {text: pattern for one in people for text, pattern in _spellings(one, short_ids)}
        self._any = _words(wanted.values())
        theirs = {
            text: f"({pattern})"
            for one in spared
            for text, pattern in _spellings(one, True)
            if self._any.search(text)
        }
        every = wanted | theirs
        self._pattern = _words(every[text] for text in sorted(every, key=len, reverse=True))

    def are_in(self, text: str) -> bool:
        """In plain text or in JSON."""
        text = unicodedata.normalize("NFC", ESCAPES.sub(lambda m: chr(int(m[1] or "20", 16)), text))
        is_named = any(not found.lastindex for found in self._pattern.finditer(text))
        return is_named or text in self._ids

    def are_in_file(self, path: Path) -> bool:
        """A zip or a workbook is read inside too."""
        with path.open("rb") as file:
            if self._are_in_stream(file, path.stat().st_size):
                return True
        if not zipfile.is_zipfile(path):
            return False
        try:
            with zipfile.ZipFile(path) as packed:
                return any(self._are_in_stream(packed.open(one), MOST_UNPACKED) for one in packed.infolist())
        except Exception:  # damaged or locked, in any of the many ways that zipfile has to say so
            return False

    def _are_in_stream(self, file: IO[bytes], most: int) -> bool:
        tail = b""
        while most > 0 and (chunk := file.read(CHUNK)):
            if self.are_in((tail + chunk).decode(errors="replace")):
                return True
            tail, most = chunk[-OVERLAP:], most - len(chunk)
        return False

    def without(self, value: Any) -> Any:
        """A text, or plain data, less these people."""
        if isinstance(value, list):
            return [self.without(item) for item in value]
        if isinstance(value, dict):
            return {name: item if name in OUR_WORDS else self.without(item) for name, item in value.items()}
        if not isinstance(value, str):
            return value
        if value in self._ids:
            return ERASED
        text = unicodedata.normalize("NFC", value)
        less = self._pattern.sub(lambda found: found[0] if found.lastindex else ERASED, text)
        return value if less == text else less

    def without_in_json(self, text: str) -> str:
        less = self.without(value := json.loads(text))
        return text if less == value else json.dumps(less)


def _spellings(person: Student, short_ids: bool) -> Iterator[tuple[str, str]]:
    """Each as a text and as a pattern. Platforms join the parts of a name in their own ways."""
    is_mixed = bool(re.search(r"\d", person.id)) and not person.id.isdecimal()
    if len(person.id) >= PLAINLY_AN_ID or (short_ids and is_mixed):
        yield person.id, re.escape(person.id)
    if person.email:
        yield person.email, re.escape(person.email)
    first, last = (re.findall(r"[^\W_]+", name) for name in (person.first_name, person.last_name))
    if len(first + last) > 1:
        for words in (first + last, last + first):
            yield " ".join(words).casefold(), r"[\W_]{0,3}".join(words)


def _words(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(patterns) or '(?!)'})(?![^\W_])", re.IGNORECASE)
