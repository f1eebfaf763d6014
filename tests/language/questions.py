"""Seeded expressions, formulas and words, and the table that the expressions are about."""

# ruff: noqa: E501 (a rule of the grammar cannot be broken across lines)
import random
import re

import pandas as pd

TABLE = {
    "x": [1.5, -2.25, 0, 10, 0.15, 2.5, -0.5, 1234.567, 3, 7.125],
    "p": [0.5, 2, 3.7, 0.01, 12, 100000, 8, 1, 2, 45.45],
    "z": [2, None, -1.5, 0.3, 2, 0, None, 5.55, 1e-5, 9],
    "u": [0.1, 0.9, 0.25, 0.5, 0.33, 0.75, 0.6, 0.05, 0.2, 0.8],
    "k": [1, 2, 3, 1, 2, 3, 10, 1, 2, 3],
    "b": [True, False, True, True, None, False, False, True, False, True],
    "s": ["apple", "Banana", "apple", None, "été 2", "a10", "a2", " Zoo ", "Banana", "12.5"],
    "f": ["lo", "hi", "mid", "lo", "hi", None, "lo", "mid", "hi", "lo"],
    "o": ["S", "M", "L", "L", "M", "S", "S", "M", "L", "M"],
    "dt": [*(["2020-01-31", "2020-02-29", "2021-07-04", "2019-12-31", "2020-01-01"] * 2)[:9], None],
    "tm": [f"2021-{month:02}-14 {2 * month + 1:02}:30:15" for month in range(1, 11)],
}


def table():
    frame = pd.DataFrame(TABLE)
    return frame.assign(
        b=frame.b.astype("boolean"),
        f=pd.Categorical(frame.f, ["mid", "lo", "unused", "hi"]),
        o=pd.Categorical(frame.o, ["S", "M", "L"], ordered=True),
        dt=pd.to_datetime(frame.dt),
        tm=pd.to_datetime(frame.tm).dt.tz_localize("America/New_York"),
    ).set_axis(range(1, 11))


# In a rule, <N> is an expression of that type, and {a|b} is one of the choices. Each type's first rule is its leaves.
# N numbers, K one number, L logicals, S text, F a factor, G a grouping, D dates, T times, M a matrix, V any length.
RULES = {
    "N": r"""{x|p|z|u|k}
        (<N> {+|-|*|/} {<N>|<K>|<L>}) ; (<K> {+|-|*|/} <N>) ; <N>^{2|3|-1|0|0.5|k} ; -<N> ; +<L> ; I(<N>)
        ({x|z|k|p} {%%|%/%} {2|-3|0.5|0.1|0|k|2L|0L|Inf}) ; (<N> * c(1, -1)) ; {offset|as.vector|as.double}(<N>)
        {log|log2|log10|log1p|sqrt|exp|expm1|abs|sign|asinh|atan|tanh|pnorm|plogis}(<N>)
        {floor|ceiling|trunc|round|sin|cos|tan|sinpi|cospi|gamma|lgamma|factorial|acosh|cosh|sinh}({x|z|u|k})
        {qlogis|logit|qnorm|asin|acos|atanh}(u) ; {log|logb}(<N>, {2|10|3|base = 0.5}) ; atan2(<N>, p)
        {round|signif}({x|p|z|u|k|x * p|u / 2}, {0|1|2|3|-1|-2|digits = 4|20}) ; signif(x / 7)
        {pmin|pmax}(<N>, {<N>|<K>}{|, na.rm = TRUE}) ; ifelse(<L>, {<N>|<K>|NA}, {<N>|<K>|<L>})
        {as.numeric|as.integer}({x|z|<L>|<F>|<S>|<D>|<T>}) ; nchar({<S>|k}) ; as.numeric(as.character({x|k|factor(z)}))
        rank({x|z|k|s|f|dt}{|, ties.method = "min"|, ties = "first"|, na.last = "keep"|, na.last = FALSE})
        {rev|cumsum|cummin|cummax}(<N>) ; cumprod({u|z|k}) ; order({x|z|s|f|k, z}{|, decreasing = TRUE})
        c(NA, diff(<N>)) ; c({NA|0}, head(<N>, -1)) ; c(tail(<N>, -2), 0, NA) ; {dplyr::lag|lead}(<N>{|, 2|, default = 0})
        ave(<N>{|, <G>|, <G>, <G>}{|, FUN = median|, FUN = sum|, FUN = length|, FUN = max|, FUN = sd|, FUN = cumsum})
        findInterval({x|z|k}, c(0, 2, 3){|, left.open = TRUE|, rightmost.closed = TRUE|, all.inside = TRUE})
        {rowSums|rowMeans}(<M>{|, na.rm = TRUE}) ; <M>[, 1] ; c(5, 6, 7, 8)[{k|<F>}] ; match({k|z}, c(2, NA, 1, 2))
        match({<S>|<F>}, {c("lo", "apple", NA)|letters|unique(s)}) ; seq_along(<N>) ; (1:nrow(d)) ; d${x|z|k} ; d[["p"]]
        {year|quarter|month|day|yday|wday}({<D>|<T>}) ; hour(<T>) ; as.numeric(<E>{|, units = "hours"}) ; d[, {2|"z"}]
        rep({1:5, 2|1:2, each = 5|c(0.5, 2), c(3, 7)|1:3, length.out = 10}) ; as.numeric(levels(factor(k)))[factor(k)]""",
    "K": r"""{2|0.5|-1|3L|0|1e5|pi|10}
        {mean|median|sd|var|min|max|sum|IQR|mad}(<N>{|, na.rm = TRUE}) ; mean(<N>, trim = {0.1|0.25|0.5}, na.rm = TRUE)
        quantile(<N>, {0.1|0.75|1}, na.rm = TRUE{||, type = 6|, type = 1|, type = 2|, type = 8|, type = 3|, type = 4|, type = 5|, type = 9}) ; length({<N>|<M>|unique(<G>)}) ; nlevels(<F>) ; <N>[{1|4|20}]
        weighted.mean(<N>, {p|k}{|, na.rm = TRUE}) ; {sum|mean}(<L>, na.rm = TRUE) ; {nrow(d)|NROW(x)|NA|Inf}""",
    "L": r"""{b|(x > 1)|(k == 2)}
        ({x|z|k|p} {<|>|<=|>=|==|!=} {x|z|k|2|0|median(x)|mean(k)}) ; (<L> {&|OR} <L>) ; (!<L>) ; xor(<L>, <L>)
        ({<S>|<F>} {==|!=} {"apple"|"lo"|"2"|2|<S>}) ; (<S> {<|>=} {"b"|"Apple"|"a2"}) ; (o {<|>=} {"M"|"XL"|rev(o)})
        ({z|k|<S>|<F>|b} %in% {c(1, 2)|c("lo", "apple")|c(NA, 2)|1:3|TRUE}) ; is.na({<N>|<S>|<F>|<D>})
        {is.finite|is.infinite}(<N>) ; as.logical({z|k|as.character(b)}) ; between({x|z}, 0, 2.5)
        duplicated({z|k|<S>|<F>|cbind(k, b)}{|, fromLast = TRUE}) ; complete.cases({d|z, s|<M>|d[, c("x", "z")]})
        grepl({"a"|"^[A-Z]"|"an+a$"|"[[:digit:]]+"|"apOR2"|"\\."|"\\d"|""}, {<S>|<F>}{|, ignore.case = TRUE|, fixed = TRUE})
        {startsWith|endsWith}(<S>, {"a"|"2"}) ; (<D> {<|>=|==} {"2020-01-31"|as.Date("2020/02/29")|<D>})
        (<T> > as.POSIXct("2021-05-14 11:30:15", tz = "America/New_York")) ; (<E> > 30) ; (b & {any|all}(<L>{|, na.rm = TRUE})) ; ({rownames|row.names}(d) != "3")""",
    "S": r"""{s|as.character(f)}
        as.character({x|p|z|k|b|<F>|<D>|x / 3|p * 1000|k * 100000L}) ; {tolower|toupper|trimws}({<S>|<F>}) ; rev(<S>)
        {paste|paste0}({<S>|<F>|z|b|dt}, {<S>|k|"-"|c("p", "q")}) ; paste(<G>, <G>, <G>, sep = "_") ; dplyr::lag(<S>)
        substr({<S>|<F>|p|dt}, {0|1|2}, {1|3|100}) ; substring(<S>, 2) ; ifelse(<L>, {<S>|"yes"|NA}, {"no"|k|f})
        {sub|gsub}({"a"|"[aeiou]"|"^."|" +"|"a*"|"$"|""|"[^0-9]"}, {""|"_"}, <S>) ; sub("(.)(.)", "\\2\\1", <S>)
        format(<D>) ; format({<D>|<T>}{, "%Y"|, "%m"|, "%b %y"|, "%A"|, "%H"|, "%j %U %u"}) ; {months|weekdays}({<D>|<T>}{|, TRUE})
        {letters|LETTERS|month.abb|month.name}[k] ; as.character(<T>)""",
    "G": "{k|f|o|s|b}\n <F> ; <L>",
    "F": r"""{f|o|factor(k)}
        {factor|as.factor|ordered|as.ordered}({x|z|p|<G>|<S>|<D>}) ; droplevels(<F>)
        factor({<G>|z}, exclude = {NA|c("lo", NA)|c(2, NA)}) ; factor(k, {levels = 3:1|c(2, 1)|1:3, c("a", "b", "a")|labels = "n"})
        factor(f, levels = c("hi", "lo"{|, NA}){|, ordered = TRUE}) ; rev(<F>) ; dplyr::lag(f)
        relevel({f|factor(k)|factor(s)}, {2|"hi"|ref = "10"|"apple"}) ; (<F>:<F>) ; gl({2, 5|5, 1, 10|2, 1, 10, c("m", "f")})
        interaction(<G>, <G>{|, drop = TRUE|, sep = ":"|, lex.order = TRUE}) ; C({f|o}, {sum|helmert|contr.treatment})
        reorder(<G>, {x|z|k}{|, median|, FUN = length|, na.rm = TRUE|, decreasing = TRUE})
        cut({x|p|z|u|k}, <B>{|, right = FALSE}{|, include.lowest = TRUE}{||, dig.lab = 1|, dig.lab = 6|, ordered_result = TRUE})
        cut({x|k}, 2, labels = {c("low", "high")|1:2})""",
    "B": "{2|3|5|c(0, 2, Inf)|c(-Inf, 0.5, Inf)|c(-Inf, 3, 1)|0:3|c(0, 1500, 1e5)|quantile(u)|seq(0, 1, 0.25)}",
    "D": r"""dt
        (<D> {+|-} {k|30|<E>}) ; as.Date({<T>|k|"2020-03-01"|k, origin = "2000-01-01"|"03/02/2020", "%d/%m/%Y"})
        rev(<D>) ; pmin(<D>, as.Date("2020-02-01")) ; dplyr::lag(<D>) ; {min|max}(<D>, na.rm = TRUE)""",
    "T": """tm\n (<T> + {k|3600|(dt - rev(dt))}) ; rev(<T>) ; as.POSIXct({dt|"2021-06-01 12:00"}, tz = "UTC") ; min(<T>)""",
    "E": r"""(dt - as.Date("2020-01-01"))
        (<D> - <D>) ; (<T> - <T>) ; (<E> {+|-} <E>) ; (<E> {*|/} 7) ; abs(<E>) ; -<E>
        difftime({<D>|<T>}, {<D>|<T>}{|, units = "days"|, units = "weeks"|, units = "min"})""",
    "M": r"""cbind({x, z|k, a = u|p, log(p)})
        cbind({<N>|<L>|<F>|<M>}, {<N>|<M>|1}) ; scale({<N>|<M>}{|, center = FALSE|, scale = FALSE}) ; (<M> {*|>} {2|u})
        poly({log(p)|u|k}, {1|2|degree = 3}{|, raw = TRUE}) ; {poly|polym}(x, u, degree = 2{|, raw = TRUE}) ; sqrt(<M>)
        {ns|bs}({x|u|z}, knots = c(0.3, 0.5)) ; {ns|bs}({x|u|z|k}, {3|df = 5|df = 4, intercept = TRUE|4, Boundary.knots = c(-1, 900)}) ; is.na(<M>)
        bs({u|z}, degree = {1|2}, df = 4) ; as.matrix({<N>|<M>|d[, c("x", "z")]|d[, 1:3]|d[1:2]|d[, -(5:11)]})
        matrix(<N>, {ncol = 1|10}) ; (cbind(x, u) %*% {c(1, 2)|matrix(1:4, 2)|matrix(1:6, 2, byrow = TRUE)})""",
    "V": r"""{x|c(1, 2)}
        {<N>|<S>|<F>|<D>}[{<L>|-1|-(2:4)|c(3, 1, NA, 12)|0|2.9|c(TRUE, FALSE)}] ; {sort|unique}({z|k|<S>|<F>|<D>})
        sort({z|s}, decreasing = TRUE) ; which(<L>) ; {which.min|which.max}({x|z|k}) ; range(<N>{|, na.rm = TRUE})
        {head|tail}({<N>|<F>|<M>}{|, 3|, -3|, 20}) ; diff(<N>{|, 2|, differences = 2|, 20}) ; levels(<F>) ; seq_len({0|3})
        ({1|-2|0.5|5}:{1|3|-1.5}) ; seq({5|1, 10|0, 1, 0.1|10, 1, by = -3|0, 1, length.out = 4|2, by = 2, length = 3|x})
        c({<N>|<L>|<S>|<K>}, {<K>|<S>|<L>|NULL}) ; c(<F>, <F>) ; c(<D>, <D>) ; quantile(<N>, na.rm = TRUE)
        addNA(<G>{|, ifany = TRUE}) ; factor({<G>|z}, exclude = {NULL|"lo"|2}) ; cut(x, 3, labels = FALSE)
        factor(f, levels = c("hi", NA, "lo"), exclude = NULL) ; quarters(tm) ; diff(<D>)
        contr.{sum|helmert|treatment|poly|SAS}({2|4}) ; contr.treatment(3, base = 2) ; rep({<F>|<S>}, 2)""",
    # Any syntax, for deparse.
    "X": r"""{x|Sepal.Length|`my var`|`if`|.a|été|a_1|1|2.50|1e5|1e-4|100000L|0x1F|123456789012345678|1e-300|0.1234567890123456789|TRUE|NA|NULL|Inf|'a"b'|"\t\\é"|"\001\177"|"\u200b\u00a0\u0085"|NA_real_}
        <X>{+|-|*|/|^|:|%%|%/%|%in%|%*%|&|&&|OR|OROR}<X> ; <X>+<X>+<X>+<X> ; (<X>{==|!=|<=|>}<X>) ; {-|+}<X> ; (!<X>) ; (<X>)
        {log|splines::ns|as.factor}(<X>{|,<X>|,n=<X>,<X>|,`a b`=<X>|,<X>,<X>,<X>}) ; d[{<X>|,<X>|<X>,}] ; d[[<X>]] ; d${a|`b c`}""",
    # The right side of a formula.
    "R": r"""{a|b|c|e|a|b|c|log(a)|.|1|0|offset(e)|I(a + b)|y|I(a * 100000L)|pmin(b, 2L)}
        <R> {+|+|+|-|*|:|/|%in%} <R> ; (<R> {+|+|-|*|:|/|%in%} <R>) ; (<R> + <R>)^{2|3} ; (<R>) {*|:|/} (<R>) ; <R> - 1 ; -<R>""",
}
_WORD_PARTS = [*"aAbBeEzZsSnNoOiItT019 _-.,/(+&'<$%#", *"éÉèêëñöÖøåäçßæœłšžıþ²µ€αΩжЯ中", "ss", "ae", "10"]


def expression(rng, kind, depth):
    leaves, *others = (each.strip() for each in re.split(r"\n| ; ", RULES[kind]))
    text = rng.choice(others) if others and depth and rng.random() < 0.93 else leaves
    text = re.sub(r"\{(.*?)\}", lambda match: rng.choice(match[1].split("|")).replace("OR", "|"), text)
    return re.sub(
        r"<([A-Z])>",
        lambda match: expression(rng, match[1], rng.randint(depth // 2, depth - 1) if depth > 1 else 0),
        text,
    )


def questions(count, seed):
    """`count` expressions, and a quarter as many each of calls to deparse, formulas and lists of words."""
    rng = random.Random(seed)
    fewer = range(count // 4)

    def word():
        return "".join(rng.choices(_WORD_PARTS, k=rng.randint(1, 2)))

    def words():
        stem = word()
        return "\n".join(sorted({rng.choice(["", stem, stem.upper()]) + word() for _ in range(12)}))

    asked = {
        "values": [expression(rng, rng.choice("NNNNKLLSSFFFDTEMMVV"), rng.randint(1, 3)) for _ in range(count)],
        "deparse": [f"lm(formula = y ~ {expression(rng, 'X', rng.randint(1, 5))}, data = d)" for _ in fewer],
        "terms": [f"y ~ {expression(rng, 'R', rng.randint(1, 4))}" for _ in fewer],
        "order": [words() for _ in fewer],
    }
    # The rarest functions, which chance might leave out.
    asked["values"] += [f"{name}(u)" for name in ("logit", "qlogis", "qnorm", "asin", "acos", "atanh")]
    asked["values"] += [f"contr.{name}(4)" for name in ("sum", "helmert", "treatment", "poly", "SAS")]
    asked["deparse"] = [each for each in asked["deparse"] if len(each) < 350]
    return {topic: list(dict.fromkeys(texts)) for topic, texts in asked.items()}
