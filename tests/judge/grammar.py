"""The formulas and arguments that are generated, as a grammar.

`{NAME}` is one of that rule's lines: the first with the chance given in `PLAIN`, else any.
`{kind}` is a column of that kind (see tables.py). Of the column written last, `{same}` is the name again,
`{typical}` one of its values, `{levels}` its distinct values, and `{labels}` a label for each of those.
`{data}` is the data's name and `{rows}` its length. `k` and `cutoff` come from the environment.
"""

import json
import re

from tests.judge.tables import quoted

ENVIRONMENT = {"k": 2, "cutoff": 0.5}
PLAIN = {"REAL": 0.8, "POSITIVE": 0.8, "NUMBER": 0.45, "VARIABLE": 0.3, "TERM": 0.5, "RESPONSE": 0.75, "GROUP": 0.4}

_RULES = r"""
RESPONSE
    {response}
    log({size}) ;; sqrt({size}) ;; 1/{size} ;; {size}^2 ;; log10({size} + 1) ;; I({response} * 100) ;; -{response}
    ({response}) ;; {response} - {real} ;; {response}/{positive} ;; {count} ;; {flag} ;; log1p({count})
    scale({response}) ;; {data}${response}
    cbind({response}, {size}) ;; cbind({response}, log({size})) ;; cbind(first = {response}, second = {size}, {real})
TERM
    {VARIABLE}
    {VARIABLE} * {SIMPLE} ;; {SIMPLE}*{VARIABLE} ;; {GROUP} * {NUMBER} ;; {GROUP} * {GROUP} ;; {VARIABLE}:{SIMPLE}
    {GROUP}:{GROUP} ;; {real} + {GROUP}:{real} ;; {GROUP} + {same}:{NUMBER} ;; {SIMPLE}:{SIMPLE}:{real}
    {GROUP}/{VARIABLE} ;; {GROUP}/({real} + {flag}) ;; ({flag} + {real})/{SIMPLE} ;; {flag}/{GROUP}/{real}
    {SIMPLE} %in% {GROUP} ;; {GROUP} + {real} %in% {GROUP} ;; ({real} + {real}) %in% {flag}
    ({SIMPLE} + {SIMPLE})^2 ;; ({real} + {SIMPLE} + {NUMBER})^2 ;; ({real} + {flag} + {real})^3 ;; {real}^2
    ({real} + {flag} + {SIMPLE})^2 - {same} ;; {real} * {flag} * {SIMPLE} ;; {real} * {GROUP} - {same}
    ({SIMPLE} + {real}):({flag} + {real}) ;; ({real} + {NUMBER}) * {GROUP} ;; ({VARIABLE}) ;; ({real} - 1)
    {real} + I({same}^2) ;; {positive} + I({same}^2) + I({same}^3) ;; {real} + offset({OFFSET})
    {real} + I(2 * {same}) ;; {code} + factor({same}) ;; {flag} + I(!{same}) ;; {real} + I(0 * {same})
    {real} + I({same} + 1) + {SIMPLE} ;; {text} + I({same} == {typical})
VARIABLE
    {NUMBER}
    {NUMBER} ;; {GROUP} ;; {GROUP} ;; {FACTOR} ;; {FACTOR} ;; {BASIS} ;; {BASIS} ;; {flag} ;; I({CONDITION}) ;; {OTHER}
SIMPLE
    {real} ;; {real} ;; {positive} ;; {count} ;; {flag} ;; {GROUP} ;; {GROUP}
GROUP
    {text}
    {category} ;; {category} ;; {ordered} ;; factor({code})
OTHER
    {date} ;; {date} ;; {time} ;; {span} ;; as.numeric({date}) ;; is.na({real}) ;; as.logical({count} %% 2)
    ({real} > {typical}) ;; {data}${real} ;; {data}${text} ;; {data}[["{name}"]] ;; {data}[, "{name}"]
    seq(1, {rows}) ;; I(1:{rows}) ;; seq(0, 1, length.out = {rows}) ;; seq(2, by = 3, length = {rows})
    rep(c(0, 1, 3), length.out = {rows}) ;; factor(rep(1:2, each = 2, len = {rows})) ;; {real}[{rows}:1]
NUMBER
    {real}
    {positive} ;; {count} ;; {CALL} ;; {CALL} ;; {CALL} ;; I({ARITHMETIC}) ;; I({ARITHMETIC})
REAL
    {real}
    {CALL} ;; ({ARITHMETIC})
POSITIVE
    {positive}
    {count} + 1 ;; abs({REAL}) + 0.5 ;; {positive}/{positive} ;; exp({unit}) ;; {positive} * 1e3 ;; 1 + {real}^2
CALL
    log({POSITIVE}) ;; log({POSITIVE}) ;; log({POSITIVE}, 2) ;; log({POSITIVE}, base = 10) ;; log(b = 3, x = {positive})
    log2({POSITIVE}) ;; log10({POSITIVE}) ;; log1p({POSITIVE}) ;; sqrt({POSITIVE}) ;; exp({unit}) ;; exp(-{unit}/2)
    log({count}) ;; sqrt({real}) ;; abs({REAL}) ;; sign({real} - {typical}) ;; floor({unit} * 7) ;; ceiling(10*{unit})
    round({unit}, 1) ;; round({count}/2) ;; round({count} * 7, digits = -1) ;; round(dig = 2, {unit})
    sin(2 * pi * {unit}) ;; cos({count}/3) ;; tan({unit}) ;; asin(sqrt({unit})) ;; acos({unit}) ;; atan({unit})
    tanh({unit}) ;; sinh({unit}) ;; cosh({unit}) ;; atan2({unit}, {unit})
    pmin({real}, {typical}) ;; pmax({real} - {typical}, 0) ;; pmax({unit}, {unit}, 0.3, na.rm = TRUE)
    rank({real}) ;; rank({count}, ties.method = "min") ;; rank(-{count}, ties = "first")
    ifelse({CONDITION}, 1, 0) ;; ifelse({CONDITION}, {REAL}, 0) ;; ifelse(is.na({real}), 0, {same})
    ifelse(no = {unit}, yes = 2, test = {flag}) ;; ifelse({unit} > 0.9, NA, {same})
    as.numeric({CONDITION}) ;; as.numeric({category}) ;; as.integer({ordered}) ;; as.integer({unit} * 9)
    as.numeric(factor({text})) ;; as.numeric(as.character({code})) ;; c(0.5, 2, 7, 11)[{code}]
    scale({REAL}) ;; scale({real}, scale = FALSE) ;; scale({positive}, FALSE) ;; scale({unit}, center = 0.5, sc = 2)
ARITHMETIC
    {REAL}^2 ;; {REAL}^2 ;; {real}^k ;; {positive}^0.5 ;; {positive}^-1 ;; -{real}^2 ;; 2^-{unit} ;; {unit}**3
    1/{positive} ;; {REAL} * {REAL} ;; {REAL}+{REAL} ;; {REAL} - {REAL}/2 ;; {real} / 1000 ;; {real}*1e-3
    {real} * 100000 ;; {unit} * .50 + 1L ;; {count} %% 3 ;; -{count} %/% 2 ;; ({count} - 5)%%4 ;; {unit}^2^0.5
    ({real} - {typical}) * ({same} > {typical}) ;; {flag} * {real} ;; {flag} + {flag} ;; {unit} - cutoff
    {full} - mean({same}) ;; ({real} - mean({same}, na.rm = TRUE))^2 ;; {real} - median({same}, na.rm = T)
    {full}/sd({same}) ;; {full}/var({same}) ;; {weight}/sum({same}) ;; {full} - quantile({same}, 0.25)
    ({full} - min({same}))/(max({same}) - min({same})) ;; {full} - mean({same}, trim = 0.1) ;; {full} - {same}[1]
    {full} - mean({same}[{same} > {typical}]) ;; {positive}/max({same}, na.rm = TRUE)
CONDITION
    {real} > {typical} ;; {real}<={typical} ;; {unit} >= cutoff ;; {code} == 2 ;; {code} != 1 ;; {flag} ;; !{flag}
    {text} == {typical} ;; {category} != {typical} ;; {ordered} >= {typical} ;; {code} %in% c(1, 3)
    {code} %in% 2:3 ;; !{text} %in% c({typical}, 'other') ;; {unit} > 0.2 & {flag} ;; {unit} < 0.3 | {code} == 1
    !({flag} & {unit} > .5) ;; {full} > median({same}) ;; {count} %% 2 == 0
FACTOR
    factor({code}) ;; as.factor({code}) ;; factor({text}) ;; factor({flag}) ;; factor({ordered}) ;; ordered({code})
    factor({code}/4) ;; factor({code} * 1e5) ;; as.character({code}) ;; as.character({category}) ;; ordered({text})
    factor({text}, levels = {levels}) ;; factor({code}, {levels}, {labels}) ;; factor({code}, labels = "L")
    factor({text}, lev = {levels}, ordered = TRUE) ;; factor({code}, levels = 3:1) ;; factor({text}, exclude = NULL)
    factor({code}, exclude = 1) ;; ordered({text}, levels = {levels}) ;; factor({CONDITION})
    relevel({category}, ref = {typical}) ;; relevel(factor({text}), {typical}) ;; relevel(factor({code}), ref = 2)
    relevel(as.factor({code}), "3") ;; ifelse({CONDITION}, "yes", 'No')
    interaction({GROUP}, {flag}) ;; interaction({text}, {flag}, drop = TRUE) ;; interaction({flag}, {code}, sep = "_")
    interaction({flag}, {text}, lex.order = TRUE)
    cut({REAL}, 3) ;; cut({real}, breaks = 2) ;; cut({unit}, c(0, 0.25, 0.6, 1)) ;; cut({real}, 3, dig.lab = 5)
    cut({count}, c(-Inf, {typical}, Inf), right = FALSE) ;; cut({unit}, seq(0, 1, by = 0.25), ordered_result = TRUE)
    cut({full}, quantile({same}), include.lowest = TRUE) ;; cut({real}, 3, labels = c("low", "mid", "high"))
    cut({unit}, br = 0:3/3, labels = FALSE) ;; cut({full}, quantile({same}, probs = c(0, .3, 1)))
    C({category}, sum) ;; C(factor({text}), contr.helmert) ;; C({ordered}, treatment) ;; C(factor({code}), poly, 1)
    C(factor({code}), contr = "contr.SAS") ;; C(factor({code}), contr.treatment, base = 2)
BASIS
    poly({full}, 2) ;; poly({full}, 3) ;; poly({full}, degree = 2) ;; poly({full}, k) ;; poly({full}, deg = 4)
    poly({full}) ;; poly({real}, 2, raw = TRUE) ;; poly({unit}, 3, raw = T) ;; poly(log({weight}), 2)
    poly({full}, {weight}, degree = 2) ;; poly({code}, 2)
    ns({REAL}, 2) ;; ns({real}, df = 3) ;; ns({unit}, knots = c(0.3, 0.6)) ;; splines::ns({positive}, df = 4)
    ns({unit}, df = 3, Boundary.knots = c(0.1, 0.9)) ;; ns({real}, 3, intercept = TRUE) ;; ns({count}, 3)
    bs({real}) ;; bs({REAL}, df = 4) ;; bs({unit}, knots = 0.5, degree = 1) ;; bs({positive}, 5, deg = 2)
    splines::bs({unit}, kn = c(0.4, 0.7), Bound = 0:1)
    cbind({real}, {positive}) ;; cbind({real}, {same}^2) ;; cbind(a = {unit}, b = log({positive}))
    scale(cbind({real}, {unit})) ;; poly({full}, 3)[, 2] ;; poly({full}, 3)[, 1:2]
OFFSET
    {unit} ;; log({positive}) ;; {unit}/10 ;; 2 * {unit} ;; log({count} + 1) ;; 0.5 * {flag}
WEIGHTS
    {weight} ;; {weight} ;; {positive} ;; 1/{weight} ;; 1/{positive}^2 ;; sqrt({weight}) ;; {code} ;; {count} + 1
    {count} ;; {code} - 1 ;; ifelse({unit} > 0.8, 0, {same}) ;; {weight}/sum({same}) ;; rep(2, {rows}) ;; 1:{rows}
SUBSET
    {CONDITION} ;; {CONDITION} ;; {unit} > 0.1 ;; {text} != {typical} ;; !is.na({real}) ;; c(TRUE, TRUE, FALSE)
    -1 ;; -c(1, 3) ;; -(1:2) ;; 2:{rows} ;; {rows}:2 ;; seq(1, {rows}, by = 2) ;; c(1, 3:{rows}) ;; c(2, 1:{rows})
MISTAKE
    nowhere ;; nothing({real}) ;; 2 ;; {real}^{real} ;; log({text}) ;; I({text} + 1) ;; c(1, 2) ;; ({real} ;; {real} *
    poly({code}, 5) ;; factor({unit} > 2) ;; I(1/({code} - {same})) ;; relevel({category}, "absent") ;; log()
    sqrt({real}, 2) ;; cut({real}, 1) ;; relevel({ordered}, 1) ;; scale({real}, centre = 1) ;; I({real} + NA)
"""
RULES = {
    name: re.split(r" ;; |\n    ", body.strip()) for name, body in re.findall(r"^(\w+)\n((?:    .*\n)+)", _RULES, re.M)
}


class Writer:
    """Expands the grammar from left to right, adding to a sheet the columns that it names."""

    def __init__(self, sheet, data_name, rows):
        self.sheet, self.random = sheet, sheet.random
        self.words = {"data": data_name, "rows": str(rows)}
        self.last = None

    def write(self, template):
        return re.sub(r"\{(\w+)\}", lambda match: self._fill(match[1]), template)

    def _fill(self, word):
        if word in RULES:
            plain = self.random.random() < PLAIN.get(word, 0)
            return self.write(RULES[word][0] if plain else self.random.choice(RULES[word]))
        if word in self.words:
            return self.words[word]
        if word in ("typical", "levels", "labels"):
            return self._values(word)
        if word != "same":
            self.last = self.sheet.column("real" if word == "name" else word)
        return self.last["name"] if word == "name" else quoted(self.last["name"])

    def _values(self, word):
        present = [value for value in self.last["values"][:100] if value is not None] or [1]
        distinct = list(dict.fromkeys(present))
        if word == "typical":
            return json.dumps(sorted(present)[len(present) // 2], ensure_ascii=False)
        values = distinct if word == "levels" else list("UVWXYZ"[: len(distinct)])
        return f"c({json.dumps(values, ensure_ascii=False)[1:-1]})"
