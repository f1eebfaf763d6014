"""Put a case's questions to `regress`, and hold its answers against R's."""

import contextlib
import io
import re
import traceback
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

import regress
from tests.judge.departures import departure, refusal_excused
from tests.judge.evidence import Difference
from tests.judge.faults import numbers_fault, text_fault
from tests.judge.grammar import ENVIRONMENT
from tests.judge.questions import QUESTIONS
from tests.judge.tables import to_frame

# Where a method of R's fails we may answer or refuse, except for these causes, which we must refuse too.
MUST_REFUSE = re.compile("has new level|not all fitted to the same size")


class Verdict(NamedTuple):
    question: str  # "fit" stands for the call itself
    outcome: str  # "agreed", "differed" or "left out"
    detail: str = ""


def verdicts(case, reply):
    """A verdict on each of the case's questions, or one on the fit if it got no further."""
    table = to_frame(case.table)
    data = table.iloc[: case.rows]
    model, error = _attempt(lambda: fit_case(case, data))
    if "refused" in reply:
        if not error and (rule := refusal_excused(case, reply["refused"])):
            return [Verdict("fit", "left out", f"rule: {rule}")]
        return [_refusal("fit", reply["refused"], error)]
    if "answers" not in reply:
        return [_unjudged("fit", reply.get("left_out") or f"R has no answer: {reply['failed']}", error)]
    if error:
        return [Verdict("fit", "differed", _describe(error))]
    names = {"m": model, "data": data, "new": table.iloc[case.new], "htest": htest, "printed": printed}
    return [_verdict(name, case, reply, names | reply["facts"]) for name in case.questions]


def fit_case(case, data):
    arguments = dict(case.arguments)
    if "contrasts" in arguments:
        codings = arguments["contrasts"].items()
        arguments["contrasts"] = {name: each if isinstance(each, str) else np.array(each) for name, each in codings}
    return regress.fit(case.formula, data, data_name=case.data_name, env=ENVIRONMENT, **arguments)


def htest(test):
    return [[test.statistic, test.p_value]]


def printed(action):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        action()
    return output.getvalue().removesuffix("\n")


def _verdict(name, case, reply, names):
    answer = reply["answers"][name]
    if "left_out" in answer:
        return Verdict(name, "left out", answer["left_out"])
    question = QUESTIONS[name]

    def ask():
        value = eval(case.fill(question.python), names)
        return f"{value}\n" if question.text else value

    value, error = _attempt(ask)
    verdict = _compared(name, value, error, answer)
    if verdict.outcome == "differed" and isinstance(error, regress.RegressError | None):
        signs = {*reply["traits"], *answer.get("notes", ())}
        found = Difference(case, name, names, signs, answer, value, str(error or ""))
        rule, trouble = _attempt(lambda: departure(found))
        if rule:
            return Verdict(name, "left out", f"rule: {rule}")
        if trouble:
            return verdict._replace(detail=f"{verdict.detail}\nand a rule failed: {trouble!r}")
    return verdict


def _compared(name, value, error, answer):
    question = QUESTIONS[name]
    if "failed" in answer:
        if MUST_REFUSE.search(answer["failed"]):
            return _refusal(name, answer["failed"], error)
        return _unjudged(name, "R has no answer", error)
    if not error:
        fault, error = _attempt(
            lambda: text_fault(value, answer["text"]) if question.text else numbers_fault(value, answer, question)
        )
    if error or fault:
        return Verdict(name, "differed", _describe(error) if error else fault)
    return Verdict(name, "agreed")


def _attempt(action):
    """(value, None) or (None, exception). Our own warnings are allowed; numpy's must not reach a user."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        warnings.simplefilter("error", RuntimeWarning)
        try:
            return action(), None
        except Exception as error:
            return None, error


def _refusal(name, message, error):
    if isinstance(error, regress.RegressError):
        return Verdict(name, "agreed")
    return Verdict(name, "differed", f"{_describe(error) if error else 'no RegressError'}\nR refuses: {message}")


def _unjudged(name, reason, error):
    """With nothing to compare, only a crash is a fault."""
    if error and not isinstance(error, regress.RegressError):
        return Verdict(name, "differed", f"{_describe(error)}\n({reason})")
    return Verdict(name, "left out", reason)


def _describe(error):
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if Path(regress.__file__).parent in Path(frame.filename).parents]
    place = f" at {Path(ours[-1].filename).name}:{ours[-1].lineno}" if ours else ""
    return f"{type(error).__name__}{place}: {error}"


def report(case, verdict, most_lines=None):
    """A difference, with the calls that show it."""
    lines = verdict.detail.split("\n")
    question = QUESTIONS.get(verdict.question)
    asked = [f"{case.fill(question.python)}    # R: {case.fill(question.r)}"] if question else []
    cut = ["..."] if most_lines and len(lines) > most_lines else []
    return "\n".join([f"{case.r_call()}    # {case.rows} rows", *asked, *lines[:most_lines], *cut])
