## ---- more_data
more_data <- c("same", "down", "same")

## ---- richer_space
richer_space <- c("down", "up", "same")

## ---- new_variable
new_variable <- c("depends", "up", "down")
