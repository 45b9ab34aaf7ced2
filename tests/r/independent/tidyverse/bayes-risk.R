# %% bayes_rule
library(dplyr)
bands <- tibble(p_x, p_one) %>% mutate(rule = if_else(p_one > 0.5, 1L, 0L))
bayes_rule <- bands %>% pull(rule)

# %% band_errors
bands <- bands %>% mutate(error = if_else(rule == 1, 1 - p_one, p_one))
band_errors <- bands %>% select(error)

# %% bayes_risk
bayes_risk <- bands %>% summarise(weighted.mean(error, p_x)) %>% pull()

# %% interview_rule
schools <- tibble(share = p_school, p = p_interview)
interview_rule <- schools %>% mutate(rule = p > 0.5) %>% pull(rule) %>% as.integer()

# %% interview_risk
interview_risk <- schools %>% summarise(sum(share * pmin(p, 1 - p))) %>% pull()

# %% best_classes
likeliest <- function(laws) {
  tibble(group = c(row(laws)), class = c(col(laws)) - 1, p = c(laws)) %>%
    group_by(group) %>%
    slice_max(p, with_ties = FALSE) %>%
    ungroup()
}
best_classes <- function(laws) laws %>% likeliest() %>% pull(class)

# %% lowest_error
lowest_error <- function(shares, laws) laws %>% likeliest() %>% summarise(sum(shares * (1 - p))) %>% pull()

# %% l2_rule
long <- tibble(sector = c(row(p_salary)), salary = salary_levels[col(p_salary)], p = c(p_salary)) %>%
  group_by(sector)
l2_rule <- long %>% summarise(m = sum(p * salary)) %>% pull(m)

# %% l1_rule
l1_rule <- long %>% filter(cumsum(p) >= 0.5) %>% summarise(m = first(salary)) %>% pull(m)

# %% l2_bayes_risk
joint <- long %>% ungroup() %>% mutate(p = p * p_sector[sector])
l2_bayes_risk <- joint %>% summarise(sum(p * (salary - l2_rule[sector])^2)) %>% pull()

# %% l1_bayes_risk
l1_bayes_risk <- joint %>% summarise(sum(p * abs(salary - l1_rule[sector]))) %>% pull()

# %% noise_floor
noise_floor <- noise_sd^2

# %% line_distance
line_distance <- tibble(x = seq(2, 4, length.out = 10000)) %>%
  summarise(mean((fixed_line(x) - f_star(x))^2)) %>%
  pull()

# %% line_true_risk
line_true_risk <- noise_floor + line_distance

# %% simulated_terms
simulated_terms <- tibble(x = runif(1e5, 2, 4), y = f_star(x) + rnorm(1e5, sd = noise_sd)) %>%
  transmute(line = y - fixed_line(x), noise = y - f_star(x), distance = fixed_line(x) - f_star(x)) %>%
  summarise(across(everything(), ~ mean(.x^2))) %>%
  unlist()
