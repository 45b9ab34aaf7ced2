# The form check, as it runs in a student's kernel. Each conform_ function mirrors its answer kind's `conform`.

faulty <- function(fault, error = "") list(fault = fault, error = error)
well_formed <- function(answer) list(answer = answer)
is_object <- function(plain) is.list(plain) && !is.null(names(plain))
unread <- function(plain) faulty(if (identical(plain, OVERSIZED)) "oversized" else "type")

leaves <- function(plain) {
  if (is.null(plain) || is_object(plain)) list(plain) else if (is.list(plain)) do.call(c, lapply(plain, leaves)) else as.list(plain)
}

shape_of <- function(plain) {
  if (!is.list(plain)) return(length(plain))
  inner <- unique(lapply(plain, shape_of))
  if (length(inner) == 1) c(length(plain), inner[[1]]) else length(leaves(plain))
}

# A named vector as its values, in the order of the form's labels. So is a table of labels and values.
unlabelled <- function(plain, form) {
  labels <- if (is_object(plain)) plain[["labels"]]
  if (!is.null(labels)) plain <- plain$values
  levels <- form[["levels"]]
  if (!is.null(levels) && is.list(plain) && length(plain) == form$shape[1] && all(lengths(plain) == levels + 1)) {
    labels <- vapply(plain, function(row) paste(row[[1]]), "")
    plain <- lapply(plain, `[[`, levels + 1)
  }
  wanted <- form[["labels"]]
  if (!length(wanted) || length(labels) != length(wanted)) return(plain)
  if (setequal(labels, wanted)) return(plain[match(wanted, labels)])
  alike <- lapply(tolower(wanted), function(label) which(vapply(tolower(labels), begin_alike, NA, label)))
  if (all(lengths(alike) == 1) && !anyDuplicated(unlist(alike))) plain[unlist(alike)] else plain
}

begin_alike <- function(one, other) {
  size <- min(nchar(c(one, other)))
  substr(one, 1, size) == substr(other, 1, size) && (size > 2 || all(substr(c(one, other), size + 1, size + 1) %in% c("", ".")))
}

conform_anything <- function(plain, form, value) well_formed(plain)

conform_numbers <- function(plain, form, value) {
  plain <- unlabelled(plain, form)
  items <- leaves(plain)
  is_table <- !is.null(form[["levels"]]) && is.list(plain) && all(lengths(plain) > 1)
  if (any(vapply(items, is.character, NA))) return(faulty(if (is_table) "columns" else "quoted-number"))
  if (!all(vapply(items, is.numeric, NA))) return(faulty("type"))
  given <- shape_of(plain)
  if (!identical(as.double(given[given != 1]), as.double(form$shape[form$shape != 1]))) return(faulty("shape"))
  numbers <- as.double(unlist(items))
  if (anyNA(numbers)) faulty("nan") else if (!all(is.finite(numbers))) faulty("infinite") else well_formed(numbers)
}

conform_boolean <- function(plain, form, value) {
  items <- unname(leaves(unlabelled(plain, form)))
  if (identical(items, list(0)) || identical(items, list(1))) well_formed(items[[1]] == 1) else faulty("type")
}

conform_choice <- function(plain, form, value) {
  items <- leaves(unlabelled(plain, form))
  if (!all(vapply(items, is.character, NA))) return(faulty("type"))
  items <- tolower(trimws(unlist(items)))
  if (!all(items %in% form$options)) faulty("type") else if (length(items) != prod(form$shape)) faulty("shape") else well_formed(items)
}

conform_text <- function(plain, form, value) {
  items <- unlist(if (is_object(plain[["tree"]])) lapply(plain$tree$series, `[[`, 2) else plain[["tree"]])
  if (is.character(items) && length(items) == 1) well_formed(items) else unread(plain)
}

conform_items <- function(plain, form, value) {
  if (!"tree" %in% names(plain)) return(unread(plain))
  is_list <- is.list(plain$tree) || plain$is_vector
  fits <- switch(form$container, dict = is_object(plain$tree), set = is_list && !is_object(plain$tree), list = is_list, !is.list(plain$tree))
  if (fits) well_formed(plain$tree) else faulty("type")
}

conform_table <- function(plain, form, value) if (length(plain[["columns"]])) well_formed(plain) else unread(plain)

conform_plot <- function(plain, form, value) {
  if (!"panels" %in% names(plain)) unread(plain) else if (length(plain$panels)) well_formed(plain$panels) else faulty("empty")
}

conform_formula <- function(plain, form, value) {
  if (!is.null(plain[["tokens"]])) return(well_formed(expression_in(value)))
  if (!is.null(plain[["operation"]]) && grepl("^[A-Za-z]\\w*$", plain$operation)) return(faulty("operation", plain$operation))
  if (is.character(value)) faulty("quoted") else unread(plain)
}

conform_predictions <- function(plain, count) {
  if (!is.null(plain[["error"]])) return(faulty("cannot-predict", gsub("[`\n]", "'", plain$error)))
  if (is.null(plain[["predictions"]])) faulty("type") else if (length(plain$predictions) != count) faulty("shape") else well_formed(unclass(plain$predictions))
}

conform_model <- function(plain, form, value) conform_predictions(plain, length(form$probe$columns[[1]]))
conform_machine <- function(plain, form, value) conform_predictions(plain, form$count)

is_stub <- function(value) is.null(value) || (is.function(value) && identical(gsub("\\s", "", paste(deparse(body(value)), collapse = "")), "{NULL}"))

# The fault of form or the answer, which for a function is what it returns on the form's call.
look_at <- function(value, form, probe) {
  if (is_stub(value)) return(faulty("missing"))
  if (!is.null(form[["call"]])) {
    if (!is.function(value)) return(faulty("not-function"))
    arguments <- eval(str2lang(form$call), parent.env(globalenv()))
    value <- tryCatch(do.call(value, arguments), error = identity)
    if (inherits(value, "error")) return(faulty("raises", gsub("[`\n]", "'", paste("Error:", conditionMessage(value)))))
    if (is.null(value)) return(faulty("no-return"))
  }
  form$conform(read_with(form$read, value, probe), form, value)
}

fill <- function(sentence, ...) {
  values <- list(...)
  for (field in names(values)) {
    pieces <- strsplit(paste0(sentence, " "), paste0("{", field, "}"), fixed = TRUE)[[1]]
    sentence <- sub(" $", "", paste(pieces, collapse = values[[field]]))
  }
  sentence
}

explain <- function(found, name, form, words) {
  fault <- found$fault
  if (!is.null(form[["call"]]) && !fault %in% c("missing", "not-function", "raises", "no-return")) {
    fault <- if (paste0(form$kind, ".returns-", fault) %in% names(words)) paste0("returns-", fault) else "returns"
  }
  sentence <- c(words[[paste0(form$kind, ".", fault)]], words[[fault]])[1]
  text <- fill(sentence, name = name, wanted = form$wanted, error = found$error)
  if (form$later) paste(text, words[["fits-some"]]) else text
}

# What to say of one answer and, if it is well formed, its value for each form.
examine <- function(name, question, words) {
  value <- get0(name, globalenv(), inherits = FALSE)
  answers <- list()
  for (form in question$forms) {
    found <- look_at(value, form, question$forms[[1]][["probe"]])
    if (!is.null(found$fault)) return(list(fault = found$fault, text = paste("✗", explain(found, name, form, words))))
    answers[length(answers) + 1] <- list(found$answer)
  }
  is_function <- !is.null(form[["call"]])
  text <- paste(c("✓", fill(words$fine, name = name), if (is_function) words$tried), collapse = " ")
  list(text = text, answer = if (is_function) answers else answers[[1]])
}

is_intact <- function(value, given) {
  if (is.null(given)) return(TRUE)
  if (is.list(given)) return(is.list(value) && all(vapply(names(given), function(name) is_intact(value[[name]], given[[name]]), NA)))
  if (length(dim(value)) > 1) value <- aperm(if (is.data.frame(value)) as.matrix(value) else value)
  value <- unlist(value)
  if (is.factor(value)) value <- bare(value)
  weights <- if (is.character(value)) vapply(enc2utf8(value), function(text) sum(as.double(utf8ToInt(text))), 0) else asinh(as.double(value))
  weights[is.na(value) | !is.finite(weights)] <- 0.3719
  terms <- weights * sqrt(seq_along(weights))
  abs(sum(terms) - given) <= 1e-12 * sum(abs(terms))
}

# Data whose cell has not run yet are not changed.
changed_data <- function(fingerprints, words) {
  is_changed <- function(name) {
    value <- get0(name, globalenv(), inherits = FALSE)
    !is.null(value) && !isTRUE(tryCatch(is_intact(value, fingerprints[[name]]), error = function(error) FALSE))
  }
  changed <- Filter(is_changed, names(fingerprints))
  if (length(changed)) paste("\n\n✗", fill(words$changed, names = paste0("`", changed, "`", collapse = ", "))) else ""
}

show <- function(markdown) {
  if (isTRUE(getOption("jupyter.in_kernel"))) {
    IRdisplay::publish_mimebundle(list(`text/markdown` = markdown, `text/plain` = markdown))
  } else {
    cat(markdown, "\n", sep = "")
  }
  invisible()
}

# The name of a question, with or without its quotes.
question_named <- function(code, value, questions) {
  name <- if (is.name(code) && as.character(code) %in% names(questions)) as.character(code) else tryCatch(value, error = function(error) NULL)
  if (is.character(name) && length(name) == 1 && name %in% names(questions)) name
}

form_checker <- function(sheet, words) {
  questions <- sheet$questions
  # As in the grader, a later value never makes an answer faulty.
  accepted <- new.env()
  closing_table <- function() {
    finding <- function(name) {
      if (!name %in% names(questions)) return(paste("✎", words$unseen))
      if (is.null(accepted[[name]])) examine(name, questions[[name]], words)$text else accepted[[name]]
    }
    rows <- sprintf("| `%s` | %s |", sheet$order, gsub("[|\n]", " ", vapply(sheet$order, finding, "")))
    data <- changed_data(sheet$data, words)
    if (!nzchar(data)) data <- paste("\n\n✓", words$unchanged)
    paste0(paste(c(words$header, "|:--|:--|", rows), collapse = "\n"), data, "\n\n", words[["not-judged"]])
  }
  function(name = NULL) {
    name <- question_named(substitute(name), name, questions)
    if (is.null(name)) return(show(closing_table()))
    # nbgrader gives full marks to a cell that does not stop.
    if (Sys.getenv("NBGRADER_EXECUTION") == "autograde") {
      stop("This cell does not judge values. Grade with `riskgrader grade`.", call. = FALSE)
    }
    found <- examine(name, questions[[name]], words)
    accepted[[name]] <- if (is.null(found$fault)) found$text
    changed <- changed_data(questions[[name]]$data, words)
    if (nzchar(Sys.getenv("NBGRADER_VALIDATING")) && (nzchar(changed) || !is.null(found$fault))) {
      stop(found$text, changed, call. = FALSE)
    }
    show(paste0(found$text, changed))
  }
}
