import pytest

from autograder.reports.markup import to_html
from tests.course.desk import lost, open_desk

VARIANT = 1


@pytest.fixture(scope="module")
def desk():
    with open_desk("losses") as desk:
        yield desk


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_solved_textbook_shows_the_chapters_values(desk, language):
    text = desk.worked_text("textbook", language)
    for shown in (
        "risk_l2 = 6.666667",
        "risk_l1 = 2",
        "root_risk = 2.581989",
        "best_l2 = 87.142857",
        "best_l1 = 60",
        "group_l2 = 64.4",
        "group_l1 = 51",
    ):
        assert f"`{shown}`" in text


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_graduates_are_laid_out_as_a_table(desk, language):
    cells = desk.rendered("textbook", language).released["cells"]
    assert any("<table" in to_html(node["source"]) for node in cells if node["cell_type"] == "markdown")


@pytest.mark.parametrize(
    ("question", "value", "right"),
    [
        ("best_l2", 87.1, True),
        ("best_l2", 83, False),  # though its risk is within 0.5 % of the lowest
        ("best_l1", 59.5, False),
    ],
)
def test_a_formula_is_judged_within_rounding(desk, question, value, right):
    verdict = desk.mark("textbook", **{question: f"{question} = {value}"})[question]
    assert verdict.score == (verdict.max_score if right else 0)


@pytest.mark.parametrize(("question", "data"), [("best_l1", "incomes"), ("group_l1", "group_salaries")])
def test_every_point_between_the_middle_values_is_a_median(desk, question, data):
    samples = ((variant, sorted(desk.data(variant)[data])) for variant in range(1, 51))
    variant, (low, high) = next(
        (variant, middle)
        for variant, values in samples
        if len(values) % 2 == 0 and (middle := values[len(values) // 2 - 1 :][:2])[1] > 1.03 * middle[0]
    )
    for value, right in ((low, True), (0.8 * low + 0.2 * high, True), (high, True), (0.99 * low, False)):
        verdict = desk.mark(variant, **{question: f"{question} = {value}"})[question]
        assert (verdict.outcome == "correct") == right, value


@pytest.mark.parametrize(
    ("question", "code", "mistake"),
    [
        ("gaps", "guess_intercept + guess_slope * known_gpa - known_salary", "wrong_sign"),
        ("risk_l2", "gaps @ gaps", "sum_for_mean"),
        ("risk_l2", "gaps @ gaps / (len(gaps) - 1)", "n_minus_one"),
        ("risk_l2", "np.mean(gaps**2) ** 0.5", "root_for_square"),
        ("risk_l1", "abs(gaps.mean())", "signed_errors"),
        ("l2_loss", "lambda y, prediction: y - prediction**2", "square_inside"),
        ("l1_loss", "lambda y, prediction: y - prediction", "signed_errors"),
        ("zero_one_loss", "lambda y, prediction: y == prediction", "accuracy_for_error"),
        ("empirical_risk", "lambda loss, y, prediction: sum(loss(y, prediction))", "sum_for_mean"),
        ("empirical_risk", "lambda loss, y, prediction: l2_loss(y, prediction).mean()", "loss_ignored"),
        ("best_l2", "np.median(incomes)", "median_for_mean"),
        ("best_l1", "incomes.mean()", "mean_for_median"),
        ("best_l1", "incomes[len(incomes) // 2]", "unsorted_median"),
    ],
)
def test_a_slip_is_named_and_costs_only_its_own_question(desk, question, code, mistake):
    verdicts = desk.mark(VARIANT, **{question: f"{question} = {code}"})
    assert verdicts[question].mistake == mistake
    assert "Chapter 2" in verdicts[question].see
    assert [name for name, verdict in verdicts.items() if verdict.outcome in ("partial", "wrong")] == [
        question
    ]


def test_the_square_inside_the_gap_is_named(desk):
    code = "risk_l2 = np.mean(known_salary - (guess_intercept + guess_slope * known_gpa) ** 2)"
    assert desk.mark(VARIANT, risk_l2=code)["risk_l2"].mistake == "square_inside"


def test_a_broken_cell_leaves_the_other_constants_their_points(desk):
    assert lost(desk.mark(VARIANT, best_l2="best_l2 = 1 / 0")) == {"best_l2": "error"}


SCAN = """
    def best_by_scan(loss, y, constants):
        from scipy.optimize import minimize_scalar
        def risk(c): return np.mean(loss(y, c))
        risks = np.array([risk(c) for c in constants])
        return {}
    """
NEVER_UPDATED = """
    def best_by_scan(loss, y, constants):
        lowest = np.inf
        for c in constants:
            if np.mean(loss(y, c)) < lowest:
                best = c
        return best
    """


@pytest.mark.parametrize(
    ("returned", "result"),
    [
        ("constants[risks.argmin()]", None),
        ("constants[::-1][risks[::-1].argmin()]", None),
        ("risks.min()", "risk_for_constant"),
        ("risks.argmin()", "position_for_constant"),
        ("constants[abs(constants - y.mean()).argmin()]", "loss_ignored"),
        ("np.median(y)", "wrong"),
        ("minimize_scalar(risk, bounds=(y.min(), y.max())).x", "wrong"),
    ],
)
def test_only_a_scan_earns_the_points_of_the_scan(desk, returned, result):
    for variant in ("textbook", 1, 2, 3):
        assert lost(desk.mark(variant, best_by_scan=SCAN.format(returned))).get("best_by_scan") == result


def test_a_scan_that_forgets_its_lowest_risk_is_not_blamed_on_its_loss(desk):
    verdict = desk.mark(VARIANT, best_by_scan=NEVER_UPDATED)["best_by_scan"]
    assert verdict.mistake == "last_constant"
    assert "remember the lowest risk" in verdict.message
    assert "absolute" not in verdict.message


def test_a_mistake_names_the_loss_that_gave_the_value_it_quotes(desk):
    code = "empirical_risk = lambda loss, y, prediction: sum(loss(y, prediction))"
    message = desk.mark(VARIANT, empirical_risk=code)["empirical_risk"].message
    assert "triple" in message
    assert "returns 13," in message  # 4 too little, and 3 too much at triple cost
