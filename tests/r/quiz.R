## ---- slope
slope <- coef(lm(salary ~ gpa))[2]

## ---- intercept
intercept <- mean(salary) - slope * mean(gpa)

## ---- residuals
residuals <- salary - (intercept + slope * gpa)

## ---- line_risk
line_risk <- mean(residuals^2)

## ---- middle
middle <- median(salary)

## ---- fit_line
fit_line <- function(x, y) {
  coef(lm(y ~ x))
}

## ---- richer
richer <- "down"
