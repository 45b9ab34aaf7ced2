# %% gaps
library(dplyr)
known <- tibble(gpa = known_gpa, salary = known_salary) %>%
  mutate(gap = salary - guess_intercept - guess_slope * gpa)
gaps <- known %>% pull(gap)

# %% risk_l2
risk_l2 <- known %>% summarise(risk = mean(gap^2)) %>% pull(risk)

# %% risk_l1
risk_l1 <- known %>% summarise(risk = mean(abs(gap)))

# %% root_risk
root_risk <- risk_l2 %>% sqrt()

# %% l2_loss
l2_loss <- function(y, prediction) tibble(y, prediction) %>% mutate(loss = (y - prediction)^2) %>% pull()

# %% l1_loss
l1_loss <- \(y, prediction) (y - prediction) |> abs()

# %% zero_one_loss
zero_one_loss <- function(y, prediction) case_when(y == prediction ~ 0L, TRUE ~ 1L)

# %% empirical_risk
empirical_risk <- function(loss, y, prediction) y %>% loss(prediction) %>% mean()

# %% best_l2
best_l2 <- incomes %>% mean

# %% best_l1
incomes %>% quantile(0.5) -> best_l1

# %% best_by_scan
best_by_scan <- function(loss, y, constants) {
  tibble(constant = constants) %>%
    rowwise() %>%
    mutate(risk = empirical_risk(loss, y, rep(constant, length(y)))) %>%
    ungroup() %>%
    slice_min(risk, with_ties = FALSE) %>%
    pull(constant)
}

# %% group_l2
group <- tibble(salary = group_salaries)
group_l2 <- group %>% summarise(mean(salary)) %>% pull()

# %% group_l1
group_l1 <- group %>% summarise(median(salary)) %>% pull()

# %% typo_shifts
typo_shifts <- group %>%
  mutate(typo = if_else(row_number() == which.max(salary), 10 * salary, salary)) %>%
  summarise(l2 = mean(typo) - mean(salary), l1 = median(typo) - median(salary)) %>%
  unlist()
