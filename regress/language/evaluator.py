"""The value of an expression. Only the functions in our table, numpy's ufuncs and those in `env` can be called."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Protocol

from regress.errors import suggestion
from regress.language.functions import FUNCTIONS, find
from regress.language.functions.signature import Function
from regress.language.functions.vectors import colon
from regress.language.memory import LONGEST_VECTOR, Memory, Site
from regress.language.operators import BINARY_OPERATORS, UNARY_OPERATORS, indexed, matrix_indexed
from regress.language.tree import Call, Constant, Name, Node, Reserved, chain
from regress.language.values import Factor, Misuse, Value, scalar, text, whole, word

_CONSTANTS: dict[str, float] = {"pi": math.pi, "T": True, "F": False, "np.pi": math.pi, "np.inf": math.inf}


class Scope(Protocol):
    """Where names lead."""

    @property
    def rows(self) -> int:
        """How long the data are, as far as is known."""

    def value(self, name: str) -> Value | None:
        """A column or a variable."""

    def is_table(self, name: str) -> bool:
        """Whether `name$column` can be asked for."""

    def member(self, table: str, column: str | int) -> Value:
        """A table's column, by name or by position from 0."""

    def function(self, name: str) -> Callable[..., Value] | None:
        """A function that the user passed in."""

    def unknown(self, name: str) -> str:
        """What to say of a name that leads nowhere."""


def evaluate(node: Node, scope: Scope, memory: Memory) -> Value:
    """The value of `node`. The caller silences numpy's floating-point warnings: NaN and Inf are values here."""
    try:
        return _Evaluator(scope, memory).required(node)
    except RecursionError:
        raise node.error("the expression is nested too deeply.") from None


def _constant(value: float | str) -> Value | None:
    if isinstance(value, Reserved):
        if value == "NA_character_":
            return text([None])
        return None if value == "NULL" else scalar(math.nan, "logical" if value == "NA" else "double")
    if isinstance(value, str):
        return text([value])
    return scalar(value, "logical" if isinstance(value, bool) else "integer" if isinstance(value, int) else "double")


class _Evaluator:
    def __init__(self, scope: Scope, memory: Memory) -> None:
        self.scope, self.memory = scope, memory

    def required(self, node: Node) -> Value:
        value = self.value(node)
        if value is None:
            raise node.error("a value is needed here.")
        return value

    def value(self, node: Node) -> Value | None:
        """None stands for NULL and for a blank argument."""
        try:
            if isinstance(node, Name):
                return self.variable(node.name) if node.name else None
            if isinstance(node, Constant):
                return _constant(node.value)
            assert isinstance(node, Call)
            function, arguments = node.function, node.arguments
            if function == "(":
                return self.value(arguments[0])
            if function in BINARY_OPERATORS and len(arguments) == 2:
                return self.operations(node)
            if function in UNARY_OPERATORS:
                return UNARY_OPERATORS[function](self.required(arguments[0]))
            if function == ":":
                return colon(self.site(node), *map(self.required, arguments))
            if function in ("$", "[", "[["):
                return self.selection(node)
            if function == "~":
                raise Misuse("a formula has only one ~.")
            return self.call(node)
        except Misuse as misuse:
            raise node.error(str(misuse)) from misuse.__cause__

    def variable(self, name: str) -> Value | None:
        value = self.scope.value(name)
        if value is not None:
            return value
        if name not in _CONSTANTS:
            raise Misuse(self.scope.unknown(name))
        return _constant(_CONSTANTS[name])

    def operations(self, node: Call) -> Value:
        first, steps = chain(node, BINARY_OPERATORS)
        value = self.required(first)
        for step in steps:
            right = self.required(step.arguments[1])
            try:
                value = BINARY_OPERATORS[step.function](value, right)
            except Misuse as misuse:
                raise step.error(str(misuse)) from None
        return value

    def selection(self, node: Call) -> Value:
        """`table$name`, `table[["name"]]`, `table[, "name"]`, `x[i]` and `x[i, j]`."""
        owner, *rest = node.arguments
        if node.function == "$":
            assert isinstance(rest[0], Name)
            indexes: list[Value | None] = [text([rest[0].name])]
        else:
            indexes = [self.value(each) for each in rest]
        if len(indexes) > 2:
            raise Misuse("an index has at most a row and a column.")
        last = indexes[-1]
        if isinstance(owner, Name) and (node.function != "[" or len(indexes) == 2) and self.scope.is_table(owner.name):
            key = word(last, "a column") if isinstance(last, Factor) else whole(last, "a column", least=1) - 1
            return indexed(self.scope.member(owner.name, key), indexes[0] if len(indexes) == 2 else None)
        value = self.required(owner)
        if node.function == "$":
            raise Misuse("$ needs a data frame on its left.")
        return matrix_indexed(value, *indexes) if len(indexes) == 2 else indexed(value, last)

    def call(self, node: Call) -> Value | None:
        if supplied := self.scope.function(node.function):
            pairs = list(zip(node.keywords or [None] * len(node.arguments), node.arguments, strict=True))
            return supplied(
                *(self.required(argument) for keyword, argument in pairs if not keyword),
                **{keyword: self.required(argument) for keyword, argument in pairs if keyword},
            )
        function = find(node.function)
        if function is None:
            hint = suggestion(node.function.split("::")[-1].removeprefix("np."), FUNCTIONS)
            raise Misuse(f"no function {node.function!r}.{hint} To use one of your own, pass it in env.")
        named, dots = function.match(node)
        values = {parameter: self.argument(function, node, position) for parameter, position in named.items()}
        extras = [self.required(node.arguments[position]) for position in dots]
        return function.call(node.function, self.site(node, dots), values, extras)

    def argument(self, function: Function, node: Call, position: int) -> Value | None:
        argument = node.arguments[position]
        if position and isinstance(argument, Name) and argument.name in function.words:
            return text([argument.name])
        return self.value(argument)

    def site(self, node: Call, dots: list[int] | None = None) -> Site:
        return Site(node, dots or (), self.memory, max(LONGEST_VECTOR, self.scope.rows))
