## ---- floor_risk
floor_risk <- sum(p_x * pmin(p_one, 1 - p_one))

## ---- best_constant_risk
share_of_ones <- sum(p_x * p_one)
best_constant_risk <- min(share_of_ones, 1 - share_of_ones)

## ---- learnt_constant_risk
learnt_class <- as.integer(mean(survey_labels) > 0.5)
learnt_constant_risk <- if (learnt_class == 1) 1 - share_of_ones else share_of_ones

## ---- approximation_error
approximation_error <- best_constant_risk - floor_risk

## ---- estimation_error
estimation_error <- learnt_constant_risk - best_constant_risk

## ---- excess_risk
excess_risk <- approximation_error + estimation_error
