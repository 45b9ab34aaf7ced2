"""Slips for the ten-question sheet, three to a student. Some are of a kind that no small edit repairs."""

import random

SLIPS = {
    "spread": [
        "spread = np.mean(salary - centre) ** 2",
        "spread = np.mean((salary - centre) ^ 2)",
        "spread = (salary.max() - salary.min()) ** 2 / 12",
    ],
    "slope": [
        "slope = np.polyfit(salary, gpa, 1)[0]",
        "dx = gpa - gpa.mean()\ndy = salary - centre\nslope = np.sum(dx * dy) / np.sum(dx * 2)",
        "slope = (salary[-1] - salary[0]) / (gpa.max() - gpa.min())",
    ],
    "intercept": ["intercept = centre + slope * gpa.mean()", "intercept = centre - slope * salary.mean()"],
    "prediction": ["prediction = slope + intercept * 3.5", "prediction = 61.7"],
    "residuals": ["residuals = salary - intercept + slope * gpa", "residuals = salary - prediction"],
    "sse": [
        "sse = 0\nfor i in range(1, len(gpa)):\n    sse += residuals[i] ** 2",
        "for r in residuals:\n    sse = 0\n    sse += r**2",
    ],
    "line_risk": ["line_risk = sse / (len(gpa) - 2)", "line_risk = np.sqrt(sse)"],
    "fit_line": [
        "def fit_line(x, y):\n    b1, b0 = np.polyfit(gpa, salary, 1)\n    return b0, b1",
        "def fit_line(x, y):\n    b1 = np.sum((x - x.mean()) * y) / np.sum((x - x.mean()) ** 2)\n"
        "    b0 = y.mean() - b1 * x.mean()\n    print(b0, b1)",
        "def fit_line(x, y):\n    b1 = (y[-1] - y[0]) / (x[-1] - x[0])\n    return y[0] - b1 * x[0], b1",
    ],
    "explained": ["explained = line_risk / spread"],
}
EACH = 3


def slips_of(number: int) -> dict[str, str]:
    rng = random.Random(number)
    return {name: rng.choice(SLIPS[name]) for name in rng.sample(sorted(SLIPS), EACH)}
