"""Named mistakes and follow-through."""

import pytest

from tests.grading.bench import all_correct_but, copy_of, grade_cases, outcomes

SLOPE = "np.polyfit(gpa, salary, 1)[0]"
SWAPPED = "slope = np.polyfit(salary, gpa, 1)[0]"
SLIPS = {
    "sign": f"-{SLOPE}",
    "factor_100": f"{SLOPE} / 100",
    "factor_1000": f"{SLOPE} * 1000",
}


def typed_intercept(work, slope):
    gpa, salary = work.data
    return f"intercept = {salary.mean() - slope * gpa.mean()}"


CASES = {name: lambda w, code=code: w.solved(slope=f"slope = {code}") for name, code in SLIPS.items()} | {
    "too_few_digits": lambda w: w.solved(line_risk="line_risk = float(f'{np.mean(residuals**2):.1g}')"),
    "three-digits": lambda w: w.solved(slope=f"slope = {w.slope:.3g}"),
    "swapped": lambda w: w.solved(slope=SWAPPED),
    "function-mistake": lambda w: w.solved(fit_line="def fit_line(x, y):\n    return np.polyfit(x, y, 1)"),
    "two-mistakes": lambda w: w.solved(slope=SWAPPED, line_risk="line_risk = np.sum(residuals**2)"),
    "slip-on-mistake": lambda w: w.solved(slope=SWAPPED, line_risk="line_risk = 100 * np.mean(residuals**2)"),
    "unexplained": lambda w: w.solved(slope=f"slope = 0.7 * {SLOPE}"),
    "far-off": lambda w: w.solved(slope="slope = gpa.sum() * salary.sum()"),
    "ipython-syntax": lambda w: w.solved(
        slope=f"slope = 0.7 * {SLOPE}", intercept=" np.mean?\n intercept = salary.mean() - slope * gpa.mean()"
    ),
    "working-variable": lambda w: w.solved(
        slope=f"b = 0.7 * {SLOPE}\nslope = b", intercept="intercept = salary.mean() - b * gpa.mean()"
    ),
    "typed-after-unexplained": lambda w: w.solved(
        slope=f"slope = {0.7 * w.slope}", intercept=typed_intercept(w, 0.7 * w.slope)
    ),
    "typed-after-recognised": lambda w: w.solved(
        slope=f"slope = {-w.slope}", intercept=typed_intercept(w, -w.slope)
    ),
    "step-skipped": lambda w: w.solved(
        slope=SWAPPED,
        residuals="residuals = ...",
        line_risk="line_risk = np.mean((salary - intercept - slope * gpa) ** 2)",
    ),
    "wrong-method": lambda w: w.solved(slope=SWAPPED, intercept="intercept = salary.mean() + 99 * slope"),
    "zero-slope": lambda w: w.solved(slope="slope = 0"),
    "tiny-slope": lambda w: w.solved(slope="slope = 1e-9"),
    "perfect-fit": lambda w: w.solved(residuals="residuals = 0 * salary"),
    "constant-residuals": lambda w: w.solved(residuals="residuals = np.ones(8)"),
    "zero-slope-then-mean": lambda w: w.solved(
        slope="slope = 0", intercept="intercept = salary.mean() - slope"
    ),
    "perfect-fit-then-zero": lambda w: w.solved(
        residuals="residuals = 0 * salary", line_risk="line_risk = residuals.sum()"
    ),
    "constant-residuals-then-first": lambda w: w.solved(
        residuals="residuals = np.ones(8)", line_risk="line_risk = residuals[0]"
    ),
}


@pytest.fixture(scope="module")
def graded(released_room, tmp_path_factory):
    room = copy_of(released_room, tmp_path_factory.mktemp("diagnosis"))
    room.submit("s4", room.solved("s4", line_risk="line_risk = np.sum(residuals**2)"))
    return room, grade_cases(room, CASES)[0]


@pytest.fixture
def marks(graded):
    return graded[1]


def followed(mark):
    return [name for name, verdict in mark.questions.items() if verdict.follow_through]


@pytest.mark.parametrize("slip", SLIPS)
def test_common_slips_need_no_authoring_and_cost_once(marks, slip):
    assert marks[slip].questions["slope"].mistake == slip
    assert outcomes(marks[slip]) == all_correct_but(slope="wrong")


def test_three_digits_pass_and_fewer_are_named(marks):
    assert outcomes(marks["three-digits"]) == all_correct_but()
    assert followed(marks["three-digits"]) == []
    assert marks["too_few_digits"].questions["line_risk"].mistake == "too_few_digits"


def test_a_known_mistake_is_named_credited_and_costs_once(graded, marks):
    slope = marks["swapped"].questions["slope"]
    assert (slope.outcome, slope.score, slope.mistake_title, slope.see) == (
        "partial",
        0.5,
        "Axes swapped",
        "Chapter 2, step 5",
    )
    assert f"Your {slope.value:.4g} is the slope of" in slope.message
    exported = graded[0].export()["swapped"]
    assert exported["auto_score"] == 9.5
    assert exported["questions"]["slope"]["mistake"] == "swapped_axes"
    assert exported["questions"]["intercept"]["follow_through"] is True
    assert "follow_through" not in exported["questions"]["middle"]


def test_a_mistake_is_explained_in_french_with_a_decimal_comma(marks):
    verdict = marks["s4"].questions["line_risk"]
    assert f"Votre {verdict.value:.4g} est une somme".replace(".", ",") in verdict.message


def test_mistakes_are_recognised_in_functions_and_on_top_of_earlier_ones(marks):
    assert marks["function-mistake"].questions["fit_line"].score == 1.5
    assert marks["two-mistakes"].questions["line_risk"].mistake == "sum_for_mean"
    assert marks["slip-on-mistake"].questions["line_risk"].mistake == "factor_100"


@pytest.mark.parametrize(
    "case", ["unexplained", "far-off", "ipython-syntax", "working-variable", "typed-after-recognised"]
)
def test_a_right_method_on_a_wrong_answer_earns_its_points(marks, case):
    assert outcomes(marks[case]) == all_correct_but(slope="wrong")
    assert followed(marks[case]) == ["intercept", "residuals", "line_risk"]


@pytest.mark.parametrize(
    ("case", "slip"),
    [
        ("zero-slope", "slope"),
        ("tiny-slope", "slope"),
        ("perfect-fit", "residuals"),
        ("constant-residuals", "residuals"),
    ],
)
def test_a_right_method_earns_its_points_after_a_start_that_makes_it_trivial(marks, case, slip):
    assert outcomes(marks[case]) == all_correct_but(**{slip: "wrong"})


def test_follow_through_crosses_a_skipped_step(marks):
    assert followed(marks["step-skipped"]) == ["intercept", "line_risk"]


@pytest.mark.parametrize(
    ("case", "question"),
    [
        ("typed-after-unexplained", "intercept"),
        ("wrong-method", "intercept"),
        ("zero-slope-then-mean", "intercept"),
        ("perfect-fit-then-zero", "line_risk"),
        ("constant-residuals-then-first", "line_risk"),
    ],
)
def test_earns_no_follow_through(marks, case, question):
    assert marks[case].questions[question].score == 0
