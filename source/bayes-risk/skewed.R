## ---- l2_rule
l2_rule <- drop(p_salary %*% salary_levels)

## ---- l1_rule
l1_rule <- apply(p_salary, 1, function(law) salary_levels[which(cumsum(law) >= 0.5)[1]])

## ---- l2_bayes_risk
squared_gaps <- outer(l2_rule, salary_levels, "-")^2
l2_bayes_risk <- sum(p_sector * rowSums(p_salary * squared_gaps))

## ---- l1_bayes_risk
absolute_gaps <- abs(outer(l1_rule, salary_levels, "-"))
l1_bayes_risk <- sum(p_sector * rowSums(p_salary * absolute_gaps))
