# Rscript answer.R helpers.R CASES.json ANSWERS.jsonl
#
# Writes a line for each case: {"refused"}, {"left_out"}, or {"facts", "traits", "answers"}.
# An answer is {"text"}, {"shape", ..., "values"}, {"failed"} or {"left_out"}.
# A model's traits and an answer's "notes" are what the rules in departures.py go by.

suppressPackageStartupMessages({
  library(splines); library(car); library(sandwich); library(lmtest); library(broom)
})
options(useFancyQuotes = FALSE, width = 80, warn = -1, try.outFile = nullfile())
icuSetCollate(locale = "en_US")
paths <- commandArgs(trailingOnly = TRUE)
batch <- jsonlite::read_json(paths[2], simplifyVector = TRUE, simplifyDataFrame = FALSE, simplifyMatrix = FALSE)

source(paths[1])

# ---- Leaving a question out ----

notes <- character()
note <- function(what) notes <<- union(notes, what)
leave_out <- function(why) stop(errorCondition(why, class = "left_out"))
needs <- function(holds) if (!holds) leave_out("does not apply to this model")

attempt <- function(expression) {
  # With these warnings R has paired up vectors of different lengths, and its numbers mean nothing.
  misaligned <- function(w) {
    if (grepl("not a multiple of|'newdata' had", conditionMessage(w))) leave_out("R misaligns the rows")
    if (grepl("rows from a combined fit", conditionMessage(w))) note("fewer rows")
  }
  tryCatch(
    withCallingHandlers(suppressMessages(expression), warning = misaligned),
    error = function(e) setNames(list(conditionMessage(e)), if (inherits(e, "left_out")) "left_out" else "failed")
  )
}

check_model <- function(m) {
  frame <- model.frame(m)
  weights <- weights_of(m)
  response <- as.matrix(model.response(frame))[weights > 0, , drop = FALSE]
  if (nrow(response) > 1 && any(apply(response, 2, function(y) all(y == y[1])))) {
    leave_out("better than R: constant response")
  }
  if (is.null(m$qr)) return()
  x <- model.matrix(m) * sqrt(weights)
  kept <- function(tol) with(qr(x, tol = tol), pivot[seq_len(rank)])
  if (!identical(kept(m$qr$tol * 1.5), kept(m$qr$tol / 1.5))) leave_out("noise: a column is on the edge of tol")
}

# ---- Asking ----

read_column <- function(column) {
  values <- column$values
  switch(column$type,
    number = as.numeric(values),
    logical = as.logical(values),
    text = as.character(values),
    category = factor(values, column$levels),
    ordered = ordered(values, column$levels),
    date = .Date(as.numeric(values)),
    time = .POSIXct(as.numeric(values), "UTC"),
    span = as.difftime(as.numeric(values), units = "days")
  )
}

read_table <- function(table) {
  columns <- setNames(lapply(table$columns, read_column), vapply(table$columns, `[[`, "", "name"))
  structure(columns, row.names = as.character(table$index), class = "data.frame")
}

# Moves the response in its 12th digit. Opposite directions push a rounding tie both ways.
nudged <- function(table, call, direction) {
  set.seed(1)
  for (name in intersect(all.vars(call[[2]][[2]]), names(table))) {
    table[[name]] <- table[[name]] * (1 + direction * 1e-12 * runif(nrow(table), -2, 2))
  }
  table
}

# An environment like a user's workspace, just after the fit.
workspace <- function(case, table, call) {
  here <- list2env(batch$environment, parent = globalenv())
  here[[case$data_name]] <- table[seq_len(case$rows), , drop = FALSE]
  here$new <- table[case$new + 1, , drop = FALSE]
  here$m <- suppressWarnings(eval(call, here))
  list2env(facts(here$m), here)
}

facts <- function(m) {
  labels <- attr(terms(m), "term.labels")
  list(
    coefs = as.character(names(which(!is.na(m$coefficients)))),
    term_labels = labels,
    factors = as.character(intersect(labels, names(m$xlevels)))
  )
}

traits <- function(m) I(names(which(c(
  weights = !is.null(m$weights),
  `zero weights` = any(m$weights == 0),
  offset = !is.null(m$offset),
  aliased = anyNA(m$coefficients),
  `no intercept` = !attr(terms(m), "intercept"),
  `rank under 2` = m$rank < 2,
  `0 df` = m$df.residual == 0,
  `1 df` = m$df.residual == 1,
  `3 df or fewer` = m$df.residual <= 3,
  `leverage 1` = m$rank > 0 && any(hat(m$qr) > 1 - 1e-10),
  `exact fit` = sum(rooted(m, m$residuals)^2) <= 1e-26 * sum(rooted(m, m$fitted.values)^2)
))))

evaluate <- function(question, here) attempt({
  if (question$text) {
    list(text = paste0(capture.output(eval(question$call, here)), "\n", collapse = ""))
  } else {
    capture.output(value <- eval(question$call, here))
    if (!is.matrix(value)) value <- as.matrix(value)
    list(matrix = matrix(as.numeric(value), nrow(value), ncol(value), dimnames = dimnames(value)))
  }
})

largest <- function(x) {
  x[!is.finite(x)] <- 0
  vapply(seq_len(ncol(x)), function(j) max(0, abs(x[, j])), 0)
}

same <- function(a, b, question) {
  if (is.null(a$matrix) || !identical(dim(a$matrix), dim(b$matrix))) return(identical(a, b))
  a <- a$matrix
  b <- b$matrix
  allowed <- question$tolerance * abs(a) + question$floor + rep(batch$share * largest(a), each = nrow(a))
  isTRUE(all((is.na(a) & is.na(b)) | a == b | (is.finite(a) & abs(a - b) <= allowed)))
}

answer <- function(question, here, moved) {
  question$call <- str2lang(question$r)
  notes <<- character()
  first <- evaluate(question, here)
  noted <- if (length(notes)) list(notes = I(notes))
  if (is.null(first$text) && is.null(first$matrix)) return(first)
  if (any(grepl("matrix(c(", first$text, fixed = TRUE))) return(list(left_out = "the call shows a matrix"))
  for (other in moved[seq_len(1 + question$text)]) {
    if (!same(first, evaluate(question, other), question)) return(list(left_out = "noise: moves with the 12th digit"))
  }
  c(if (question$text) first else thinned(first$matrix), noted)
}

# Keeps evenly spaced rows and columns of a large matrix, the first and last among them.
thinned <- function(x) {
  spaced <- function(count, most) round(seq(1, count, length.out = min(count, most)))
  i <- spaced(nrow(x), batch$most[1])
  j <- spaced(ncol(x), batch$most[2])
  list(
    shape = dim(x), at_rows = i - 1, at_columns = j - 1, rows = I(as.character(rownames(x)[i])),
    columns = I(as.character(colnames(x)[j])), largest = largest(x)[j], values = c(t(x[i, j]))
  )
}

judge <- function(case) {
  table <- read_table(batch$tables[[case$table]])
  call <- tryCatch(str2lang(case$call), error = identity)
  here <- if (inherits(call, "error")) call else tryCatch(workspace(case, table, call), error = identity)
  if (inherits(here, "error")) return(list(refused = conditionMessage(here)))
  if (attr(terms(here$m), "dataClasses")[1] %in% c("character", "factor", "ordered")) {
    return(list(refused = "better than R: a text or factor response"))
  }
  attempt({
    check_model(here$m)
    moved <- lapply(c(1, -1), function(direction) workspace(case, nudged(table, call, direction), call))
    answers <- lapply(case$questions, answer, here, moved)
    list(facts = lapply(facts(here$m), I), traits = traits(here$m), answers = answers)
  })
}

# Written here because jsonlite is slow on many small values and keeps only 15 digits.
json <- function(x) {
  if (is.list(x)) {
    return(paste0("{", paste0(sprintf('"%s":', names(x)), vapply(x, json, ""), collapse = ","), "}"))
  }
  if (is.character(x)) {
    cells <- encodeString(replace(unclass(x), is.na(x), "NA"), quote = '"')
    if (!inherits(x, "AsIs")) return(cells)
  } else {
    cells <- sprintf("%.17g", as.numeric(x))
    cells[is.infinite(x)] <- paste0(cells[is.infinite(x)], "inity")
    cells[is.na(x)] <- "NaN"
  }
  paste0("[", paste(cells, collapse = ","), "]")
}

writeLines(vapply(batch$cases, function(case) json(judge(case)), ""), paths[3])
