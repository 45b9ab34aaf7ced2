"""What riskgrader tells staff. The terminal gets English, and a page gets its reader's language.

Each file of messages/ holds one topic:

    too-large.en = "{file} is over {limit} MB."
    too-large.fr = "{file} dépasse {limit} Mo."
    too-large.terminal = "{file} is over {limit} MB. Raise limits.notebook_mb."

`terminal` is for a next step that is a command or a file to edit. An entry whose name ends in `-one` stands in for its
namesake when `count` is singular. The files of pages/ have the same shape, and hold the web application's own words.
"""

from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import Any, Self
from zoneinfo import ZoneInfo

from autograder.language import catalogue, french_spacing
from autograder.language.dates import in_words

TERMINAL = "terminal"


class Message(str):
    """`Message("intake.too-large", file=path, limit=5)` is its English text, and remembers how to say it again.

    Joining or formatting it gives plain English. To keep both languages, make it a value of another message.
    """

    key: str
    values: dict[str, Any]

    def __new__(cls, key: str, /, **values: Any) -> Self:
        message = super().__new__(cls, fill(TERMINAL, f"messages/{key}", values))
        message.key, message.values = key, values
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Message, self.key, **self.values), ()


def worded(said: object, language: str) -> str:
    """A message, an error that carries one, or one of a message's values, as a page shows it."""
    if isinstance(said, BaseException) and said.args and isinstance(said.args[0], Message):
        said = said.args[0]
    if isinstance(said, Message):
        return fill(language, f"messages/{said.key}", said.values)
    if isinstance(said, datetime):
        return in_words(said, "en" if language == TERMINAL else language)
    if isinstance(said, float):
        return f"{said:g}".replace(".", "," if language == "fr" else ".")
    if isinstance(said, list | tuple):
        return ", ".join(worded(item, language) for item in said)
    return str(said)


def fill(language: str, key: str, values: Mapping[str, object]) -> str:
    topic, _, name = key.partition(".")
    entries = catalogue(topic)
    singular = (0, 1) if language == "fr" else (1,)
    if values.get("count") in singular and f"{name}-one" in entries:
        name = f"{name}-one"
    sentence = french_spacing(entries[name].get(language, entries[name]["en"]), language)
    return sentence.format_map({field: worded(value, language) for field, value in values.items()})


def to_plain(said: object) -> Any:
    """For JSON. The English text goes too, since a later release may no longer know the key."""
    if isinstance(said, BaseException) and said.args and isinstance(said.args[0], Message):
        said = said.args[0]
    if isinstance(said, Message):
        values = {field: to_plain(value) for field, value in said.values.items()}
        return {"key": said.key, "values": values, "text": str(said)}
    if isinstance(said, datetime):
        return {"moment": said.isoformat(), "zone": getattr(said.tzinfo, "key", None)}
    if isinstance(said, list | tuple):
        return [to_plain(item) for item in said]
    return said if said is None or isinstance(said, int | float) else str(said)


def from_plain(plain: Any) -> Any:
    if isinstance(plain, list):
        return [from_plain(item) for item in plain]
    if not isinstance(plain, dict):
        return plain
    if "moment" in plain:
        moment = datetime.fromisoformat(plain["moment"])
        return moment.astimezone(ZoneInfo(plain["zone"])) if plain["zone"] else moment
    try:
        return Message(plain["key"], **{field: from_plain(value) for field, value in plain["values"].items()})
    except (KeyError, FileNotFoundError):
        return plain["text"]
