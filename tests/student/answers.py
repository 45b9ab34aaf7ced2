"""Answers of every form, right and wrong, for comparing the notebook's checks with the grader."""

import random

NUMBER = [
    "{}", "[{}]", "np.array([[{}]])", "np.float32({})", "float(f'{{{}:.3g}}')", "float(f'{{{}:.2g}}')", "int({})",
    "1.004 * {}", "1.02 * {}", "-{}", "100 * {}", "str({})", "11,3", "None", "...", "np.nan", "-np.inf", "[{0}, {0}]",
    "{{'a': {}}}", "[]", "np.mean", "True", "{} + 1j", "[None]",
]  # fmt: skip
ARRAY = [
    "{}",
    "list({})",
    "({})[:, None]",
    "({})[1:]",
    "-({})",
    "np.round({}, 2)",
    "np.round({})",
    "[{0}, {0}]",
    "0",
    "set({})",
]
RETURNED = [
    "{}[::-1]",
    "{}",
    "tuple({}[::-1])",
    "None",
    "{}[0]",
    "1 / 0",
    "str({})",
    "{} * np.nan",
    "-{}[::-1]",
]
FIT = "np.polyfit(gpa, salary, 1)"
RESIDUALS = f"salary - np.polyval({FIT}, gpa)"
CHOICES = {
    "slope": [form.format(f"{FIT}[0]") for form in NUMBER] + ["np.polyfit(salary, gpa, 1)[0]"] * 3,
    "intercept": [form.format(f"{FIT}[1]") for form in NUMBER],
    "residuals": [form.format(RESIDUALS) for form in ARRAY],
    "line_risk": [form.format(f"np.var({RESIDUALS})") for form in NUMBER] + [f"8 * np.var({RESIDUALS})"] * 3,
    "middle": [form.format("np.median(salary)") for form in NUMBER]
    + ["np.sort(salary)[3]", "np.sort(salary)[2]"],
    "fit_line": [f"lambda x, y: {form.format('np.polyfit(x, y, 1)')}" for form in RETURNED]
    + ["3", "...", "lambda x: x"],
    "richer": ["'down'", "'UP '", "['down']", "'less'", "1", "['up', 'down']", "..."],
}


def random_answers(seed):
    rng = random.Random(seed)
    if seed % 10 == 0:  # rounded as it goes
        return {
            "slope": f"slope = float(f'{{{FIT}[0]:.3g}}')",
            "intercept": "intercept = salary.mean() - slope * gpa.mean()",
            "residuals": "residuals = salary - intercept - slope * gpa",
        }
    return {name: f"{name} = {rng.choice(choices)}" for name, choices in CHOICES.items()}


def run_cells(notebook):
    """The variables after running the code, but not the checks, here in the test's own process."""
    variables = {}
    for node in notebook["cells"]:
        if node["cell_type"] == "code" and not node["source"].startswith("check"):
            exec(node["source"], variables)
    return variables
