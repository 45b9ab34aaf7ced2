## ---- interview_rule
interview_rule <- as.integer(p_interview > 0.5)

## ---- interview_risk
interview_risk <- sum(p_school * pmin(p_interview, 1 - p_interview))

## ---- best_classes
best_classes <- function(laws) {
  apply(laws, 1, which.max) - 1
}

## ---- lowest_error
lowest_error <- function(shares, laws) {
  sum(shares * (1 - apply(laws, 1, max)))
}
