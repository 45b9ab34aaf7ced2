## ---- fit_line
fit_line <- function(x, y) {
  centred <- x - mean(x)
  b1 <- sum(centred * (y - mean(y))) / sum(centred^2)
  c(mean(y) - b1 * mean(x), b1)
}

## ---- mean_point
b <- unname(coef(lm(campus_salary ~ campus_gpa)))
mean_point <- c(mean(campus_gpa), b[1] + b[2] * mean(campus_gpa))
