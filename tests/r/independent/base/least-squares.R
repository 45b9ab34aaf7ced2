# %% sxy
sxy <- sum((gpa - mean(gpa)) * (salary - mean(salary)))

# %% sxx
sxx <- sum((gpa - mean(gpa))^2)

# %% slope
slope <- sxy / sxx

# %% intercept
intercept <- mean(salary) - slope * mean(gpa)

# %% predicted_salary
predicted_salary <- intercept + slope * target_gpa

# %% residuals
residuals <- salary - (intercept + slope * gpa)

# %% sse
sse <- sum(residuals^2)

# %% line_risk
line_risk <- sse / length(salary)

# %% constant_risk
constant_risk <- mean((salary - mean(salary))^2)

# %% fit_line
fit_line <- function(x, y) {
  b1 <- sum((x - mean(x)) * (y - mean(y))) / sum((x - mean(x))^2)
  c(mean(y) - b1 * mean(x), b1)
}

# %% mean_point
b <- fit_line(campus_gpa, campus_salary)
mean_point <- c(mean(campus_gpa), b[1] + b[2] * mean(campus_gpa))

# %% parameter_counts
parameter_counts <- c(1, 2, poly_degree + 1, 0)

# %% space_risks
m0 <- lm(pilot_salary ~ 1)
m1 <- lm(pilot_salary ~ pilot_gpa)
m2 <- lm(pilot_salary ~ poly(pilot_gpa, poly_degree))
space_risks <- c(mean(resid(m0)^2), mean(resid(m1)^2), mean(resid(m2)^2))

# %% neighbour_salary
nearest <- order(abs(pilot_gpa - query_gpa))[1:n_neighbours]
neighbour_salary <- mean(pilot_salary[nearest])

# %% interpolation_risk
m5 <- lm(pilot_salary ~ poly(pilot_gpa, 5))
interpolation_risk <- mean((pilot_salary - fitted(m5))^2)

# %% fresh_risks
new <- data.frame(pilot_gpa = fresh_gpa)
fresh_risks <- c(mean((fresh_salary - predict(m1, new))^2), mean((fresh_salary - predict(m5, new))^2))

# %% early_line
b0 <- 0
b1 <- 0
for (i in 1:n_steps) {
  r <- survey_salary - b0 - b1 * survey_gpa
  b0 <- b0 + learning_rate * 2 * mean(r)
  b1 <- b1 + learning_rate * 2 * mean(r * survey_gpa)
}
early_line <- c(b0, b1)

# %% descend
descend <- function(x, y, rate, tolerance) {
  beta <- c(0, 0)
  for (step in 1:10000) {
    r <- y - beta[1] - beta[2] * x
    gradient <- -2 * c(mean(r), mean(r * x))
    if (all(abs(gradient) < tolerance)) break
    beta <- beta - rate * gradient
  }
  beta
}
descend(survey_gpa - mean(survey_gpa), survey_salary, 0.5, 1e-4)

# %% l1_line
lines <- combn(length(survey_gpa), 2, function(two) fit_line(survey_gpa[two], survey_salary[two]))
risks <- apply(lines, 2, function(b) mean(abs(survey_salary - b[1] - b[2] * survey_gpa)))
l1_line <- lines[, which.min(risks)]
