# R's answers to the questions in a JSON file. record.py runs this.
suppressMessages(library(splines))
invisible(icuSetCollate(locale = "en_US"))
Sys.setenv(TZ = "UTC")
for (name in c("year", "quarter", "month", "day", "hour", "yday", "wday")) assign(name, getExportedValue("lubridate", name))
between <- dplyr::between
lead <- dplyr::lead
logit <- qlogis

paths <- commandArgs(TRUE)
asked <- jsonlite::fromJSON(paths[1])
d <- within(as.data.frame(asked$table), {
  x <- as.double(x); p <- as.double(p); z <- as.double(z); u <- as.double(u)
  f <- factor(f, c("mid", "lo", "unused", "hi"))
  o <- ordered(o, c("S", "M", "L"))
  dt <- as.Date(dt)
  tm <- as.POSIXct(tm, tz = "America/New_York")
})

described <- function(v) {
  if (is.factor(v)) {
    return(list(kind = if (is.ordered(v)) "ordered" else "factor", levels = I(paste(levels(v))), values = I(as.integer(v))))
  }
  if (is.character(v)) return(list(kind = "text", values = I(as.vector(v))))
  kind <- if (inherits(v, "Date")) "date" else if (inherits(v, "POSIXct")) "time" else if (inherits(v, "difftime")) "duration" else typeof(v)
  answer <- list(kind = kind, values = I(sprintf("%.15g", as.double(unclass(v)))))
  if (is.matrix(v)) answer$width <- ncol(v)
  if (is.matrix(v) && !is.null(colnames(v))) answer$names <- I(colnames(v))
  answer
}
answers <- list(
  values = function(text) described(eval(str2lang(text), d)),
  deparse = function(text) {
    call <- str2lang(text)
    I(c(paste(deparse(call, backtick = TRUE), collapse = "\n"), deparse(call, 500, backtick = TRUE)))
  },
  terms = function(text) {
    found <- terms(as.formula(text), data = data.frame(y = 1, a = 1, b = 1, c = 1, e = 1))
    list(labels = I(attr(found, "term.labels")), intercept = attr(found, "intercept") == 1, offsets = length(attr(found, "offset")))
  },
  order = function(text) I(sort(strsplit(text, "\n", fixed = TRUE)[[1]]))
)
replies <- sapply(names(answers), simplify = FALSE, function(topic) {
  lapply(asked[[topic]], function(text) tryCatch(suppressWarnings(answers[[topic]](text)), error = function(e) NA))
})
jsonlite::write_json(replies, paths[2], auto_unbox = TRUE, na = "null")
