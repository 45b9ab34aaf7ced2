## ---- given functions
f_star <- function(x) salary_cap - salary_gap * exp(-growth_rate * (x - 2))

draw_graduates <- function(n) {
  gpa <- runif(n, 2, 4)
  data.frame(gpa = gpa, salary = f_star(gpa) + rnorm(n, 0, noise_sd))
}

draw_samples <- function(count, n) {
  gpas <- matrix(runif(count * n, 2, 4), nrow = count)
  list(gpas = gpas, salaries = f_star(gpas) + rnorm(count * n, 0, noise_sd))
}

## ---- best_constant
expectation <- function(g) integrate(function(x) g(x) / 2, 2, 4)$value
best_constant <- expectation(f_star)

## ---- curve_variance
curve_variance <- expectation(function(x) (f_star(x) - best_constant)^2)

## ---- best_line
on_curve <- data.frame(x = seq(2, 4, length.out = 10000))
on_curve$y <- f_star(on_curve$x)
best_line <- unname(coef(lm(y ~ x, data = on_curve)))

## ---- best_line_risk
line_risk <- function(b0, b1) {
  noise_sd^2 + expectation(function(x) (b0 + b1 * x - f_star(x))^2)
}
best_line_risk <- line_risk(best_line[1], best_line[2])

## ---- errors_by_degree
errors_by_degree <- sapply(0:4, function(degree) {
  model <- if (degree == 0) y ~ 1 else y ~ poly(x, degree)
  mean(residuals(lm(model, data = on_curve))^2)
})

## ---- errors_by_size
set.seed(0)
errors_by_size <- sapply(c(10, 20, 50), function(n) {
  samples <- draw_samples(2000, n)
  centred <- samples$gpas - rowMeans(samples$gpas)
  slopes <- rowSums(centred * samples$salaries) / rowSums(centred^2)
  intercepts <- rowMeans(samples$salaries) - slopes * rowMeans(samples$gpas)
  mean(mapply(line_risk, intercepts, slopes)) - best_line_risk
})

## ---- mean_estimation_error
mean_estimation_error <- function(gpas, salaries, degree) {
  risk_of_fit <- function(x, y) {
    fit <- lm(y ~ poly(x, degree))
    squared_gap <- function(x) (predict(fit, data.frame(x = x)) - f_star(x))^2
    noise_sd^2 + integrate(squared_gap, 2, 4)$value / 2
  }
  learnt <- sapply(seq_len(nrow(gpas)), function(i) risk_of_fit(gpas[i, ], salaries[i, ]))
  grid <- seq(2, 4, length.out = 10000)
  mean(learnt) - risk_of_fit(grid, f_star(grid))
}

trial <- draw_samples(50, 20)
sapply(1:4, function(degree) mean_estimation_error(trial$gpas, trial$salaries, degree))
