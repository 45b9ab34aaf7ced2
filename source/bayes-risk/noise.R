## ---- given functions
f_star <- function(x) salary_cap - salary_gap * exp(-growth_rate * (x - 2))

fixed_line <- function(x) fixed_intercept + fixed_slope * x

## ---- noise_floor
noise_floor <- noise_sd^2

## ---- line_distance
line_distance <- integrate(function(x) (fixed_line(x) - f_star(x))^2 / 2, 2, 4)$value

## ---- line_true_risk
line_true_risk <- noise_floor + line_distance

## ---- simulated_terms
set.seed(0)
x <- runif(100000, 2, 4)
y <- f_star(x) + rnorm(length(x), 0, noise_sd)
simulated_terms <- c(
  mean((y - fixed_line(x))^2),
  mean((y - f_star(x))^2),
  mean((fixed_line(x) - f_star(x))^2)
)
