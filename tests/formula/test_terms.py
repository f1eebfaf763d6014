"""Term sets and their order."""

import pytest

from regress import RegressError, RegressWarning, fit
from regress.formula.terms import parse_formula, terms_of
from tests.language.record import differences, recorded


def labels(text, columns=None):
    return terms_of(parse_formula(text), columns).labels


def test_same_as_recorded_r():
    answers = recorded()["terms"]
    assert sum(answer is not None for answer in answers.values()) > 400
    assert list(differences("terms", answers)) == []


def test_a_dot_leaves_out_what_the_response_uses():
    assert labels("log(y / n) ~ .", ["y", "a", "n", "my b"]) == ["a", "`my b`"]


def test_a_long_sum():
    names = [f"x{number}" for number in range(5000)]
    assert labels("y ~ " + " + ".join(names)) == names


def test_a_label_shows_no_types():
    assert labels("y ~ pmin(a, 2L, NA_real_)") == ["pmin(a, 2, NA)"]


def test_with_no_intercept_only_the_very_first_factor_is_promoted(mtcars):
    names = fit("mpg ~ factor(am):wt + factor(vs):wt - 1", mtcars).coefficients.index
    assert list(names) == ["factor(am)0:wt", "factor(am)1:wt", "wt:factor(vs)1"]


def test_a_label_breaks_past_500_bytes():
    (label,) = labels(f"y ~ I({'+'.join(['x*1234567'] * 70)})")
    assert [line.count("x") for line in label.split(" + \n    ")] == [36, 34]


def test_the_response_on_the_right_draws_a_warning():
    with pytest.warns(RegressWarning, match="also on the right"):
        labels("y ~ y + a")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y + x", "needs a ~"),
        ("~ x", "no response"),
        ("y ~ 2 * x", r"I\(2 \* x\)"),
        ("y ~ 'x'", "backticks"),
        ("y ~ x^0.5", r"I\(x\^k\)"),
        ("y ~ .", "no data were given"),
        ("y ~ x + (1 | g)", "mixed"),
        ("y ~ x + (1 + x || g)", "mixed"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(RegressError, match=message):
        labels(text)
