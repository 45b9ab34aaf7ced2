import pytest

from autograder.authoring.key import Key
from tests.course.desk import lost, open_desk

VARIANT = 1


# As on a calculator: every result, and both means, are copied to three digits before they are used.
BY_HAND = {
    "sxy": """
        def copied(value): return float(f"{value:.3g}")
        mean_x, mean_y = copied(gpa.mean()), copied(salary.mean())
        sxy = copied((gpa - mean_x) @ (salary - mean_y))
        """,
    "sxx": "sxx = copied(sum((gpa - mean_x) ** 2))",
    "slope": "slope = copied(sxy / sxx)",
    "intercept": "intercept = copied(mean_y - slope * mean_x)",
    "predicted_salary": "predicted_salary = copied(intercept + slope * target_gpa)",
    "residuals": "residuals = np.array([copied(r) for r in salary - intercept - slope * gpa])",
    "sse": "sse = copied(residuals @ residuals)",
    "line_risk": "line_risk = copied(sse / len(gpa))",
    "constant_risk": "constant_risk = copied(np.mean((salary - mean_y) ** 2))",
}


@pytest.fixture(scope="module")
def desk():
    with open_desk("least-squares") as desk:
        yield desk


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_solved_textbook_shows_the_chapters_values(desk, language):
    text = desk.worked_text("textbook", language)
    for shown in (
        "sxy = 16.9",
        "sxx = 1.493333",
        "slope = 11.316964",
        "intercept = 24.162946",
        "predicted_salary = 63.772321",
        "sse = 18.743304",
        "line_risk = 3.123884",
        "constant_risk = 35",
        "mean_point = [3.166667, 60]",
        "interpolation_risk = 0",
    ):
        assert f"`{shown}`" in text
    assert " 210 " in text


def test_three_digits_carried_forward_are_plainly_right(desk):
    for variant in ("textbook", *range(1, 16)):
        assert lost(desk.mark(variant, worked=False, **BY_HAND)).keys() & BY_HAND.keys() == set(), variant


@pytest.mark.parametrize(
    ("question", "value", "right"),
    [
        # At 3.2, the GPAs 2.8 and 3.6 tie for third place.
        ("neighbour_salary", (58 + 60 + 55) / 3, True),
        ("neighbour_salary", (58 + 60 + 66) / 3, True),
        ("neighbour_salary", (58 + 60) / 2, False),
        ("interpolation_risk", 1e-12, True),
        ("interpolation_risk", 0.01, False),
        # The best L1 line joins (2.4, 52) and (3.9, 69).
        ("l1_line", (24.8, 11.3), True),
        ("l1_line", (20, 12.7), False),
    ],
)
def test_ties_zeros_and_minimisers_are_judged_fairly(desk, question, value, right):
    verdict = desk.mark("textbook", **{question: f"{question} = {value}"})[question]
    assert verdict.score == (verdict.max_score if right else 0)


@pytest.mark.parametrize(
    ("question", "code", "mistake"),
    [
        ("sxy", "np.cov(gpa, salary)[0, 1]", "sample_covariance"),
        ("slope", "np.polyfit(salary, gpa, 1)[0]", "swapped_axes"),
        ("slope", "np.linalg.lstsq(gpa[:, None], salary, rcond=None)[0]", "through_origin"),
        ("slope", "np.polyfit(gpa, salary, 1)[1]", "polyfit_order"),
        ("slope", "np.cov(gpa, salary)[0, 1] / np.var(gpa)", "mixed_divisors"),
        ("residuals", "intercept + slope * gpa - salary", "wrong_sign"),
        ("sse", "np.sum(salary - (intercept + slope * gpa) ** 2)", "square_inside"),
        ("line_risk", "np.sum(residuals**2)", "sum_for_mean"),
        ("line_risk", "np.var(residuals, ddof=1)", "n_minus_one"),
        ("line_risk", "np.std(residuals)", "root_for_square"),
        ("fit_line", "lambda x, y: np.polyfit(x, y, 1)", "polyfit_order"),
        ("fit_line", "lambda x, y: np.polyfit(y, x, 1)[::-1]", "swapped_axes"),
        ("fit_line", "lambda x, y: (0, x @ y / (x @ x))", "through_origin"),
        ("fresh_risks", "space_risks[1], interpolation_risk", "training_risk"),
        ("l1_line", "np.polyfit(survey_gpa, survey_salary, 1)[::-1]", "squared_loss"),
    ],
)
def test_a_slip_is_named_and_costs_only_its_own_question(desk, question, code, mistake):
    verdicts = desk.mark(VARIANT, **{question: f"{question} = {code}"})
    assert verdicts[question].mistake == mistake
    assert "Chapter 2" in verdicts[question].see
    assert [name for name, verdict in verdicts.items() if verdict.outcome in ("partial", "wrong")] == [
        question
    ]


def test_every_best_l1_line_is_right_when_there_are_many(desk):
    part, question = next(pair for pair in desk.assignment.questions if pair[1].name == "l1_line")
    # Any line that passes between the two salaries, at both GPAs, has the lowest risk.
    key = Key(part.exercise, {"survey_gpa": [2, 2, 4, 4], "survey_salary": [50, 56, 70, 76]}, seed=0)
    lines = [(30, 10), (36, 10), (24, 13), (42, 7), (33.3, 9.87), (28, 10), (38, 10)]
    assert [key.expected(question).accepts(line) for line in lines] == [True] * 5 + [False] * 2


def test_a_broken_function_costs_only_its_own_question(desk):
    assert lost(desk.mark(VARIANT, fit_line="def fit_line(x, y): return 1 / 0")) == {"fit_line": "error"}


DESCENT = """
    def descend(x, y, rate, tolerance):
        line = np.zeros(2)
        while True:
            errors = line[0] + line[1] * x - y
            gradient = 2 * np.array([errors.mean(), (errors * x).mean()])
            if {small}:
                return {returned}
            line = line - rate * gradient
    """


@pytest.mark.parametrize(
    ("small", "returned", "result"),
    [
        ("all(abs(gradient) < tolerance)", "line", None),
        ("all(abs(gradient) < tolerance)", "line - rate * gradient", "one_step_more"),
        ("all(abs(gradient) < tolerance)", "line[::-1]", "slope_first"),
        ("all(gradient < tolerance)", "line", "wrong"),
        ("any(abs(gradient) < tolerance)", "line", "wrong"),
        ("True", "np.polyfit(x, y, 1)[::-1]", "final_line"),
    ],
)
def test_only_a_descent_earns_the_points_of_the_descent(desk, small, returned, result):
    code = DESCENT.format(small=small, returned=returned)
    for variant in ("textbook", 1, 2):
        assert lost(desk.mark(variant, descend=code)).get("descend") == result
