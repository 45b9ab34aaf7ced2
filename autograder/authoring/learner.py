"""A learner, `learn(x, y)`, marked by its excess over R*.

Each marked sample comes from a population of its own, with a new f*. So nothing that the sandbox holds, be it the
other samples or the notebook's data, tells more of that f* than the sample does. The first samples all come from
one more population, and earn nothing: they give the form check its trial, and feedback its bias and variance.
"""

import math
import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from autograder.authoring.fair_draws import CANDIDATES, fair_populations, fair_samples
from autograder.authoring.form import Form
from autograder.authoring.kind import Difference, Expected
from autograder.authoring.predicting import error_text
from autograder.authoring.rule import Rule
from autograder.language import phrase
from autograder.language.numbers import in_prose
from autograder.model.chart import Chart, Trace
from autograder.model.plain_data import Plain

SAMPLES, UNMARKED = 120, 10
ALLOWANCE = 1.1  # an excess up to this many times that of `full_marks` earns every point
LEAST_GAP = 2  # the ratio between the excesses of the two baselines
PATIENCE = 3  # the time for all the trainings, in cells
SHOWN_MACHINES, SHOWN_EVERY = 5, 4  # in the chart, and nodes
KEPT_TRIALS = 16


@dataclass(frozen=True)
class Trials:
    """One variant's samples, and what the risk of a machine learnt from each needs."""

    calls: tuple[tuple[Any, Any], ...]
    nodes: list[float]  # E[g(X)] is the sum of the weights times g at the nodes
    weights: Any
    truths: Any  # f* at the nodes, for each sample
    noise: float  # R* of the unmarked population
    best: list[Any]  # the predictions of `full_marks`
    good: Any  # the logarithm of its excess, for each marked sample
    poor: Any  # and of that of `no_marks`


@dataclass(frozen=True)
class Learning:
    """What an author declares."""

    size: int
    full_marks: Callable[..., Any]
    no_marks: Callable[..., Any]
    samples: int
    _kept: dict[str, Trials] = field(default_factory=dict)  # since each step makes a key of its own

    def __post_init__(self) -> None:
        if not (2 <= self.size <= 2000 and 20 <= self.samples <= 400):
            raise ValueError("size must be from 2 to 2,000, and samples from 20 to 400")

    def trials(self, draw: Callable[..., Any], givens: Mapping[str, Any], seed: tuple[int, int]) -> Trials:
        if (name := repr((seed, givens))) not in self._kept:
            if len(self._kept) >= KEPT_TRIALS:
                self._kept.clear()
            self._kept[name] = self._drawn(lambda rng: draw(rng=rng, **givens), seed)
        return self._kept[name]

    def _drawn(self, draw: Callable[[np.random.Generator], Any], seed: tuple[int, int]) -> Trials:
        # Two streams, so that the observations say nothing of the one that gives f*.
        of_curves, of_samples = np.random.default_rng(seed).spawn(2)
        shown, *candidates = (draw(of_curves) for _ in range(1 + CANDIDATES * self.samples))
        if not all(
            np.array_equal(getattr(each, "nodes", ()), getattr(shown, "nodes", 0)) for each in candidates
        ):
            raise TypeError("return a reference.ContinuousPopulation, always on the same interval")
        marked = fair_populations(candidates, self.samples, of_curves)
        truths = np.array(
            [population.conditional_mean(shown.nodes) for population in [shown] * UNMARKED + marked]
        )
        if len({truth.tobytes() for truth in truths}) <= self.samples:
            raise ValueError("draw a new f* from `rng` each time, or a learner could pool its samples")
        drawn = [shown.sample(self.size, of_samples) for _ in range(UNMARKED)]
        drawn += fair_samples(marked, self.size, of_samples)
        calls = tuple((_to_digits(x), _to_digits(y)) for x, y in drawn)
        nodes = _to_digits(shown.nodes, 9).tolist()
        best = predictions_by(self.full_marks, calls, nodes)
        good, poor = (
            log_excesses(predicted, truths[UNMARKED:], shown.weights)
            for predicted in (best[UNMARKED:], predictions_by(self.no_marks, calls[UNMARKED:], nodes))
        )
        if not poor.mean() - good.mean() >= math.log(LEAST_GAP):
            raise ValueError(
                f"the excess risk of no_marks must be at least {LEAST_GAP} times that of full_marks"
            )
        return Trials(calls, nodes, shown.weights, truths, shown.bayes_risk(), best, good, poor)


class Learner(Expected):
    """The right answers or, given the learner of a `mistake`, those that predict as it does."""

    explains_itself = True
    can_be_repaired = False
    words: ClassVar = {
        "wanted": {
            "en": "a function that predicts from a vector",
            "fr": "une fonction qui prédit à partir d'un vecteur",
        },
        "returns-cannot-predict": {
            "en": "Given a vector of x, the function that `{name}` returns stops with `{error}`.",
            "fr": "Appliquée à un vecteur de x, la fonction que renvoie `{name}` s'arrête sur `{error}`.",
        },
        "returns-shape": {
            "en": "Given a vector of x, the function that `{name}` returns should give one number for each.",
            "fr": "Appliquée à un vecteur de x, la fonction que renvoie `{name}` devrait donner un nombre pour chacun.",
        },
        "excess": {
            "en": "The excess of `{name}` over R* is typically {ratio} times the one that earns full marks. "
            "That is worth {share}% of the points.",
            "fr": "L'excès de risque de `{name}` par rapport à R* vaut typiquement {ratio} fois celui qui donne "
            "tous les points. Cela vaut {share} % des points.",
        },
    }

    def __init__(self, trials: Trials, mistake: Callable[..., Any] | None = None):
        self.trials = trials
        predicted = predictions_by(mistake, trials.calls, trials.nodes) if mistake else trials.best
        rule: Rule = {"weights": trials.weights, "truths": _to_digits(trials.truths[UNMARKED:], 7)}
        rule |= {"good": trials.good.mean() + math.log(ALLOWANCE), "poor": trials.poor}
        super().__init__(
            predicted, {"imitated": predicted} if mistake else rule, {"count": len(trials.nodes)}
        )
        self.is_judged_in_practice = mistake is None

    @property
    def forms(self) -> list[Form]:
        first = self.form | {"call": "", "probe": self.trials.nodes, "patience": PATIENCE}
        return [first, *(self.form | {"call": ""} for _ in self.trials.calls[1:])]

    def as_sent(self) -> list[Plain]:
        return [{"predictions": machine["at"].tolist()} for machine in self.value]

    @staticmethod
    def read(machine: Any, nodes: Any = None) -> Any:
        if (
            nodes is None
            or isinstance(machine, type)
            or not (callable(machine) or hasattr(machine, "predict"))
        ):
            return None
        try:
            x = np.array(nodes)
            predicted = np.asarray(
                machine(x) if callable(machine) else machine.predict(x[:, None]), dtype=float
            )
        except Exception as error:
            sys.last_value = (
                error  # for the sandbox, which holds the answer if a missing package is the cause
            )
            return {"error": f"{type(error).__name__}: {error}"[:200]}
        if predicted.size not in (1, x.size):
            return {"predictions": []}
        return {"predictions": _to_digits(np.broadcast_to(predicted.ravel(), x.shape), 7).tolist()}

    @staticmethod
    def conform(plain: Any, form: Form) -> tuple[str | None, Any]:
        match plain:
            case {"predictions": list(numbers)} if set(map(type, numbers)) <= {float}:
                return (None, {"at": np.array(numbers)}) if len(numbers) == form["count"] else ("shape", None)
            case {"error": str(error)}:
                return "cannot-predict", error_text(error)
        return "type", None

    @staticmethod
    def compare(rule: Rule, answer: Any, slack: float) -> bool:
        if "imitated" not in rule:
            return bool(typical_log_excess(rule, answer) <= rule["good"])
        wanted, given = (np.array([machine["at"] for machine in side]) for side in (rule["imitated"], answer))
        with np.errstate(all="ignore"):
            return bool(np.mean(np.abs(given - wanted) <= slack * 1e-4 * np.abs(wanted).max()) >= 0.99)

    @staticmethod
    def difference(rule: Rule, answer: Any) -> Difference:
        ratio = math.exp(min(typical_log_excess(rule, answer) - rule["good"], 20))
        share = math.floor(100 * learner_share(rule, answer) + 1e-9)
        return "excess", {"ratio": f"`{ratio:.3g}`", "share": share}

    def share(self, answer: Any) -> float:
        return learner_share(self.rule, answer)

    @property
    def luck(self) -> float:
        """The standard error of the share of a learner that is as unlike `full_marks` as `no_marks` is."""
        gaps = self.trials.poor - self.trials.good
        return float(gaps.std(ddof=1) / math.sqrt(gaps.size) / gaps.mean())

    def as_code(self, answer: Any) -> str:
        return f"an excess risk of at most {math.exp(self.rule['good']):.3g}"

    def as_yours(self, answer: Any, language: str) -> str:
        return ""

    def remark(self, answer: Any, language: str) -> str:
        machines = np.array([machine["at"] for machine in answer])
        sound = np.all(np.abs(machines) < 1e100, axis=1)
        told = [] if sound.all() else [phrase(language, "answers.no-number", count=int(np.sum(~sound)))]
        if len(shown := machines[:UNMARKED][sound[:UNMARKED]]) > 1:
            weights, noise = self.trials.weights, self.trials.noise
            excess = np.mean((shown - self.trials.truths[0]) ** 2 @ weights)
            # The mean of a few machines still varies, and that is no bias.
            variance = min(excess, shown.var(axis=0, ddof=1) @ weights)
            parts = {"risk": noise + excess, "noise": noise, "bias": excess - variance, "variance": variance}
            told.append(
                phrase(
                    language, "answers.split", **{k: in_prose(v, language, ".3g") for k, v in parts.items()}
                )
            )
            if not self.accepts(answer):
                told.append(phrase(language, "answers.variance" if 2 * variance > excess else "answers.bias"))
        return " ".join(told)

    def chart(self, answer: Any, language: str) -> Chart:
        (x, y), truth = self.trials.calls[0], self.trials.truths[0]
        bottom, top = min(y.min(), truth.min()), max(y.max(), truth.max())
        step = 2 * 10.0 ** math.floor(math.log10((top - bottom) / 3))  # so that the axis has round numbers
        low, high = step * math.floor(bottom / step), step * math.ceil(top / step)
        nodes = _to_digits(self.trials.nodes[::SHOWN_EVERY]).tolist()

        def heights(values: Any) -> list[float]:
            return list(
                _to_digits(np.clip(np.nan_to_num(values[::SHOWN_EVERY], nan=low), low, high)).tolist()
            )

        def say(name: str) -> str:
            return phrase(language, f"answers.chart-{name}")

        first, *others = (heights(machine["at"]) for machine in answer[:SHOWN_MACHINES])
        traces = [
            Trace("points", x[:200].tolist(), y[:200].tolist(), say("sample")),
            Trace("bold", nodes, first, say("yours")),
            *(Trace("thin", nodes, other, "" if at else say("others")) for at, other in enumerate(others)),
            Trace("dashed", nodes, heights(truth), say("truth")),
        ]
        ends = _to_digits([self.trials.nodes[0], self.trials.nodes[-1]]).tolist()
        return Chart(say("caption"), (ends[0], ends[1]), (low, high), traces)


def predictions_by(
    learn: Callable[..., Any], calls: tuple[tuple[Any, Any], ...], nodes: list[float]
) -> list[Any]:
    """Of one of the author's learners."""
    machines = []
    with warnings.catch_warnings(action="ignore"):
        for x, y in calls:
            fault, machine = Learner.conform(
                Learner.read(learn(x.copy(), y.copy()), nodes), {"count": len(nodes)}
            )
            if fault or not np.isfinite(machine["at"]).all():
                raise ValueError(
                    f"a learner must return a function that gives a number for each x ({fault or 'NaN'})"
                )
            machines.append(machine)
    return machines


def log_excesses(machines: list[Any], truths: Any, weights: Any) -> Any:
    """Under the squared loss, R(f) − R* = E[(f(X) − f*(X))²]."""
    with np.errstate(all="ignore"):
        gaps = np.array([machine["at"] for machine in machines]) - truths
        return np.log(gaps**2 @ np.asarray(weights) + 1e-12 * np.var(truths))


def typical_log_excess(rule: Rule, answer: Any) -> float:
    """The mean of the logarithms, which one unlucky sample hardly moves. So does a sample that gives NaN."""
    excesses = log_excesses(answer[UNMARKED:], rule["truths"], rule["weights"])
    return float(np.mean(np.where(np.isfinite(excesses), excesses, np.max(rule["poor"]))))


def learner_share(rule: Rule, answer: Any) -> float:
    """Each halving of the excess earns as much as the one before."""
    poor = np.mean(rule["poor"])
    share = (poor - typical_log_excess(rule, answer)) / (poor - rule["good"])
    return math.floor(100 * np.clip(share, 0, 1) + 1e-3) / 100 if share < 0.99 or share >= 1 else 0.99


def _to_digits(values: Any, digits: int = 5) -> Any:
    """Short, since notebooks and the gradebook hold some of them. Formatting each would take most of a mark's time."""
    values = np.asarray(values, dtype=float)
    with np.errstate(all="ignore"):
        decimals = digits - 1 - np.floor(np.log10(np.abs(values)))
        scale = 10.0 ** np.abs(decimals)
        short = np.where(decimals > 0, np.round(values * scale) / scale, np.round(values / scale) * scale)
    return np.where(np.isfinite(short), short, values)
