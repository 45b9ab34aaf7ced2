## ---- given functions
f_star <- function(x) salary_cap - salary_gap * exp(-growth_rate * (x - 2))

fixed_line <- function(x) fixed_intercept + fixed_slope * x

draw_graduates <- function(n) {
  gpa <- runif(n, 2, 4)
  data.frame(gpa = gpa, salary = f_star(gpa) + rnorm(n, 0, noise_sd))
}

draw_samples <- function(count, n) {
  gpas <- matrix(runif(count * n, 2, 4), nrow = count)
  list(gpas = gpas, salaries = f_star(gpas) + rnorm(count * n, 0, noise_sd))
}

## ---- fixed_true_risk
distance <- integrate(function(x) (fixed_line(x) - f_star(x))^2 / 2, 2, 4)$value
fixed_true_risk <- noise_sd^2 + distance

## ---- fixed_mean_risk
set.seed(0)
samples <- draw_samples(2000, 10)
fixed_risks <- rowMeans((samples$salaries - fixed_line(samples$gpas))^2)
fixed_mean_risk <- mean(fixed_risks)

## ---- learnt_train_risk
centred <- samples$gpas - rowMeans(samples$gpas)
slopes <- rowSums(centred * samples$salaries) / rowSums(centred^2)
intercepts <- rowMeans(samples$salaries) - slopes * rowMeans(samples$gpas)
train_risks <- rowMeans((samples$salaries - (intercepts + slopes * samples$gpas))^2)
learnt_train_risk <- mean(train_risks)

## ---- learnt_true_risk
distance_of <- function(b0, b1) {
  integrate(function(x) (b0 + b1 * x - f_star(x))^2 / 2, 2, 4)$value
}
learnt_true_risk <- noise_sd^2 + mean(mapply(distance_of, intercepts, slopes))

## ---- mean_optimism
mean_optimism <- learnt_true_risk - learnt_train_risk

## ---- average_risks
average_risks <- function(gpas, salaries, degree) {
  risks <- sapply(seq_len(nrow(gpas)), function(i) {
    fit <- lm(y ~ poly(x, degree), data = data.frame(x = gpas[i, ], y = salaries[i, ]))
    squared_gap <- function(x) (predict(fit, data.frame(x = x)) - f_star(x))^2
    c(mean(residuals(fit)^2), noise_sd^2 + integrate(squared_gap, 2, 4)$value / 2)
  })
  rowMeans(risks)
}

trial <- draw_samples(50, 10)
sapply(1:3, function(degree) average_risks(trial$gpas, trial$salaries, degree))
