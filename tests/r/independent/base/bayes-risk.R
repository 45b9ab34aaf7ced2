# %% bayes_rule
bayes_rule <- as.numeric(p_one > 0.5)

# %% band_errors
band_errors <- pmin(p_one, 1 - p_one)

# %% bayes_risk
bayes_risk <- sum(p_x * band_errors)

# %% interview_rule
interview_rule <- ifelse(p_interview > 0.5, 1, 0)

# %% interview_risk
interview_risk <- p_school %*% pmin(p_interview, 1 - p_interview)

# %% best_classes
best_classes <- function(laws) apply(laws, 1, which.max) - 1

# %% lowest_error
lowest_error <- function(shares, laws) sum(shares * (1 - apply(laws, 1, max)))

# %% l2_rule
l2_rule <- p_salary %*% salary_levels

# %% l1_rule
l1_rule <- apply(p_salary, 1, function(p) salary_levels[which(cumsum(p) >= 0.5)[1]])

# %% l2_bayes_risk
l2_bayes_risk <- sum(p_sector * rowSums(p_salary * outer(c(l2_rule), salary_levels, "-")^2))

# %% l1_bayes_risk
l1_bayes_risk <- sum(p_sector * rowSums(p_salary * abs(outer(l1_rule, salary_levels, "-"))))

# %% noise_floor
noise_floor <- noise_sd^2

# %% line_distance
line_distance <- integrate(function(x) (fixed_line(x) - f_star(x))^2 * dunif(x, 2, 4), 2, 4)$value

# %% line_true_risk
line_true_risk <- noise_floor + line_distance

# %% simulated_terms
set.seed(3)
x <- runif(100000, 2, 4)
y <- f_star(x) + rnorm(100000, 0, noise_sd)
simulated_terms <- c(mean((y - fixed_line(x))^2), mean((y - f_star(x))^2), mean((fixed_line(x) - f_star(x))^2))
