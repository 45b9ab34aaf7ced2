## ---- learn
learn <- function(x, y) {
  weights <- function(new, width) exp(-0.5 * (outer(new, x, "-") / width)^2) + 1e-300
  weighted_means <- function(near) drop(near %*% y) / rowSums(near)
  left_out_risk <- function(width) {
    others <- weights(x, width)
    diag(others) <- 0
    mean((y - weighted_means(others))^2)
  }
  widths <- 0.04 * 10^seq(0, 1, length.out = 8)
  best_width <- widths[which.min(sapply(widths, left_out_risk))]
  function(new) weighted_means(weights(new, best_width))
}
