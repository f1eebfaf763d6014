"""R's recorded answers. `python -m tests.judge --record` rewrites them; `-k summary` selects a group."""

from dataclasses import replace

import pytest

from tests.judge.ask import RECORDED, recorded
from tests.judge.compare import report, verdicts
from tests.judge.corners import CORNERS
from tests.judge.questions import GROUPS, QUESTIONS

PAIRS = recorded()


def by_model_and_group():
    for case, reply in PAIRS:
        for group in GROUPS if "answers" in reply else ["summary"]:
            if names := [name for name in case.questions if QUESTIONS[name].group == group]:
                yield pytest.param(replace(case, questions=names), reply, id=f"{group}-{case.name}")


@pytest.mark.parametrize(("case", "reply"), list(by_model_and_group()))
def test_agrees_with_r(case, reply):
    faults = [report(case, verdict) for verdict in verdicts(case, reply) if verdict.outcome == "differed"]
    assert not faults, "\n\n".join(faults)


def test_the_recording_holds_every_corner():
    kept = {case.name: case for case, _ in PAIRS}
    assert [case.name for case in CORNERS if kept.get(case.name) != case] == [], "run python -m tests.judge --record"


def test_every_question_has_a_recorded_answer():
    answers = [item for _, reply in PAIRS for item in reply.get("answers", {}).items()]
    assert {name for name, answer in answers if "text" in answer or "values" in answer} == set(QUESTIONS)


def test_the_recording_is_small():
    assert RECORDED.stat().st_size < 600_000
