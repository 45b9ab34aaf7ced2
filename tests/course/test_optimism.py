import re

import numpy as np
import pytest

from tests.course.desk import lost, open_desk
from tests.course.simulator import band, graduates, learnt_line_risks


@pytest.fixture(scope="module")
def desk():
    with open_desk("optimism") as desk:
        yield desk


def test_textbook_gives_the_chapter_s_values(desk):
    shown = desk.worked_text("textbook")
    assert "fixed_true_risk = 71.380816" in shown
    assert "about 18.47, with a standard error of 0.21" in shown
    assert "about 30.9, with a standard error of 0.23" in shown
    assert float(re.search(r"learnt_true_risk = ([\d.]+)`", shown)[1]) == pytest.approx(30.90, abs=0.01)


def test_the_chapter_s_own_simulations_pass(desk):
    for fixed, train, true in ((71.36, 18.26, 31.18), (70.80, 18.44, 31.08)):  # in Python, then in R
        assert band(desk, "textbook", "simulation", "fixed_mean_risk").accepts(fixed)
        assert band(desk, "textbook", "simulation", "learnt_train_risk").accepts(train)
        assert band(desk, "textbook", "simulation", "learnt_true_risk").accepts(true)


@pytest.mark.parametrize("variant", ["textbook", *range(5)])
def test_bands_pass_right_simulations_and_refuse_training_risk(desk, variant):
    data, rng = desk.data(variant), np.random.default_rng(0)
    fixed, train, true, gap = (
        band(desk, variant, "simulation", name)
        for name in ("fixed_mean_risk", "learnt_train_risk", "learnt_true_risk", "mean_optimism")
    )
    for _ in range(60):
        x, y = graduates(data, (2000, 10), rng)
        assert fixed.accepts(np.mean((y - data["fixed_intercept"] - data["fixed_slope"] * x) ** 2))
        on_train, on_test = learnt_line_risks(data, 10, rng)
        assert train.accepts(on_train)
        assert true.accepts(on_test)
        assert gap.accepts(on_test - on_train)
        assert not true.accepts(on_train)


def test_real_wrong_code_is_named(desk):
    verdicts = desk.mark(
        2,
        train_risk="train_risk = np.polyfit(train_gpa, train_salary, 1, full=True)[1]",
        test_risk="""
            line = np.polyfit(test_gpa, test_salary, 1)
            test_risk = np.mean((test_salary - np.polyval(line, test_gpa)) ** 2)
        """,
        fixed_true_risk="""
            from scipy.integrate import quad
            fixed_true_risk = noise_sd + quad(lambda x: (fixed_line(x) - f_star(x)) ** 2 / 2, 2, 4)[0]
        """,
        learnt_true_risk="""
            again = [draw_graduates(10, rng) for _ in range(2000)]
            learnt_true_risk = np.mean([(y - np.polyval(np.polyfit(x, y, 1), x)) ** 2 for x, y in again])
        """,
        average_risks="""
            def average_risks(gpas, salaries, degree):
                errors = [y - np.polyval(np.polyfit(x, y, degree), x) for x, y in zip(gpas, salaries)]
                return np.mean(np.square(errors)), np.var(errors)
        """,
    )
    assert lost(verdicts) == {
        "train_risk": "sum_for_mean",
        "test_risk": "refitted_on_test",
        "fixed_true_risk": "sigma_for_variance",
        "learnt_true_risk": "training_for_true",
        "mean_optimism": "follow-through",
        "average_risks": "training_for_true",
    }
