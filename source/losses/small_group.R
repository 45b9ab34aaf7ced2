## ---- group_l2
group_l2 <- mean(group_salaries)

## ---- group_l1
group_l1 <- median(group_salaries)

## ---- typo_shifts
with_typo <- group_salaries
with_typo[which.max(with_typo)] <- 10 * max(with_typo)
typo_shifts <- c(
  mean(with_typo) - mean(group_salaries),
  median(with_typo) - median(group_salaries)
)
