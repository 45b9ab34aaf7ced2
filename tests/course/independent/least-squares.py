"""Written from the English notebook alone, without `polyfit`."""
# ruff: noqa: F821

# %% sxy
import statistics

from scipy import interpolate, optimize, stats

sxy = statistics.covariance(gpa.tolist(), salary.tolist()) * (len(gpa) - 1)

# %% sxx
sxx = gpa @ gpa - gpa.sum() ** 2 / len(gpa)

# %% slope
regression = stats.linregress(gpa, salary)
slope = regression.slope

# %% intercept
intercept = regression.intercept

# %% predicted_salary
predicted_salary = float(f"{statistics.fmean(salary) + slope * (target_gpa - statistics.fmean(gpa)):.3g}")

# %% residuals
residuals = [y - intercept - slope * x for x, y in zip(gpa, salary, strict=True)]

# %% sse
sse = (1 - regression.rvalue**2) * len(salary) * statistics.pvariance(salary)

# %% line_risk
line_risk = statistics.pvariance(residuals)

# %% constant_risk
constant_risk = optimize.minimize_scalar(lambda c: np.mean((salary - c) ** 2)).fun


# %% fit_line
def fit_line(x, y):
    return np.linalg.lstsq(np.vander(x, 2, increasing=True), y, rcond=None)[0]


# %% mean_point
centre = statistics.fmean(campus_gpa)
mean_point = [centre, fit_line(campus_gpa, campus_salary) @ [1, centre]]

# %% parameter_counts
parameter_counts = [np.vander(pilot_gpa, degree + 1).shape[1] for degree in (0, 1, poly_degree)] + [0]

# %% space_risks
fits = [np.polynomial.Chebyshev.fit(pilot_gpa, pilot_salary, degree) for degree in (0, 1, poly_degree)]
space_risks = [statistics.fmean((fit(pilot_gpa) - pilot_salary) ** 2) for fit in fits]

# %% neighbour_salary
kept = list(zip(pilot_gpa, pilot_salary, strict=True))
while len(kept) > n_neighbours:
    kept.remove(max(kept, key=lambda graduate: abs(graduate[0] - query_gpa)))
neighbour_salary = statistics.fmean(y for _, y in kept)

# %% interpolation_risk
through_all = interpolate.lagrange(pilot_gpa, pilot_salary)
interpolation_risk = statistics.fmean((through_all(pilot_gpa) - pilot_salary) ** 2)

# %% fresh_risks
fresh_risks = [statistics.fmean((fit(fresh_gpa) - fresh_salary) ** 2) for fit in (fits[1], through_all)]

# %% early_line
# Each step shrinks the distance to the minimiser by the same matrix.
design = np.vander(survey_gpa, 2, increasing=True)
hessian = 2 * design.T @ design / len(design)
bottom = fit_line(survey_gpa, survey_salary)
early_line = bottom - np.linalg.matrix_power(np.eye(2) - learning_rate * hessian, n_steps) @ bottom


# %% descend
def descend(x, y, rate, tolerance):
    line = [0, 0]
    while True:
        errors = [line[0] + line[1] * a - b for a, b in zip(x, y, strict=True)]
        gradient = [2 * statistics.fmean(errors), 2 * statistics.fmean(errors * x)]
        if max(map(abs, gradient)) < tolerance:
            return line
        line = [b - rate * d for b, d in zip(line, gradient, strict=True)]


# %% l1_line
slack = np.eye(len(design))
l1_line = optimize.linprog(
    [0, 0] + [1] * 2 * len(design),
    A_eq=np.hstack([design, slack, -slack]),
    b_eq=survey_salary,
    bounds=[(None, None)] * 2 + [(0, None)] * 2 * len(design),
).x[:2]
