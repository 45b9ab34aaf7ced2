## ---- best_l2
best_l2 <- mean(incomes)

## ---- best_l1
best_l1 <- median(incomes)

## ---- best_by_scan
best_by_scan <- function(loss, y, constants) {
  risks <- sapply(constants, function(constant) mean(loss(y, rep(constant, length(y)))))
  constants[which.min(risks)]
}

tried <- seq(min(incomes), max(incomes), by = scan_step)
c(best_by_scan(l2_loss, incomes, tried), best_by_scan(l1_loss, incomes, tried))
