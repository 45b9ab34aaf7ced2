"""Cut a cell of R into statements that can run alone, and say what each takes, leaves and shows."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise

from autograder.authoring.form import Form
from autograder.dialects.r import names, syntax
from autograder.dialects.r.parser import Node
from autograder.dialects.step import ANY_NAME, Body, Step
from autograder.sandbox.protocol import Failure
from autograder.sandbox.statement import Statement
from autograder.sandbox.wire import R_UNKNOWN_NAME, R_UNPARSED

ROUNDERS = frozenset(
    {"round", "signif", "floor", "ceiling", "trunc", "as.integer", "format", "formatC", "sprintf"}
)
CONVERSIONS = frozenset({"as.numeric", "as.vector", "as.double", "unname", "unlist", "round"})
NEW_STATEMENT = re.compile(r"(?!else\b)[^\s)\]}#]")  # at the margin
MOST_SALVAGED = 200  # statements of a cell that does not parse
LOOP = "loop"
RECYCLED = "longer object length is not a multiple of shorter object length"


@lru_cache(maxsize=256)
def steps_of(source: str) -> tuple[Step, ...]:
    if (parsed := syntax.statements(source)) is not None:
        return tuple(_step(statement, source) for statement in parsed)
    lines = source.split("\n")
    starts = [number for number, line in enumerate(lines) if NEW_STATEMENT.match(line)][:MOST_SALVAGED]
    parts = ("\n" * start + "\n".join(lines[start:end]) for start, end in pairwise([*starts, len(lines)]))
    return tuple(step for part in parts if syntax.statements(part) for step in steps_of(part))


def _step(statement: Statement, source: str) -> Step:
    tree: Node = statement.tree
    changes, needs = set(statement.alters), syntax.outer_reads(statement)
    for node in names.outside_functions(tree):
        if names.called(node) in syntax.SETTINGS:
            changes.add(ANY_NAME)
        elif names.called(node) in ("rm", "remove"):
            changes |= {part.text for part in node.parts[1:] if part.kind in ("name", "string")}
    replaces = frozenset({names.bound_by(tree)} - {""})
    later = needs if any(node.kind == "function" for node in tree.walk()) else frozenset()
    if syntax.function_defined(statement):
        needs = frozenset()
    if not statement.calls.isdisjoint(syntax.DRAWING | {"recordPlot"}):
        # Base graphics draw on one hidden page.
        needs, changes = needs | {".Device"}, changes | {".Device"}
    return Step(source[tree.start : tree.end], statement.lines, needs, frozenset(changes), replaces, later)


def is_attempt(source: str, name: str) -> bool:
    parsed = syntax.statements(source)
    if parsed is None:
        bare = re.sub(rf"#.*|function *\(.*?\)|\b({re.escape(name)}|return|NULL|NA)\b", "", source)
        return bool(re.search(r"\w", bare))
    setting = [statement for statement in parsed if name in statement.alters] or parsed
    return not all(_is_placeholder(statement.tree) for statement in setting)


def _is_placeholder(node: Node) -> bool:
    while (pair := names.assignment(node)) or node.kind == "function":
        node = pair[1] if pair else node.parts[-1]
    if node.kind == "block" or names.called(node) in ("c", "return"):
        return all(
            part.kind == "constant" and part.text[0] == "N" for part in node.parts[node.kind == "call" :]
        )
    is_blank = node.text in ("", "...", "NULL", "NA") and not node.parts
    return is_blank or names.called(node) in syntax.SETTINGS | {"stop"}


def starting_values(sources: Sequence[str], questions: Collection[str]) -> set[str]:
    """`risks <- NULL` is a stub, and also how a vector starts before `risks <- c(risks, ...)`."""
    grown: set[str] = set()
    met: set[str] = set()
    for source in sources:
        stubs = [statement.lines for statement in syntax.stubs(source, questions)]
        for step in (step for step in steps_of(source) if step.lines not in stubs):
            first_set = step.changes.intersection(questions) - met
            grown |= first_set & step.needs
            met |= first_set
    return grown


def parts_named(step: Step, name: str) -> dict[str, int | None]:
    parsed = syntax.statements(step.source) or ()
    if (
        len(parsed) != 1
        or names.bound_by(parsed[0].tree) != name
        or not (pair := names.assignment(parsed[0].tree))
    ):
        return {}
    value = _unconverted(pair[1])
    if value.kind == "name":
        return {value.text: None}
    entries = enumerate(map(_unconverted, value.parts[1:])) if names.called(value) in ("c", "list") else ()
    return {entry.text: index for index, entry in entries if entry.kind == "name"}


def _unconverted(node: Node) -> Node:
    while names.called(node) in CONVERSIONS and len(node.parts) > 1:
        node = node.parts[1]
    return node


def rounded_names(source: str) -> frozenset[str]:
    return frozenset(
        name
        for statement in syntax.statements(source) or ()
        if not statement.calls.isdisjoint(ROUNDERS)
        for name in statement.alters
    )


def body_of(sources: Sequence[str], name: str) -> Body | None:
    """A function gives the value of its last line, but a loop and `cat` have none."""
    defining = [statement for source in sources for statement in syntax.assignments(source, name)]
    if not defining or not (pair := names.assignment(defining[-1].tree)) or pair[1].kind != "function":
        return None
    last = body = pair[1].parts[-1]
    while last.kind == "block" and last.parts:
        last = last.parts[-1]
    calls = {names.called(node) for node in names.outside_functions(body)}
    gives_nothing = last.kind in (*names.LOOPS, "block") or names.called(last) in ("cat", "message")
    return Body("return" in calls or not gives_nothing, not calls.isdisjoint(syntax.DISPLAYS))


def is_unparsed(failure: Failure) -> bool:
    return failure.name == R_UNPARSED


def is_unknown_name(failure: Failure) -> bool:
    return bool(R_UNKNOWN_NAME.search(failure.message))


def slip_warned_of(printed: str) -> str | None:
    return "recycled" if RECYCLED in printed else None


def breach_of(forms: list[Form], cells: Sequence[str], name: str) -> tuple[str, str] | None:
    if "demands" not in forms[0]:
        return None
    _, required, forbidden, given = forms[0]["demands"]
    steps = [step for cell in cells for step in steps_of(cell)]
    used: set[str] = set()
    own = {name for step in steps for name in step.changes}
    pending, seen = [(name, len(steps))], set()
    while pending:
        if (wanted := pending.pop()) in seen:
            continue
        seen.add(wanted)
        for at in (at for at in reversed(range(wanted[1])) if wanted[0] in steps[at].changes):
            step = steps[at]
            used |= _uses(step, own)
            pending += [(other, at) for other in step.needs if other not in given]
            pending += [(other, len(steps)) for other in step.needs_later if other not in given]
            if wanted[0] in step.replaces:
                break
    for word, demanded in (("forbidden", forbidden), ("required", required)):
        for call in demanded:
            if (call.rpartition("::")[2] in used) == (word == "forbidden"):
                return f"{word}-{LOOP if call == LOOP else 'call'}", call
    return None


def _uses(step: Step, own: set[str]) -> set[str]:
    """Loops, packages and functions, but for those that the student wrote."""
    found: set[str] = set()
    for statement in syntax.statements(step.source) or ():
        found |= syntax.outer_reads(statement) - own
        for node in statement.tree.walk():
            if node.kind in names.LOOPS:
                found.add(LOOP)
            elif node.kind == "binary" and node.text in ("::", ":::"):
                found |= {part.text for part in node.parts}
    return found
