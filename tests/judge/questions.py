"""Every question: its name, how its answer is compared, the Python expression and the R expression.

Both sides know `m`, `data`, `new` (rows to predict), `coefs` (the names of the estimable coefficients),
`term_labels` and `factors` (the terms that are one factor). <x> and <z> are spare numeric columns, and <g> and <h>
spare grouping columns. The other helpers are in compare.py and helpers.R.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Question:
    python: str
    r: str
    text: bool  # compared as printed bytes, else as labelled numbers
    tolerance: float = 1e-6  # relative
    floor: float = 0.0  # absolute
    group: str = ""


def text(python, r):
    return Question(python, r, True)


def numbers(python, r, **limits):
    return Question(python, r, False, **limits)


# R finds the studentised range by a short numerical rule, good to about this. Its rule for the Durbin-Watson
# distribution is far worse unless it is given more iterations.
ROUGH = {"tolerance": 1e-4}
ROUGH_P = {"tolerance": 1e-4, "floor": 1e-6}

SUMMARY = {
    "summary": text("m.summary()", "summary(m)"),
    "print": text("m", "m"),
    "coefficients": numbers("m.coefficients", "coef(m)"),
    "residuals": numbers("m.residuals", "residuals(m)"),
    "fitted": numbers("m.fitted_values", "fitted(m)"),
    "sizes": numbers("[m.nobs, m.rank, m.df_residual]", "c(nobs(m), m$rank, m$df.residual)"),
    "model_matrix": numbers("m.model_matrix()", "model.matrix(m)"),
    "summary_table": numbers("m.summary().coefficients", "coef(summary(m))"),
    "summary_fit": numbers(
        "[[(s := m.summary()).r_squared, s.adj_r_squared, s.sigma, m.sigma]]",
        "with(summary(m), row_of(r.squared, adj.r.squared, sigma, sigma))",
    ),
    "summary_f": numbers("[list(m.summary().fstatistic)]", "row_of(present(summary(m)$fstatistic))"),
    "summary_digits_3": text(
        "m.summary(digits=3, signif_stars=False)", "print(summary(m), digits = 3, signif.stars = FALSE)"
    ),
    "summary_digits_6": text("m.summary(digits=6)", "print(summary(m), digits = 6)"),
    "summary_correlation": text("m.summary(correlation=True)", "summary(m, correlation = TRUE)"),
    "summary_narrow": text("m.summary(width=45)", "print_with(summary(m), width = 45)"),
    "summary_wide": text(
        "m.summary(width=120, fancy_quotes=True)", "print_with(summary(m), width = 120, useFancyQuotes = TRUE)"
    ),
    "one_response": numbers("next(iter(m.values())).summary().coefficients", "coef(summary(m)[[1]])"),
}

METHODS = {
    "vcov": numbers("m.vcov()", "vcov(m)"),
    "confint": numbers("m.confint()", "confint(m)"),
    "confint_level": numbers("m.confint(level=0.995)", "confint(m, level = 0.995)"),
    "likelihood": numbers(
        "[[m.aic(), m.bic(), m.loglik(), m.deviance()]]", "row_of(AIC(m), BIC(m), logLik(m), deviance(m))"
    ),
    "anova": text("m.anova()", "anova(m)"),
    "anova_frame": numbers("m.anova().to_frame()", "anova(m)"),
    "anova_null": text("m.update('. ~ 1').anova(m)", "compared(update(m, . ~ 1), m)"),
    "anova_smaller": text(
        "m.anova(m.update('. ~ . - ' + term_labels[-1]))", "compared(m, without(m, last(term_labels)))"
    ),
    "anova_three": text(
        "m.anova(m.update('. ~ . + <x>'), m.update('. ~ . + <x> + <g>'))",
        "compared(m, update(m, . ~ . + <x>), update(m, . ~ . + <x> + <g>))",
    ),
    "sums_of_squares": numbers("m.sums_of_squares()", "sums_of_squares(m)"),
    "predict_fitted": numbers("m.predict()", "predict(m)"),
    "predict_fitted_interval": numbers("m.predict(interval='confidence')", "predict(m, interval = 'confidence')"),
    "predict": numbers("m.predict(new)", "predict(m, estimable(m, new))"),
    "predict_one_row": numbers("m.predict(new.iloc[:1])", "predict(m, estimable(m, new[1, ]))"),
    "predict_confidence": numbers(
        "m.predict(new, interval='confidence')", "predict(m, estimable(m, new), interval = 'confidence')"
    ),
    "predict_prediction": numbers(
        "m.predict(new, interval='prediction', level=0.8)",
        "predict(m, estimable(m, new), interval = 'prediction', level = 0.8)",
    ),
    "predict_se": numbers(
        "m.predict(new, se_fit=True)['se.fit']", "predict(m, estimable(m, new), se.fit = TRUE)$se.fit"
    ),
    "predict_terms": numbers("m.predict(new, type='terms')", "predict(m, estimable(m, new), type = 'terms')"),
    "predict_fitted_terms": numbers("m.predict(type='terms')", "predict(m, type = 'terms')"),
    "update_add": text(
        "m.update('. ~ . + log(abs(<x>)) + <z>').summary()", "summary(update(m, . ~ . + log(abs(<x>)) + <z>))"
    ),
    "update_drop": text("m.update('. ~ . - ' + term_labels[-1])", "without(m, last(term_labels))"),
    "update_cross": text("m.update('~ . * <x> - 1')", "update(m, ~ . * <x> - 1)"),
    "update_response": text("m.update('abs(.) ~ .')", "update(m, abs(.) ~ .)"),
    "update_arguments": text(
        "m.update(subset='-2', weights='<h>').summary()", "summary(update(m, subset = -2, weights = <h>))"
    ),
    "drop1": text("m.drop1()", "drop1(m)"),
    "drop1_f": text("m.drop1(test='F')", "drop1(m, test = 'F')"),
    "drop1_chisq": text("m.drop1(test='Chisq', k=3)", "drop1(m, test = 'Chisq', k = 3)"),
    "drop1_scope": text("m.drop1('~ .', test='F')", "drop1(m, ~ ., test = 'F')"),
    "add1": text("m.add1('~ . + <x> + <g> + I(<x>^2)')", "add1(m, ~ . + <x> + <g> + I(<x>^2))"),
    "add1_f": text("m.add1('~ . * <x> + <z>', test='F')", "add1(m, ~ . * <x> + <z>, test = 'F')"),
    "add1_pairs": text("m.add1('~ .^2', test='Chisq')", "add1(small(m), ~ .^2, test = 'Chisq')"),
    "step": text("printed(m.step)", "invisible(step(m))"),
    "step_result": text("m.step(trace=False, k=4)", "step(m, trace = 0, k = 4)"),
    "step_both": text(
        "printed(lambda: m.step(scope='~ . + <x> * <h>'))", "invisible(step(small(m), scope = ~ . + <x> * <h>))"
    ),
    "step_forward": text(
        "printed(lambda: m.step(scope='~ . + <x> + <z> + <g>', direction='forward', k=0.5))",
        "invisible(step(m, scope = ~ . + <x> + <z> + <g>, direction = 'forward', k = 0.5))",
    ),
    "hatvalues": numbers("m.hatvalues()", "hatvalues(m)"),
    "rstandard": numbers("m.rstandard()", "rstandard(m)"),
    "rstandard_predictive": numbers("m.rstandard(type='predictive')", "rstandard(m, type = 'predictive')"),
    "rstandard_response": numbers("m.rstandard(type='response')", "rstandard(m, sd = 1)"),
    "rstudent": numbers("m.rstudent()", "rstudent(m)"),
    "cooks_distance": numbers("m.cooks_distance()", "cooks.distance(m)"),
    "dffits": numbers("m.dffits()", "dffits(m)"),
    "dfbeta": numbers("m.dfbeta()", "dfbeta(m)"),
    "dfbetas": numbers("m.dfbetas()", "dfbetas(m)"),
    "covratio": numbers("m.covratio()", "covratio(m)"),
    "influence_measures": numbers("m.influence_measures().to_frame()", "influence.measures(m)$infmat"),
    "influence_measures_text": text("m.influence_measures()", "measures(small(m, rows = 60))"),
    "partial_residuals": numbers("m.partial_residuals()", "residuals(m, type = 'partial')"),
    "adjusted": numbers("m.adjusted(term_labels[0]).to_numpy()", "adjusted_first_term(m)"),
}

COMPANIONS = {
    "vcov_hc": numbers("m.vcov_hc()", "vcovHC(m)"),
    **{
        f"vcov_{kind.lower()}": numbers(f"m.vcov_hc('{kind}')", f"vcovHC(m, '{kind}')")
        for kind in ("HC0", "HC1", "HC2", "HC4", "HC4m", "HC5")
    },
    "vcov_cl": numbers("m.vcov_cl('<g>')", "vcovCL(m, ~ <g>)"),
    "vcov_cl_array": numbers("m.vcov_cl(data['<g>'].to_numpy(), type='HC0')", "vcovCL(m, ~ <g>, type = 'HC0')"),
    "vcov_cl_hc2": numbers(
        "m.vcov_cl('<g>', type='HC2')", "vcovCL(small(m, rows = 200), own_coefficient(m, ~ <g>), type = 'HC2')"
    ),
    "vcov_cl_hc3": numbers(
        "m.vcov_cl('<g>', type='HC3')", "vcovCL(small(m, rows = 200), own_coefficient(m, ~ <g>), type = 'HC3')"
    ),
    "vcov_cl_two_way": numbers("m.vcov_cl(['<g>', '<h>'])", "vcovCL(m, ~ <g> + <h>)"),
    "newey_west": numbers("m.newey_west()", "NeweyWest(m)"),
    "newey_west_plain": numbers("m.newey_west(prewhite=False)", "NeweyWest(m, prewhite = FALSE)"),
    "newey_west_lag": numbers(
        "m.newey_west(lag=3, prewhite=False, adjust=True)", "NeweyWest(m, lag = 3, prewhite = FALSE, adjust = TRUE)"
    ),
    "coeftest": text("m.coeftest()", "coeftest(m)"),
    "coeftest_robust": text("m.coeftest(vcov=m.vcov_hc('HC1'))", "coeftest(m, vcov = vcovHC(m, 'HC1'))"),
    "summary_robust": numbers("m.summary(vcov='HC3').coefficients", "coeftest(m, vcov = vcovHC(m))"),
    "confint_robust": numbers("m.confint(level=0.9, vcov='HC0')", "coefci(m, level = 0.9, vcov = vcovHC(m, 'HC0'))"),
    "hypothesis": text("m.linear_hypothesis(coefs[-1] + ' = 0')", "hypothesis(m, paste(last(coefs), '= 0'))"),
    "hypothesis_sum": text(
        "m.linear_hypothesis(f'{coefs[0]} + 1 = 2 * {coefs[-1]}')",
        "hypothesis(m, paste(coefs[1], '+ 1 = 2 *', last(coefs)))",
    ),
    "hypothesis_robust": text(
        "m.linear_hypothesis([coefs[0] + ' = -0.5', coefs[-1]], vcov=m.vcov_hc('HC1'))",
        "hypothesis(m, c(paste(coefs[1], '= -0.5'), last(coefs)), vcov = vcovHC(m, 'HC1'))",
    ),
    "anova_2": text("m.anova(type=2)", "Anova(m)"),
    "anova_3": text("m.anova(type=3)", "Anova(m, type = 3)"),
    "vif": numbers("m.vif()", "vif(m)"),
    "bptest": text("m.bptest(data_name='m')", "bptest(m)"),
    "bptest_classic": numbers("htest(m.bptest(studentize=False))", "htest(bptest(m, studentize = FALSE))"),
    "dwtest": numbers("htest(m.dwtest())", "htest(dwtest(m, iterations = 500))", **ROUGH_P),
    "dwtest_two_sided": numbers(
        "htest(m.dwtest(alternative='two.sided'))",
        "htest(dwtest(m, alternative = 'two.sided', iterations = 500))",
        **ROUGH_P,
    ),
    "dwtest_text": text("m.dwtest(data_name='m')", "dwtest(m, iterations = 500)"),
    "bgtest": text("m.bgtest(data_name='m')", "bgtest(m)"),
    "bgtest_f": numbers("htest(m.bgtest(order=3, type='F'))", "htest(bgtest(m, order = 3, type = 'F'))"),
    "resettest": text("m.resettest(data_name='m')", "reset(m)"),
    "resettest_square": numbers("htest(m.resettest(power=2))", "htest(reset(m, power = 2))"),
    "shapiro_test": numbers("htest(m.shapiro_test())", "htest(shapiro.test(weighted.residuals(m)))"),
    # Where lmtest and sandwich depart from the model as it was fitted, these still hold us to an answer of R's.
    "dwtest_as_fitted": numbers("htest(m.dwtest())", "htest(dwtest(whitened(m), iterations = 500))", **ROUGH_P),
    "bgtest_as_fitted": numbers("htest(m.bgtest(order=2))", "htest(bgtest(whitened(m), order = 2))"),
    "bptest_as_fitted": numbers("htest(m.bptest())", "bp_by_regression(m)"),
    "resettest_as_fitted": numbers("htest(m.resettest())", "row_of(unlist(reset_by_anova(m, 2:3)[1:2]))"),
    "vcov_hc_as_fitted": numbers("m.vcov_hc('HC1').to_numpy()", "unname(vcovHC(whitened(m), 'HC1'))"),
    "tukey_hsd": numbers(
        "m.tukey_hsd(factors[0], conf_level=0.9).to_frame().iloc[:, :3]",
        "tukey(m, factors[1], conf.level = 0.9)[, 1:3, drop = FALSE]",
        **ROUGH,
    ),
    "tukey_hsd_p": numbers(
        "m.tukey_hsd(factors[-1]).to_frame()[['p adj']]",
        "tukey(m, last(factors))[, 4, drop = FALSE]",
        **ROUGH_P,
    ),
    "tidy": numbers("m.tidy().set_index('term')", "by_term(tidy(m))"),
    "tidy_interval": numbers(
        "m.tidy(conf_int=True, conf_level=0.9).set_index('term')", "by_term(tidy(m, conf.int = TRUE, conf.level = 0.9))"
    ),
    "glance": numbers("m.glance()", "glance(m)"),
    "augment": numbers("m.augment().loc[:, '.fitted':]", "from_fitted(augment(m))"),
}

GROUPS = {"summary": SUMMARY, "methods": METHODS, "companions": COMPANIONS}
QUESTIONS = {name: replace(each, group=group) for group, table in GROUPS.items() for name, each in table.items()}
ALWAYS = ["summary", "print", "coefficients", "residuals"]
SEVERAL_RESPONSES = [*ALWAYS, "fitted", "summary_digits_3", "one_response", "predict"]
