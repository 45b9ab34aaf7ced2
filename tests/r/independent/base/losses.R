# %% gaps
gaps <- known_salary - (guess_intercept + guess_slope * known_gpa)

# %% risk_l2
risk_l2 <- mean(gaps^2)

# %% risk_l1
risk_l1 <- mean(abs(gaps))

# %% root_risk
root_risk <- sqrt(risk_l2)

# %% l2_loss
l2_loss <- function(y, prediction) (y - prediction)^2

# %% l1_loss
l1_loss <- function(y, prediction) abs(y - prediction)

# %% zero_one_loss
zero_one_loss <- function(y, prediction) ifelse(y == prediction, 0, 1)

# %% empirical_risk
empirical_risk <- function(loss, y, prediction) mean(loss(y, prediction))

# %% best_l2
best_l2 <- mean(incomes)

# %% best_l1
best_l1 <- median(incomes)

# %% best_by_scan
best_by_scan <- function(loss, y, constants) {
  risks <- sapply(constants, function(c) empirical_risk(loss, y, rep(c, length(y))))
  constants[which.min(risks)]
}
best_by_scan(l2_loss, incomes, seq(min(incomes), max(incomes), by = scan_step))

# %% group_l2
group_l2 <- mean(group_salaries)

# %% group_l1
group_l1 <- median(group_salaries)

# %% typo_shifts
typo <- group_salaries
typo[which.max(typo)] <- 10 * max(typo)
typo_shifts <- c(mean(typo) - group_l2, median(typo) - group_l1)
