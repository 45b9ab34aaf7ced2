# %% missing_counts
library(dplyr)
library(ggplot2)
missing_counts <- graduates %>% summarise(across(everything(), ~ sum(is.na(.x)))) %>% unlist()

# %% answered
answered <- graduates %>% as_tibble() %>% filter(!is.na(salary))

# %% field_means
field_means <- answered %>% group_by(field) %>% summarise(salary = mean(salary)) %>% tibble::deframe()

# %% cloud
cloud <- answered %>%
  ggplot(aes(gpa, salary, colour = field)) +
  geom_point() +
  labs(x = "GPA", y = "Salary (k$)")
cloud

# %% salary_model
pipeline <- function(rows) {
  means <- rows %>% summarise(across(c(gpa, internship), ~ mean(.x, na.rm = TRUE)))
  fill <- . %>% mutate(gpa = coalesce(gpa, means$gpa), internship = coalesce(internship, means$internship))
  fit <- rows %>% fill() %>% lm(salary ~ gpa + internship, data = .)
  . %>% fill() %>% predict(fit, .)
}
salary_model <- pipeline(answered)

# %% seen_risk
seen_risk <- answered %>% mutate(guess = salary_model(.)) %>% summarise(mean((salary - guess)^2)) %>% pull()

# %% cv_risk
blocks <- answered %>% mutate(block = sort(rep_len(1:5, n())))
validate <- function(learner) {
  blocks %>%
    group_by(block) %>%
    group_modify(function(held, key) {
      machine <- blocks %>% filter(block != key$block) %>% learner()
      tibble(risk = mean((held$salary - machine(held))^2))
    }) %>%
    pull(risk) %>%
    mean()
}
cv_risk <- validate(pipeline)

# %% degree_risks
degree_risks <- c(1, 3, 8) %>%
  sapply(\(d) validate(\(rows) \(new) predict(lm(salary ~ poly(gpa, d), rows), new)))

# %% local_excess
local_excess <- expr((b * (k / n)^2)^2 + sigma^2 / k)

# %% best_k
best_k <- expr((sigma * n^2 / (2 * b))^0.4)

# %% learn
learn <- function(x, y) {
  sample <- tibble(x, y)
  smooth <- function(span) {
    loess(y ~ x, sample, span = span, control = loess.control(surface = "direct"))
  }
  gcv <- function(fit) mean(fit$residuals^2) / (1 - fit$trace.hat / fit$n)^2
  fits <- c(0.25, 0.35, 0.5, 0.7, 1) %>% lapply(smooth)
  best <- fits[[fits %>% sapply(gcv) %>% which.min()]]
  function(new) best %>% predict(tibble(x = new))
}
