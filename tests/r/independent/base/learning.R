# %% missing_counts
missing_counts <- colSums(is.na(graduates))

# %% answered
answered <- graduates[!is.na(graduates$salary), ]

# %% field_means
field_means <- tapply(answered$salary, answered$field, mean)

# %% cloud
plot(answered$gpa, answered$salary, xlab = "GPA", ylab = "Salary (k$)")
cloud <- recordPlot()

# %% salary_model
pipeline <- function(rows) {
  means <- colMeans(rows[c("gpa", "internship")], na.rm = TRUE)
  fill <- function(d) {
    for (column in names(means)) d[is.na(d[[column]]), column] <- means[[column]]
    d
  }
  fit <- lm(salary ~ gpa + internship, data = fill(rows))
  function(new) predict(fit, newdata = fill(new))
}
salary_model <- pipeline(answered)

# %% seen_risk
seen_risk <- mean((answered$salary - salary_model(answered))^2)

# %% cv_risk
block <- sort(rep_len(1:5, nrow(answered)))
validate <- function(learner) {
  mean(sapply(1:5, function(k) {
    held <- answered[block == k, ]
    mean((held$salary - learner(answered[block != k, ])(held))^2)
  }))
}
cv_risk <- validate(pipeline)

# %% degree_risks
degree_risks <- sapply(c(1, 3, 8), function(d) {
  validate(function(rows) function(new) predict(lm(salary ~ poly(gpa, d), data = rows), new))
})

# %% local_excess
local_excess <- quote(sigma^2 / k + b^2 * (k / n)^4)

# %% best_k
best_k <- quote((sigma^2 * n^4 / (4 * b^2))^(1 / 5))

# %% learn
learn <- function(x, y) {
  fit <- smooth.spline(x, y, penalty = 1.4)
  function(new) predict(fit, new)$y
}
