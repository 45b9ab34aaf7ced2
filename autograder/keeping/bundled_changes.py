"""What newer bundled assignments would change in a course.

A part is an assignment, or a module that assignments share. Its files depend on each other, so it changes whole or not
at all.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal

from autograder.keeping.bundled_base import Files, Received, digest_of, read_files, text_of
from autograder.model.course import Course
from autograder.system.merging import merged

State = Literal[
    "current",  # we have changed nothing that the course lacks
    "new",
    "newer",
    "deleted",  # by the instructor
    "released",  # students have it, or have an assignment that imports it
    "conflict",  # an edit of the course's cannot be merged
    "waiting",  # it imports a part that cannot change
]
IMPORT = re.compile(rb"^\s*from \.\.+(\w*)[\w.]* import (\([^)]*|.*)", re.MULTILINE)


@dataclass(frozen=True)
class Change:
    part: str
    state: State
    files: Files = field(default_factory=dict, repr=False)  # all that the part would hold
    updated: list[str] = field(default_factory=list)  # files that the course had not edited
    merged: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # edited or added by the course alone
    conflicts: list[str] = field(default_factory=list)
    because: list[str] = field(
        default_factory=list
    )  # the released assignments, or the parts that it waits for

    @property
    def goes_ahead(self) -> bool:
        return self.state in ("new", "newer")


def part_of(path: str) -> str:
    return path.partition("/")[0]


def plan_changes(
    course: Course,
    bundled: Files,
    base: dict[str, Received],
    released: Collection[str],
    *,
    asked: Collection[str] = (),
    overwritten: Collection[str] = (),
) -> list[Change]:
    """`asked` change although released or deleted. `overwritten` lose the course's edits."""
    source, changes = course.step("source"), {}
    imports = {name: _imported(_modules(course, name)) for name in released}
    for part in sorted(set(map(part_of, bundled))):
        theirs = {path: content for path, content in bundled.items() if part_of(path) == part}
        its_base = {path: received for path, received in base.items() if part_of(path) == part}
        ours = read_files(source, part)
        if not ours:
            change = Change(
                part, "deleted" if its_base and part not in asked else "new", theirs, sorted(theirs)
            )
        elif part in overwritten:
            change = _compared(
                part, {path: Received.of(content) for path, content in ours.items()}, ours, theirs
            )
        else:
            change = _compared(part, its_base, ours, theirs)
        users = sorted(name for name in released if part == name or part.removesuffix(".py") in imports[name])
        if change.state in ("newer", "conflict") and users:
            held = change.state == "newer" and part not in asked
            change = replace(change, state="released" if held else change.state, because=users)
        changes[part] = change
    return _with_those_that_wait(changes)


def _compared(part: str, base: dict[str, Received], ours: Files, theirs: Files) -> Change:
    change = Change(part, "current", dict(ours))
    for path in sorted({*base, *ours, *theirs}):
        was = base[path].digest if path in base else None
        mine, new = (digest_of(files[path]) if path in files else None for files in (ours, theirs))
        if mine == new:
            continue
        if new == was:
            change.kept.append(path)
        elif mine == was:
            change.updated.append(path)
            if path in theirs:
                change.files[path] = theirs[path]
            else:
                del change.files[path]
        elif (text := _merged(base.get(path), ours.get(path), theirs.get(path))) is not None:
            change.merged.append(path)
            change.files[path] = text.encode()
        else:
            change.conflicts.append(path)
    if change.conflicts:
        return replace(change, state="conflict")
    return change if change.files == ours else replace(change, state="newer")


def _merged(base: Received | None, ours: bytes | None, theirs: bytes | None) -> str | None:
    if base is None or base.text is None or ours is None or theirs is None:
        return None
    mine, new = text_of(ours), text_of(theirs)
    return None if mine is None or new is None else merged(base.text, mine, new)


def _with_those_that_wait(changes: dict[str, Change]) -> list[Change]:
    while True:
        behind = {
            part for part, change in changes.items() if not change.goes_ahead and change.state != "current"
        }
        waiting = {
            part: replace(change, state="waiting", because=needed)
            for part, change in changes.items()
            if change.goes_ahead
            and (
                needed := sorted(
                    name for name in behind if name.removesuffix(".py") in _imported(change.files)
                )
            )
        }
        if not waiting:
            return list(changes.values())
        changes = changes | waiting


def _modules(course: Course, assignment: str) -> Files:
    return {path.name: path.read_bytes() for path in course.source(assignment).glob("*.py")}


def _imported(files: Files) -> set[str]:
    """The names that its modules take from beside their folder, as in `from .. import story`."""
    found = (IMPORT.findall(content) for path, content in files.items() if path.endswith(".py"))
    names = (re.findall(rb"\w+", module or names) for imports in found for module, names in imports)
    return {name.decode() for each in names for name in each}
