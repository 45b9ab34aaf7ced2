"""A dict, a set, or a list that holds more than numbers."""

import re
from collections.abc import Mapping, Set
from typing import Any, ClassVar

import numpy as np

from autograder.authoring.cells import OVERSIZED, cell_label, same_cell
from autograder.authoring.form import Form
from autograder.authoring.kind import Difference, Example, Expected
from autograder.authoring.kinds.numbers import RELATIVE_TOLERANCE
from autograder.authoring.kinds.plot import Plot
from autograder.authoring.rule import Rule
from autograder.authoring.trees import (
    MOST_ITEMS,
    as_python,
    container_of,
    contents_of,
    is_tree,
    read_tree,
    tree_cells,
    tree_code,
    tree_order,
)
from autograder.language import spoken_kernel
from autograder.language.code_span import code_span
from autograder.model.plain_data import Plain

# What a student may give for each container.
STAND_INS = {
    "dict": ("dict", "series"),
    "series": ("dict", "series"),
    "set": ("set", "list"),
    "list": ("list", "series"),
    "value": ("value",),
}


class Items(Expected):
    """Containers of any mixture. Floats have the tolerance, and all else must be equal.

    Without `ordered`, the entries of a list may come in any order. Those of a dict or a set always may.
    """

    explains_itself = True
    words: ClassVar = {
        "wanted-dict": {"en": "a dictionary", "fr": "un dictionnaire"},
        "wanted-set": {"en": "a set", "fr": "un ensemble (`set`)"},
        "wanted-list": {"en": "a list", "fr": "une liste"},
        "wanted-value": {"en": "a single value", "fr": "une seule valeur"},
        "value": {
            "en": "`{name}{path}` is {yours}, which is not right.",
            "fr": "`{name}{path}` vaut {yours}, ce qui n'est pas juste.",
        },
        "lacks-key": {
            "en": "`{name}{path}` lacks the key {key}.",
            "fr": "Il manque la clé {key} dans `{name}{path}`.",
        },
        "extra-key": {
            "en": "`{name}{path}` has the key {key}, which should not be there.",
            "fr": "`{name}{path}` contient la clé {key}, qui ne devrait pas y être.",
        },
        "extra": {
            "en": "`{name}{path}` holds {yours}, which should not be there, or not so many times.",
            "fr": "`{name}{path}` contient {yours}, qui ne devrait pas y être, ou pas autant de fois.",
        },
        "too-few": {
            "en": "`{name}{path}` has too few entries: only {count}.",
            "fr": "`{name}{path}` n'a pas assez d'éléments : seulement {count}.",
        },
        "too-many": {
            "en": "`{name}{path}` has too many entries: {count}.",
            "fr": "`{name}{path}` a trop d'éléments : {count}.",
        },
        "order": {
            "en": "`{name}{path}` has the right entries, in the wrong order.",
            "fr": "`{name}{path}` a les bons éléments, mais pas dans le bon ordre.",
        },
    }

    def __init__(
        self, value: Any, *, ordered: bool = True, relative: float = RELATIVE_TOLERANCE, absolute: float = 0
    ):
        if (answer := read_tree(value)) == OVERSIZED:
            raise ValueError(f"an answer may hold up to {MOST_ITEMS:,} entries, five containers deep")
        self.options: dict[str, Any] = {"ordered": ordered, "relative": relative, "absolute": absolute}
        container = container_of(answer["tree"]).replace("series", "dict")
        form = {"container": "set" if container == "list" and not ordered else container}
        super().__init__(answer, answer | self.options, form)
        self.original = value

    @staticmethod
    def takes(returned: Any) -> bool:
        if isinstance(returned, Mapping | Set):
            return True
        is_array = hasattr(returned, "tolist") and not hasattr(returned, "iloc") and np.ndim(returned) > 0
        if not (is_array or isinstance(returned, list | tuple)) or Plot.takes(returned):
            return False
        try:
            array = np.asarray(returned)
            is_numbers = array.dtype.kind in "biuf" or (array.dtype.kind == "O" and None not in array.flat)
            return not (is_numbers and array.size and np.asarray(returned, dtype=float).size)
        except (TypeError, ValueError):
            return True

    def alike(self, returned: Any) -> Expected:
        return Items(returned, **self.options)

    read = staticmethod(read_tree)

    @staticmethod
    def conform(plain: Any, form: Form) -> tuple[str | None, Any]:
        match plain:
            case {"tree": tree, "is_vector": True} if is_tree(tree) and form["container"] in ("list", "set"):
                return None, {"tree": [tree]}
            case {"tree": tree} if is_tree(tree) and container_of(tree) in STAND_INS[form["container"]]:
                return None, {"tree": tree}
        return "oversized" if plain == OVERSIZED else "type", None

    @staticmethod
    def compare(rule: Rule, answer: Any, slack: float) -> bool:
        return trees_differ(rule["tree"], answer["tree"], rule, slack, "") is None

    @staticmethod
    def difference(rule: Rule, answer: Any) -> Difference | None:
        return trees_differ(rule["tree"], answer["tree"], rule, 1, "")

    @classmethod
    def wanted(cls, form: Form, language: str) -> str:
        return cls.say(f"wanted-{form['container']}", language)

    def why_wrong(self, name: str, answer: Any, language: str) -> str:
        if spoken_kernel() != "r" or not (found := self.difference(self.rule, answer)):
            return super().why_wrong(name, answer, language)
        from_one = re.sub(r"\[(\d+)\]", lambda place: f"[{int(place[1]) + 1}]", found[1]["path"])
        path = from_one.replace("[", "[[").replace("]", "]]")
        return self.say(found[0], language, **found[1] | {"name": name, "path": path})

    def as_code(self, answer: Any) -> str:
        return tree_code(answer["tree"])

    def recorded(self, plain: Plain, answer: Any) -> Plain:
        return None if answer is None else self.as_code(answer)[:400]

    def telling(self) -> list[float | str]:
        cells = list(tree_cells(self.value["tree"]))
        measures: list[float | str] = [cell for cell in cells if isinstance(cell, float)]
        return measures or [cell for cell in cells if isinstance(cell, str)]

    def handed_on(self, answer: Any) -> Any:
        value = as_python(answer["tree"])
        if self.form["container"] == "list" and isinstance(value, dict):
            return list(value.values())
        if isinstance(self.original, Set):
            return set(as_python(contents_of(answer["tree"]), hashable=True))
        return value

    def can_be_built_on(self, answer: Any, typed: bool) -> bool:
        return not typed and len(set(tree_cells(answer["tree"]))) > 2


def trees_differ(right: Any, given: Any, rule: Rule, slack: float, path: str) -> Difference | None:
    """`path` leads from the answer to these two, as `['a'][0]` does."""
    wanted, found = container_of(right), container_of(given)
    if wanted == found == "value" and same_cell(right, given, rule, slack):
        return None
    any_order = wanted == "set" or (wanted == "list" and not path and not rule["ordered"])
    if wanted == "value" or found not in STAND_INS["set" if any_order else wanted]:
        return "value", {"path": path, "yours": code_span(tree_code(given))}
    rights, givens = contents_of(right), contents_of(given)
    if wanted in ("dict", "series"):
        return dicts_differ(rights, givens, rule, slack, path)
    if found == "series":
        givens = [item for _, item in givens]
    if len(givens) != len(rights):
        return "too-few" if len(givens) < len(rights) else "too-many", {"path": path, "count": len(givens)}
    if any_order:
        return sets_differ(rights, givens, rule, slack, path)
    for at, (item, theirs) in enumerate(zip(rights, givens, strict=True)):
        if found_there := trees_differ(item, theirs, rule, slack, f"{path}[{at}]"):
            shuffled = not path and sets_differ(rights, givens, rule, slack, path) is None
            return ("order", {"path": path}) if shuffled else found_there
    return None


def dicts_differ(
    rights: list[Any], givens: list[Any], rule: Rule, slack: float, path: str
) -> Difference | None:
    def by_key(pairs: list[Any]) -> dict[tuple[str, ...], Any]:
        return {tuple(map(cell_label, tree_cells(pair[0]))): pair for pair in pairs}

    wanted, found = by_key(rights), by_key(givens)
    for word, pairs, others in (("lacks-key", wanted, found), ("extra-key", found, wanted)):
        for label, (key, _) in pairs.items():
            if label not in others:
                return word, {"path": path, "key": code_span(tree_code(key))}
    if len(givens) > len(rights):
        return "too-many", {"path": path, "count": len(givens)}
    for label, (key, item) in wanted.items():
        if found_there := trees_differ(item, found[label][1], rule, slack, f"{path}[{tree_code(key)}]"):
            return found_there
    return None


def sets_differ(
    rights: list[Any], givens: list[Any], rule: Rule, slack: float, path: str
) -> Difference | None:
    """Of the same size. One pass through both, sorted, finds an entry of theirs that matches none."""
    pending = sorted(rights, key=tree_order, reverse=True)
    for theirs in sorted(givens, key=tree_order):
        while pending and trees_differ(pending[-1], theirs, rule, slack, "[]"):
            if tree_order(pending[-1]) > tree_order(theirs):
                return "extra", {"path": path, "yours": code_span(tree_code(theirs))}
            pending.pop()
        if not pending:
            return "extra", {"path": path, "yours": code_span(tree_code(theirs))}
        pending.pop()
    return None


EXAMPLES = [
    Example(
        "{'north': 12.345, 'south': 7, 2020: None}",
        right=[
            "{2020: np.nan, 'south': 7.0, 'north': 12.3}",
            "OrderedDict(north=12.35, south=7) | {2020: None}",
        ],
        wrong=[
            "{'north': 7, 'south': 12.345, 2020: None}",
            "{'north': 12.345, 'south': 7}",
            "{'north': 12.345, 'south': 7, 2020: None, 'east': 1}",
            "{'north': '12.345', 'south': 7, 2020: None}",
        ],
        malformed=["[12.345, 7, None]", "'north'", "{'north': len}"],
        imports="from collections import OrderedDict",
    ),
    Example(
        "{'ash', 'elm', 'oak'}",
        right=["frozenset(['oak', 'elm', 'ash'])", "np.array(['oak', 'ash', 'elm'])"],
        wrong=["{'ash', 'elm'}", "{'ash', 'elm', 'Oak'}", "['ash', 'elm', 'elm']", "set()"],
        malformed=["'ash'", "{'ash': 1}"],
    ),
    Example(
        "[('ash', 3, 0.4567), ('elm', 1004, 2.5)]",
        right=[
            "[['ash', 3, 0.457], ['elm', 1004.0, 2.5]]",
            "tuple(zip(['ash', 'elm'], [3, 1004], [0.457, 2.5]))",
        ],
        wrong=["[('elm', 1004, 2.5), ('ash', 3, 0.4567)]", "[('ash', 3, 0.4567), ('elm', 1003, 2.5)]", "[]"],
        malformed=["{('ash', 3, 0.4567), ('elm', 1004, 2.5)}", "3"],
    ),
]
