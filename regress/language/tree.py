"""The expression tree: constants, names and calls. As in R, an operator is a call."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from regress.errors import RegressError

# How tightly each operator holds its operands.
BINARY = {
    "~": 1,
    **dict.fromkeys(("|", "||"), 2),
    **dict.fromkeys(("&", "&&"), 3),
    **dict.fromkeys(("==", "!=", "<", ">", "<=", ">="), 5),
    **dict.fromkeys(("+", "-"), 6),
    **dict.fromkeys(("*", "/"), 7),
    **dict.fromkeys(("%%", "%/%", "%in%", "%*%"), 8),
    ":": 9,
    "^": 11,
}
UNARY = {"~": 1, "!": 4, "+": 10, "-": 10}


class Reserved(str):
    """`NULL`, `NA` or a typed `NA`, as distinct from a string with the same letters."""


class Node:
    """A piece of an expression, and where it stands in the text that it came from."""

    __slots__ = ("end", "source", "start")
    source: str
    start: int
    end: int

    def error(self, message: str) -> RegressError:
        """An error with a caret under this node."""
        return pointed(message, self.source, self.start, self.end)


class Constant(Node):
    __slots__ = ("value",)

    def __init__(self, value: float | str, source: str = "", start: int = 0, end: int = 0) -> None:
        self.value, self.source, self.start, self.end = value, source, start, end


class Name(Node):
    """A variable. The empty name is an argument left blank, as in `x[, 1]`."""

    __slots__ = ("name",)

    def __init__(self, name: str, source: str = "", start: int = 0, end: int = 0) -> None:
        self.name, self.source, self.start, self.end = name, source, start, end


class Call(Node):
    """`keywords` is empty, or has each argument's name, with None for a positional one."""

    __slots__ = ("arguments", "function", "keywords")

    def __init__(
        self,
        function: str,
        arguments: Sequence[Node],
        keywords: Sequence[str | None] = (),
        source: str = "",
        start: int = 0,
        end: int = 0,
    ) -> None:
        self.function, self.arguments, self.keywords = function, arguments, keywords
        self.source, self.start, self.end = source, start, end


def pointed(message: str, source: str, start: int, end: int) -> RegressError:
    """An error that quotes the line of `source` round `start`, with carets up to `end`."""
    if not source:
        return RegressError(message)
    line_start = source.rfind("\n", 0, start) + 1
    line_end = (source + "\n").index("\n", start)
    first, last = max(line_start, start - 60), min(line_end, start + 60)
    before = ("... " if first > line_start else "") + source[first:start]
    line = before + source[start:last] + (" ..." if last < line_end else "")
    carets = " " * len(before) + "^" * max(1, min(end, last) - start)
    return RegressError(f"{message}\n    {line.expandtabs(1)}\n    {carets}")


def is_call(node: Node, function: str) -> bool:
    return isinstance(node, Call) and node.function == function


def chain(node: Node, operators: Container[str] = BINARY) -> tuple[Node, list[Call]]:
    """The first operand of `a + b - c ...`, then each operation from left to right.

    A sum of a thousand terms is a tree a thousand deep, so it is walked by a loop and never by recursion.
    """
    steps = []
    while isinstance(node, Call) and node.function in operators and len(node.arguments) == 2:
        steps.append(node)
        node = node.arguments[0]
    steps.reverse()
    return node, steps


def walk(node: Node) -> Iterator[Node]:
    """Every node, in reading order."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node, Call):
            waiting.extend(reversed(node.arguments))


def names_in(node: Node) -> list[str]:
    """The variables that an expression mentions, in order of first use (R's `all.vars`)."""
    return list(dict.fromkeys(each.name for each in walk(node) if isinstance(each, Name) and each.name))
