"""Models of several libraries, on invented data."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from autograder import Model
from tests.kinds.judging import told

rng = np.random.default_rng(3)
HOMES = pd.DataFrame(
    {"area": rng.uniform(20, 90, 60), "age": rng.uniform(0, 50, 60), "side": list("ns") * 30}
)
HOMES["price"] = 2000 + 3 * HOMES.area - HOMES.age + 20 * (HOMES.side == "s") + rng.normal(0, 15, 60)
X, Y = HOMES[["area", "age"]], HOMES.price
B = np.linalg.lstsq(np.column_stack([np.ones(60), X]), Y)[0]
PLANES = {
    "named": LinearRegression().fit(X, Y),
    "unnamed": LinearRegression().fit(X.to_numpy(), Y),
    "formula": smf.ols("price ~ area + age", HOMES).fit(),
    "design": sm.OLS(Y, sm.add_constant(X)).fit(),
    "bare design": sm.OLS(Y.to_numpy(), sm.add_constant(X.to_numpy(), prepend=False)).fit(),
    "function": lambda rows: B[0] + np.asarray(rows) @ B[1:],
}


@pytest.mark.parametrize("right", ["named", "formula", "design"])
def test_one_plane_is_right_whichever_library_fitted_it(right):
    assert {name: told(PLANES[right], model, homes=HOMES) for name, model in PLANES.items()} == dict.fromkeys(
        PLANES, "right"
    )
    assert told(PLANES[right], LinearRegression().fit(HOMES[["age", "area"]], Y), homes=HOMES) == "right"
    for wrong in (LinearRegression().fit(HOMES[["area"]], Y), LinearRegression().fit(X[:45], Y[:45])):
        assert "does not predict" in told(PLANES[right], wrong, homes=HOMES)


def test_neither_the_target_nor_the_known_rows_give_the_predictions():
    known = dict(zip(HOMES.area, PLANES["named"].predict(X), strict=True))
    for cheat in (smf.ols("price ~ I(price + 0)", HOMES).fit(), lambda rows: rows.area.map(known)):
        assert "does not predict" in told(PLANES["named"], cheat, homes=HOMES)


def test_a_pipeline_meets_text_and_missing_values():
    gappy = HOMES.assign(area=HOMES.area.mask(HOMES.index < 15))

    def fitted(**filling):
        columns = make_column_transformer((SimpleImputer(**filling), ["area"]), (OneHotEncoder(), ["side"]))
        return make_pipeline(columns, LinearRegression()).fit(gappy[["area", "side"]], Y)

    assert told(fitted(), fitted(strategy="constant", fill_value=gappy.area.mean()), homes=gappy) == "right"
    assert "does not predict" in told(fitted(), fitted(strategy="constant"), homes=gappy)
    encoded = LinearRegression().fit(pd.get_dummies(HOMES[["area", "side"]]), Y)
    assert told(fitted(), encoded, homes=gappy) == "cannot-predict"


def test_classes_are_compared_as_labels():
    dear = np.where(Y.median() < Y, "dear", "cheap")
    right = LogisticRegression().fit(X, dear)
    assert told(right, LogisticRegression(solver="newton-cg").fit(X, dear), homes=HOMES) == "right"
    assert "does not predict" in told(right, KNeighborsClassifier(1).fit(X, dear), homes=HOMES)
    assert told(right, sm.OLS(Y, X), homes=HOMES) == "unfitted"


def test_the_author_is_asked_what_a_model_predicts_from_when_in_doubt():
    line, (x, y) = np.polynomial.Polynomial.fit(X.area, Y, 1), (X.area.to_numpy(), Y.to_numpy())
    with pytest.raises(ValueError, match=r"return Model\(fitted, x\)"):
        told(line, line, x=x, y=y)
    assert told(Model(line, x), LinearRegression().fit(X[["area"]], Y)) == "right"
