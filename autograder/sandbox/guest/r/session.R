# Runs cells as IRkernel does, one top-level statement at a time. session.py calls these functions.

state <- new.env()
OK <- "null"
PATIENCE <- 0.3 # seconds of a job, after which all its code is worth compiling

start <- function() {
  options(
    device = open_device, keep.source = TRUE, keep.parse.data = FALSE, max.print = 2000,
    useFancyQuotes = FALSE, browserNLdisabled = TRUE
  )
  skipped <- function(...) message("[command not run when grading / commande ignorée à la correction]")
  stand_ins <- list(
    install.packages = skipped, update.packages = skipped, View = skipped, help = skipped, `?` = skipped,
    readline = function(...) stop(errorCondition("nobody is there to answer", class = "riskgrader_input")),
    .riskgrader_is_kept = is_kept, .riskgrader_bench = trial_bench
  )
  attach(stand_ins, name = "riskgrader", warn.conflicts = FALSE)
  compiler::enableJIT(0)
  reset()
}

# Forget all that a rehearsal left. Each child makes a temporary folder of its own, where it may write.
reset <- function() {
  rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
  state$watched <- list()
  state$drawing <- TRUE
  state$compiling <- FALSE
  unlink(tempdir(), recursive = TRUE)
  OK
}

preload <- function(package) {
  try(suppressMessages(loadNamespace(package)), silent = TRUE)
  OK
}

tidy <- function() {
  gc()
  OK
}

begin <- function(seed) {
  state$figures <- file.path(tempdir(check = TRUE), "figure")
  state$devices <- 0
  state$started <- proc.time()[[1]]
  set.seed(seed)
  OK
}

open_device <- function(...) {
  if (state$drawing && capabilities("cairo")) {
    state$devices <- state$devices + 1
    file <- sprintf("%s-%04d-%%04d.png", state$figures, state$devices)
    grDevices::png(file, width = 600, height = 450, res = 90, type = "cairo")
  } else {
    grDevices::pdf(NULL)
  }
  grDevices::dev.control("enable") # for recordPlot()
}

close_devices <- function() {
  if (is.null(grDevices::dev.list()) && !state$devices) return("[]")
  try(grDevices::graphics.off(), silent = TRUE)
  state$devices <- 0
  json(I(Sys.glob(paste0(state$figures, "-*.png"))))
}

parse_cell <- function(source, name) {
  state$drawing <- TRUE
  tryCatch(
    {
      state$cell <- parse(text = source, srcfile = source_file(name, source), encoding = "UTF-8")
      if (!state$compiling && any(vapply(state$cell, repeats, NA))) state$compiling <- TRUE
      sprintf('{"lines":[%s]}', paste(vapply(attr(state$cell, "srcref"), `[[`, 0L, 1L), collapse = ","))
    },
    error = function(error) json(list(error = conditionMessage(error)))
  )
}

# As srcfilecopy(), without asking the system for the time and the folder.
source_file <- function(name, source) {
  fields <- list(
    filename = name, lines = strsplit(source, "\n", fixed = TRUE)[[1]], fixedNewlines = TRUE,
    wd = ".", isFile = FALSE, timestamp = 0, Enc = "unknown"
  )
  `class<-`(list2env(fields, parent = emptyenv()), c("srcfilecopy", "srcfile"))
}

# R's compiler takes 10 to 30 ms for each function, and only a loop or a recursion repays that.
repeats <- function(statement) {
  names <- all.names(statement)
  any(names %in% c("for", "while", "repeat", "Recall")) ||
    identical(names[3], "function") && names[2] %in% names[-(1:3)]
}

run_statement <- function(number) {
  attempt({
    result <- withVisible(eval(state$cell[[number]], globalenv()))
    if (result$visible) eval(quote(base::print(x)), list(x = result$value), globalenv())
    NULL
  })
}

# What the action gave, its warnings, and the error that stopped it.
attempt <- function(action) {
  told <- list(value = NULL)
  note_warning <- function(warning) {
    if (length(told$warnings) < 20) told$warnings <<- I(c(told$warnings, conditionMessage(warning)[1]))
    tryInvokeRestart("muffleWarning")
  }
  note_places <- function(error) told$places <<- places_in(sys.calls())
  note_error <- function(error) {
    told$error <<- paste(as.character(conditionMessage(error)), collapse = " ")
    told$classes <<- I(class(error))
    NULL
  }
  compiling <- state$compiling || proc.time()[[1]] - state$started > PATIENCE
  if (compiling) compiler::enableJIT(3) # our own functions run too briefly to repay it
  value <- tryCatch(
    withCallingHandlers(action, warning = note_warning, error = note_places, packageStartupMessage = print_notice),
    error = note_error
  )
  if (compiling) compiler::enableJIT(0)
  if (is.null(value) && length(told) == 1) return('{"value":null}')
  if (length(told) == 1) return(paste0('{"value":', json(value), "}"))
  told["value"] <- list(value)
  json(told)
}

# What library() says depends on what the student loaded before, so it must not pass for a test's complaint.
print_notice <- function(notice) {
  cat(conditionMessage(notice))
  tryInvokeRestart("muffleMessage")
}

places_in <- function(calls) {
  lines <- Filter(Negate(is.null), lapply(utils::tail(calls, 200), attr, "srcref"))
  lapply(unname(lines), function(line) list(attr(line, "srcfile")$filename, line[[1]]))
}

variable <- function(name) get0(name, globalenv(), inherits = FALSE)

set_probe <- function(source) {
  state$probe <- eval(str2lang(source), baseenv())
  state$drawing <- FALSE
  OK
}

read_variable <- function(name, reader) {
  attempt(read_quietly(reader, variable(name)))
}

read_call <- function(name, arguments, reader) {
  attempt({
    given <- eval(str2lang(arguments), parent.env(globalenv()))
    names(given) <- symbols <- sprintf("argument%d", seq_along(given))
    returned <- eval(as.call(lapply(c(name, symbols), as.name)), given, globalenv())
    read_quietly(reader, returned)
  })
}

read_quietly <- function(reader, value) {
  force(value)
  if (is.null(state$probe)) compiler::enableJIT(0)
  read_with(get(reader), value, state$probe)
}

# The watched data that have changed, which are then forgotten. `names` are watched from now on.
changed_data <- function(names) {
  names <- strsplit(names, " ", fixed = TRUE)[[1]]
  earlier <- setdiff(names(state$watched), names)
  changed <- earlier[!vapply(earlier, function(name) is_kept(variable(name), state$watched[[name]]), NA)]
  state$watched[changed] <- NULL
  state$watched[names] <- lapply(names, variable)
  if (length(changed)) json(I(changed)) else "[]"
}

# Equal data, whatever holds them. A table may gain columns.
is_kept <- function(now, before) {
  if (identical(now, before)) return(TRUE)
  if (is.data.frame(before)) {
    return(is.list(now) && all(vapply(names(before), function(name) is_kept(now[[name]], before[[name]]), NA)))
  }
  isTRUE(tryCatch(identical(as.character(unlist(now)), as.character(before)), error = function(error) FALSE))
}

# For following an obstacle: what a statement sets, and what it reads, through the notebook's functions too.
names_in_statement <- function(number) {
  statement <- state$cell[[number]]
  defines <- is.call(statement) && length(statement) == 3 && is.call(statement[[3]]) &&
    identical(statement[[3]][[1]], quote(`function`))
  read <- if (is_assignment(statement) && is.name(statement[[2]])) statement[[3]] else statement
  json(list(sets = I(as.character(assigned(statement))), reads = I(if (defines) character() else reached(all.names(read)))))
}

names_behind <- function(name) json(I(reached(name)))

is_assignment <- function(code) is.call(code) && is.name(code[[1]]) && as.character(code[[1]]) %in% c("<-", "=", "<<-")

assigned <- function(code) {
  if (!is.call(code) || identical(code[[1]], quote(`function`))) return(character())
  inside <- unlist(lapply(Filter(is.call, as.list(code)), assigned))
  if (is_assignment(code)) c(all.vars(code[[2]])[1], inside) else inside
}

reached <- function(names) {
  repeat {
    functions <- Filter(is.function, lapply(names, variable))
    more <- unique(c(names, unlist(lapply(functions, function(own) all.names(body(own))))))
    if (length(more) == length(names)) return(more)
    names <- more
  }
}

installed_packages <- function() json(I(list.files(.libPaths())))
