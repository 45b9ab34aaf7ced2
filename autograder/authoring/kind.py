"""What every answer kind provides. docs/extending.md shows how to add one.

An answer takes three steps, and each is a static method of its kind:

    the student's value --read--> plain data --conform--> an answer --compare--> right or not

`read` runs beside student code. The grader runs the other two far from it, and notebooks hold copies of them,
with whatever they call. So they may use the standard library and NumPy, but no state and no file of ours.
"""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias

from autograder.authoring.form import Form, label_order, reader_of
from autograder.authoring.rule import Rule, accepts
from autograder.language import french_spacing, phrase, phrases
from autograder.language.code_span import code_span
from autograder.language.numbers import in_full
from autograder.model.chart import Chart
from autograder.model.plain_data import Plain, read_with, to_plain

FORM_MEMBERS = {"read", "conform", "words", "wanted"}

Difference: TypeAlias = tuple[str, dict[str, Any]]  # one of a kind's `words`, and what fills it


@dataclass(frozen=True)
class Setting:
    """Where a check gave its answer."""

    data: Mapping[str, Any]
    arguments: Mapping[str, Any]  # of the check
    seed: tuple[int, int]  # of this question in this variant
    first: int = 0  # the position of a vector's first entry, in the student's programming language


class Expected:
    """A set of right answers, of which `value` is one. Each answer kind is a subclass."""

    # The class that says what is well formed. A subclass that only compares in another way keeps its parent's,
    # so a notebook's form check does not tell which comparison is made.
    kind: ClassVar[type["Expected"]]
    # By name, then by language: "wanted", and each fault of `conform` that language/form.toml does not word.
    words: ClassVar[dict[str, dict[str, str]]] = {}
    holds_numbers: ClassVar[bool] = False  # so a comma in the student's code may be a decimal one

    can_be_repaired = True  # so feedback may look for the edit of the student's code that gives it
    explains_itself = False  # `why_wrong` says what in particular is wrong, and is not general advice
    can_be_handed_on = True  # to the checks of later questions. If not, follow-through is by substitution
    is_reused = True  # by later code, so substitution must put it right
    is_judged_in_practice = True  # so its rule goes into practice notebooks

    continuous = False  # measures, which get rounded and mis-scaled, and which no classmate shares by chance
    allows_for_rounding = False  # by itself, so the worked solution is not run again with rounded values
    is_open_ended = False  # though not `continuous`, it is no choice among few options
    is_replayed = True  # unless its author finds that too slow
    near_tie = False  # a draw that gives one is rejected
    # Of its entries, if the check gave a Series. Their order may give the answer away, so no form has them.
    labels: list[str] | None = None
    hidden: Mapping[str, Any] = {}  # what replaces parts of the form for whoever judges, such as its "probe"
    original: Any = None  # what the check returned, where `value` is only what is read of it

    def __init_subclass__(cls) -> None:
        if not FORM_MEMBERS.isdisjoint(vars(cls)):
            cls.kind = cls

    def __init__(self, value: Any, rule: Rule, form: Form | None = None):
        """`value` is one right answer, as `conform` would give it. If no student would store that, set `original`.

        `rule` is what `compare` needs, and `form` what `conform` needs. Students can read the form.
        """
        self.value = value
        self.form: Form = {"kind": self.kind} | (form or {})
        self.rule: Rule = self.form | rule | {"compare": self.compare}
        if self.difference is not Expected.difference:
            self.rule["difference"] = self.difference

    # The three steps

    # Another gives any JSON, or None for a value that is not of its kind. It also gets the form's "probe", if any.
    read: ClassVar[Callable[..., Any]] = staticmethod(to_plain)

    @staticmethod
    def conform(plain: Any, form: Form) -> tuple[str | None, Any]:
        """Give (None, the answer), or (the name of the fault, None). Student code can forge any `plain`."""
        raise NotImplementedError("an answer kind must define conform(plain, form)")

    @staticmethod
    def compare(rule: Rule, answer: Any, slack: float) -> bool:
        """Whether a well-formed answer is right, with every tolerance multiplied by `slack`."""
        raise NotImplementedError("an answer kind must define compare(rule, answer, slack)")

    @staticmethod
    def difference(rule: Rule, answer: Any) -> Difference | None:
        """Where a wrong answer is wrong, for feedback and practice. It never gives the expected value."""
        return None

    def share(self, answer: Any) -> float:
        """Of the points, for a well-formed answer that is not right."""
        return 0

    # How a question gets this kind

    @staticmethod
    def takes(returned: Any) -> bool:
        """Whether a check that returns this bare value means `ThisClass(returned)`."""
        return False

    def alike(self, returned: Any) -> "Expected | None":
        """A mistake's bare value as an answer to this same question, if it would otherwise get another kind."""
        return None

    def within(self, setting: Setting) -> "Expected":
        """These answers, completed with what only the variant can give, such as hidden inputs."""
        return self

    # Wording and display

    @classmethod
    def say(cls, name: str, language: str, /, **values: object) -> str:
        return cls.sentence(name, language).format(**values)

    @classmethod
    def sentence(cls, name: str, language: str) -> str:
        """One of its `words`, or what stands for it in the programming language being spoken."""
        other = phrases(language, "answers").get(f"{cls.kind.__name__}-{name}")
        return other or french_spacing(cls.words[name][language], language)

    @classmethod
    def wanted(cls, form: Form, language: str) -> str:
        """The form in words, such as "6 numbers"."""
        return cls.say("wanted", language)

    def as_code(self, answer: Any) -> str:
        """For the worked solution, and for staff."""
        return in_full(answer)

    def shown(self, answer: Any, language: str) -> str:
        """As Markdown, in which the student's own text stays text."""
        return code_span(self.as_code(answer))

    def why_wrong(self, name: str, answer: Any, language: str) -> str:
        """The feedback on a wrong answer that no known mistake explains."""
        if found := self.difference(self.rule, answer):
            return self.kind.say(found[0], language, **found[1] | {"name": name})
        topic = "marking.wrong" if self.continuous else "marking.wrong-choice"
        return phrase(language, topic, yours=self.shown(answer, language))

    def as_yours(self, answer: Any, language: str) -> Any:
        """What `yours` is in the text of a mistake."""
        return answer if self.original is None else self.shown(answer, language)

    def remark(self, answer: Any, language: str) -> str:
        """What follows the feedback on any well-formed answer, right ones too."""
        return ""

    def chart(self, answer: Any, language: str) -> Chart | None:
        """Likewise, a picture."""
        return None

    def telling(self) -> list[float | str]:
        """The numbers and texts that would give the answer away, for `verify` to look for."""
        return []

    def recorded(self, plain: Plain, answer: Any) -> Plain:
        """What the gradebook keeps, and feedback shows as the student's value. A malformed `answer` is None."""
        return plain

    # Follow-through

    def handed_on(self, answer: Any) -> Any:
        """A student's answer as the checks of later questions get it, in the place of `value`."""
        return answer

    def can_be_built_on(self, answer: Any, typed: bool) -> bool:
        """Whether this wrong and unexplained answer leaves a later question worth its points."""
        return False

    def reordered(self, order: list[int]) -> Self:
        """A copy with its entries in that order, for a kind that has `labels`."""
        return copy.copy(self)

    # The same for every kind

    @property
    def stored(self) -> Any:
        """One right answer, as a student could store it."""
        return self.value if self.original is None else self.original

    @property
    def forms(self) -> list[Form]:
        """For whoever judges: one for a value, and one for each call of a function."""
        return [self.form | {"labels": self.labels, **self.hidden}]

    def as_sent(self) -> list[Plain]:
        """What the sandbox would send of this answer, for each of its forms."""
        return [read_with(reader_of(self.forms), self.stored)]

    def accepts(self, answer: Any, slack: float = 1) -> bool:
        return accepts(self.rule, answer, slack)

    def is_apart_from(self, other: "Expected") -> bool:
        """Further than both tolerances together, so that no value passes for both."""
        return not (self.accepts(other.value, 2) or other.accepts(self.value, 2))

    def ordered_as(self, other: "Expected") -> "Expected":
        """The same answers, with their entries in the order of the other's labels."""
        if (order := label_order(self.labels, other.labels)) is None:
            return self
        ordered = self.reordered(order)
        ordered.labels = other.labels
        return ordered


Expected.kind = Expected


@dataclass(frozen=True)
class Example:
    """A case for the contract suite. Its parts are expressions, in which `np` is known."""

    returned: str  # by the check, which also knows the exported classes
    right: Sequence[str]  # ways to give the right answer
    wrong: Sequence[str]  # well formed, and near misses
    malformed: Sequence[str]
    imports: str = ""  # what else the expressions need


def require_one_reading(answers: Sequence[Expected], subject: str) -> None:
    """A student's value is read once, so answers that stand side by side must be read in the same way."""
    if len({answer.form["kind"].read for answer in answers}) > 1:
        kinds = sorted({answer.form["kind"].__name__ for answer in answers})
        raise TypeError(f"{subject} must be of one kind, not {' and '.join(kinds)}")
