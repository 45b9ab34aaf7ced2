# Fitted models and learnt machines, as their predictions. Formulas, as a list of operations.

is_model <- function(value) {
  has_method <- function(class) !is.null(utils::getS3method("predict", class, TRUE, asNamespace("stats")))
  is.function(value) || (is.object(value) && any(vapply(class(value), has_method, NA)))
}

# `rows` is a data frame. Unless they are named, its columns go to the model's variables in order.
predictions_of <- function(model, rows, is_named) {
  if (inherits(model, "smooth.spline")) return(stats::predict(model, rows[[1]])$y)
  if (!is_named) {
    wanted <- tryCatch(all.vars(stats::delete.response(stats::terms(model))), error = function(error) NULL)
    # A degree or a width may be among them, as in poly(x, degree).
    home <- environment(stats::terms(model))
    wanted <- Filter(function(name) length(get0(name, home)) != 1 || is.function(get0(name, home)), wanted)
    if (length(wanted) == ncol(rows)) names(rows) <- wanted
  }
  if (inherits(model, "glm")) stats::predict(model, rows, type = "response") else stats::predict(model, rows)
}

stopped_by <- function(error) list(error = substr(paste("Error:", conditionMessage(error)), 1, 200))

read_model <- function(model, probe) {
  if (!is_model(model)) return(NULL)
  rows <- data.frame(probe$columns, check.names = FALSE, stringsAsFactors = FALSE)
  for (name in probe$dates) rows[[name]] <- as.Date(rows[[name]])
  features <- rows[probe$features]
  tryCatch(
    {
      predicted <- if (!is.function(model)) {
        predictions_of(model, if (probe$is_named) rows else features, probe$is_named)
      } else if (probe$is_named) {
        model(features)
      } else {
        model(if (ncol(features) == 1) features[[1]] else as.matrix(features))
      }
      if (is.data.frame(predicted)) predicted <- predicted[[1]]
      list(predictions = I(if (length(predicted) <= nrow(rows)) plain_cells(predicted) else logical()))
    },
    error = stopped_by
  )
}

read_machine <- function(machine, nodes) {
  if (!is_model(machine)) return(NULL)
  tryCatch(
    {
      predicted <- if (is.function(machine)) machine(nodes) else predictions_of(machine, data.frame(x = nodes), FALSE)
      predicted <- plain_entries(as.double(unlist(predicted)))
      fits <- length(predicted) %in% c(1, length(nodes))
      list(predictions = I(if (fits) signif(rep_len(predicted, length(nodes)), 7) else numeric()))
    },
    error = stopped_by
  )
}

# From quote(), expression(), a one-sided formula, or a function whose body is one expression.
expression_in <- function(value) {
  if (is.function(value)) value <- body(value)
  if (is.expression(value) && length(value) == 1) value <- value[[1]]
  while (is.call(value) && length(value) == 2 && deparse(value[[1]])[1] %in% c("~", "{", "(", "return")) {
    value <- value[[2]]
  }
  if (is.call(value) || is.name(value) || (is.numeric(value) && length(value) == 1)) value
}

read_formula <- function(value) {
  if (is.null(value <- expression_in(value))) return(NULL)
  if (length(all.names(value)) > 400) return(OVERSIZED)
  same <- c("exp", "log", "sign", "floor", "ceiling", "factorial", "gamma", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh")
  known <- c(
    stats::setNames(same, same), `+` = "Add", `*` = "Mul", `^` = "Pow", `[` = "Indexed", abs = "Abs",
    max = "Max", pmax = "Max", min = "Min", pmin = "Min", choose = "binomial"
  )
  number <- function(x) list(list("Number", x))
  operation <- function(name, count) list(list(name, as.integer(count)))
  unknown <- NULL
  tokens <- function(node) {
    if (is.numeric(node)) return(list(list(if (node %% 1 == 0) "Number" else "Float", as.double(node))))
    if (identical(node, quote(pi))) return(number(pi))
    if (is.name(node)) return(list(list("Symbol", substr(as.character(node), 1, 40))))
    name <- deparse(node[[1]])[1]
    parts <- lapply(unname(as.list(node)[-1]), tokens)
    operands <- do.call(c, parts)
    if (name %in% c("(", "I") || (name == "+" && length(parts) == 1)) return(operands)
    if (name == "-") return(c(operands, number(-1), operation("Mul", 2), if (length(parts) == 2) operation("Add", 2)))
    if (name == "/") return(c(operands, number(-1), operation("Pow", 2), operation("Mul", 2)))
    if (name == "sqrt") return(c(operands, number(0.5), operation("Pow", 2)))
    if (!name %in% names(known)) unknown <<- name
    c(operands, operation(unname(known[name]), length(parts)))
  }
  found <- tokens(value)
  if (is.null(unknown)) list(tokens = found) else list(operation = substr(unknown, 1, 40))
}
