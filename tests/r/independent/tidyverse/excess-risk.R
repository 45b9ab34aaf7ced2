# %% floor_risk
library(dplyr)
bands <- tibble(p_x, p_one)
floor_risk <- bands %>% summarise(sum(p_x * pmin(p_one, 1 - p_one))) %>% pull()

# %% best_constant_risk
constants <- tibble(label = 0:1) %>%
  rowwise() %>%
  mutate(true = sum(p_x * abs(label - p_one)), seen = mean(survey_labels != label)) %>%
  ungroup()
best_constant_risk <- constants %>% pull(true) %>% min()

# %% learnt_constant_risk
learnt_constant_risk <- constants %>% slice_min(seen) %>% pull(true)

# %% approximation_error
approximation_error <- best_constant_risk - floor_risk

# %% estimation_error
estimation_error <- learnt_constant_risk - best_constant_risk

# %% excess_risk
excess_risk <- learnt_constant_risk - floor_risk

# %% best_constant
grid <- tibble(gpa = seq(2, 4, length.out = 10000), best = f_star(gpa))
best_constant <- grid %>% pull(best) %>% mean()

# %% curve_variance
curve_variance <- grid %>% summarise(var(best)) %>% pull()

# %% best_line
line <- grid %>% lm(best ~ gpa, data = .)
best_line <- line %>% coef()

# %% best_line_risk
best_line_risk <- noise_sd^2 + mean(resid(line)^2)

# %% errors_by_degree
errors_by_degree <- tibble(degree = 0:4) %>%
  rowwise() %>%
  mutate(error = if (degree == 0) curve_variance else mean(resid(lm(best ~ poly(gpa, degree), grid))^2)) %>%
  pull(error)

# %% errors_by_size
set.seed(42)
errors_by_size <- lapply(c(10, 20, 50), \(n) draw_graduates(2000 * n) %>% mutate(n = n, id = rep(1:2000, n[1]))) %>%
  bind_rows() %>%
  group_by(n, id) %>%
  summarise(b1 = cov(gpa, salary) / var(gpa), b0 = mean(salary) - b1 * mean(gpa),
            risk = noise_sd^2 + mean((b0 + b1 * grid$gpa - grid$best)^2)) %>%
  summarise(error = mean(risk) - best_line_risk) %>%
  pull(error)

# %% mean_estimation_error
mean_estimation_error <- function(gpas, salaries, degree) {
  tibble(id = c(row(gpas)), gpa = c(gpas), salary = c(salaries)) %>%
    group_by(id) %>%
    summarise(excess = mean((predict(lm(salary ~ poly(gpa, degree)), grid) - grid$best)^2)) %>%
    summarise(mean(excess) - errors_by_degree[degree + 1]) %>%
    pull()
}

# %% more_data
effects <- tribble(
  ~idea, ~approximation, ~estimation, ~bayes,
  "data", "same", "down", "same",
  "space", "down", "up", "same",
  "variable", "depends", "up", "down"
)
more_data <- effects %>% filter(idea == "data") %>% select(-idea) %>% unlist()

# %% richer_space
richer_space <- effects %>% filter(idea == "space") %>% select(-idea) %>% as.character()

# %% new_variable
new_variable <- effects %>% filter(idea == "variable") %>% select(-idea) %>% unlist(use.names = FALSE)
