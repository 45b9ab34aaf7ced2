"""Another way to each answer than the worked solution's, written by the sheet's author."""
# ruff: noqa: E402, F821

# %% missing_counts
missing_counts = graduates.apply(lambda column: column.isnull().sum()).sort_values()

# %% answered
answered = graduates.query("salary == salary").reset_index(drop=True)

# %% field_means
field_means = answered.pivot_table(index="field", values="salary")["salary"]

# %% cloud
cloud = answered.plot(x="gpa", y="salary", style="o", ylabel="Salaire")

# %% salary_model
from sklearn import impute, linear_model, metrics, model_selection, pipeline

x, y = answered[["internship", "gpa"]], answered.salary
steps = [("fill", impute.SimpleImputer()), ("fit", linear_model.LinearRegression())]
salary_model = pipeline.Pipeline(steps)
salary_model.fit(x, y)

# %% seen_risk
seen_risk = metrics.mean_squared_error(y, salary_model.predict(x))

# %% cv_risk
folds = model_selection.KFold(5)
loss = metrics.make_scorer(metrics.mean_squared_error)
cv_risk = model_selection.cross_validate(salary_model, x, y, cv=folds, scoring=loss)["test_score"].mean()

# %% degree_risks
degree_risks = np.zeros(3)
for train, test in folds.split(answered):
    for k, degree in enumerate((1, 3, 8)):
        fit = np.polynomial.Chebyshev.fit(answered.gpa[train], y[train], degree)
        degree_risks[k] += np.mean((y[test] - fit(answered.gpa[test])) ** 2) / 5

# %% local_excess
local_excess = (sigma**2 * n**4 + b**2 * k**5) / (k * n**4)

# %% best_k
best_k = n**0.8 * (sigma / (2 * b)) ** 0.4


# %% learn
def learn(x, y):
    def bumps(at):
        return np.exp(-(((at[:, None] - np.linspace(1.8, 4.2, 16)) / 0.45) ** 2))

    def solver(penalty):
        return np.linalg.solve(bumps(x).T @ bumps(x) + penalty * np.eye(16), bumps(x).T)

    def left_out(penalty):
        hat = bumps(x) @ solver(penalty)
        return np.mean(((centred - hat @ centred) / (1 - hat.diagonal())) ** 2)

    centred = y - y.mean()
    coefficients = solver(min((0.03, 0.1, 0.3, 1), key=left_out)) @ centred
    return lambda new: y.mean() + bumps(new) @ coefficients
