"""From the arguments to the text to print: read, fit, report."""

from __future__ import annotations

import os
from argparse import Namespace
from contextlib import nullcontext
from typing import Any

import regress
from regress.command import output
from regress.command.engine import dask_engine
from regress.command.reader import Request, is_partitioned, read
from regress.errors import RegressError
from regress.language.parser import parse
from regress.language.tree import Call, Name, names_in, walk

_FACTOR_MAKERS = frozenset({"factor", "as.factor", "ordered", "as.ordered", "as.character", "relevel", "interaction"})


def run(arguments: Namespace) -> str:
    """What the command prints. Nothing is printed until all of it has succeeded."""
    by = [name.strip().strip("`") for names in arguments.by for name in names.split(",")]
    request = _request(arguments, by)
    partitioned = is_partitioned(arguments.files) or arguments.scheduler is not None
    with dask_engine(arguments.scheduler) if partitioned else nullcontext():
        data, data_name = read(arguments.files, request, partitioned)
        options = {"data_name": data_name, "weights": arguments.weights, "subset": arguments.subset, "env": {}}
        if by:
            groups = regress.fit_by(arguments.formulas[0], data.compute() if partitioned else data, by=by, **options)
            _require_a_model(groups)
            return output.of_groups(groups, by, arguments)
        models = [regress.fit(formula, data, **options) for formula in arguments.formulas]
        if len(models) > 1:
            return output.of_models(models, arguments)
        if arguments.plot:
            _save_plot(models[0], arguments.plot)
        return output.of_model(models[0], arguments)


def _request(arguments: Namespace, by: list[str]) -> Request:
    trees = [parse(text) for text in (*arguments.formulas, arguments.weights, arguments.subset) if text is not None]
    factors = {
        argument.name
        for tree in trees
        for node in walk(tree)
        if isinstance(node, Call) and (node.function in _FACTOR_MAKERS or node.function == "C")
        for argument in node.arguments
        if isinstance(argument, Name)
    }
    names = dict.fromkeys([*(name for tree in trees for name in names_in(tree)), *by])
    told = ("sep", "decimal", "thousands", "dates", "encoding", "skip", "sheet")
    return Request(tuple(names), frozenset({*factors, *by}), **{name: getattr(arguments, name) for name in told})


def _require_a_model(groups: Any) -> None:
    if groups.failures and not len(groups):
        key, reason = next(iter(groups.failures.items()))
        raise RegressError(f"no group could be fitted. In group {key}: {reason}")


def _save_plot(model: Any, path: str) -> None:
    import matplotlib

    matplotlib.use("agg")  # needs no display
    figure = model.plot()
    if os.path.splitext(path)[1][1:].lower() not in figure.canvas.get_supported_filetypes():
        raise RegressError(f"--plot needs a file name that ends in .png, .pdf or .svg, not {path!r}.")
    figure.savefig(path, dpi=150)
