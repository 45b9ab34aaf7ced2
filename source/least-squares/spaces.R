## ---- parameter_counts
parameter_counts <- c(1, 2, poly_degree + 1, 0)

## ---- space_risks
fits <- list(
  lm(pilot_salary ~ 1),
  lm(pilot_salary ~ pilot_gpa),
  lm(pilot_salary ~ poly(pilot_gpa, poly_degree))
)
space_risks <- sapply(fits, function(fit) mean((pilot_salary - fitted(fit))^2))

## ---- neighbour_salary
distances <- round(abs(pilot_gpa - query_gpa), 2)
nearest <- order(distances)[1:n_neighbours]
neighbour_salary <- mean(pilot_salary[nearest])

## ---- interpolation_risk
fit <- lm(pilot_salary ~ poly(pilot_gpa, 5))
interpolation_risk <- mean((pilot_salary - fitted(fit))^2)

## ---- fresh_risks
pilot <- data.frame(x = pilot_gpa, y = pilot_salary)
fresh_risks <- sapply(c(1, 5), function(p) {
  learnt <- lm(y ~ poly(x, p), data = pilot)
  mean((fresh_salary - predict(learnt, data.frame(x = fresh_gpa)))^2)
})
