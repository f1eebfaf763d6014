# Rscript tests/model/record_companions.R, from the repository's root, writes companions.json.
suppressMessages({library(car); library(sandwich); library(lmtest)})
options(useFancyQuotes = FALSE, width = 80, warn = -1)
d <- read.csv("data/mtcars.csv", row.names = "model")
breaks <- read.csv("data/warpbreaks.csv")
text <- function(x) jsonlite::unbox(paste(capture.output(x), collapse = "\n"))

covariances <- function(m) c(
  sapply(c("const", "HC0", "HC1", "HC2", "HC3", "HC4", "HC4m", "HC5"), function(k) vcovHC(m, k), simplify = FALSE),
  setNames(lapply(0:3, function(k) vcovCL(m, ~carb, type = paste0("HC", k))), paste0("cluster HC", 0:3)),
  list(
    unadjusted = vcovCL(m, ~carb, type = "HC2", cadjust = FALSE), `three ways` = vcovCL(m, ~ carb + gear + vs),
    automatic = NeweyWest(m), unwhitened = NeweyWest(m, prewhite = FALSE), lag = NeweyWest(m, lag = 3, adjust = TRUE)
  )
)
m <- lm(mpg ~ wt * hp + factor(cyl) + I(qsec^2), d, weights = drat)
aliased <- lm(mpg ~ wt + I(2 * wt) + factor(cyl) * factor(gear), d)
several <- c("(Intercept) + 1 = 2 * wt:hp", "factor(cyl)6 = factor(cyl)8", "-0.5 I(qsec^2)")

writeLines(jsonlite::toJSON(digits = I(15), list(
  plain = covariances(lm(mpg ~ wt + hp, d)),
  weighted = covariances(lm(mpg ~ wt + I(2 * wt) + hp, d, weights = drat)),
  vif = vif(m),
  wald = jsonlite::unbox(waldtest(m, vcov = vcovHC(m))$F[2]),
  tukey = unname(TukeyHSD(aov(mpg ~ wt + factor(cyl), d, weights = drat), "factor(cyl)")[[1]]),
  crossed = unname(TukeyHSD(aov(breaks ~ wool * tension, breaks), "wool:tension")[[1]]),
  text = list(
    coeftest = text(coeftest(aliased)), robust = text(coeftest(aliased, vcovHC(aliased, "HC1"))),
    hypothesis = text(linearHypothesis(m, several)),
    chisq = text(linearHypothesis(m, several, vcov = vcovHC(m), test = "Chisq")),
    two = text(Anova(m)), three = text(Anova(m, type = 3)), aliased = text(Anova(aliased)),
    tukey = text(TukeyHSD(aov(breaks ~ wool + tension, breaks), "tension"))
  )
)), "tests/model/companions.json")
