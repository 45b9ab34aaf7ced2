"""Change riskgrader.toml, keeping its comments, and mend one that no longer reads."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import COURSE, record_change
from autograder.gradebook.students import read_students
from autograder.language.message import Message, message_of
from autograder.model.course import BAD_SETTING, SETTINGS_FILE, Course, Settings, parse_settings
from autograder.model.errors import Problem
from autograder.model.person import Person
from autograder.system.files import decode, write_whole

LIMITS = "limits"


@dataclass(frozen=True)
class Current:
    settings: Settings  # of a broken file, what can be saved of it
    fault: str | None


def current_settings(course: Course) -> Current:
    try:
        return Current(replace(course).settings, None)
    except Problem as problem:
        return Current(parse_settings(_mended(course).unwrap()), message_of(problem))


def change_settings(course: Course, values: Mapping[str, str], limits: Mapping[str, float]) -> None:
    """What is not given stays. A broken file is kept beside the mended one."""
    path = course.root / SETTINGS_FILE
    with transaction(course, write=True) as db:  # so that two changes take turns
        current, document = current_settings(course), _mended(course)
        before: dict[str, Any] = {name: str(getattr(current.settings, name)) for name in values}
        before |= asdict(current.settings.limits)
        given = {
            **values,
            **{name: int(limit) if limit == int(limit) else limit for name, limit in limits.items()},
        }
        changed = {name: value for name, value in given.items() if value != before[name]}
        for name, value in changed.items():
            table = document.setdefault(LIMITS, tomlkit.table()) if name in limits else document
            table[name] = value
        text = tomlkit.dumps(document)
        try:
            parse_settings(tomlkit.parse(text).unwrap())
        except BAD_SETTING as error:
            raise Problem(Message("settings.refused", error=error)) from error
        if current.fault:
            write_whole(kept := path.with_name(f"{SETTINGS_FILE}.broken"), path.read_bytes())
            record_change(db, COURSE, Message("settings.mended", file=kept.name))
        for name, value in changed.items():
            setting = Message(f"settings.name-{name}")
            record_change(
                db, COURSE, Message("settings.changed", name=setting, before=before[name], after=value)
            )
        if changed or current.fault:
            write_whole(path, text)


def needs_set_up(course: Course, person: Person) -> bool:
    with transaction(course) as db:
        return person.role == "instructor" and not person.name and not read_students(db, with_leavers=True)


def _mended(course: Course) -> tomlkit.TOMLDocument:
    """Without the settings that are not valid."""
    path = course.root / SETTINGS_FILE
    document = _readable(decode(path.read_bytes()) if path.exists() else "")
    plain = document.unwrap()
    if isinstance(limits := plain.get(LIMITS), dict):
        del plain[LIMITS]
        for name, limit in limits.items():
            if not _is_valid({LIMITS: {name: limit}}):
                del document[LIMITS][name]
    for name, value in plain.items():
        if name == LIMITS or not _is_valid({name: value}):
            del document[name]
    return document


def _readable(text: str) -> tomlkit.TOMLDocument:
    """Each line that is not TOML becomes a comment, so that one slip does not lose the time zone."""
    if (whole := _parsed(text)) is not None:
        return whole
    kept = ""
    for line in text.splitlines():
        printable = "".join(filter(str.isprintable, line))
        kept += f"{line}\n" if _parsed(f"{kept}{line}\n") is not None else f"# {printable}\n"
    return tomlkit.parse(kept)


def _parsed(text: str) -> tomlkit.TOMLDocument | None:
    try:
        return tomlkit.parse(text)
    except TOMLKitError:
        return None


def _is_valid(values: dict[str, Any]) -> bool:
    try:
        parse_settings(values)
    except BAD_SETTING:
        return False
    return True
