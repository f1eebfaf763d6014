# Times a list of R jobs: `Rscript worker.R PLAN.json`. It mirrors worker.py.

read_frame <- function(folder) {
  layout <- jsonlite::read_json(file.path(folder, "columns.json"))
  columns <- lapply(names(layout$columns), function(name) {
    column <- layout$columns[[name]]
    values <- readBin(file.path(folder, paste0(name, ".bin")), "double", layout$rows)
    values[is.nan(values)] <- NA
    levels <- unlist(column$levels)
    switch(column$kind, number = values, text = levels[values], factor = factor(levels[values], levels))
  })
  list2DF(setNames(columns, names(layout$columns)))
}

prepared <- function(job, code, data) {
  names <- list2env(list(d = data), parent = globalenv())
  words <- all.names(code)
  for (package in words[which(words == "::") + 1]) loadNamespace(package)
  eval(str2expression(job$setup), names)
  names
}

best_time <- function(code, names, plan) {
  best <- Inf
  runs <- spent <- 0
  while (spent < plan$most_seconds && (runs < plan$least_runs || spent < plan$least_seconds)) {
    start <- unclass(Sys.time())
    eval(code, names)
    took <- unclass(Sys.time()) - start
    best <- min(best, took)
    spent <- spent + took
    runs <- runs + 1
  }
  best
}

say <- function(line) {
  sink()
  writeLines(line)
  flush(stdout())
  sink(nullfile())
}

measured <- function(job, plan, data) {
  code <- str2expression(job$code)
  try(eval(code, prepared(job, code, head(data, plan$warm_up_rows))), silent = TRUE)
  names <- prepared(job, code, data)
  gc()
  say("timing")
  seconds <- best_time(code, names, plan)
  answer <- as.list(eval(str2expression(job$answer), names))
  if (length(answer)) list(seconds = seconds, answer = answer) else list(seconds = seconds)
}

local({
  plan <- jsonlite::read_json(commandArgs(TRUE))
  options(warn = -1, width = 80, useFancyQuotes = FALSE)
  sink(nullfile())
  loaded <- ""
  for (job in plan$jobs) {
    if (job$data != loaded) data <- if (nzchar(job$data)) read_frame(job$data)
    loaded <- job$data
    result <- tryCatch(measured(job, plan, data), error = function(error) list(failure = conditionMessage(error)))
    say(jsonlite::toJSON(result, auto_unbox = TRUE, digits = I(17), na = "null"))
  }
})
