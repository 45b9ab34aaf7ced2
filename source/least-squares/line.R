## ---- sxy
sxy <- sum((gpa - mean(gpa)) * (salary - mean(salary)))

## ---- sxx
sxx <- sum((gpa - mean(gpa))^2)

## ---- slope
slope <- sxy / sxx

## ---- intercept
intercept <- mean(salary) - slope * mean(gpa)

## ---- predicted_salary
predicted_salary <- intercept + slope * target_gpa

## ---- residuals
residuals <- salary - (intercept + slope * gpa)

## ---- sse
sse <- sum(residuals^2)

## ---- line_risk
line_risk <- sse / length(gpa)

## ---- constant_risk
constant_risk <- mean((salary - mean(salary))^2)
