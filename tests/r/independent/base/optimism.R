# %% train_risk
train <- data.frame(x = train_gpa, y = train_salary)
fit <- lm(y ~ x, data = train)
train_risk <- mean(resid(fit)^2)

# %% test_risk
test_risk <- mean((test_salary - predict(fit, newdata = data.frame(x = test_gpa)))^2)

# %% gaps_by_degree
gaps_by_degree <- sapply(c(1, 3, 5), function(d) {
  m <- lm(y ~ poly(x, d), data = train)
  mean((test_salary - predict(m, data.frame(x = test_gpa)))^2) - mean(resid(m)^2)
})

# %% fixed_true_risk
fixed_true_risk <- noise_sd^2 + integrate(function(x) (fixed_line(x) - f_star(x))^2, 2, 4)$value / 2

# %% fixed_mean_risk
set.seed(1)
s <- draw_samples(2000, 10)
fixed_mean_risk <- mean(rowMeans((s$salaries - fixed_line(s$gpas))^2))

# %% learnt_train_risk
fits <- lapply(1:2000, function(i) lm.fit(cbind(1, s$gpas[i, ]), s$salaries[i, ]))
learnt_train_risk <- mean(sapply(fits, function(m) mean(m$residuals^2)))

# %% learnt_true_risk
true_risk <- function(b) {
  noise_sd^2 + integrate(function(x) (outer(x, seq_along(b) - 1, "^") %*% b - f_star(x))^2, 2, 4)$value / 2
}
learnt_true_risk <- mean(sapply(fits, function(m) true_risk(m$coefficients)))

# %% mean_optimism
mean_optimism <- learnt_true_risk - learnt_train_risk

# %% average_risks
average_risks <- function(gpas, salaries, degree) {
  train <- true <- numeric(nrow(gpas))
  for (i in 1:nrow(gpas)) {
    m <- lm(salaries[i, ] ~ poly(gpas[i, ], degree, raw = TRUE))
    train[i] <- mean(resid(m)^2)
    true[i] <- true_risk(coef(m))
  }
  c(mean(train), mean(true))
}
