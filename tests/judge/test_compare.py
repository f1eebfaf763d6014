"""The judge itself: it must pass a right answer and catch each kind of wrong one."""

import numpy as np
import pandas as pd
import pytest

from regress import fit
from tests.judge.cases import generate
from tests.judge.corners import corner
from tests.judge.departures import departure
from tests.judge.evidence import Difference
from tests.judge.faults import numbers_fault, text_fault
from tests.judge.questions import QUESTIONS

RIGHT = pd.DataFrame({"a": [100.0, 0.0, np.nan], "b": [1e-20, np.inf, 2e-20]}, index=[1, 2, 3])
ANSWER = {
    "shape": [3, 2],
    "at_rows": [0, 1, 2],
    "at_columns": [0, 1],
    "rows": ["1", "2", "3"],
    "columns": ["a", "b"],
    "largest": [100, 2e-20],
    "values": RIGHT.to_numpy().ravel().tolist(),
}


def test_rounding_error_is_no_fault():
    assert not numbers_fault(RIGHT * (1 + 1e-7) + [1e-8, 0], ANSWER, QUESTIONS["vcov"])


@pytest.mark.parametrize(
    "wrong",
    [
        RIGHT * [1, 1.00001],
        RIGHT.replace(0, 1e-6),
        RIGHT.fillna(0),
        RIGHT.replace(np.inf, np.nan),
        RIGHT.iloc[:2],
        RIGHT.reset_index(drop=True),
        RIGHT.rename(columns=str.upper),
        RIGHT.to_numpy(),
    ],
)
def test_a_wrong_number_shape_or_label_is_a_fault(wrong):
    assert numbers_fault(wrong, ANSWER, QUESTIONS["vcov"])


def test_text_is_compared_to_the_byte():
    assert not text_fault("a \n", "a \n")
    assert text_fault("a\n", "a \n")
    assert text_fault("a \n\n", "a \n")


def test_a_seed_and_an_index_fix_a_case():
    assert generate(3, 7) == generate(3, 7) != generate(3, 8)


def rule_for(question, ours, theirs, *signs):
    model = fit("y ~ x", {"x": [1, 2, 3, 4, 5, 6], "y": [1, 3, 2, 5, 4, 7]})
    names = {"m": model, "coefs": ["(Intercept)", "x"], "term_labels": ["x"]}
    return departure(Difference(corner("cars", "dist ~ speed"), question, names, set(signs), theirs, ours, ""))


def test_a_rule_needs_its_question_and_its_sign():
    assert rule_for("bptest", "BP = 1\n", {"text": "BP = 2\n"}, "weights") == "lmtest and weights"
    assert not rule_for("bptest", "BP = 1\n", {"text": "BP = 2\n"})
    assert not rule_for("anova", "F = 1\n", {"text": "F = 2\n"}, "weights")


def test_noise_excuses_nothing_beside_it():
    theirs = {"text": "2.156 1e-16\nF 3.5\n"}
    assert rule_for("summary", "2.156 2e-24\nF 3.5\n", theirs) == "noise: a printed number that is 0"
    assert not rule_for("summary", "2.156 2e-24\nF 3.6\n", theirs)
    assert not rule_for("summary", "2.156 2e-06\nF 3.5\n", theirs)
    assert rule_for("dfbetas", RIGHT * [1, 3], ANSWER) == "noise: a number that is 0"
    assert not rule_for("dfbetas", RIGHT * [1.001, 3], ANSWER)
