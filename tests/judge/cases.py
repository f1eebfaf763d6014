"""A case is one call of `lm`, its data, and the questions to ask about the fit."""

import json
from dataclasses import dataclass
from random import Random

from tests.judge.grammar import Writer
from tests.judge.questions import ALWAYS, QUESTIONS, SEVERAL_RESPONSES
from tests.judge.tables import Sheet, quoted

DATA_NAMES = ["d", "d", "df", "my_data", "trial.results", "measurements_from_the_second_survey"]
CONTRASTS = ["contr.sum", "contr.helmert", "contr.poly", "contr.SAS", "contr.treatment"]
INTERCEPTS = {"{}": 80, "0 + {}": 5, "{} - 1": 5, "-1 + {}": 2, "{} + 0": 2, "1 + {}": 2, "0 + {} + 1": 1, "{} - 0": 1}
SIZES = {(3, 8): 6, (9, 20): 14, (21, 99): 62, (100, 400): 15, (401, 3000): 3}
NEW_ROWS = 5


@dataclass(frozen=True)
class Case:
    name: str
    table: dict
    rows: int  # the model's data is this many rows from the top of the table
    new: list  # positions in the table of the rows to predict
    data_name: str
    formula: str
    arguments: dict  # as `fit` takes them
    spare: dict  # the columns that <x>, <z>, <g> and <h> stand for in a question
    questions: list

    def r_call(self):
        written = [f"{name.replace('_', '.')} = {_in_r(name, value)}" for name, value in self.arguments.items()]
        return f"lm({', '.join([self.formula, f'data = {self.data_name}', *written])})"

    def fill(self, expression):
        for blank, name in self.spare.items():
            expression = expression.replace(f"'<{blank}>'", repr(name)).replace(f"<{blank}>", quoted(name))
        return expression


def _in_r(name, value):
    if name == "contrasts":
        return f"list({', '.join(f'{quoted(key)} = {_contrast_in_r(coding)}' for key, coding in value.items())})"
    if name == "na_action":
        return f"na.{value}"
    return str(value).upper() if isinstance(value, bool) else str(value)


def _contrast_in_r(coding):
    if isinstance(coding, str):
        return json.dumps(coding)
    return f"matrix(c({', '.join(str(cell) for row in coding for cell in row)}), {len(coding)}, byrow = TRUE)"


def answerable(formula):
    """The names of the questions that a model of this formula takes."""
    if formula.startswith("cbind"):
        return SEVERAL_RESPONSES
    return [name for name in QUESTIONS if name != "one_response"]


def sampled(formula, random, count):
    """The questions that every model gets, and `count` of the others."""
    others = [name for name in answerable(formula) if name not in ALWAYS]
    return [*ALWAYS, *random.sample(others, min(count, len(others)))]


def generate(seed, index, rows=None, most_rows=3000, sample=8):
    """Case number `index` of a seed. It does not depend on the cases before it."""
    random = Random(f"{seed}/{index}")
    rows = rows or min(random.randint(*_weighted(random, SIZES)), most_rows)
    sheet, data_name = Sheet(random, rows + NEW_ROWS), random.choice(DATA_NAMES)
    writer = Writer(sheet, data_name, rows)
    terms = _terms(writer, rows)
    contrasts = _contrasts(sheet, terms) if random.random() < 0.12 else None
    arguments = _arguments(writer, contrasts)
    kinds = {"x": "full", "z": "real", "g": "cluster", "h": "code"}
    spare = {blank: sheet.column(kind, reuse=0)["name"] for blank, kind in kinds.items()}
    right = _weighted(random, {" + ": 8, "+": 1, " +\n  ": 1}).join(terms)
    right = _weighted(random, INTERCEPTS).format(right)
    # The response is drawn last, so that it depends on the other columns.
    formula = f"{writer.write('{RESPONSE}')} ~ {right}"
    new = [0, rows - 1, *range(rows, rows + NEW_ROWS)]
    questions = sampled(formula, random, sample)
    return Case(f"{seed}-{index}", sheet.table(), rows, new, data_name, formula, arguments, spare, questions)


def _weighted(random, shares):
    return random.choices(list(shares), list(shares.values()))[0]


def _terms(writer, rows):
    random = writer.random
    count = random.randint(1, min(4, 1 + rows // 12))
    shapes = {
        ("{TERM}",) * count: 76,
        ("{NUMBER}",) * random.randint(1, min(12, 1 + rows // 4)): 10,
        (random.choice(["{GROUP}", "{GROUP} + {GROUP}", "{GROUP} * {GROUP}"]),): 7,
        (random.choice([".", ". - {real}", ". + {TERM}", ". + {real}:{GROUP}", ". - {text} + log({positive})"]),): 3,
        (random.choice(["1", "1", "0", "offset({OFFSET})"]),): 2,
        ("{TERM}", "{MISTAKE}"): 2,
    }
    return [writer.write(template) for template in _weighted(random, shapes)]


def _contrasts(sheet, terms):
    """Choose codings for a factor or two, and make sure that they are in the model."""
    random, contrasts = sheet.random, {}
    for kind in random.sample(["text", "category", "ordered", "flag"], random.choice([1, 1, 2])):
        column = sheet.column(kind, reuse=0.8)
        terms.append(quoted(column["name"]))
        contrasts[column["name"]] = random.choice(CONTRASTS)
        levels = len(set(column["values"][:-NEW_ROWS]) - {None})
        if levels > 1 and random.random() < 0.2:
            width = random.randint(1, levels - 1)
            contrasts[column["name"]] = [[random.randint(-6, 6) / 2 for _ in range(width)] for _ in range(levels)]
    return contrasts


def _arguments(writer, contrasts):
    random, arguments = writer.random, {}
    for name, chance in (("subset", 0.18), ("weights", 0.25), ("offset", 0.07)):
        if random.random() < chance:
            arguments[name] = writer.write(f"{{{name.upper()}}}")
    if random.random() < (0.4 if writer.sheet.missing else 0.03):
        arguments["na_action"] = _weighted(random, {"exclude": 12, "fail": 1})
    if random.random() < 0.03:
        arguments["singular_ok"] = False
    if random.random() < 0.04:
        arguments["tol"] = random.choice([1e-10, 1e-9, 1e-4, 0.01])
    return arguments | ({"contrasts": contrasts} if contrasts else {})
