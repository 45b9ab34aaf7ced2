## ---- salary_model
learn_plane <- function(training) {
  usual <- mean(training$internship, na.rm = TRUE)
  filled <- function(table) {
    table$internship[is.na(table$internship)] <- usual
    table
  }
  fit <- lm(salary ~ gpa + internship, data = filled(training))
  function(table) predict(fit, filled(table))
}

rows <- graduates[!is.na(graduates$salary), ]
salary_model <- learn_plane(rows)

## ---- seen_risk
seen_risk <- mean((rows$salary - salary_model(rows))^2)

## ---- cv_risk
block <- sort(rep_len(1:5, nrow(rows)))
cross_validate <- function(learner) {
  mean(sapply(1:5, function(held_out) {
    machine <- learner(rows[block != held_out, ])
    unseen <- rows[block == held_out, ]
    mean((unseen$salary - machine(unseen))^2)
  }))
}
cv_risk <- cross_validate(learn_plane)

## ---- degree_risks
degree_risks <- sapply(c(1, 3, 8), function(degree) {
  cross_validate(function(training) {
    fit <- lm(salary ~ poly(gpa, degree), data = training)
    function(table) predict(fit, table)
  })
})
