"""Written from the French notebook alone, with Legendre polynomials and the coarsest grid that it allows."""
# ruff: noqa: F821

# %% floor_risk
import itertools
import statistics

from numpy.polynomial import legendre
from scipy import integrate


def risk(rule):
    return p_x @ abs(np.array(rule) - p_one)


floor_risk = min(map(risk, itertools.product((0, 1), repeat=len(p_x))))

# %% best_constant_risk
best_constant_risk = min(risk(0), risk(1))

# %% learnt_constant_risk
learnt_constant_risk = risk(statistics.mode(survey_labels))

# %% approximation_error
approximation_error = best_constant_risk - floor_risk

# %% estimation_error
estimation_error = learnt_constant_risk - best_constant_risk

# %% excess_risk
excess_risk = estimation_error + approximation_error

# %% best_constant
best_constant = salary_cap - salary_gap * (1 - np.exp(-2 * growth_rate)) / (2 * growth_rate)

# %% curve_variance
grid = np.linspace(2, 4, 10_000)
curve_variance = np.var(f_star(grid), ddof=1)

# %% best_line
slope = 3 * integrate.quad(lambda x: (x - 3) * f_star(x) / 2, 2, 4)[0]
best_line = (best_constant - 3 * slope, slope)

# %% best_line_risk
best_line_risk = noise_sd**2 + curve_variance - slope**2 / 3

# %% errors_by_degree
errors_by_degree = [
    legendre.legfit(grid - 3, f_star(grid), d, full=True)[1][0][0] / len(grid) for d in range(5)
]


# %% errors_by_size
def learn(gpas, salaries, degree):
    return (np.linalg.pinv(legendre.legvander(gpas - 3, degree)) @ salaries[..., None])[..., 0]


rng = np.random.Generator(np.random.SFC64(round(1000 * best_line_risk)))
x, y = draw_graduates(50_000, rng)
columns = np.column_stack([y, np.ones_like(x), x - 3])
moments = columns.T @ columns / len(x)
errors_by_size = []
for size in (10, 20, 50):
    weights = np.column_stack([-np.ones(2000), learn(*draw_graduates((2000, size), rng), 1)])
    errors_by_size.append(np.mean(np.sum(weights @ moments * weights, axis=1)) - best_line_risk)


# %% mean_estimation_error
def mean_estimation_error(gpas, salaries, degree):
    # The basis is orthogonal, so the error is a weighted distance between coefficients.
    misses = learn(gpas, salaries, degree) - legendre.legfit(grid - 3, f_star(grid), degree)
    return np.mean(misses**2 @ (1 / (2 * np.arange(degree + 1) + 1)))


# %% more_data
more_data = ["same", "down", "same"]

# %% richer_space
richer_space = ("down", "up", "same")

# %% new_variable
new_variable = ["depends", "up", "down"]
