from autograder.grading.preloading import libraries_in
from autograder.sandbox import Job, Pool, Read, Run, why_unconfinable

USUAL = ["pandas", "scipy.stats", "sklearn.model_selection", "sympy"]


def test_submissions_choose_only_among_known_libraries():
    code = ["from scipy import stats, conftest", "import pandas as pd, antigravity", "import (", "x = 1"]
    code += ["def f():\n    from sklearn import (\n        tree,\n    )", "# import sympy"]
    assert libraries_in(code) == {"scipy.stats", "pandas", "sklearn.tree"}


def test_what_classmates_import_changes_nobodys_random_numbers():
    draws = (
        "x = [np.random.default_rng().random(), np.random.rand(), random.random(), random.Random().random()]"
    )
    job = Job((Run(f"import numpy as np, random, {', '.join(USUAL)}\n{draws}"), Read("x")), seed=5)
    values = []
    for preload in ((), USUAL):
        with Pool(1, confined=why_unconfinable() is None, preload=preload) as pool:
            values.append(pool.submit(job).result()[1].value)
    assert len(values[0]) == 4
    assert values[0] == values[1]
