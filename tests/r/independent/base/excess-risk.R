# %% floor_risk
floor_risk <- sum(p_x * pmin(p_one, 1 - p_one))

# %% best_constant_risk
p <- sum(p_x * p_one)
best_constant_risk <- min(p, 1 - p)

# %% learnt_constant_risk
learnt_constant_risk <- if (mean(survey_labels) > 0.5) 1 - p else p

# %% approximation_error
approximation_error <- best_constant_risk - floor_risk

# %% estimation_error
estimation_error <- learnt_constant_risk - best_constant_risk

# %% excess_risk
excess_risk <- approximation_error + estimation_error

# %% best_constant
best_constant <- integrate(f_star, 2, 4)$value / 2

# %% curve_variance
curve_variance <- integrate(function(x) (f_star(x) - best_constant)^2, 2, 4)$value / 2

# %% best_line
grid <- seq(2, 4, length.out = 10000)
curve <- f_star(grid)
best_line <- coef(lm(curve ~ grid))

# %% best_line_risk
best_line_risk <- noise_sd^2 + mean((best_line[1] + best_line[2] * grid - curve)^2)

# %% errors_by_degree
powers <- function(x, degree) outer(x - 3, 0:degree, "^")
errors_by_degree <- sapply(0:4, function(d) mean(lm.fit(powers(grid, d), curve)$residuals^2))

# %% errors_by_size
set.seed(4)
mean_error <- function(gpas, salaries, degree) {
  on_grid <- powers(grid, degree)
  errors <- sapply(seq_len(nrow(gpas)), function(i) {
    b <- qr.solve(powers(gpas[i, ], degree), salaries[i, ])
    mean((on_grid %*% b - curve)^2)
  })
  mean(errors) - errors_by_degree[degree + 1]
}
errors_by_size <- sapply(c(10, 20, 50), function(n) with(draw_samples(2000, n), mean_error(gpas, salaries, 1)))

# %% mean_estimation_error
mean_estimation_error <- function(gpas, salaries, degree) mean_error(gpas, salaries, degree)

# %% more_data
more_data <- c("same", "down", "same")

# %% richer_space
richer_space <- c("down", "up", "same")

# %% new_variable
new_variable <- c("depends", "up", "down")
