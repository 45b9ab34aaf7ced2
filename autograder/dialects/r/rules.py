"""Forms and rules, as notebook/form.R and notebook/practice.R take them. Arrays are flat, row by row."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.authoring.form import Form
from autograder.authoring.kinds.formula import has_decimals, symbols_at
from autograder.authoring.operations import formula_text, free_names
from autograder.authoring.rule import Rule
from autograder.authoring.tabular import key_count
from autograder.dialects.r.running import reader
from autograder.dialects.r.translation import Untranslatable, as_r_function

FORM_FIELDS = (
    "shape",
    "options",
    "levels",
    "labels",
    "container",
    "count",
    "probe",
    "call",
    "wanted",
    "later",
)
FORMS = {
    "Numbers": "conform_numbers",
    "Boolean": "conform_boolean",
    "Choice": "conform_choice",
    "Formula": "conform_formula",
    "Items": "conform_items",
    "Learner": "conform_machine",
    "Model": "conform_model",
    "Plot": "conform_plot",
    "Table": "conform_table",
    "Text": "conform_text",
}
# By the class whose `compare` it is: the function that does the same in R, and the fields that it needs.
COMPARISONS = {
    "Between": ("is_between", ("low", "high", "margin", "counts", "absolute")),
    "Boolean": ("is_truth", ("truth",)),
    "Choice": ("is_choice", ("right",)),
    "Exact": ("is_count", ("count",)),
    "MostLikely": ("is_most_likely", ("classes",)),
    "Position": ("is_count", ("count",)),
    "Text": ("is_text", ("text", "strict")),
}


@dataclass(frozen=True)
class Code:
    """R that goes into the notebook as it is."""

    source: str


class OnlyTheGrader(Exception):
    """R has no copy of this comparison."""


def as_r_form(form: Form) -> dict[str, Any]:
    kind = form["kind"]
    conform = (
        FORMS.get(kind.__name__, "conform_anything") if kind.__module__.startswith("autograder.") else None
    )
    return {
        "kind": kind.__name__,
        "read": Code(reader(kind.read) or "to_plain"),
        "conform": Code(conform or "conform_anything"),
        **{field: form[field] for field in FORM_FIELDS if form.get(field) is not None},
    }


def as_r_question(question: dict[str, Any]) -> dict[str, Any]:
    known = {field: question[field] for field in ("hints", "parents", "data")}
    known["forms"] = tuple(map(as_r_form, question["forms"]))
    if "rule" not in question:
        return known | {"unjudged": question["unjudged"]}
    try:
        rules = tuple(map(_rule, [question["rule"], *question["after_rounding"]]))
        mistakes = tuple(
            {"rule": _rule(known["rule"]), "text": known["text"]} for known in question["mistakes"]
        )
    except (OnlyTheGrader, Untranslatable):
        forms = tuple(
            {name: value for name, value in form.items() if name != "labels"} for form in known["forms"]
        )
        return known | {"forms": forms, "unjudged": "not-here"}
    if "measures" in question:
        by_call = question["measures"] if "call" in question["forms"][0] else [question["measures"]]
        known["measures"] = np.concatenate([np.ravel(measure) for measure in by_call])
    return known | {"rules": rules, "mistakes": mistakes}


def _rule(rule: Rule) -> dict[str, Any]:
    kind = rule["compare"].__qualname__.partition(".")[0]
    if kind in COMPARISONS:
        function, fields = COMPARISONS[kind]
        return {
            "compare": Code(function),
            **{field: np.ravel(rule[field]) for field in fields if field in rule},
        }
    match kind:
        case "OneOf":
            return {"compare": Code("is_any"), "any": tuple(map(_rule, rule["any"]))}
        case "Returns":
            return {"compare": Code("is_each"), "calls": tuple(map(_rule, rule["calls"]))}
        case "_AsGood":
            data = {name: np.asarray(value) for name, value in rule["data"].items()}
            return {
                "compare": Code("is_as_good"),
                "risk": as_r_function(rule["risk"]),
                "best": rule["best"],
                "data": data,
            }
        case "Model":
            return {
                "compare": Code("is_same_model"),
                "predictions": rule["predictions"],
                "margins": rule["margins"],
            }
        case "Learner":
            fields = ("weights", "truths", "good", "poor")
            return {"compare": Code("is_good_learner"), **{field: np.ravel(rule[field]) for field in fields}}
        case "Formula" if "[" not in formula_text(rule["tree"]):
            names = sorted(free_names(rule["tree"]))
            at = {name: [symbols_at(point, rule)(name, ()) for point in rule["points"]] for name in names}
            values, is_rounded = list(rule["points"].values()), has_decimals(rule["tree"])
            return {"compare": Code("is_same_formula"), "at": at, "values": values, "is_rounded": is_rounded}
        case "Table" if not rule["ordered"] and len(rule["table"]["columns"]) > 1:
            return _table_rule(rule)
        case "Plot" if len(rule["panels"]) == 1 and not any(
            rule["panels"][0][s] for s in ("lines", "guides", "bars")
        ):
            points = np.array(rule["panels"][0]["points"])
            return {"compare": Code("is_same_cloud"), "points": points, "asked": rule["asked"][0]}
    raise OnlyTheGrader


def _table_rule(rule: Rule) -> dict[str, Any]:
    table = rule["table"]
    if table["keys"] > key_count(table):
        raise OnlyTheGrader
    return {
        "compare": Code("is_same_table"),
        "names": table["names"],
        "columns": tuple(table["columns"]),
        "measures": [any(isinstance(cell, float) for cell in column) for column in table["columns"]],
        "relative": rule["relative"],
        "absolute": rule["absolute"],
    }
