"""Where `regress` departs from R on purpose, as the docs list it, and where both show rounding noise.

A rule is tried only on an answer that differs, and never excuses a crash. Each use is counted under its name.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from tests.judge import evidence as ev


class Rule(NamedTuple):
    name: str
    questions: str  # a pattern for their whole names
    holds: Callable[[ev.Difference], object] = ev.answered
    signs: tuple = ()  # all must be among the difference's


SUMMARY = "summary(_digits_.|_correlation|_narrow|_wide)?|update_(add|arguments)"
UPDATES = "update_.*|anova_(null|smaller|three)|add1.*|step.*"
INFLUENCE = "hatvalues|rstandard.*|rstudent|cooks_distance|dffits|dfbetas?|covratio|influence_measures.*|augment"
DELETION = "rstudent|dffits|dfbetas|covratio|influence_measures.*|augment"
SANDWICH = "vcov_(hc.?.?|cl.*)|newey_west.*|.*_robust"
LMTEST = "bptest(_classic)?|bgtest(_f)?|resettest(_square)?|dwtest(_two_sided|_text)?"
NO_FREEDOM = "no degrees of freedom left"

RULES = [
    # docs/differences.md
    Rule("a logical response in an interaction", ".*", ev.logical_response_in_a_term),
    Rule("cut and labels keep the fit's levels", "predict.*", ev.cuts_afresh),
    Rule("no coefficients: R answers for the fit's rows", "predict_(se|conf.*|pred.*)", lambda f: not f.names["coefs"]),
    Rule("no coefficients: R has one column for all responses", "fitted", ev.several_with_no_coefficients),
    Rule("R predicts an excluded value as the level NA", "predict.*", ev.excluded_value_and_missing_level),
    Rule("no terms: R answers for the fit's rows", "predict_terms", lambda f: not f.names["term_labels"]),
    Rule("no standard error where the offset is missing", "predict_se", ev.but_for_missing_predictions, ("offset",)),
    Rule("update loses the brackets of (x > 3)", UPDATES, ev.written(r"(?<![\w.])\((`[^`]+`|[\w.]+) > [^()]+\)(?!\))")),
    Rule("R does not match a variable that holds NA", f"{UPDATES}|drop1.*", ev.written(r"\bNA\b")),
    Rule("add1 loses a term whose label turns round", "add1.*|step_(both|forward)", signs=("a turned label",)),
    Rule("add1 loses a term whose label turns round", "step_.*", ev.refused("complete rows"), ("a turned label",)),
    Rule("add1 with missing rows", "add1_(f|pairs)", signs=("fewer rows",)),
    Rule("add1 with missing rows", "add1_(f|pairs)", ev.regains_rows),
    Rule("step forgets the contrasts of a dropped factor", "step_both", ev.incomplete_contrasts),
    Rule("the fit's own tol", "add1.*|step.*|drop1.*", ev.given("tol")),
    Rule(
        "R drops the offset with the last column",
        "add1.*|drop1.*|step.*",
        ev.drops_the_last_term,
        ("offset", "no intercept"),
    ),
    Rule("R loses the label of an excluded row", ".*", ev.but_for_lost_labels),
    Rule("R misplaces excluded rows among weights of zero", INFLUENCE, ev.excludes_rows, ("zero weights",)),
    Rule("R prints the attributes of scale(y)", SUMMARY, ev.but_for_attributes),
    Rule("R abbreviates wide letters erratically", "influence_measures.*", ev.but_for_abbreviations),
    Rule("no coefficients: R deletes no row from sigma", DELETION, lambda f: not f.names["coefs"]),
    Rule("sandwich takes tiny scores for 0", "vcov_hc.*|.*_robust", ev.tiny_scores),
    Rule("R's studentised range is rough", "tukey.*", ev.but_for_infinite_freedom),
    Rule("car's refit loses rows", "anova_2", ev.loses_rows, ("aliased",)),
    Rule("car miscounts degrees of freedom", "anova_2", ev.miscounts_a_rank),
    Rule("lmtest ignores a matrix of contrasts", LMTEST, ev.contrast_matrix),
    Rule(NO_FREEDOM, f"coeftest.*|{SANDWICH}|{DELETION}", signs=("0 df",)),
    Rule(NO_FREEDOM, DELETION, signs=("1 df",)),
    Rule(NO_FREEDOM, ".*", ev.refused("no residual degrees|fits every row"), ("0 df",)),
    Rule(NO_FREEDOM, "dwtest.*", ev.refused("1 residual degree"), ("1 df",)),
    Rule(NO_FREEDOM, "(bg|reset)test.*", ev.refused("too few rows"), ("3 df or fewer",)),
    # docs/robust.md
    Rule("sandwich counts rows of weight zero", SANDWICH, signs=("zero weights",)),
    Rule("a cluster has a coefficient to itself", "vcov_cl_hc[23]", signs=("a cluster's own coefficient",)),
    Rule("a single cluster", "vcov_cl.*", ev.refused("in one cluster")),
    Rule("car garbles a name", "hypothesis.*", ev.but_for_garbled_names),
    Rule("R's refit loses arguments", "anova_2", ev.loses_arguments, ("aliased",)),
    Rule("R's refit loses arguments", "tukey.*", ev.loses_arguments),
    Rule("R's studentised range is rough", "tukey.*", ev.but_for_last_digits, ("3 df or fewer",)),
    # docs/checking.md. The questions that end in "as_fitted" still compare the first four.
    Rule("lmtest and weights", LMTEST, ev.answered_or_untestable, ("weights",)),
    Rule("lmtest ignores the offset", LMTEST, ev.answered_or_untestable, ("offset",)),
    Rule("lmtest counts aliased columns", LMTEST, ev.answered_or_untestable, ("aliased",)),
    Rule(
        "resettest counts powers that add nothing", "resettest(_square)?", ev.answered_or_untestable, ("idle powers",)
    ),
    Rule("R's exact Durbin-Watson p-value is off", "dwtest.*", ev.imhof_sides_with_us),
    Rule(".sigma of a row of weight zero", "augment", ev.but_for_sigmas_of_zero, ("zero weights",)),
    # Rounding noise
    Rule("noise: a number that is 0", "dfbetas?|dffits|influence_measures|vcov_.*|newey_west.*", ev.but_for_zeros),
    Rule("noise: a printed measure that is 0", "influence_measures_text", signs=("a measure of zero",)),
    Rule("noise: a printed number that is 0", ".*", lambda f: "text" in f.theirs and ev.but_for_printed_zeros(f)),
    Rule("noise: a robust variance that is 0", ".*_robust", ev.robust_variance_of_zero),
    Rule("noise: an exact fit without one row", DELETION, ev.exact_without_a_row),
    Rule("noise: 0/0 at a leverage of 1", "vcov_hc([245]|4m)?", ev.undefined, ("leverage 1",)),
    Rule("noise: a leverage next to 1", f"{INFLUENCE}|vcov_hc.*", ev.but_for_cancelled_digits),
    Rule("noise: a half in the last digit", "print|influence_measures_text", ev.but_for_halves),
    Rule("noise: a test of an exact fit", ".*test.*", ev.refused("fits every row"), ("exact fit",)),
    Rule("noise: a tie in step", "step(_both|_forward)?", ev.but_for_the_order_of_ties),
]


def refusal_excused(case, message):
    """The rule, if there is one, by which we fit a model that R refuses with this message."""
    if "2 or more levels" in message and ". - " in case.formula:
        return "a factor of one level that the formula takes out again"
    return None


def departure(found):
    """The name of the first rule that covers this difference, if any does."""
    for rule in RULES:
        if re.fullmatch(rule.questions, found.question) and found.signs.issuperset(rule.signs) and rule.holds(found):
            return rule.name
    return None
