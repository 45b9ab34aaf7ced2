## ---- l2_loss
l2_loss <- function(y, prediction) {
  (y - prediction)^2
}

## ---- l1_loss
l1_loss <- function(y, prediction) {
  abs(y - prediction)
}

## ---- zero_one_loss
zero_one_loss <- function(y, prediction) {
  as.integer(y != prediction)
}

## ---- empirical_risk
empirical_risk <- function(loss, y, prediction) {
  mean(loss(y, prediction))
}
