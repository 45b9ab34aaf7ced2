## ---- missing_counts
missing_counts <- colSums(is.na(graduates))

## ---- answered
answered <- graduates[!is.na(graduates$salary), ]

## ---- field_means
field_means <- tapply(answered$salary, answered$field, mean)

## ---- cloud
plot(answered$gpa, answered$salary, xlab = "GPA", ylab = "k$")
cloud <- recordPlot()
