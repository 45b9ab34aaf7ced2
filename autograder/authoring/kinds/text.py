"""A word, a sentence or a date."""

from typing import Any, ClassVar

from autograder.authoring.cells import LONGEST_CELL, OVERSIZED, plain_cell
from autograder.authoring.form import Form
from autograder.authoring.kind import Difference, Example, Expected
from autograder.authoring.rule import Rule
from autograder.authoring.trees import is_tree, read_tree
from autograder.language.code_span import code_span
from autograder.model.plain_data import Plain


class Text(Expected):
    """Letter case and spacing count only if it is `strict`. A date is the same as its ISO text."""

    words: ClassVar = {
        "wanted": {"en": "a text, in quotes", "fr": "un texte, entre guillemets"},
        "wanted-date": {"en": "a date", "fr": "une date"},
        "spelling": {
            "en": "`{name}` is {yours}: look again at its capital letters and its spaces.",
            "fr": "`{name}` vaut {yours} : revoyez les majuscules et les espaces.",
        },
        "other": {
            "en": "`{name}` is {yours}, which is not right.",
            "fr": "`{name}` vaut {yours}, ce qui n'est pas juste.",
        },
    }

    def __init__(self, value: Any, *, strict: bool = False):
        if isinstance(value, str) and len(value) > LONGEST_CELL:
            raise ValueError(f"a text may have up to {LONGEST_CELL:,} characters")
        if not isinstance(text := plain_cell(value), str):
            raise TypeError(f"Text takes a text or a date, not {value!r}")
        super().__init__(text, {"text": text, "strict": strict}, {"is_date": not isinstance(value, str)})
        self.original = value

    @staticmethod
    def takes(returned: Any) -> bool:
        return isinstance(returned, str)

    def alike(self, returned: Any) -> Expected | None:
        return Text(returned, strict=self.rule["strict"]) if isinstance(returned, str) else None

    read = staticmethod(read_tree)

    @staticmethod
    def conform(plain: Any, form: Form) -> tuple[str | None, Any]:
        match plain:
            # `mode()` and `predict()` give their one text in a container.
            case {"tree": str(text) | [str(text)] | {"series": [[_, str(text)]]}} if is_tree(plain["tree"]):
                return None, text
        return "oversized" if plain == OVERSIZED else "type", None

    @staticmethod
    def compare(rule: Rule, answer: Any, slack: float) -> bool:
        return bool(
            answer == rule["text"] or (not rule["strict"] and loosely(answer) == loosely(rule["text"]))
        )

    @staticmethod
    def difference(rule: Rule, answer: Any) -> Difference:
        word = "spelling" if loosely(answer) == loosely(rule["text"]) else "other"
        return word, {"yours": code_span(repr(answer))}

    @classmethod
    def wanted(cls, form: Form, language: str) -> str:
        return cls.say("wanted-date" if form["is_date"] else "wanted", language)

    def recorded(self, plain: Plain, answer: Any) -> Plain:
        return None if answer is None else str(answer)[:400]

    def telling(self) -> list[float | str]:
        return [self.value]

    def handed_on(self, answer: Any) -> Any:
        """The check's own spelling, where it is right: a later check may look it up."""
        return self.original if self.accepts(answer) else answer

    def can_be_built_on(self, answer: Any, typed: bool) -> bool:
        return not typed and bool(answer.strip())


def loosely(text: str) -> str:
    return " ".join(text.casefold().split())


EXAMPLES = [
    Example(
        "Text('Île de Ré')",
        right=["' île de  ré'", "np.array(['Île de Ré'])", "'I\\u0302le de Re\\u0301'"],
        wrong=["'Ile de Re'", "'Île'", "''"],
        malformed=["3", "['Île', 'de Ré']"],
    ),
    Example(
        "Text('Dr Who', strict=True)",
        right=["'Dr Who'", "np.str_('Dr Who')"],
        wrong=["'dr who'", "'Dr Who '"],
        malformed=["{'Dr Who'}"],
    ),
    Example(
        "np.datetime64('2026-03-14')",
        right=["'2026-03-14'", "date(2026, 3, 14)", "datetime(2026, 3, 14)"],
        wrong=["date(2026, 3, 15)"],
        malformed=["20260314"],
        imports="from datetime import date, datetime",
    ),
]
