"""A SymPy expression, equal to the right one at random points."""

import hashlib
import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from autograder.authoring.form import Form
from autograder.authoring.kind import Difference, Example, Expected
from autograder.authoring.kinds.numbers import RELATIVE_TOLERANCE
from autograder.authoring.operations import (
    MOST_NODES,
    formula_text,
    formula_value,
    free_names,
    parsed_formula,
    read_formula,
)
from autograder.authoring.rule import Rule
from autograder.language import spoken_kernel
from autograder.language.code_span import code_span
from autograder.model.plain_data import Plain

POINTS, MOST_TRIED = 24, 2000
ANY_REAL, POSITIVE, COUNT = (-3.0, 3.0), (0.1, 3.0), (2, 8)  # a range of integers gives integers
WIDER = (1, 1, 10)  # the scales at which points are drawn, in turn, where the author gives no range


class Formula(Expected):
    """Symbols go by name. Each is drawn as its assumptions say (positive, integer), or from `ranges[name]`."""

    can_be_handed_on = False  # SymPy has no bound on its time, so a student's formula never reaches it here
    is_open_ended = True
    words: ClassVar = {
        "wanted": {"en": "a SymPy formula", "fr": "une formule SymPy"},
        "quoted": {
            "en": "`{name}` holds text, and should hold {wanted}. Leave out the quotes, and use the symbols.",
            "fr": "`{name}` contient du texte, alors qu'il faut {wanted}. "
            "Retirez les guillemets et utilisez les symboles.",
        },
        "operation": {
            "en": "`{name}` holds `{error}`, which cannot be marked. "
            "Work it out into one formula, with the usual operations and functions.",
            "fr": "`{name}` contient `{error}`, qui ne peut pas être corrigé. "
            "Terminez le calcul pour obtenir une seule formule, avec les opérations et fonctions usuelles.",
        },
        "stray": {
            "en": "Your formula {yours} depends on {symbol}, and the right one does not.",
            "fr": "Votre formule {yours} dépend de {symbol}, alors que la bonne n'en dépend pas.",
        },
        "lacks": {
            "en": "Your formula {yours} does not depend on {symbol}, and the right one does.",
            "fr": "Votre formule {yours} ne dépend pas de {symbol}, alors que la bonne en dépend.",
        },
        "sign": {
            "en": "Your formula {yours} has the wrong sign.",
            "fr": "Votre formule {yours} n'a pas le bon signe.",
        },
        "factor": {
            "en": "Your formula {yours} is off by a constant factor.",
            "fr": "Votre formule {yours} est juste à un facteur constant près.",
        },
        "other": {
            "en": "Your formula {yours} is not equal to the right one. Try it on a simple case, with `subs`.",
            "fr": "Votre formule {yours} n'est pas égale à la bonne. Essayez-la sur un cas simple, avec `subs`.",
        },
    }

    def __init__(self, expression: Any, *, ranges: Mapping[str, tuple[float, float]] | None = None):
        plain = read_formula(expression) or {}
        if (tree := parsed_formula(plain.get("tokens"))) is None:
            found = plain.get("operation", "this")
            raise TypeError(
                f"a formula has up to {MOST_NODES} of the usual operations, and cannot hold {found}"
            )
        self.ranges = dict(ranges or {})
        if unknown := self.ranges.keys() - free_names(tree):
            raise ValueError(f"ranges names {sorted(unknown)}, which the formula does not hold")
        rule: Rule = {
            "tree": tree,
            "assumed": _assumed_ranges(expression),
            "ranges": self.ranges,
            "points": {},
        }
        for point in range(MOST_TRIED):
            if math.isfinite(value := formula_value(tree, symbols_at(point, rule))):
                rule["points"][point] = value
            if len(rule["points"]) == POINTS:
                break
        else:
            raise ValueError("the formula has a real value at too few points. Give ranges={'x': (low, high)}")
        super().__init__(tree, rule)
        self.original = expression

    @staticmethod
    def takes(returned: Any) -> bool:
        return bool(getattr(returned, "free_symbols", None)) and not hasattr(returned, "__len__")

    def alike(self, returned: Any) -> Expected:
        names = {str(symbol) for symbol in getattr(returned, "free_symbols", ())}
        return Formula(returned, ranges={name: ends for name, ends in self.ranges.items() if name in names})

    read = staticmethod(read_formula)

    @staticmethod
    def conform(plain: Any, form: Form) -> tuple[str | None, Any]:
        match plain:
            case {"tokens": tokens} if tree := parsed_formula(tokens):
                return None, tree
            case {"operation": str(name)} if name.isidentifier():
                return "operation", name[:40]
            case {"type": "str" | "oversized" as found}:
                return "quoted" if found == "str" else found, None
        return "type", None

    @staticmethod
    def compare(rule: Rule, answer: Any, slack: float) -> bool:
        # Decimals may have been rounded, on either side. Other formulas are exact.
        tolerance = RELATIVE_TOLERANCE if has_decimals(answer) or has_decimals(rule["tree"]) else 1e-7
        return are_near(*values_at_points(rule, answer), slack * tolerance)

    @staticmethod
    def difference(rule: Rule, answer: Any) -> Difference:
        told = {"yours": code_span(formula_text(answer))}
        theirs, wanted = free_names(answer), free_names(rule["tree"])
        for word, names in (("stray", theirs - wanted), ("lacks", wanted - theirs)):
            if names:
                return word, told | {"symbol": code_span(min(names))}
        right, given = values_at_points(rule, answer)
        with np.errstate(all="ignore"):
            factor = (right @ given) / (given @ given)
            if are_near(right, factor * given, 1e-6):
                return "sign" if abs(factor + 1) < 1e-6 else "factor", told
        return "other", told

    def as_code(self, answer: Any) -> str:
        return str(self.original) if answer is self.value else formula_text(answer)

    def shown(self, answer: Any, language: str) -> str:
        return code_span(formula_in_r(answer) if spoken_kernel() == "r" else self.as_code(answer))

    def why_wrong(self, name: str, answer: Any, language: str) -> str:
        word, told = self.difference(self.rule, answer) or ("other", {})
        return self.kind.say(word, language, **told | {"yours": self.shown(answer, language)})

    def recorded(self, plain: Plain, answer: Any) -> Plain:
        return None if answer is None else formula_text(answer)[:400]

    def telling(self) -> list[float | str]:
        return [str(self.original)]

    def handed_on(self, answer: Any) -> Callable[..., float]:
        """For an author's own check: a function of the symbols by name, which gives NaN where it has no value."""

        def at(**values: Any) -> float:
            def value_of(name: str, indices: tuple[float, ...]) -> float:
                try:
                    return float(np.asarray(values[name])[tuple(map(round, indices))])
                except (LookupError, TypeError):
                    return math.nan

            return formula_value(answer, value_of)

        return at


def formula_in_r(tree: Any) -> str:
    text = formula_text(tree).replace("**", "^").replace("Abs(", "abs(").replace("binomial(", "choose(")
    return text.replace("Max(", "max(").replace("Min(", "min(")


def symbols_at(point: int, rule: Rule) -> Callable[[str, tuple[float, ...]], float]:
    """Any symbol has a value at each point, which depends on its name alone."""
    known: dict[tuple[str, tuple[float, ...]], float] = {}

    def value_of(name: str, indices: tuple[float, ...]) -> float:
        if (name, indices) not in known:
            label = f"{point} {name} {[index + 0.0 for index in indices]}".encode()
            draw = int.from_bytes(hashlib.sha256(label).digest()[:6], "big") / 2**48
            low, high = rule["assumed"].get(name, ANY_REAL)
            is_whole, scale = isinstance(low, int), WIDER[point % len(WIDER)]
            if name in rule["ranges"]:
                (low, high), scale = rule["ranges"][name], 1
            whole = math.floor(low + draw * (high - low + 1))
            known[name, indices] = float(whole) if is_whole else scale * (low + draw * (high - low))
        return known[name, indices]

    return value_of


def values_at_points(rule: Rule, answer: Any) -> tuple[Any, Any]:
    given = np.full(len(rule["points"]), np.nan)
    for at, point in enumerate(rule["points"]):
        given[at] = formula_value(answer, symbols_at(point, rule))
        if np.isnan(given[at]):  # which is enough to be wrong
            break
    return np.array(list(rule["points"].values())), given


def are_near(right: Any, given: Any, tolerance: float) -> bool:
    """Where terms cancel, what is left is measured against the formula's usual size."""
    with np.errstate(all="ignore"):
        return bool(
            np.all(np.abs(given - right) <= tolerance * (np.abs(right) + np.median(np.abs(right))) + 1e-12)
        )


def has_decimals(tree: Any) -> bool:
    name, content = tree
    return any(map(has_decimals, content)) if isinstance(content, tuple) else bool(name == "Float")


def _assumed_ranges(expression: Any) -> dict[str, tuple[float, float]]:
    ranges: dict[str, tuple[float, float]] = {}
    nodes, pending = [], [expression]
    while pending:
        nodes.append(node := pending.pop())
        pending += getattr(node, "args", ())
    for node in nodes:
        if type(node).__name__ in ("Symbol", "IndexedBase"):
            if node.is_integer:
                ranges[node.name] = COUNT
            elif node.is_nonnegative or node.is_nonpositive:
                ranges[node.name] = POSITIVE if node.is_nonnegative else (-POSITIVE[1], -POSITIVE[0])
    for node in nodes:
        for _, *ends in getattr(node, "limits", ()):
            ranges |= {symbol.name: COUNT for end in ends for symbol in end.free_symbols}
    return ranges


SYMBOLS = """import sympy as sp
b, lam = sp.symbols('b lam', positive=True)
i, j, n = sp.symbols('i j n')
xs, ys = sp.IndexedBase('x'), sp.IndexedBase('y')
sxy, sxx = sp.Sum(xs[i] * ys[i], (i, 1, n)), sp.Sum(xs[i] ** 2, (i, 1, n))"""

EXAMPLES = [
    Example(
        "sxy / (sxx + n * lam)",
        right=[
            "(sxy / n) / (sp.Symbol('lam') + sxx / n)",
            "[sp.Sum(ys[j + 1] * xs[j + 1], (j, 0, n - 1)) / sp.Sum(xs[j] ** 2 + lam, (j, 1, n))]",
            "sp.Eq(b, 0.5 * sxy / (sxx / 2 + n * sp.sqrt(lam**2) / 2))",
        ],
        wrong=[
            "sxy / (sxx + lam)",
            "sxy / (sxx + n * lam) * sp.Rational(1001, 1000)",
            "-sxy / (sxx + n * lam)",
            "sp.Sum(sp.Sum(xs[i] * xs[j], (i, 1, 10**9)), (j, 1, 10**9))",
            "sp.Pow(n, sp.Pow(10, 10**15, evaluate=False), evaluate=False)",
        ],
        malformed=[
            "'sxy / (sxx + n * lam)'",
            "sp.Derivative(b**2, b)",
            "[b, lam]",
            "sp.Add(*[b] * 600, evaluate=False)",
        ],
        imports=SYMBOLS,
    )
]
