"""Written from the English notebook alone, by searching for minimisers instead of using their formulas."""
# ruff: noqa: F821

# %% bayes_rule
import math

from scipy import integrate, optimize, stats

bayes_rule = [chance > 1 - chance for chance in p_one]

# %% band_errors
band_errors = 0.5 - abs(p_one - 0.5)

# %% bayes_risk
bayes_risk = 1 - np.maximum(p_x * p_one, p_x * (1 - p_one)).sum()

# %% interview_rule
interview_rule = np.floor(p_interview + 0.5)

# %% interview_risk
interview_risk = np.average(abs(interview_rule - p_interview), weights=p_school)


# %% best_classes
def best_classes(laws):
    return [sorted(range(len(law)), key=law.__getitem__)[-1] for law in laws]


# %% lowest_error
def lowest_error(shares, laws):
    return math.fsum(share * sum(sorted(law)[:-1]) for share, law in zip(shares, laws, strict=True))


# %% l2_rule
def search(power):
    bounds = (min(salary_levels), max(salary_levels))
    return [
        optimize.minimize_scalar(lambda c, law: law @ abs(salary_levels - c) ** power, None, bounds, (law,))
        for law in p_salary
    ]


l2_rule = [found.x for found in search(2)]

# %% l1_rule
l1_rule = [found.x for found in search(1)]

# %% l2_bayes_risk
l2_bayes_risk = p_sector @ p_salary @ salary_levels**2 - p_sector @ np.square(l2_rule)

# %% l1_bayes_risk
l1_bayes_risk = p_sector @ [found.fun for found in search(1)]

# %% noise_floor
noise_floor = stats.norm(0, noise_sd).moment(2)

# %% line_distance
grid = np.arange(2, 4, 2 / 10_000)
line_distance = np.mean((fixed_line(grid) - f_star(grid)) ** 2)

# %% line_true_risk
line_true_risk = integrate.quad(lambda x: (noise_floor + (fixed_line(x) - f_star(x)) ** 2) / 2, 2, 4)[0]

# %% simulated_terms
rng = np.random.Generator(np.random.Philox(round(1000 * line_true_risk)))
x = 2 + 2 * rng.random(100_000)
y = stats.norm.rvs(f_star(x), noise_sd, random_state=rng)
pairs = [(y, fixed_line(x)), (y, f_star(x)), (fixed_line(x), f_star(x))]
simulated_terms = [np.square(first - second).mean() for first, second in pairs]
