## ---- centre
centre <- mean(salary)

## ---- spread
spread <- mean((salary - centre)^2)

## ---- slope
slope <- coef(lm(salary ~ gpa))[[2]]

## ---- intercept
intercept <- centre - slope * mean(gpa)

## ---- prediction
prediction <- intercept + slope * 3.5

## ---- residuals
residuals <- salary - (intercept + slope * gpa)

## ---- sse
sse <- sum(residuals^2)

## ---- line_risk
line_risk <- sse / length(gpa)

## ---- fit_line
fit_line <- function(x, y) {
  unname(coef(lm(y ~ x)))
}

## ---- explained
explained <- 1 - line_risk / spread
