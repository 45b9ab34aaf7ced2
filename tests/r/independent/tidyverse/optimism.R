# %% train_risk
library(dplyr)
train <- tibble(gpa = train_gpa, salary = train_salary)
test <- tibble(gpa = test_gpa, salary = test_salary)
risk_on <- function(data, model) data %>% summarise(mean((salary - predict(model, data))^2)) %>% pull()
fit <- lm(salary ~ gpa, train)
train_risk <- train %>% risk_on(fit)

# %% test_risk
test_risk <- test %>% risk_on(fit)

# %% gaps_by_degree
gap_at <- function(degree) {
  model <- lm(salary ~ poly(gpa, degree), train)
  risk_on(test, model) - risk_on(train, model)
}
gaps_by_degree <- tibble(degree = c(1, 3, 5)) %>%
  rowwise() %>%
  mutate(gap = gap_at(degree)) %>%
  pull(gap, name = degree)

# %% fixed_true_risk
grid <- tibble(gpa = seq(2, 4, length.out = 10000)) %>% mutate(best = f_star(gpa))
fixed_true_risk <- grid %>% summarise(noise_sd^2 + mean((fixed_line(gpa) - best)^2)) %>% pull()

# %% fixed_mean_risk
set.seed(2024)
samples <- draw_graduates(20000) %>% mutate(id = rep(1:2000, each = 10)) %>% group_by(id)
fixed_mean_risk <- samples %>% summarise(r = mean((salary - fixed_line(gpa))^2)) %>% pull(r) %>% mean()

# %% learnt_train_risk
learnt <- samples %>%
  summarise(b1 = cov(gpa, salary) / var(gpa), b0 = mean(salary) - b1 * mean(gpa),
            seen = mean((salary - b0 - b1 * gpa)^2))
learnt_train_risk <- mean(learnt$seen)

# %% learnt_true_risk
learnt_true_risk <- learnt %>%
  rowwise() %>%
  mutate(true = noise_sd^2 + mean((b0 + b1 * grid$gpa - grid$best)^2)) %>%
  pull(true) %>%
  mean()

# %% mean_optimism
mean_optimism <- learnt_true_risk - learnt_train_risk

# %% average_risks
average_risks <- function(gpas, salaries, degree) {
  tibble(id = c(row(gpas)), gpa = c(gpas), salary = c(salaries)) %>%
    group_by(id) %>%
    group_modify(function(one, key) {
      model <- lm(salary ~ poly(gpa, degree), one)
      tibble(seen = mean(resid(model)^2), true = noise_sd^2 + mean((predict(model, grid) - grid$best)^2))
    }) %>%
    ungroup() %>%
    summarise(across(c(seen, true), mean)) %>%
    unlist()
}
