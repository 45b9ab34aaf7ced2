"""A figure, judged by what it plots."""

import sys
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from autograder.authoring.drawn import LABELS, MOST_MARKS, MOST_POINTS, axes_of, is_panel, read_figure
from autograder.authoring.form import Form
from autograder.authoring.kind import Difference, Example, Expected
from autograder.authoring.rule import Rule
from autograder.language.code_span import code_span
from autograder.model.plain_data import Plain

UNLABELLED = 0.75  # the share of the points for the right picture without its labels
TOO_NEAR_TO_SEE = 0.01  # of the span of what is plotted
COVERED = 0.8  # of the right line's span
SAMPLED_CURVE, COARSEST_CURVE = 50, 10  # vertices


class Plot(Expected):
    """The same points, lines and bars. Of the three, a sort that the right figure lacks may be added freely.

    `labels=True` asks for each label that this figure has, in any words. `labels={"x": "GPA"}` asks for one that
    holds that text, and "" for any. The keys are x, y, title and legend.
    """

    explains_itself = True
    can_be_repaired = can_be_handed_on = is_reused = False
    is_open_ended = True
    words: ClassVar = {
        "wanted": {
            "en": "a figure or its axes, as `plt.gca()` gives",
            "fr": "une figure ou ses axes, comme en donne `plt.gca()`",
        },
        "empty": {
            "en": "`{name}` holds a figure with no points, lines or bars. "
            "Store it in the cell that draws it, before `plt.show()`.",
            "fr": "`{name}` contient une figure sans points, ni lignes, ni barres. "
            "Affectez-la dans la cellule qui la trace, avant `plt.show()`.",
        },
        "panels": {
            "en": "Your figure does not have the number of panels that was asked for: it has {count}.",
            "fr": "Votre figure n'a pas le nombre de graphiques demandé : elle en a {count}.",
        },
        "no-points": {
            "en": "Your figure has no separate points, such as `scatter` draws.",
            "fr": "Votre figure n'a pas de nuage de points, comme en trace `scatter`.",
        },
        "count": {
            "en": "Your figure does not have the right number of points: it has {count}.",
            "fr": "Votre figure n'a pas le bon nombre de points : elle en a {count}.",
        },
        "swapped": {
            "en": "Your figure has its two axes the wrong way round.",
            "fr": "Les deux axes de votre figure sont inversés.",
        },
        "point": {
            "en": "Your figure has a point at {point}, where there should be none.",
            "fr": "Votre figure a un point en {point}, où il ne devrait pas y en avoir.",
        },
        "lacks-point": {
            "en": "Your figure repeats some points, and lacks others.",
            "fr": "Votre figure répète certains points et en oublie d'autres.",
        },
        "lacks-line": {
            "en": "Your figure lacks a line that was asked for.",
            "fr": "Il manque à votre figure une des lignes demandées.",
        },
        "line": {
            "en": "Your line from {start} to {end} is not one of those asked for. "
            "Check its values, how far it goes, and that its points are in order.",
            "fr": "Votre ligne de {start} à {end} n'est pas l'une de celles demandées. "
            "Vérifiez ses valeurs, son étendue et l'ordre de ses points.",
        },
        "bars": {
            "en": "Your figure does not have the right number of bars: it has {count}.",
            "fr": "Votre figure n'a pas le bon nombre de barres : elle en a {count}.",
        },
        "bar": {
            "en": "Your bar at {bar}, of size {size}, is not right.",
            "fr": "Votre barre en {bar}, de taille {size}, n'est pas juste.",
        },
        "label-x": {
            "en": "Your figure plots the right thing, but its horizontal axis lacks the label that was asked for.",
            "fr": "Le tracé est juste, mais il manque à l'axe horizontal le titre demandé.",
        },
        "label-y": {
            "en": "Your figure plots the right thing, but its vertical axis lacks the label that was asked for.",
            "fr": "Le tracé est juste, mais il manque à l'axe vertical le titre demandé.",
        },
        "label-title": {
            "en": "Your figure plots the right thing, but lacks the title that was asked for.",
            "fr": "Le tracé est juste, mais il manque à la figure le titre demandé.",
        },
        "label-legend": {
            "en": "Your figure plots the right thing, but lacks the legend that was asked for.",
            "fr": "Le tracé est juste, mais il manque à la figure la légende demandée.",
        },
    }

    def __init__(self, figure: Any, *, labels: bool | Mapping[str, str] = False):
        plain = read_figure(figure) or {}
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for axes in axes_of(figure):
                pyplot.close(axes.figure)  # or the next check would draw on it
        if not plain.get("panels"):
            raise ValueError(
                f"a figure must plot points, lines or bars: up to {MOST_POINTS:,} points, and {MOST_MARKS} lines "
                "or bars. For another picture, ask a written question"
            )
        if not isinstance(labels, bool) and not labels.keys() <= set(LABELS):
            raise ValueError(f"the keys of labels are {', '.join(LABELS)}")
        own = [{name: "" for name, text in panel["labels"].items() if text} for panel in plain["panels"]]
        asked = [texts if labels is True else dict(labels or {}) for texts in own]
        for panel, texts in zip(plain["panels"], asked, strict=True):
            panel["labels"] |= {name: text or name for name, text in texts.items()}
        super().__init__(plain, plain | {"asked": asked})
        self.original = figure

    @staticmethod
    def takes(returned: Any) -> bool:
        first = returned[-1] if isinstance(returned, list | tuple) and returned else returned
        is_plotted = type(first).__module__.partition(".")[0] in ("matplotlib", "seaborn")
        return (is_plotted or isinstance(returned, np.ndarray)) and bool(axes_of(returned))

    read = staticmethod(read_figure)

    @staticmethod
    def conform(plain: Any, form: Form) -> tuple[str | None, Any]:
        match plain:
            case {"panels": list(panels)} if all(map(is_panel, panels)):
                return (None, {"panels": panels}) if panels else ("empty", None)
        return "oversized" if plain == {"type": "oversized"} else "type", None

    @staticmethod
    def compare(rule: Rule, answer: Any, slack: float) -> bool:
        return figures_differ(rule, answer, slack) is None

    @staticmethod
    def difference(rule: Rule, answer: Any) -> Difference | None:
        return figures_differ(rule, answer, 1)

    def as_sent(self) -> list[Plain]:
        return [self.value]

    def share(self, answer: Any) -> float:
        found = self.difference(self.rule, answer)
        return UNLABELLED if found and found[0].startswith("label") else 0

    def as_code(self, answer: Any) -> str:
        return "plt.gca()" if len(answer["panels"]) == 1 else "plt.gcf()"

    def recorded(self, plain: Plain, answer: Any) -> Plain:
        """The figure itself is among the outputs that students and markers see."""
        return None

    def handed_on(self, answer: Any) -> Any:
        return answer["panels"]


def figures_differ(rule: Rule, answer: Any, slack: float) -> Difference | None:
    if len(answer["panels"]) != len(rule["panels"]):
        return "panels", {"count": len(answer["panels"])}
    for right, given in zip(rule["panels"], answer["panels"], strict=True):
        pairs = [*right["points"], *(pair for line in right["lines"] + right["guides"] for pair in line)]
        pairs += [pair for middle, _, size in right["bars"] for pair in ([middle, 0], [middle, size])]
        spans = np.where(np.ptp(pairs, axis=0) > 0, np.ptp(pairs, axis=0), np.abs(pairs).max(axis=0))
        unit = slack * TOO_NEAR_TO_SEE * spans + 1e-12
        for differ in (points_differ, lines_differ, bars_differ):
            if found := differ(right, given, unit):
                return found
    for asked, given in zip(rule["asked"], answer["panels"], strict=True):
        for name, text in asked.items():
            if not given["labels"][name] or text.casefold() not in given["labels"][name].casefold():
                return f"label-{name}", {}
    return None


def points_differ(right: Any, given: Any, unit: Any) -> Difference | None:
    if not right["points"]:
        return None
    if len(given["points"]) != len(right["points"]):
        return "count" if given["points"] else "no-points", {"count": len(given["points"])}
    wanted, found = np.array(right["points"]), np.array(given["points"])
    if (stray := stray_point(found / unit, wanted / unit)) is None:
        return None if stray_point(wanted / unit, found / unit) is None else ("lacks-point", {})
    if stray_point(found[:, ::-1] / unit, wanted / unit) is None:
        return "swapped", {}
    return "point", {"point": pair_shown(found[stray])}


def stray_point(points: Any, others: Any) -> int | None:
    """The first that is within one unit of none of the others."""
    if np.all(np.abs(points - others) <= 1):
        return None
    for start in range(0, len(points), 100):
        near = (np.abs(points[start : start + 100, None] - others) <= 1).all(axis=2).any(axis=1)
        if not near.all():
            return start + int(near.argmin())
    return None


def lines_differ(right: Any, given: Any, unit: Any) -> Difference | None:
    """A guide that is not asked for, such as a line at 0, does no harm."""
    wanted = [
        (np.array(line) / unit, sort == "guides") for sort in ("lines", "guides") for line in right[sort]
    ]
    found = [
        (np.array(line) / unit, sort == "guides") for sort in ("lines", "guides") for line in given[sort]
    ]
    if not wanted:
        return None
    matched = set()
    for line, is_guide in found:
        same = {at for at, (model, spans) in enumerate(wanted) if same_line(model, line, spans or is_guide)}
        if not same and not is_guide:
            return "line", {"start": pair_shown(line[0] * unit), "end": pair_shown(line[-1] * unit)}
        matched |= same
    return None if len(matched) == len(wanted) else ("lacks-line", {})


def same_line(right: Any, given: Any, is_endless: bool) -> bool:
    """In units. Two drawings of one curve need not have the same vertices, nor quite the same ends."""
    if right.shape == given.shape and any(np.all(np.abs(right - given[::way]) <= 1) for way in (1, -1)):
        return True
    if np.ptp(right[:, 0]) <= 1:  # upright
        return is_endless and bool(np.all(np.abs(given[:, 0] - right[0, 0]) <= 1))
    low, high = max(right[:, 0].min(), given[:, 0].min()), min(right[:, 0].max(), given[:, 0].max())
    if high - low <= (0 if is_endless else COVERED * np.ptp(right[:, 0])):
        return False

    def gap(points: Any, line: Any) -> float:
        inside, ordered = points[(low <= points[:, 0]) & (points[:, 0] <= high)], line[line[:, 0].argsort()]
        return float(np.abs(inside[:, 1] - np.interp(inside[:, 0], *ordered.T)).max(initial=0))

    is_coarser = len(right) >= SAMPLED_CURVE and len(given) >= COARSEST_CURVE
    # The middles of its segments show a curve whose points were joined out of order.
    return (
        gap(given, right) <= 1
        and gap((given[1:] + given[:-1]) / 2, right) <= 10
        and (gap(right, given) <= (10 if is_coarser else 1))
    )


def bars_differ(right: Any, given: Any, unit: Any) -> Difference | None:
    if not right["bars"]:
        return None
    if len(given["bars"]) != len(right["bars"]):
        return "bars", {"count": len(given["bars"])}
    pending = list(right["bars"])
    for middle, name, size in given["bars"]:
        for at, (place, category, height) in enumerate(pending):
            if name and category:
                is_there = name.casefold() == category.casefold()
            else:
                # pandas puts the bar of 2020 at 0, and writes 2020 under it.
                is_there = abs(middle - place) <= unit[0] and not category
                is_there = is_there or f"{middle:g}" == category or f"{place:g}" == name
            if is_there and abs(size - height) <= max(unit[1] / 10, 0.005 * abs(height)):
                del pending[at]
                break
        else:
            return "bar", {"bar": code_span(name or f"{middle:.4g}"), "size": code_span(f"{size:.4g}")}
    return None


def pair_shown(pair: Any) -> str:
    return code_span(f"({pair[0]:.4g}, {pair[1]:.4g})")


DRAWING = """from matplotlib.figure import Figure
across, up = np.array([3.0, 1, 2, 4]), np.array([6.5, 3.5, 4.5, 9.5])
def drawn(*calls):
    axes = Figure().subplots()
    for method, *arguments in calls:
        getattr(axes, method)(*arguments)
    return axes"""

EXAMPLES = [
    Example(
        "drawn(('scatter', across, up), ('plot', [1, 4], [3, 9]))",
        right=[
            "drawn(('plot', across, 1 + 2 * across), ('plot', across[::-1], up[::-1], 'o'), ('axhline', 0)).figure",
            "drawn(('scatter', across, up), ('axline', (0, 1), (1, 3)))",
        ],
        wrong=[
            "drawn(('scatter', across, up), ('plot', [1, 4], [3, 9.3]))",
            "drawn(('scatter', up, across))",
        ],
        malformed=["drawn()", "up"],
        imports=DRAWING,
    )
]
