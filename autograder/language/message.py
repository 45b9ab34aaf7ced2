"""What riskgrader tells staff. The terminal gets English, and a page gets its reader's language.

Each file of messages/ holds one topic:

    too-large.en = "{file} is over {limit} MB."
    too-large.fr = "{file} dépasse {limit} Mo."
    too-large.terminal = "{file} is over {limit} MB. Raise limits.notebook_mb."

`terminal` is for a next step that is a command or a file to edit. An entry whose name ends in `-one` stands in for its
namesake when `count` is singular. The files of pages/ have the same shape, and hold the web application's own words.
"""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import lru_cache, partial, reduce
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
    if isinstance(said, datetime):
        return in_words(said, "en" if language == TERMINAL else language)
    if isinstance(said, float):
        return f"{said:g}".replace(".", "," if language == "fr" else ".")
    if isinstance(said, list | tuple):
        return ", ".join(worded(item, language) for item in said)
    text = message_of(said)
    return fill(language, f"messages/{text.key}", text.values) if isinstance(text, Message) else text


def message_of(said: object) -> str:
    """`str(said)`, but still a message if it is one, carries one as an error does, or gives one from `__str__`."""
    if isinstance(said, BaseException) and said.args and isinstance(said.args[0], Message):
        return said.args[0]
    return said if isinstance(said, Message) else str(said)


def joined(separator: str, parts: Iterable[object]) -> Message:
    """`separator.join(parts)`, in both languages."""
    return Message("lists.joined", separator=separator, parts=list(parts))


def either(choices: Iterable[str]) -> str:
    """As in "a or b or c". Empty if there is none."""
    first, *others = list(choices) or [""]
    return reduce(lambda so_far, other: Message("lists.either", first=so_far, second=other), others, first)


def about(subject: object, note: object) -> Message:
    return Message("lists.about", subject=subject, note=note)


def clause(said: object) -> Message:
    """Without its full stop."""
    return Message("lists.clause", text=said)


def sentence(said: object) -> Message:
    """With one full stop."""
    return Message("lists.sentence", text=clause(said))


def clock_time(moment: datetime) -> Message:
    """As the clocks of its zone show it: in words on a page, and in the terminal as a command takes it."""
    return Message("lists.clock-time", moment=moment.replace(tzinfo=None), typed=f"{moment:%Y-%m-%d %H:%M}")


@lru_cache(maxsize=1024)
def recalled(text: str) -> str:
    """The message of messages/recorded.toml whose English was stored as `text`. Other text is a person's own."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d", text):
        with suppress(ValueError):
            return clock_time(datetime.fromisoformat(text))
    for name, entry in catalogue("messages/recorded").items():
        pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+)", re.escape(entry.get(TERMINAL, entry["en"])))
        if found := re.fullmatch(pattern, text):
            values = {field: recalled(value) for field, value in found.groupdict().items()}
            return Message(f"recorded.{name}", **values)
    return text


def fill(language: str, key: str, values: Mapping[str, object]) -> str:
    if key == "messages/lists.joined":
        parts: Any = values["parts"]
        return str(values["separator"]).join(worded(part, language) for part in parts)
    if key == "messages/lists.clause":
        return worded(values["text"], language).removesuffix(".")
    topic, _, name = key.partition(".")
    entries = catalogue(topic)
    singular = (0, 1) if language == "fr" else (1,)
    if values.get("count") in singular and f"{name}-one" in entries:
        name = f"{name}-one"
    template = french_spacing(entries[name].get(language, entries[name]["en"]), language)
    return template.format_map({field: worded(value, language) for field, value in values.items()})


def to_plain(said: object) -> Any:
    """For JSON. The English text goes too, since a later release may no longer know the key."""
    if isinstance(said, datetime):
        return {"moment": said.isoformat(), "zone": getattr(said.tzinfo, "key", None)}
    if isinstance(said, list | tuple):
        return [to_plain(item) for item in said]
    if said is None or isinstance(said, int | float):
        return said
    text = message_of(said)
    if not isinstance(text, Message):
        return str(text)
    values = {field: to_plain(value) for field, value in text.values.items()}
    return {"key": text.key, "values": values, "text": str(text)}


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
