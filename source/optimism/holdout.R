## ---- train_risk
train <- data.frame(x = train_gpa, y = train_salary)
first_line <- lm(y ~ x, data = train)
train_risk <- mean((train_salary - fitted(first_line))^2)

## ---- test_risk
test_risk <- mean((test_salary - predict(first_line, data.frame(x = test_gpa)))^2)

## ---- gaps_by_degree
gaps_by_degree <- sapply(c(1, 3, 5), function(degree) {
  fit <- lm(y ~ poly(x, degree), data = train)
  on_train <- mean((train_salary - fitted(fit))^2)
  on_test <- mean((test_salary - predict(fit, data.frame(x = test_gpa)))^2)
  on_test - on_train
})
