"""Written from the French notebook alone, with the smallest grid and test sample that it allows."""
# ruff: noqa: F821

# %% train_risk
import statistics

slope, intercept = statistics.linear_regression(train_gpa.tolist(), train_salary.tolist())
train_risk = statistics.pvariance(train_salary - slope * train_gpa)

# %% test_risk
test_risk = np.linalg.norm(test_salary - intercept - slope * test_gpa) ** 2 / len(test_gpa)

# %% gaps_by_degree
gaps_by_degree = []
for degree in (1, 3, 5):
    fit = np.polynomial.Legendre.fit(train_gpa, train_salary, degree)
    seen = statistics.fmean((fit(train_gpa) - train_salary) ** 2)
    gaps_by_degree.append(statistics.fmean((fit(test_gpa) - test_salary) ** 2) - seen)

# %% fixed_true_risk
grid = np.linspace(2, 4, 10_000)
fixed_true_risk = noise_sd**2 + np.mean((fixed_line(grid) - f_star(grid)) ** 2)

# %% fixed_mean_risk
rng = np.random.Generator(np.random.MT19937(round(10 * train_salary.sum())))
x, y = draw_graduates(2000 * 10, rng)
fixed_mean_risk = np.mean((y - fixed_line(x)) ** 2)


# %% learnt_train_risk
def powers(x, degree):
    return np.polynomial.polynomial.polyvander(x - 3, degree)


def learn(gpas, salaries, degree):
    """The coefficients learnt from each row, and the mean training risk."""
    design = powers(gpas, degree)
    coefficients = np.linalg.pinv(design) @ salaries[..., None]
    return coefficients[..., 0], np.mean(((design @ coefficients)[..., 0] - salaries) ** 2)


_, learnt_train_risk = learn(*draw_graduates((2000, 10), rng), 1)


# %% learnt_true_risk
def mean_loss(coefficients, x, y):
    """Of all the polynomials on all the points, from the points' second moments."""
    columns = np.column_stack([y, powers(x, coefficients.shape[1] - 1)])
    weights = np.column_stack([-np.ones(len(coefficients)), coefficients])
    return np.sum((columns.T @ columns / len(x)) * (weights.T @ weights / len(weights)))


lines, _ = learn(*draw_graduates((2000, 10), rng), 1)
learnt_true_risk = mean_loss(lines, *draw_graduates(50_000, rng))

# %% mean_optimism
mean_optimism = learnt_true_risk - learnt_train_risk


# %% average_risks
def average_risks(gpas, salaries, degree):
    coefficients, training = learn(gpas, salaries, degree)
    return training, noise_sd**2 + mean_loss(coefficients, grid, f_star(grid))
