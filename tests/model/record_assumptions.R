# Records R's answers for test_assumptions.py, test_tidy.py and test_influence_measures.py. From the repository root:
#   Rscript tests/model/record_assumptions.R > tests/model/assumptions.json
suppressMessages({ library(lmtest); library(broom) })
options(width = 80)
d <- read.csv("data/mtcars.csv", row.names = "model")
air <- read.csv("data/airquality.csv")
rownames(air) <- seq_len(nrow(air)) - 1
printed <- function(x) paste(capture.output(print(x)), collapse = "\n")
figures <- function(test) list(text = printed(test), values = unname(c(test$statistic, test$p.value)))
columns <- function(table) as.list(table[names(table) != ".rownames"])

tests <- function(m, data) lapply(list(
  bptest = bptest(m), bptest_classic = bptest(m, studentize = FALSE),
  dwtest = dwtest(m), dwtest_less = dwtest(m, alternative = "less", exact = FALSE),
  dwtest_two_sided = dwtest(m, alternative = "two.sided"),
  bgtest = bgtest(m), bgtest_f = bgtest(m, order = 3, type = "F"),
  resettest = resettest(m), resettest_gap = resettest(m, power = c(2, 4)),
  resettest_regressor = resettest(m, type = "regressor"), resettest_princomp = resettest(m, type = "princomp"),
  shapiro_test = shapiro.test(residuals(m))
), figures)

# lmtest ignores or refuses weights, so it gets the ordinary model that the weighted one amounts to.
weighted <- lm(mpg ~ wt + hp, d, weights = 1 / disp)
root <- sqrt(1 / d$disp)
x <- model.matrix(weighted) * root
ordinary <- lm(I(mpg * root) ~ 0 + x, d)
added <- anova(weighted, update(weighted, . ~ . + I(fitted(weighted)^2) + I(fitted(weighted)^3)))

rich <- lm(log(mpg) ~ wt + I(2 * wt) + factor(cyl) + offset(qsec / 20), d, weights = 1 / disp)
padded <- lm(Ozone ~ Wind, air[1:8, ], na.action = na.exclude)
padded$call$data <- quote(air)
measures <- influence.measures(lm(mpg ~ poly(hp, 2) * wt + factor(am), d))
short <- c("elephant", "poly(hp, 2)1", "poly(hp, 2)2", "gnew york city", "a b c d e f", "AbCdEfGh", "idea area",
           "I(Petal.Length^2)", "Statistics", "Statistician", "gÉléphantè", "año.L", "ageΑθήνα", "elephant")

cat(jsonlite::toJSON(list(
  tests = list(
    "mpg ~ wt + hp" = tests(lm(mpg ~ wt + hp, d)),
    "log(mpg) ~ 0 + wt + qsec" = tests(lm(log(mpg) ~ 0 + wt + qsec, d)),
    "mpg ~ log(hp) + factor(cyl) + wt:qsec" = tests(lm(mpg ~ log(hp) + factor(cyl) + wt:qsec, d)),
    "Ozone ~ Wind + Temp" = tests(lm(Ozone ~ Wind + Temp, air))
  ),
  varformula = figures(bptest(lm(mpg ~ wt, d[d$hp > 90, ]), ~ qsec + factor(gear), data = d[d$hp > 90, ]))$values,
  weighted = list(
    bptest = figures(bptest(ordinary, ~ wt + hp, data = d))$values, dwtest = figures(dwtest(ordinary))$values,
    bgtest = figures(bgtest(ordinary))$values, resettest = c(added$F[2], added$`Pr(>F)`[2]),
    shapiro_test = figures(shapiro.test(weighted.residuals(weighted)))$values
  ),
  shapiro = lapply(3:13, function(n) figures(shapiro.test(d$qsec[1:n]))$values),
  tidy = columns(tidy(rich, conf.int = TRUE, conf.level = 0.9)),
  glance = columns(glance(rich)),
  augment = columns(augment(rich, se_fit = TRUE, interval = "confidence")),
  augment_new = columns(augment(lm(Ozone ~ Wind, air), newdata = head(air), se_fit = TRUE, interval = "prediction")),
  augment_padded = columns(augment(padded, data = air[1:8, c("Ozone", "Wind")])),
  measures = list(text = printed(measures), names = colnames(measures$infmat), values = unname(measures$infmat),
                  flags = unname(measures$is.inf)),
  measures_padded = printed(influence.measures(padded)),
  abbreviations = list(long = short, short = unname(suppressWarnings(abbreviate(short))))
), digits = I(13), auto_unbox = TRUE, na = "null"), "\n")
