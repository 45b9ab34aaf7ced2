## ---- early_line
b0 <- 0
b1 <- 0
for (step in 1:n_steps) {
  r <- survey_salary - (b0 + b1 * survey_gpa)
  b0 <- b0 + learning_rate * 2 * mean(r)
  b1 <- b1 + learning_rate * 2 * mean(r * survey_gpa)
}
early_line <- c(b0, b1)

## ---- descend
descend <- function(x, y, rate, tolerance) {
  b <- c(0, 0)
  for (step in 1:10000) {
    r <- y - (b[1] + b[2] * x)
    gradient <- -2 * c(mean(r), mean(r * x))
    if (all(abs(gradient) < tolerance)) break
    b <- b - rate * gradient
  }
  b
}

b <- descend(survey_gpa - mean(survey_gpa), survey_salary, 0.5, 1e-4)
c(b[1] - b[2] * mean(survey_gpa), b[2])

## ---- l1_line
candidates <- combn(length(survey_gpa), 2, function(pair) {
  b1 <- diff(survey_salary[pair]) / diff(survey_gpa[pair])
  c(survey_salary[pair[1]] - b1 * survey_gpa[pair[1]], b1)
})
risks <- apply(candidates, 2, function(b) mean(abs(survey_salary - b[1] - b[2] * survey_gpa)))
l1_line <- candidates[, which.min(risks)]
