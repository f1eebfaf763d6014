"""The command's options and help."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from regress import __version__

_EXAMPLES = """\
examples:
  regress "mpg ~ wt + hp" mtcars.csv
  regress "log(mpg) ~ wt * factor(cyl)" mtcars.csv --subset "gear < 5" --anova --confint
  regress "mpg ~ wt" "mpg ~ wt + hp" mtcars.csv --format latex > table.tex
  regress "mpg ~ wt" mtcars.xlsx --check --plot diagnostics.png
  regress "mpg ~ wt" mtcars.csv --by cyl
  cat mtcars.csv | regress "mpg ~ ." --format json
  regress 'fare ~ `trip miles`' 'trips/*.parquet'
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"regress: {message}\nTry: regress --help\n")


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    """The options, with the other words sorted into `formulas` and `files`."""
    parser = _parser()
    arguments = parser.parse_intermixed_args(argv)
    formulas = [word for word in arguments.words if _is_formula(word)]
    files = [os.path.expanduser(word) for word in arguments.words if word not in formulas]
    if not formulas:
        parser.error('give a formula in quotes and a file, as in: regress "y ~ x" data.csv')
    if "~" in formulas or (len(files) > 1 and not all(map(_may_be_file, files))):
        stray = next((file for file in files if not _may_be_file(file)), "~")
        parser.error(f'{stray!r} is neither a file nor a formula. A formula needs quotes round it: "y ~ x".')
    if not files and (sys.stdin is None or sys.stdin.isatty()):
        parser.error("name a data file after the formula, or pipe the data in.")
    if arguments.by and len(formulas) > 1:
        parser.error("--by takes one formula.")
    if arguments.plot and (arguments.by or len(formulas) > 1):
        parser.error("--plot draws one model, so it takes one formula and no --by.")
    if arguments.decimal and arguments.decimal == arguments.thousands:
        parser.error("--decimal and --thousands must differ.")
    arguments.formulas, arguments.files = formulas, files or ["-"]
    return arguments


def _is_formula(word: str) -> bool:
    return any(tilde in word for tilde in "~∼˜") and not word.startswith("~/") and not os.path.exists(word)


def _may_be_file(word: str) -> bool:
    return os.path.exists(word) or "*" in word


def _parser() -> _Parser:
    parser = _Parser(
        prog="regress",
        usage="regress FORMULA [FORMULA ...] [FILE] [options]",
        description="Fit a linear model to a data file, and print its summary as R's lm does.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add(
        "words",
        nargs="*",
        metavar="FORMULA, FILE",
        help="an R formula in quotes, or several to compare; then a CSV, TSV, Parquet or Excel file, "
        "a folder or glob of Parquet or CSV files, or nothing for standard input",
    )
    add("--version", action="version", version=f"regress {__version__}")

    add = parser.add_argument_group("the model").add_argument
    add("--weights", metavar="EXPR", help='a column or an R expression, such as "1/variance"')
    add("--subset", metavar="EXPR", help='the rows to use, as an R expression such as "age >= 18"')
    add("--by", metavar="COLUMN", action="append", default=[], help="a model for each group; repeat for more columns")
    add("--scheduler", metavar="ADDRESS", help="the Dask scheduler whose workers read and fit the files")

    add = parser.add_argument_group("the output").add_argument
    add("--anova", action="store_true", help="add the analysis of variance, or the F tests between several models")
    add("--confint", action="store_true", help="add 95%% confidence intervals")
    add("--check", action="store_true", help="add a verdict on the model's assumptions")
    add("--plot", metavar="FILE", help="save the diagnostic plots as .png, .pdf or .svg")
    add("--format", choices=["text", "markdown", "latex", "html", "json"], default="text", help="default: text")

    add = parser.add_argument_group("the file (rarely needed: a message asks when one is)").add_argument
    add("--sep", metavar="CHAR", type=_separator, help='the character between cells, or "tab" or "space"')
    add("--decimal", metavar="MARK", choices=[".", ","], help="the decimal mark: . or ,")
    add("--thousands", metavar="MARK", choices=[",", ".", " ", "'"], help="the mark between thousands")
    add("--dates", choices=["dmy", "mdy", "ymd", "my"], help="the order of the parts of 01/02/03 or Jan-24")
    add("--encoding", metavar="NAME", type=_encoding, help="such as cp1252 or utf-16; default: utf-8")
    add("--skip", metavar="N", type=_count, help="the number of lines above the header")
    add("--sheet", metavar="NAME", help="the sheet of a workbook, by name or by number from 1")
    return parser


def _separator(text: str) -> str:
    character = {"tab": "\t", r"\t": "\t", "space": " "}.get(text, text)
    if len(character) != 1 or not character.isascii() or character in '"\r\n':
        raise argparse.ArgumentTypeError(f'give one ASCII character, "tab" or "space", not {text!r}.')
    return character


def _encoding(name: str) -> str:
    import codecs

    try:
        "a".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"there is no encoding {name!r}. Try cp1252 or utf-16.") from None
    return codecs.lookup(name).name


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"give a number of lines, not {text!r}.")
    return int(text)
