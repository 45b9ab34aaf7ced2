# Runs many versions of one answer, each from the same start. explaining/bench.py gives the orders.
# Work is counted from the text of each turn and call, so a budget ends at the same version on any machine.

# A unit of work is about a microsecond.
PER_VERSION <- 300
PER_CALL <- 30
PER_NAME <- 0.3
ENTRIES_PER_UNIT <- 50
HEAVY <- c(
  mean = 3, median = 20, sort = 20, order = 15, var = 10, sd = 10, sapply = 10, apply = 30, integrate = 30,
  data.frame = 100, poly = 150, predict = 200, lm = 400, glm = 1000, aggregate = 500,
  tibble = 500, filter = 800, mutate = 800, summarise = 800, summarize = 800, group_by = 800, arrange = 1500
)
# For a long step inside a library, which is not counted.
LEAST_SECONDS <- 1
SECONDS_PER_UNIT <- 1e-5
REPEATING <- c("for", "while", "repeat", "function", "replicate")
MUTED <- c("cat", "message", "str", "plot", "lines", "points", "abline", "legend", "check_form")

work_in <- function(code) {
  words <- all.names(code)
  1 + PER_NAME * length(words) + sum(HEAVY[words], na.rm = TRUE)
}

# The same code, in which each turn of a loop and each call of a function first pays for itself.
charging <- function(code, charge) {
  if (!is.call(code) || !any(all.names(code) %in% REPEATING)) return(code)
  word <- if (is.name(code[[1]])) as.character(code[[1]]) else ""
  body <- switch(word, `for` = 4, `while` = 3, `repeat` = 2, `function` = 3, replicate = 3, 0)
  pays <- body > 0 && body <= length(code)
  if (pays) work <- work_in(code[[body]])
  for (at in seq_along(code)) if (is.call(code[[at]])) code[[at]] <- charging(code[[at]], charge)
  if (pays) code[[body]] <- call("{", as.call(list(charge, work)), code[[body]])
  code
}

# Outside any limit, since the time that it takes depends on what was preloaded.
load_packages <- function(source) {
  if (!grepl("library(", source, fixed = TRUE)) return()
  named <- regmatches(source, gregexpr("(?<=library\\()[[:alnum:].]+", source, perl = TRUE))[[1]]
  for (package in named) suppressMessages(requireNamespace(package, quietly = TRUE))
}

# Gives bench("prepare", ...), which starts afresh on some data, and bench("attempt", source).
trial_bench <- function(reader) {
  read <- get(reader)
  quiet <- new.env(parent = globalenv())
  for (name in MUTED) quiet[[name]] <- function(...) invisible()
  quiet$print <- function(x, ...) invisible(x)
  space <- new.env(parent = quiet) # always the same, since the functions of the setting read it
  at_first <- attached <- search()
  start <- orders <- list()
  left <- 0
  spent <- structure(list(message = "out of work", call = NULL), class = c("riskgrader_spent", "condition"))

  charge <- function(work) if ((left <<- left - work) < 0) stop(spent)

  metered <- function(action, limit) {
    left <<- limit
    setTimeLimit(cpu = LEAST_SECONDS + limit * SECONDS_PER_UNIT)
    on.exit(setTimeLimit())
    tryCatch(
      list(value = suppressMessages(suppressWarnings(action)), error = "", work = limit - left),
      riskgrader_spent = function(condition) list(error = "Timeout", work = limit),
      error = function(error) {
        while (inherits(error$parent, "error")) error <- error$parent # dplyr wraps the cause
        text <- gsub("\033\\[[0-9;]*m", "", paste(conditionMessage(error), collapse = " "))
        if (grepl("time limit", text, fixed = TRUE)) return(list(error = "Timeout", work = limit))
        list(error = if (nzchar(trimws(text))) substr(trimws(text), 1, 120) else "Error", work = limit - left)
      }
    )
  }

  parsed <- function(source) {
    load_packages(source)
    code <- tryCatch(parse(text = source, keep.source = FALSE, encoding = "UTF-8"), error = function(error) NULL)
    if (!is.null(code)) list(work = work_in(code), statements = lapply(code, charging, charge))
  }

  run <- function(code, limit) {
    if (is.null(code)) return(list(error = "SyntaxError", work = 0))
    set.seed(0)
    result <- metered(for (statement in code$statements) eval(statement, space), limit)
    result$work <- result$work + code$work
    result
  }

  # A package that one version loads must not serve the next.
  restart <- function(variables, packages) {
    for (package in setdiff(search(), packages)) try(detach(package, character.only = TRUE), silent = TRUE)
    rm(list = names(space), envir = space)
    list2env(variables, space)
  }

  prepare <- function(setting, given) {
    restart(list(), at_first)
    for (source in setting) run(parsed(source), given$setting_limit)
    start <<- as.list(space, all.names = TRUE)
    attached <<- search()
    orders <<- given
    NULL
  }

  define <- function(code) {
    restart(start, attached)
    result <- run(code, orders$limit)
    made <- mget(setdiff(names(space), names(start)), space)
    result$work <- result$work + sum(lengths(made)) / ENTRIES_PER_UNIT
    result["value"] <- list(if (!nzchar(result$error)) get0(orders$name, space, inherits = FALSE))
    result
  }

  attempt <- function(source) {
    if (orders$budget <= 0) return(NULL)
    began <- proc.time()
    code <- parsed(source)
    defined <- define(code)
    results <- list(defined)
    work <- PER_VERSION + defined$work
    if (!is.null(orders$calls) && !nzchar(defined$error)) {
      results <- list()
      for (arguments in orders$calls) {
        if (orders$apart) defined <- define(code)
        result <- metered(do.call(defined$value, arguments), orders$limit)
        results <- c(results, list(result))
        work <- work + PER_CALL + result$work
        if (result$error == "Timeout" && !orders$apart) break
      }
    }
    orders$budget <<- orders$budget - work
    list(
      lapply(results, function(result) read_with(read, result$value)),
      I(vapply(results, `[[`, "", "error")),
      as.integer(min(work, .Machine$integer.max)),
      sum((proc.time() - began)[1:2])
    )
  }

  function(order, ...) {
    compiler::enableJIT(0) # a version runs too briefly to repay it
    if (order == "prepare") prepare(...) else attempt(...)
  }
}
