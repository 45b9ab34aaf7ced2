# A list with names is an object, and one without is an array. So is a vector, unless it has one entry and no I().
json <- function(x) {
  if (is.null(x)) return("null")
  if (is.list(x)) {
    items <- vapply(x, json, "", USE.NAMES = FALSE)
    if (is.null(names(x)) || !length(x)) return(paste0("[", paste(items, collapse = ","), "]"))
    return(paste0("{", paste0(json_texts(names(x)), ":", items, collapse = ","), "}"))
  }
  items <- switch(typeof(x),
    character = json_texts(x),
    double = json_numbers(unclass(x)),
    tolower(as.character(x))
  )
  items[if (is.double(x)) is.na(x) & !is.nan(x) else is.na(x)] <- "null"
  if (length(x) == 1 && !inherits(x, "AsIs")) items else paste0("[", paste(items, collapse = ","), "]")
}

json_texts <- function(x) {
  x <- iconv(enc2utf8(as.character(x)), "UTF-8", "UTF-8", sub = "?")
  sprintf('"%s"', gsub('"', '\\"', gsub("\\", "\\\\", x, fixed = TRUE), fixed = TRUE))
}

json_numbers <- function(x) {
  items <- sprintf("%.15g", x)
  whole <- is.finite(x) & !grepl(".", items, fixed = TRUE) & !grepl("e", items, fixed = TRUE)
  items[whole] <- paste0(items[whole], ".0")
  items[is.infinite(x)] <- paste0(items[is.infinite(x)], "inity")
  items
}
