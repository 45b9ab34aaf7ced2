## ---- bayes_rule
bayes_rule <- as.integer(p_one > 0.5)

## ---- band_errors
band_errors <- ifelse(bayes_rule == 1, 1 - p_one, p_one)

## ---- bayes_risk
bayes_risk <- sum(p_x * band_errors)
