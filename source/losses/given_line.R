## ---- gaps
gaps <- known_salary - (guess_intercept + guess_slope * known_gpa)

## ---- risk_l2
risk_l2 <- mean(gaps^2)

## ---- risk_l1
risk_l1 <- mean(abs(gaps))

## ---- root_risk
root_risk <- sqrt(risk_l2)
