# What a figure plots: a ggplot, or base graphics as recordPlot() keeps them. authoring/drawn.py says what a panel is.

read_figure <- function(value) {
  if (inherits(value, "ggplot")) {
    panels <- ggplot_panels(value)
  } else if (inherits(value, "recordedplot")) {
    panels <- base_panels(value)
  } else {
    return(NULL)
  }
  marks <- function(panel) length(panel$points) + length(panel$lines) + length(panel$guides) + length(panel$bars)
  if (any(vapply(panels, function(panel) marks(panel) - length(panel$points) > 500, NA))) return(OVERSIZED)
  list(panels = Filter(function(panel) marks(panel) > 0, panels))
}

empty_panel <- function() {
  labels <- list(x = "", y = "", title = "", legend = "")
  list(points = list(), lines = list(), guides = list(), bars = list(), labels = labels)
}

finite_pairs <- function(x, y) {
  pairs <- signif(cbind(as.double(x), as.double(y)), 9)
  stopifnot(nrow(pairs) <= 10000)
  lapply(which(is.finite(rowSums(pairs))), function(row) pairs[row, ])
}

with_line <- function(panel, sort, x, y) {
  pairs <- finite_pairs(x, y)
  if (length(pairs) > 1) panel[[sort]] <- c(panel[[sort]], list(pairs))
  panel
}

with_guides <- function(panel, across, up, intercept = NULL, slope = NULL, heights = NULL, places = NULL) {
  for (at in seq_along(slope)) panel <- with_line(panel, "guides", across, intercept[at] + slope[at] * across)
  for (height in heights) panel <- with_line(panel, "guides", across, c(height, height))
  for (place in places) panel <- with_line(panel, "guides", c(place, place), up)
  panel
}

with_segments <- function(panel, x, y, xend, yend) {
  ends <- cbind(x, y, xend, yend)
  for (row in seq_len(min(nrow(ends), 501))) panel <- with_line(panel, "lines", ends[row, c(1, 3)], ends[row, c(2, 4)])
  panel
}

with_bars <- function(panel, left, bottom, right, top, lying, names = "") {
  middle <- as.double(if (lying) bottom + top else left + right) / 2
  size <- as.double(if (lying) right - left else top - bottom)
  if (!lying) size <- ifelse(top <= 0 & bottom < top, -size, size)
  bars <- unname(Map(list, middle, rep_len(substr(paste(names), 1, 100), length(size)), size))
  panel$bars <- c(panel$bars, bars[is.finite(middle + size) & size != 0])
  panel
}

label_text <- function(label) {
  text <- if (is.language(label)) deparse(label) else as.character(label)
  substr(trimws(paste(text[!is.na(text)], collapse = " ")), 1, 300)
}

base_panels <- function(recorded) {
  panels <- list()
  panel <- NULL
  for (entry in recorded[[1]]) {
    given <- as.list(entry[[2]])
    routine <- if (is.list(given[[1]])) given[[1]]$name
    given <- given[-1]
    if (identical(routine, "C_plot_new")) {
      panels <- c(panels, if (!is.null(panel)) list(panel))
      panel <- empty_panel()
      across <- up <- c(0, 1)
      in_legend <- FALSE
    }
    if (is.null(panel) || !is.character(routine)) next
    # legend() measures its labels first, and what it then draws is no data.
    if (routine == "C_strWidth") in_legend <- TRUE
    if (routine == "C_plot_window") {
      across <- given[[1]]
      up <- given[[2]]
    } else if (routine == "C_title") {
      texts <- list(title = given[[1]], x = given[[3]], y = given[[4]])
      for (name in names(texts)) if (nzchar(label_text(texts[[name]]))) panel$labels[[name]] <- label_text(texts[[name]])
    } else if (in_legend) {
      if (routine == "C_text") panel$labels$legend <- label_text(given[[2]])
      in_legend <- routine != "C_text"
    } else if (routine == "C_plotXY") {
      xy <- given[[1]]
      if (given[[2]] %in% c("p", "b", "o")) panel$points <- c(panel$points, finite_pairs(xy$x, xy$y))
      if (given[[2]] %in% c("l", "b", "o", "s", "S")) panel <- with_line(panel, "lines", xy$x, xy$y)
    } else if (routine == "C_abline") {
      panel <- with_guides(panel, across, up, given[[1]], given[[2]], given[[3]], given[[4]])
    } else if (routine == "C_segments") {
      panel <- with_segments(panel, given[[1]], given[[2]], given[[3]], given[[4]])
    } else if (routine == "C_rect") {
      lying <- all(given[[1]] == 0) && !all(given[[2]] == 0)
      panel <- with_bars(panel, given[[1]], given[[2]], given[[3]], given[[4]], lying)
    } else if (routine == "C_axis" && is.character(given[[3]]) && length(given[[3]]) == length(panel$bars)) {
      for (at in seq_along(panel$bars)) panel$bars[[at]][[2]] <- substr(given[[3]][at], 1, 100)
    }
  }
  c(panels, if (!is.null(panel)) list(panel))
}

ggplot_panels <- function(plot) {
  built <- ggplot2::ggplot_build(plot)
  labels <- built$plot$labels
  keys <- c("colour", "fill", "linetype", "shape")
  lapply(seq_along(built$layout$panel_params), function(number) {
    axes <- built$layout$panel_params[[number]]
    panel <- empty_panel()
    legend <- lapply(built$plot$scales$scales, function(scale) if (any(scale$aesthetics %in% keys)) scale$get_labels())
    panel$labels <- lapply(list(x = labels$x, y = labels$y, title = labels$title, legend = unlist(legend)), label_text)
    for (at in seq_along(built$data)) {
      rows <- built$data[[at]]
      rows <- rows[as.integer(rows$PANEL) == number, , drop = FALSE]
      if (nrow(rows)) panel <- with_layer(panel, built$plot$layers[[at]]$geom, rows, axes, built$layout, number)
    }
    panel
  })
}

with_layer <- function(panel, geom, rows, axes, layout, number) {
  if (inherits(geom, "GeomPoint")) {
    panel$points <- c(panel$points, finite_pairs(rows$x, rows$y))
  } else if (inherits(geom, c("GeomPath", "GeomSmooth"))) {
    for (group in split(rows, rows$group)) {
      if (inherits(geom, "GeomLine")) group <- group[order(group$x), ]
      panel <- with_line(panel, "lines", group$x, group$y)
    }
  } else if (inherits(geom, c("GeomAbline", "GeomHline", "GeomVline"))) {
    panel <- with_guides(
      panel, axes$x.range, axes$y.range, rows[["intercept"]], rows[["slope"]], rows[["yintercept"]], rows[["xintercept"]]
    )
  } else if (inherits(geom, "GeomSegment")) {
    panel <- with_segments(panel, rows$x, rows$y, rows$xend, rows$yend)
  } else if (inherits(geom, "GeomRect")) {
    lying <- isTRUE(rows$flipped_aes[1])
    scale <- layout$get_scales(number)[[if (lying) "y" else "x"]]
    names <- if (scale$is_discrete()) scale$get_limits()[round(as.double(if (lying) rows$y else rows$x))] else ""
    panel <- with_bars(panel, rows$xmin, rows$ymin, rows$xmax, rows$ymax, lying, names)
  }
  panel
}
