# `check` and `hint`, as they run in a student's kernel. Each is_ function mirrors its answer kind's `compare`.

accepts <- function(rule, answer) isTRUE(rule$compare(rule, answer))
is_any <- function(rule, answer) any(vapply(rule$any, accepts, NA, answer))
is_each <- function(rule, answer) all(mapply(accepts, rule$calls, answer))
is_truth <- function(rule, answer) answer == rule$truth
is_choice <- function(rule, answer) all(answer == rule$right)
is_count <- function(rule, answer) all(abs(answer - rule$count) < 1e-6)

is_text <- function(rule, answer) {
  loosely <- function(text) trimws(gsub("\\s+", " ", tolower(text)))
  answer == rule$text || (!rule$strict && loosely(answer) == loosely(rule$text))
}

is_between <- function(rule, answer) {
  gap <- pmax(rule$low - answer, answer - rule$high)
  if (!all(gap <= rule$margin)) return(FALSE)
  if (is.null(rule[["counts"]])) return(TRUE)
  # A count may be rounded to three digits or more, but 1003 is not 1000.
  whole <- round(answer)
  explained <- abs(answer - whole) > 1e-6
  for (unit in 10^(0:15)) {
    explained <- explained | (unit == 1 | abs(rule$low) >= 100 * unit) & whole %% unit == 0 & abs(whole - rule$low) <= unit / 2
  }
  !any(gap > rule$absolute & rule$counts & !explained)
}

is_most_likely <- function(rule, answer) {
  classes <- matrix(rule$classes, nrow = length(answer), byrow = TRUE)
  all(answer %in% (seq_len(ncol(classes)) - 1)) && all(classes[cbind(seq_along(answer), answer + 1)])
}

is_as_good <- function(rule, answer) {
  risk <- eval(str2lang(rule$risk), rule$data, asNamespace("stats"))
  half_unit <- 0.005 * 10^floor(log10(abs(answer) + 1e-12))
  corners <- as.matrix(expand.grid(rep(list(c(-1, 1)), length(answer))))
  rise <- max(apply(corners, 1, function(corner) risk(answer + half_unit * corner))) - risk(answer)
  risk(answer) - risk(rule$best) <= rise + 1e-9
}

is_same_model <- function(rule, answer) {
  if (is.null(rule$margins)) return(mean(paste(answer) != paste(rule$predictions)) <= 0.01)
  is.numeric(answer) && all(abs(answer - rule$predictions) <= rule$margins)
}

is_good_learner <- function(rule, answer) {
  truths <- matrix(rule$truths, ncol = length(rule$weights), byrow = TRUE)
  gaps <- do.call(rbind, utils::tail(answer, nrow(truths))) - truths
  excesses <- log(gaps^2 %*% rule$weights + 1e-12 * mean((truths - mean(truths))^2))
  mean(ifelse(is.finite(excesses), excesses, max(rule$poor))) <= rule$good
}

is_same_formula <- function(rule, answer) {
  at_point <- function(point) as.double(eval(answer, lapply(rule$at, `[`, point), baseenv()))
  given <- tryCatch(suppressWarnings(vapply(seq_along(rule$values), at_point, 0)), error = function(error) NaN)
  has_decimals <- any(vapply(read_formula(answer)$tokens, function(token) token[[1]] == "Float", NA))
  tolerance <- if (rule$is_rounded || has_decimals) 0.005 else 1e-7
  all(abs(given - rule$values) <= tolerance * (abs(rule$values) + stats::median(abs(rule$values))) + 1e-12)
}

is_same_table <- function(rule, answer) {
  titles <- as.vector(answer$names)
  if (length(titles) == length(rule$names) + answer$keys && answer$keys) {
    answer$columns <- answer$columns[-1]
    titles <- titles[-1]
  }
  if (length(titles) != length(rule$names) || length(answer$columns[[1]]) != length(rule$columns[[1]])) return(FALSE)
  places <- match(rule$names, titles, incomparables = "")
  places[is.na(places)] <- setdiff(seq_along(titles), places)
  given <- lapply(answer$columns[places], as.vector)
  sorted <- function(columns) do.call(order, c(unname(c(lapply(columns[!rule$measures], paste), columns[rule$measures])), method = "radix"))
  same <- function(right, theirs, is_measure) {
    if (!identical(is.na(right), is.na(theirs))) return(FALSE)
    if (!is.numeric(right) || !is.numeric(theirs)) return(all(paste(right) == paste(theirs)))
    all(abs(theirs - right) <= pmax(is_measure * rule$relative * abs(right), rule$absolute, 1e-9), na.rm = TRUE)
  }
  agree <- function(ours, theirs) all(mapply(same, lapply(rule$columns, `[`, ours), lapply(given, `[`, theirs), rule$measures))
  agree(TRUE, TRUE) || agree(sorted(rule$columns), sorted(given))
}

is_same_cloud <- function(rule, answer) {
  if (length(answer) != 1 || length(answer[[1]]$points) != nrow(rule$points)) return(FALSE)
  given <- do.call(rbind, answer[[1]]$points)
  near <- function(axis) abs(outer(given[, axis], rule$points[, axis], "-")) <= 0.01 * diff(range(rule$points[, axis])) + 1e-12
  pairs <- near(1) & near(2)
  is_labelled <- function(name) {
    label <- answer[[1]]$labels[[name]]
    nzchar(label) && (!nzchar(rule$asked[[name]]) || grepl(tolower(rule$asked[[name]]), tolower(label), fixed = TRUE))
  }
  all(rowSums(pairs) > 0, colSums(pairs) > 0, vapply(names(rule$asked), is_labelled, NA))
}

common_slip <- function(rule, exact, answer) {
  passes <- function(factor) accepts(rule, if (is.list(answer)) lapply(answer, `*`, factor) else answer * factor)
  if (is.list(answer) && length(unique(answer)) == 1) return(NULL)
  given <- unlist(answer)
  smaller <- pmin(abs(given), abs(exact))
  if ((any(smaller %% 1 != 0 | smaller >= 100) || length(unique(exact[exact != 0])) > 1) && !passes(0)) {
    if (passes(-1)) return("sign")
    for (factor in c(100, 1000)) if (passes(factor) || passes(1 / factor)) return(paste0("factor_", factor))
  }
  for (style in c("%.1g", "%.2g", "%.0f", "%.1f", "%.2f", "%.3f")) {
    coarse <- as.double(sprintf(style, exact))
    if (any(coarse != 0) && all(abs(given - coarse) <= 1e-9 * abs(coarse))) return("too_few_digits")
  }
  NULL
}

assess <- function(name, question, words) {
  found <- examine(name, question, words)
  told <- function(outcome, ...) list(outcome = outcome, text = fill(paste0(...), name = name))
  if (!is.null(found$fault)) return(list(outcome = "malformed", text = found$text))
  if (is.null(question[["rules"]])) return(told("unjudged", words[[question$unjudged]]))
  if (any(vapply(question$rules, accepts, NA, found$answer))) return(told("right", "✓ ", words$right))
  for (mistake in question$mistakes) {
    if (accepts(mistake$rule, found$answer)) return(list(outcome = "wrong", text = paste("✗", mistake$text)))
  }
  slip <- if (!is.null(question[["measures"]])) common_slip(question$rules[[1]], question$measures, found$answer)
  if (is.null(slip)) told("wrong", "✗ ", words$wrong) else told("wrong", "✗ **", words[[paste0(slip, "-title")]], ".** ", words[[slip]])
}

practice_checker <- function(questions, words) {
  hints_given <- lapply(questions, function(question) 0)
  unknown <- function() show(fill(words$unknown, names = paste(names(questions), collapse = ", ")))
  hint <- function(question = NULL) {
    name <- question_named(substitute(question), question, questions)
    if (is.null(name)) return(unknown())
    hints <- questions[[name]]$hints
    hints_given[[name]] <<- count <- hints_given[[name]] + 1
    steps <- vapply(seq_len(min(count, length(hints))), function(at) fill(words$hint, number = paste(at), text = hints[at]), "")
    last <- fill(words[[if (count < length(hints)) "more-hints" else "no-more-hints"]], name = name)
    show(paste(c(steps, last), collapse = "\n\n"))
  }
  advice <- function(name) {
    shaky <- Filter(function(parent) assess(parent, questions[[parent]], words)$outcome == "wrong", questions[[name]]$parents)
    fill(words[[if (length(shaky)) "fix-first" else "ask-hint"]], name = name, names = paste0("`", shaky, "`", collapse = ", "))
  }
  assign("hint", hint, globalenv())
  function(question = NULL) {
    name <- question_named(substitute(question), question, questions)
    if (is.null(name)) return(unknown())
    found <- assess(name, questions[[name]], words)
    text <- if (found$outcome == "wrong") paste0(found$text, "\n\n", advice(name)) else found$text
    show(paste0(text, changed_data(questions[[name]]$data, words)))
  }
}
