"""A fitted model, judged by its predictions on hidden inputs."""

import warnings
from typing import Any, ClassVar

import numpy as np

from autograder.authoring.cells import cell_code, cell_label, is_cell
from autograder.authoring.form import Form
from autograder.authoring.kind import Difference, Example, Expected, Setting
from autograder.authoring.kinds.numbers import RELATIVE_TOLERANCE
from autograder.authoring.predicting import error_text, read_model
from autograder.authoring.probes import first_rows, new_rows, probe_of, training_inputs
from autograder.authoring.rule import Rule
from autograder.model.plain_data import Plain

PUBLIC_ROWS, MOST_ROWS = 3, 5_000
WIDEST_MARGIN = 0.03  # of the spread of the predictions, however far from 0 they are
AGREEMENT = 0.99  # of classes: two solvers may differ on the boundary


class Model(Expected):
    """A model of scikit-learn or statsmodels, or a function, that predicts as this one does.

    It is tried on new rows `like` those given, or on exactly the `inputs` given. With neither, the rows are like
    those that it was fitted on.
    """

    explains_itself = True
    can_be_repaired = can_be_handed_on = False
    is_open_ended = True
    words: ClassVar = {
        "wanted": {
            "en": "a fitted model, or a function that predicts",
            "fr": "un modèle ajusté, ou une fonction qui prédit",
        },
        "unfitted": {
            "en": "`{name}` has not been fitted. Store what `fit` returns.",
            "fr": "`{name}` n'a pas été ajusté. Conservez ce que renvoie `fit`.",
        },
        "cannot-predict": {
            "en": "Asked to predict on new rows, `{name}` stops with `{error}`. "
            "It gets the columns as they are in the data, so any preparation must be part of the model.",
            "fr": "Appliqué à de nouvelles lignes, `{name}` s'arrête sur `{error}`. "
            "Il reçoit les colonnes telles qu'elles sont dans les données : toute préparation doit faire partie "
            "du modèle.",
        },
        "shape": {
            "en": "`{name}` should give one prediction for each row, and it does not.",
            "fr": "`{name}` devrait donner une prédiction par ligne, et ce n'est pas le cas.",
        },
        "differs": {
            "en": "On {count} of {total} new rows, `{name}` does not predict what the model asked for does. "
            "Check its variables, its settings and the rows that it was fitted on.",
            "fr": "Sur {count} des {total} nouvelles lignes, `{name}` ne prédit pas comme le modèle demandé. "
            "Vérifiez ses variables, ses réglages et les lignes sur lesquelles il est ajusté.",
        },
    }

    def __init__(
        self, fitted: Any, like: Any = None, *, inputs: Any = None, relative: float = RELATIVE_TOLERANCE
    ):
        if inputs is not None and not 0 < len(inputs) <= MOST_ROWS:
            raise ValueError(f"inputs must have from 1 to {MOST_ROWS:,} rows")
        super().__init__({}, {})  # until `within` gives it inputs
        self.original, self.like, self.inputs, self.relative = fitted, like, inputs, relative

    @staticmethod
    def takes(returned: Any) -> bool:
        is_function = callable(returned) and not any(
            hasattr(returned, n) for n in ("__array__", "free_symbols")
        )
        return is_function or (hasattr(returned, "predict") and not hasattr(returned, "iloc"))

    def alike(self, returned: Any) -> Expected:
        return Model(returned, relative=self.relative).ordered_as(self)

    def ordered_as(self, other: Expected) -> Expected:
        """On the other's inputs."""
        return self._tried_on(other.hidden["probe"]) if "probe" in other.hidden else self

    def within(self, setting: Setting) -> Expected:
        if self.hidden:
            return self
        if self.inputs is not None:
            return self._tried_on(probe_of(self.inputs, self.original))
        like = training_inputs(self.original, setting) if self.like is None else self.like
        known, rng = probe_of(like, self.original), np.random.default_rng(setting.seed)
        try:
            return self._tried_on(new_rows(known, rng, missing=True))
        except ValueError:
            return self._tried_on(new_rows(known, rng, missing=False))

    def _tried_on(self, probe: dict[str, Any]) -> "Model":
        with warnings.catch_warnings(action="ignore"):
            plain = read_model(self.original, probe) or {}
        fault, answer = self.conform(plain, {"probe": probe})
        if fault or None in answer["predictions"]:
            raise ValueError(
                f"the model must give one prediction for each row ({answer if fault else 'NaN'}, {fault})"
            )
        cells, margins = answer["predictions"], None
        if any(isinstance(cell, float) and cell % 1 for cell in cells):
            spread, margins = np.std(cells), self.relative * np.abs(cells)
            if spread > 1e-9 * np.abs(cells).max():
                widest = WIDEST_MARGIN * self.relative / RELATIVE_TOLERANCE
                margins = np.clip(margins, self.relative * spread, widest * spread)
        tried = Model(self.original, relative=self.relative)
        Expected.__init__(
            tried, answer, answer | {"margins": margins}, {"probe": first_rows(probe, PUBLIC_ROWS)}
        )
        tried.hidden = {"probe": probe}
        return tried

    read = staticmethod(read_model)

    @staticmethod
    def conform(plain: Any, form: Form) -> tuple[str | None, Any]:
        match plain:
            case {"predictions": list(cells)} if all(map(is_cell, cells)):
                count = len(next(iter(form["probe"]["columns"].values())))
                return (None, {"predictions": cells}) if len(cells) == count else ("shape", None)
            case {"error": str(error)}:
                return "cannot-predict", error_text(error)
            case {"unfitted": True}:
                return "unfitted", None
        return "type", None

    @staticmethod
    def compare(rule: Rule, answer: Any, slack: float) -> bool:
        allowed = slack * (1 - AGREEMENT) * len(rule["predictions"]) if rule["margins"] is None else 0
        return bool(disagreements(rule, answer, slack) <= allowed)

    @staticmethod
    def difference(rule: Rule, answer: Any) -> Difference:
        return "differs", {"count": disagreements(rule, answer, 1), "total": len(rule["predictions"])}

    def as_code(self, answer: Any) -> str:
        if answer is not self.value:
            return f"[{', '.join(map(cell_code, answer['predictions'][:PUBLIC_ROWS]))}, ...]"
        return " ".join(repr(self.original).split()) if hasattr(self.original, "get_params") else "..."

    def recorded(self, plain: Plain, answer: Any) -> Plain:
        return None

    def handed_on(self, answer: Any) -> Any:
        """For an author's own check: the predictions."""
        return np.array([np.nan if cell is None else cell for cell in answer["predictions"]])


def disagreements(rule: Rule, answer: Any, slack: float) -> int:
    pairs = list(zip(rule["predictions"], answer["predictions"], strict=True))
    if rule["margins"] is None:
        return sum(cell_label(right) != cell_label(given) for right, given in pairs)
    return sum(
        not (isinstance(given, int | float) and abs(given - right) <= slack * margin)
        for (right, given), margin in zip(pairs, rule["margins"], strict=True)
    )


FITTING = """from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
hours, score = np.arange(20.0).reshape(-1, 1) / 2, 3 + np.arange(20.0) + np.tile([1, -1, -1, 1], 5)"""

EXAMPLES = [
    Example(
        "Model(LinearRegression().fit(hours, score), hours)",
        right=[
            "make_pipeline(StandardScaler(), LinearRegression()).fit(hours, score)",
            "lambda x: 3 + 2 * x",
        ],
        wrong=["LinearRegression(fit_intercept=False).fit(hours, score)", "Ridge(5).fit(hours, score)"],
        malformed=["LinearRegression()", "LinearRegression", "[3, 2]", "lambda x: x[:2]", "lambda x: 1 / 0"],
        imports=FITTING,
    )
]
