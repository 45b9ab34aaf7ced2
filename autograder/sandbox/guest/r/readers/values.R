# Numbers, text, lists and tables as plain data. Notebooks hold a copy of what they need from this folder.
# Plain data are written as in Python: a matrix goes row by row, and I() keeps a vector of one entry a list.

read_with <- function(reader, value, probe = NULL) {
  if (is.null(value)) return(NULL)
  plain <- tryCatch(if (is.null(probe)) reader(value) else reader(value, probe), error = function(error) NULL)
  if (is.null(plain)) other_type(value) else plain
}

other_type <- function(value) {
  list(type = if (is.function(value)) "function" else if (is.character(value)) "str" else substr(class(value)[1], 1, 40))
}

OVERSIZED <- list(type = "oversized")

# Without its class: a factor as its labels, a date as ISO text.
bare <- function(value) {
  if (isS4(value) && length(dim(value)) == 2) value <- methods::as(value, "matrix")
  if (is.factor(value)) {
    numbers <- suppressWarnings(as.numeric(levels(value)))
    entries <- if (anyNA(numbers)) as.character(value) else numbers[as.integer(value)]
  } else if (inherits(value, c("Date", "POSIXt"))) {
    entries <- sub(" 00:00:00$", "", format(value, "%Y-%m-%d %H:%M:%S"))
  } else {
    return(if (is.atomic(value)) unclass(value) else value)
  }
  stats::setNames(entries, names(value))
}

is_container <- function(value) {
  is.list(value) && (!is.object(value) || inherits(value, c("list", "AsIs", "by"))) || is.data.frame(value)
}

own_row_names <- function(table) {
  labels <- if (is.data.frame(table)) attr(table, "row.names") else rownames(table)
  if (is.character(labels)) labels
}

rows_of <- function(value) {
  if (is.data.frame(value)) {
    columns <- lapply(unname(as.list(value)), function(column) as.vector(bare(column)))
    return(lapply(seq_len(nrow(value)), function(row) lapply(columns, `[[`, row)))
  }
  inner <- dim(value)[-1]
  flat <- matrix(value, nrow(value))
  lapply(seq_len(nrow(value)), function(row) array(flat[row, ], inner))
}

to_plain <- function(value, depth = 0) {
  if (is.null(value)) return(NULL)
  value <- bare(value)
  if (is.complex(value) && isTRUE(all(abs(Im(value)) < 1e-12))) value <- Re(value)
  if (!(is.numeric(value) || is.logical(value) || is.character(value) || is_container(value))) {
    return(other_type(value))
  }
  # One row, as summarise() gives, is a vector named by its columns.
  if (is.data.frame(value) && nrow(value) == 1) value <- as.list(value)
  is_table <- length(dim(value)) > 1
  size <- if (is_table) prod(dim(value)) else length(value)
  if (is.atomic(value) && size == 1 && (depth == 0 || is.null(dim(value)))) return(plain_entries(value))
  if (size > 10000 || depth > 2) return(OVERSIZED)
  entries <- if (is_table || is.list(value)) {
    lapply(if (is_table) rows_of(value) else unname(as.list(value)), to_plain, depth + 1)
  } else {
    I(plain_entries(value))
  }
  labels <- if (is_table) own_row_names(value) else names(value)
  if (depth > 0 || is.null(labels) || size > 1000) return(entries)
  list(labels = I(substr(trimws(paste(labels)), 1, 100)), values = entries)
}

# NA is no number, and no blank either.
plain_entries <- function(value) {
  if (is.character(value)) return(substr(as.vector(value), 1, 200))
  numbers <- as.double(value)
  numbers[is.na(numbers)] <- NaN
  numbers
}

plain_cells <- function(value) {
  value <- bare(value)
  if (is.list(value) && all(lengths(value) == 1)) value <- unlist(value)
  stopifnot(is.numeric(value) || is.logical(value) || is.character(value) || !length(value))
  cells <- if (is.numeric(value)) signif(as.double(value), 12) else as.vector(value)
  cells[is.na(cells)] <- NA
  if (length(cells)) cells else logical()
}

read_table <- function(value) {
  value <- bare(value)
  if (is.atomic(value) && length(dim(value)) < 2) {
    if (length(value) == 1 && is.null(names(value))) return(NULL)
    columns <- list(value)
    labels <- names(value)
  } else if (is.matrix(value)) {
    columns <- lapply(seq_len(ncol(value)), function(column) value[, column])
    names(columns) <- colnames(value)
    labels <- rownames(value)
  } else if (is.data.frame(value)) {
    # aggregate() puts several results in one column, as a matrix.
    columns <- as.list(if (any(vapply(value, is.matrix, NA))) do.call(data.frame, value) else value)
    labels <- own_row_names(value)
  } else {
    return(NULL)
  }
  if (sum(lengths(columns)) > 20000) return(OVERSIZED)
  titles <- if (is.null(names(columns))) rep("", length(columns)) else names(columns)
  numbers <- if (is.data.frame(value)) attr(value, "row.names") else seq_along(columns[[1]])
  if (!is.null(labels)) {
    columns <- c(list(labels), columns)
    titles <- c("", titles)
  }
  list(
    names = I(titles), columns = lapply(unname(columns), function(column) I(plain_cells(column))),
    keys = as.integer(!is.null(labels)), numbers = if (is.null(labels)) I(numbers)
  )
}

read_tree <- function(value) {
  if (length(unlist(value)) > 20000) return(OVERSIZED)
  tree <- function(item, depth) {
    if (is.null(item)) return(NULL)
    item <- bare(item)
    stopifnot(depth <= 5, is.atomic(item) || is_container(item))
    if (length(dim(item)) > 1) return(lapply(rows_of(item), tree, depth + 1))
    keys <- names(item)
    if (is.atomic(item) && length(item) == 1 && (is.null(keys) || depth > 0)) return(plain_cells(item))
    entries <- if (is.list(item)) lapply(unname(item), tree, depth + 1) else as.list(plain_cells(item))
    if (is.null(keys)) entries else list(series = unname(Map(list, keys, entries)))
  }
  # R has no single values: one entry is also a vector.
  list(tree = tree(value, 0), is_vector = is.atomic(value) && length(value) == 1 && is.null(names(value)))
}
