"""A number or an array of them, right within a tolerance."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograder.authoring.entries import Entries, in_order, is_unfilled, leaves, unlabelled
from autograder.authoring.form import Form, label_order
from autograder.authoring.kind import Example, Expected
from autograder.authoring.rule import Rule
from autograder.language import phrase
from autograder.language.code_span import code_span
from autograder.language.numbers import in_prose
from autograder.model.plain_data import labels_of

__all__ = ["Between", "Near", "Simulated"]

RELATIVE_TOLERANCE = 0.005  # three significant digits always pass
FLOAT_NOISE = 1e-9
STANDARD_ERRORS = 4.5  # a Gaussian strays further 7 times in a million, which leaves room for skew
# An unexplained value further than this factor from the right one swamps or cancels a formula.
PLAUSIBLE_IF_TYPED, PLAUSIBLE_IF_COMPUTED = 100, 1e6


class Numbers(Entries):
    """The form of every numeric answer. Its subclasses compare."""

    holds_numbers = True
    continuous = True
    words: ClassVar = {
        "wanted-one": {"en": "one number", "fr": "un seul nombre"},
        "wanted": {"en": "{count} numbers", "fr": "{count} nombres"},
        "quoted-number": {
            "en": "`{name}` holds text, and should hold {wanted}. Leave out the quotes, and use a decimal point.",
            "fr": "`{name}` contient du texte, alors qu'il faut {wanted}. "
            "Retirez les guillemets et utilisez le point décimal.",
        },
        "columns": {
            "en": "`{name}` is a table, and should hold {wanted}. "
            "Keep one row for each label, and one column of values.",
            "fr": "`{name}` est un tableau, alors qu'il faut {wanted}. "
            "Gardez une ligne par étiquette, et une seule colonne de valeurs.",
        },
        "type": {
            "en": "`{name}` holds something other than numbers, and should hold {wanted}.",
            "fr": "`{name}` contient autre chose que des nombres, alors qu'il faut {wanted}.",
        },
        "nan": {
            "en": "`{name}` holds NaN (not a number). "
            "Look for 0 / 0, the root of a negative number or an empty array.",
            "fr": "`{name}` contient NaN (« pas un nombre »). "
            "Cherchez un 0 / 0, la racine d'un nombre négatif ou un tableau vide.",
        },
        "infinite": {
            "en": "`{name}` holds an infinite value. Look for a division by zero or a calculation that diverges.",
            "fr": "`{name}` contient une valeur infinie. Cherchez une division par zéro ou un calcul qui diverge.",
        },
        "returns": {
            "en": "On trial data, `{name}` should return {wanted}, with no NaN or infinity, "
            "and it returns something else.",
            "fr": "Sur des données d'essai, `{name}` devrait renvoyer {wanted}, sans NaN ni infini, "
            "et elle renvoie autre chose.",
        },
    }

    @staticmethod
    def conform(plain: Any, form: Form) -> tuple[str | None, Any]:
        plain, shape = unlabelled(plain, form), tuple(form["shape"])
        items = leaves(plain)
        if is_unfilled(items):
            return "missing", None
        if any(isinstance(item, str) for item in items):
            is_table = "levels" in form and isinstance(plain, list) and isinstance(plain[0], list)
            return "columns" if is_table else "quoted-number", None
        if not all(isinstance(item, int | float) for item in items):
            return "type", None
        if shape == () and plain == items and [type(item) for item in items] == [int, int]:
            return "comma", None
        try:
            array = np.array(plain, dtype=float)
        except ValueError:
            array = np.array(items, dtype=float)
        if array.squeeze().shape != tuple(size for size in shape if size != 1):
            return "shape", None
        if not np.isfinite(array).all():
            return "nan" if np.isnan(array).any() else "infinite", None
        return None, array.reshape(shape)

    @classmethod
    def wanted(cls, form: Form, language: str) -> str:
        count = " × ".join(map(str, form["shape"]))
        return cls.say("wanted-one" if count in ("", "1") else "wanted", language, count=count)

    def alike(self, returned: Any) -> Expected | None:
        """An empty list among lists of numbers is one of them."""
        return Near(returned) if _holds_only_numbers(returned) else None

    def shown(self, answer: Any, language: str) -> str:
        return in_prose(answer, language)

    def can_be_built_on(self, answer: Any, typed: bool) -> bool:
        if not self.continuous:
            return super().can_be_built_on(answer, typed)
        size, right_size = np.abs(answer).max(), np.abs(self.value).max()
        constant = np.size(answer) > 1 and np.ptp(answer) == 0
        factor = PLAUSIBLE_IF_TYPED if typed else PLAUSIBLE_IF_COMPUTED
        return bool(right_size / factor < size < right_size * factor and not constant)


class Between(Numbers):
    """Any point of an interval, such as the medians of an even count, entry by entry."""

    by_entry = ("low", "high", "margin", "counts", "absolute")

    def __init__(
        self,
        low: ArrayLike,
        high: ArrayLike,
        *,
        relative: float = RELATIVE_TOLERANCE,
        absolute: ArrayLike = 0,
    ):
        self.labels = labels_of(low)
        if order := label_order(labels_of(high), self.labels):
            high = in_order(high, order)
        self.index = getattr(low, "index") if hasattr(low, "iloc") and np.ndim(low) == 1 else None  # noqa: B009
        form = {"levels": self.index.nlevels} if self.labels and self.index is not None else {}
        self.explains_itself = bool(form)
        low, high = numeric(low), numeric(high)
        size = np.maximum(np.abs(low), np.abs(high))
        margin = np.maximum(relative * size, absolute) + FLOAT_NOISE * size.max(initial=1e-3)
        super().__init__((low + high) / 2, {"low": low, "high": high, "margin": margin}, form)

    @staticmethod
    def compare(rule: Rule, answer: Any, slack: float) -> bool:
        answer = np.asarray(answer)
        if list(answer.shape) != rule["shape"]:
            return False
        with np.errstate(all="ignore"):
            gap = np.maximum(rule["low"] - answer, answer - rule["high"])
            close = gap <= np.multiply(slack, rule["margin"])
            if not close.all():
                return False
            if "counts" not in rule or slack > 1:
                return True
            suspect = (gap > rule["absolute"]) & rule["counts"]
            return not (suspect.any() and (suspect & miscounted(rule["low"], answer)).any())

    def why_wrong(self, name: str, answer: Any, language: str) -> str:
        if not (self.explains_itself and self.labels):
            return super().why_wrong(name, answer, language)
        places = np.arange(len(self.labels))
        wrong = [at for at in places if not self.accepts(np.where(places == at, answer, self.value))]
        yours, label = self.shown(answer[wrong[0]], language), code_span(self.labels[wrong[0]])
        return phrase(
            language,
            "answers.entry",
            name=name,
            yours=yours,
            label=label,
            count=len(wrong),
            total=len(places),
        )


class Near(Between):
    """A number or an array, each entry within `relative` of its value, or within `absolute`.

    A bare value that no other kind takes stands for `Near(value)`. Give `absolute` where an entry can be 0.
    Unless `relative` is given, an entry of integer type is a count, for which 1003 is not 1000. A float is
    a measure, even when it happens to be whole.

    Without `replay`, the worked solution is not run again with rounded values: the tolerance must cover them.
    """

    def __init__(
        self, value: ArrayLike, *, relative: float | None = None, absolute: ArrayLike = 0, replay: bool = True
    ):
        self.is_replayed = replay
        tolerance = RELATIVE_TOLERANCE if relative is None else relative
        super().__init__(value, value, relative=tolerance, absolute=absolute)
        if relative is None and (counts := np.array(_is_integer(value))).any():
            self.rule |= {"counts": counts, "absolute": numeric(absolute)}


class Simulated(Near):
    """The mean of a simulation: right within its own sampling error, whatever the seed."""

    allows_for_rounding = True

    def __init__(self, value: ArrayLike, standard_error: ArrayLike):
        rounding = RELATIVE_TOLERANCE * np.abs(numeric(value))
        super().__init__(value, absolute=rounding + STANDARD_ERRORS * numeric(standard_error))


def numeric(value: ArrayLike) -> float | NDArray[np.float64]:
    array = np.array(value, dtype=float)
    if not np.isfinite(array).all():
        raise FloatingPointError(f"an expected value must be finite, not {value!r}")
    return float(array) if array.ndim == 0 else array


def miscounted(count: Any, answer: Any) -> Any:
    """Entry by entry: a whole number, but neither the count nor its rounding to three digits or more."""
    whole = np.rint(answer)
    explained = np.abs(answer - whole) > 1e-6
    for zeros in range(16):
        unit = 10.0**zeros
        keeps_three_digits = (zeros == 0) | (np.abs(count) >= 100 * unit)
        explained = explained | keeps_three_digits & (whole % unit == 0) & (np.abs(whole - count) <= unit / 2)
    return ~explained


def _holds_only_numbers(value: Any) -> bool:
    try:
        array = np.asarray(value)
    except ValueError:
        return False
    return array.dtype.kind in "biuf" and bool(np.isfinite(array).all())


def _is_integer(value: Any) -> Any:
    """Entry by entry, since a list may mix counts and measures."""
    if isinstance(value, list | tuple):
        return [_is_integer(item) for item in value]
    array = np.asarray(value)
    return np.full(array.shape, array.dtype.kind in "iu")


EXAMPLES = [
    Example(
        "11.317",
        right=["11.3", "[11.32]", "np.float32(11.317)"],
        wrong=["11.4", "-11.317", "1131.7"],
        malformed=["'11.3'", "(11, 3)", "[11.3, 11.3]", "np.nan", "np.inf", "{11.3}"],
    ),
    Example(
        "Near([1003, 2.5])",
        right=["(1003, 2.5)", "np.array([[1003], [2.51]])"],
        wrong=["[1002, 2.5]", "[2.5, 1003]"],
        malformed=["1003"],
    ),
    Example(
        "pd.Series({'b': 2.5, 'a': 1.5, 'c': 4.0})",
        right=[
            "pd.Series({'a': 1.5, 'b': 2.5, 'c': 4})",
            "pd.Series({'a': 1.5, 'b': 2.5, 'c': 4}).reset_index()",
            "[2.5, 1.5, 4]",
        ],
        wrong=["pd.Series({'a': 2.5, 'b': 1.5, 'c': 4})"],
        malformed=["pd.Series({'a': 1.5, 'b': 2.5})"],
        imports="import pandas as pd",
    ),
    Example(
        "pd.Series({'Fri': 2.5, 'Sat': 1.5, 'Thu': 4.0})",
        right=[
            "pd.Series({'thursday': 4, 'Fri.Fri': 2.5, 'Sat': 1.5})",
            "pd.Series({'Fr': 2.5, 'Sa': 1.5, 'Th': 4})",
        ],
        wrong=["pd.Series({'Thursday': 2.5, 'Friday': 1.5, 'Saturday': 4})"],
        malformed=["pd.DataFrame({'day': ['Fri', 'Sat', 'Thu'], 'n': 5, 'mean': [2.5, 1.5, 4]})"],
        imports="import pandas as pd",
    ),
    Example("Between(58, 60)", right=["58", "60.2"], wrong=["57.5", "60.5"], malformed=["[]"]),
    Example("Simulated(10, 0.1)", right=["9.6", "10.4"], wrong=["9.4"], malformed=["'10'"]),
]
