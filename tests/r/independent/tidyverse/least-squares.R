# %% sxy
library(dplyr)
df <- tibble(gpa, salary) %>% mutate(across(everything(), ~ .x - mean(.x), .names = "d_{.col}"))
sxy <- df %>% summarise(s = sum(d_gpa * d_salary)) %>% pull(s)

# %% sxx
sxx <- df %>% with(sum(d_gpa^2))

# %% slope
fit <- df %>% lm(salary ~ gpa, data = .)
slope <- coef(fit)["gpa"]

# %% intercept
intercept <- fit %>% coef() %>% first()

# %% predicted_salary
predicted_salary <- fit %>% predict(tibble(gpa = target_gpa))

# %% residuals
residuals <- fit %>% residuals()

# %% sse
sse <- residuals^2 %>% sum()

# %% line_risk
line_risk <- sse / nrow(df)

# %% constant_risk
constant_risk <- df %>% summarise(mean(d_salary^2)) %>% pull()

# %% fit_line
fit_line <- function(x, y) tibble(x, y) %>% lm(y ~ x, data = .) %>% coef()

# %% mean_point
campus <- tibble(gpa = campus_gpa, salary = campus_salary)
mean_point <- campus %>%
  summarise(gpa = mean(gpa)) %>%
  mutate(salary = predict(lm(salary ~ gpa, campus), .))

# %% parameter_counts
parameter_counts <- c(constants = 1, lines = 2, polynomials = poly_degree + 1, neighbours = 0)

# %% space_risks
pilot <- tibble(gpa = pilot_gpa, salary = pilot_salary)
risk_on <- function(data, model) mean((data$salary - predict(model, data))^2)
models <- list(constant = salary ~ 1, line = salary ~ gpa, curve = salary ~ poly(gpa, poly_degree)) %>%
  lapply(lm, data = pilot)
space_risks <- models %>% sapply(risk_on, data = pilot)

# %% neighbour_salary
neighbour_salary <- pilot %>%
  slice_min(abs(gpa - query_gpa), n = n_neighbours, with_ties = FALSE) %>%
  pull(salary) %>%
  mean()

# %% interpolation_risk
wiggly <- lm(salary ~ poly(gpa, 5), pilot)
interpolation_risk <- pilot %>% risk_on(wiggly)

# %% fresh_risks
fresh <- tibble(gpa = fresh_gpa, salary = fresh_salary)
fresh_risks <- fresh %>% { c(risk_on(., models$line), risk_on(., wiggly)) }

# %% early_line
survey <- tibble(x = survey_gpa, y = survey_salary)
one_step <- function(beta, ...) {
  survey %>%
    mutate(r = y - beta[1] - beta[2] * x) %>%
    summarise(b0 = beta[1] + 2 * learning_rate * mean(r), b1 = beta[2] + 2 * learning_rate * mean(r * x)) %>%
    unlist(use.names = FALSE)
}
early_line <- Reduce(one_step, seq_len(n_steps), c(0, 0))

# %% descend
descend <- function(x, y, rate, tolerance) {
  beta <- c(intercept = 0, slope = 0)
  for (step in seq_len(10000)) {
    gradient <- (y - beta[[1]] - beta[[2]] * x) %>% { -2 * c(mean(.), mean(. * x)) }
    if (gradient %>% abs() %>% max() < tolerance) return(beta)
    beta <- beta - rate * gradient
  }
  beta
}

# %% l1_line
l1_line <- merge(survey, survey, by = NULL, suffixes = c("1", "2")) %>%
  filter(x1 < x2) %>%
  mutate(b1 = (y2 - y1) / (x2 - x1), b0 = y1 - b1 * x1) %>%
  rowwise() %>%
  mutate(risk = mean(abs(survey_salary - b0 - b1 * survey_gpa))) %>%
  ungroup() %>%
  arrange(risk) %>%
  slice(1) %>%
  select(b0, b1) %>%
  as.numeric()
