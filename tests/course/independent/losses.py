"""Written from the French notebook alone, in plain Python."""
# ruff: noqa: E402, F821

# %% gaps
import math
import statistics

gaps = [y - guess_intercept - guess_slope * x for x, y in zip(known_gpa, known_salary, strict=True)]

# %% risk_l2
risk_l2 = statistics.pvariance(gaps) + statistics.fmean(gaps) ** 2

# %% risk_l1
risk_l1 = np.linalg.norm(gaps, 1) / len(gaps)

# %% root_risk
root_risk = float(f"{math.sqrt(risk_l2):.3g}")


# %% l2_loss
def l2_loss(y, prediction):
    return [(truth - guess) * (truth - guess) for truth, guess in zip(y, prediction, strict=True)]


# %% l1_loss
def l1_loss(y, prediction):
    return np.maximum(y, prediction) - np.minimum(y, prediction)


# %% zero_one_loss
def zero_one_loss(y, prediction):
    return ~np.equal(y, prediction)


# %% empirical_risk
def empirical_risk(loss, y, prediction):
    return math.fsum(loss(y, prediction)) / len(y)


# %% best_l2
from scipy.optimize import minimize_scalar


def best_constant(loss, salaries):
    def risk(c):
        return empirical_risk(loss, salaries, np.full(len(salaries), c))

    return minimize_scalar(risk, bounds=(min(salaries), max(salaries))).x


best_l2 = best_constant(l2_loss, incomes)

# %% best_l1
best_l1 = best_constant(l1_loss, incomes)


# %% best_by_scan
def best_by_scan(loss, y, constants):
    return min(reversed(constants), key=lambda c: math.fsum(loss(y, c + 0 * y)))


# %% group_l2
group_l2 = best_constant(l2_loss, group_salaries)

# %% group_l1
group_l1 = statistics.median_high(group_salaries)

# %% typo_shifts
*others, highest = sorted(group_salaries)
mistyped = np.array([*others, 10 * highest])
typo_shifts = (best_constant(l2_loss, mistyped) - group_l2, statistics.median_high(mistyped) - group_l1)
