"""Everything that staff read exists in both languages, and each message is given what it needs."""

import ast
import json
import pickle
import re
from datetime import datetime
from functools import cache
from pathlib import Path
from string import Formatter
from zoneinfo import ZoneInfo

import autograder
from autograder.intake import holds
from autograder.language import catalogue
from autograder.language.message import Message, from_plain, joined, recalled, sentence, to_plain, worded
from autograder.model.errors import Problem

PACKAGE = Path(autograder.__file__).parent
BUILT_IN = {"lists.joined", "lists.clause"}  # worded by code
TERMINAL_ONLY = ("cli/", "bridge/", "platforms/gradescope/run.py", "web/server.py", "web/public.py")


def entries(folder: str) -> dict[str, dict[str, str]]:
    topics = [path.stem for path in (PACKAGE / "language" / folder).glob("*.toml")]
    return {
        f"{topic}.{name}": entry for topic in topics for name, entry in catalogue(f"{folder}/{topic}").items()
    }


def fields(template: str) -> set[str]:
    return {field for _, field, _, _ in Formatter().parse(template) if field}


@cache
def sources() -> dict[str, str]:
    return {
        str(path.relative_to(PACKAGE)): path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")
    }


def calls(*names: str) -> list[tuple[str, ast.Call]]:
    return [
        (file, node)
        for file, source in sources().items()
        if any(f"{name}(" in source for name in names)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call)
        and isinstance(node.func, ast.Name)
        and node.func.id in names
        and node.args
    ]


def test_both_languages_have_the_same_fields():
    unlike = [
        f"{folder}/{key}"
        for folder in ("messages", "pages")
        for key, entry in entries(folder).items()
        if not {"en", "fr"} <= entry.keys() or fields(entry["en"]) != fields(entry["fr"])
    ]
    assert unlike == []


def test_a_page_names_no_command_or_option():
    command = re.compile(r"`riskgrader |(?<![\w-])--[a-z]")
    assert [
        key for key, entry in entries("messages").items() if command.search(entry["en"] + entry["fr"])
    ] == []


def test_each_message_exists_and_gets_its_fields():
    known, faults = entries("messages"), []
    for file, call in calls("Message"):
        first, given = call.args[0], {keyword.arg for keyword in call.keywords}
        for key in [first.body, first.orelse] if isinstance(first, ast.IfExp) else [first]:
            if not isinstance(key, ast.Constant) or key.value in BUILT_IN:
                continue
            if key.value not in known:
                faults.append(f"{file}: no {key.value}")
                continue
            templates = [*known[key.value].values(), *known.get(f"{key.value}-one", {}).values()]
            if None not in given and (lacking := set().union(*map(fields, templates)) - given):
                faults.append(f"{file}: {key.value} lacks {lacking}")
    assert faults == []


def test_no_problem_that_a_page_can_show_is_in_english_alone():
    bare = [
        f"{file}:{call.lineno}"
        for file, call in calls("Problem", "WrongCall")
        if not file.startswith(TERMINAL_ONLY)
        and isinstance(call.args[0], ast.Constant | ast.JoinedStr | ast.BinOp)
    ]
    assert not bare, " ".join(bare)


def test_each_entry_is_used():
    source = "\n".join(sources().values())
    named = set(re.findall(r'"(\w+\.[\w-]+)"', source))
    computed = tuple(re.findall(r'f"(\w+\.[\w-]*)\{', source))
    unused = [
        key
        for key in entries("messages")
        if not ({key, key.removesuffix("-one")} & named or key.startswith(computed))
    ]
    assert unused == []


def test_a_message_survives_pickle_and_json():
    end = datetime(2026, 10, 12, 23, 59, tzinfo=ZoneInfo("Europe/Paris"))
    problem = Problem(Message("stored.missing", path="a.json"))
    message = joined(" ", [sentence(Message("gradebook.class-has-until", end=end)), sentence(problem), 0.5])
    for copy in (pickle.loads(pickle.dumps(message)), from_plain(json.loads(json.dumps(to_plain(message))))):
        assert copy == message
        assert worded(copy, "fr").startswith("la classe a jusqu’au lundi 12 octobre")
        assert worded(copy, "fr").endswith(
            ". a.json est introuvable. Restaurez-le depuis votre sauvegarde. 0,5"
        )


def test_reasons_stored_in_english_are_shown_in_french():
    for cause in (holds.AFTER_FEEDBACK, holds.AFTER_SOLUTIONS, holds.AFTER_CLOSING, *holds.FOR_LACK_OF_TIME):
        assert recalled(cause) == cause != worded(recalled(cause), "fr")
    assert (
        worded(recalled("attempt 2, no time → 2026-10-12 09:00"), "fr")
        == "dépôt 2, sans date → lundi 12 octobre 2026 à 9\u00a0h\u00a000"
    )
    assert worded(recalled("a medical note"), "fr") == "a medical note"
