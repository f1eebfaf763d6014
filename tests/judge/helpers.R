# What the R side of a question may call. answer.R reads this file.

present <- function(x) { needs(length(x) > 0); x }
last <- function(x) present(x)[length(x)]
row_of <- function(...) t(unname(c(...)))
htest <- function(test) row_of(test$statistic, test$p.value)
by_term <- function(table) `rownames<-`(as.matrix(table[-1]), table$term)
from_fitted <- function(table) table[match(".fitted", names(table)):ncol(table)]
hypothesis <- function(m, text, ...) linearHypothesis(m, text, singular.ok = TRUE, ...)
without <- function(m, term) eval.parent(bquote(update(m, .(as.formula(paste(". ~ . -", term))))))

tukey <- function(m, factor, ...) {
  needs(!is.na(factor))
  present(TukeyHSD(aov(m), factor, ...)[[1]])
}

print_with <- function(x, ...) {
  old <- options(...)
  on.exit(options(old))
  print(x)
}

# For questions whose cost in R, or whose text, grows quickly.
small <- function(m, rows = Inf) {
  needs(m$rank <= 15 && length(m$residuals) <= rows)
  m
}

compared <- function(...) {
  rows <- lapply(list(...), function(m) names(m$residuals))
  if (length(unique(lengths(rows))) == 1 && length(unique(rows)) > 1) leave_out("better than R: different rows")
  anova(...)
}

# A new row is estimable when its aliased columns are the same combination of the others as in the fit.
estimable <- function(m, new) {
  aliased <- is.na(as.matrix(m$coefficients)[, 1])
  if (!any(aliased)) return(new)
  terms <- delete.response(terms(m))
  x <- model.matrix(terms, model.frame(terms, new, na.action = na.pass, xlev = m$xlevels), m$contrasts)
  old <- model.matrix(m)[if (is.null(m$weights)) TRUE else m$weights > 0, , drop = FALSE]
  combination <- qr.coef(qr(old[, !aliased, drop = FALSE], tol = 0), old[, aliased, drop = FALSE])
  gap <- abs(x[, aliased, drop = FALSE] - x[, !aliased, drop = FALSE] %*% combination)
  if (any(t(gap) > 1e-9 * apply(abs(old[, aliased, drop = FALSE]), 2, max), na.rm = TRUE)) {
    leave_out("better than R: a prediction that cannot be estimated")
  }
  new
}

sums_of_squares <- function(m) {
  table <- as.matrix(anova(m))[, 1:2, drop = FALSE]
  needs(nrow(table) > 1)
  parts <- rbind(Regression = colSums(table[-nrow(table), , drop = FALSE]), Residuals = table[nrow(table), ])
  parts <- rbind(parts, Total = colSums(parts))
  cbind(parts, `Mean Sq` = parts[, 2] / parts[, 1])
}

adjusted_first_term <- function(m) {
  x <- model.matrix(m)
  own <- attr(x, "assign") == 1
  needs(any(own) && !all(own) && m$rank == ncol(x) && all(m$weights > 0) && !inherits(m$na.action, "exclude"))
  y <- model.response(model.frame(m)) - if (is.null(m$offset)) 0 else m$offset
  weights <- if (is.null(m$weights)) rep(1, nrow(x)) else m$weights
  unname(lm.wfit(x[, !own, drop = FALSE], cbind(x[, own], y), weights)$residuals)
}

# ---- The model as it was fitted, for the tests that would ignore its weights, offset or aliased columns ----

weights_of <- function(m) if (is.null(m$weights)) rep(1, NROW(m$residuals)) else m$weights
offset_of <- function(m) if (is.null(m$offset)) 0 else m$offset
rooted <- function(m, x) (as.matrix(x) * sqrt(weights_of(m)))[weights_of(m) > 0, , drop = FALSE]

# An ordinary model with the same estimates and weighted residuals.
whitened <- function(m) {
  needs(m$rank > 0)
  x <- rooted(m, model.matrix(m)[, !is.na(coef(m)), drop = FALSE])
  y <- rooted(m, model.response(model.frame(m)) - offset_of(m))[, 1]
  lm(y ~ 0 + x, tol = m$qr$tol)
}

reset_by_anova <- function(m, power) {
  plain <- whitened(m)
  fitted <- drop(model.matrix(m)[, !is.na(coef(m)), drop = FALSE] %*% coef(plain))
  centred <- fitted - attr(terms(m), "intercept") * mean(fitted)
  needs(max(abs(centred)) > 1e-10 * max(abs(fitted)))
  powers <- rooted(m, outer(centred, power, `^`))
  x <- plain$model$x
  y <- plain$model$y
  test <- anova(lm(y ~ 0 + x), lm(y ~ 0 + x + powers))[2, ]
  needs(test$Df > 0)
  test[c("F", "Pr(>F)", "Df")]
}

bp_by_regression <- function(m) {
  # With neither, bptest itself is right, and gives the variance no intercept.
  needs(attr(terms(m), "intercept") || !is.null(m$weights))
  squares <- residuals(whitened(m))^2
  auxiliary <- lm(squares ~ model.matrix(m)[weights_of(m) > 0, ], tol = m$qr$tol)
  needs(auxiliary$rank > 1)
  statistic <- length(squares) * summary(auxiliary)$r.squared
  row_of(statistic, pchisq(statistic, auxiliary$rank - 1, lower.tail = FALSE))
}

# ---- Questions that note what departures.py needs to know ----

reset <- function(m, power = 2:3) {
  added <- tryCatch(reset_by_anova(m, power)$Df, error = function(e) 0)
  if (added < length(power)) note("idle powers")
  if (m$df.residual <= length(power)) note("no freedom left")
  resettest(m, power = power)
}

# `cluster` is a formula.
own_coefficient <- function(m, cluster) {
  x <- model.matrix(m) * sqrt(weights_of(m))
  groups <- expand.model.frame(m, cluster, na.expand = FALSE)[[all.vars(cluster)]]
  if (any(vapply(unique(groups), function(g) qr(x[groups != g, , drop = FALSE])$rank < m$rank, NA))) {
    note("a cluster's own coefficient")
  }
  cluster
}

measures <- function(m) {
  found <- influence.measures(m)
  if (any(abs(found$infmat) < 1e-11, na.rm = TRUE)) note("a measure of zero")
  found
}

# R's add1 finds the model's own terms among those of the largest model by their labels.
invisible(suppressMessages(trace(
  "add1.lm", exit = quote(if (exists("oTerms", inherits = FALSE) && !all(oTerms %in% Terms)) note("a turned label")),
  where = asNamespace("stats"), print = FALSE
)))
