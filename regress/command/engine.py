"""Where Dask's work runs, and its progress bar."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from functools import partial
from typing import Any

from regress.errors import RegressError

_PATIENCE = 1.0  # seconds of work before a bar appears


@contextmanager
def dask_engine(scheduler: str | None) -> Iterator[None]:
    """Run on the scheduler's workers, or else on local threads. Dask reads late, so its errors arrive here."""
    try:
        with _scheduled(scheduler):
            yield
    except ValueError as error:
        if cell := re.search("could not convert string to float: (.*)", str(error)):
            raise RegressError(
                f"{cell[1]} is not a plain number like those that start its column in the first file. "
                "Correct it or empty the cell; the command names its row if given that file alone."
            ) from None
        raise


@contextmanager
def _scheduled(scheduler: str | None) -> Iterator[None]:
    """Progress is shown only on a terminal."""
    import dask
    from dask.diagnostics.progress import ProgressBar

    watched = sys.stderr.isatty()
    if scheduler is None:
        with ProgressBar(minimum=_PATIENCE, out=sys.stderr) if watched else nullcontext():
            yield
        return
    from distributed import Client

    try:
        client = Client(scheduler)
    except (OSError, ValueError):
        raise RegressError(
            f"no Dask scheduler answers at {scheduler!r}. Give its address as tcp://HOST:PORT."
        ) from None
    with client, dask.config.set(scheduler=partial(_get_with_progress, client)) if watched else nullcontext():
        yield


def _get_with_progress(client: Any, graph: Any, keys: Any, **options: Any) -> Any:
    """`client.get` with a bar, which distributed draws only for futures."""
    from distributed import futures_of, progress, wait

    futures = client.get(graph, keys, sync=False, **options)
    try:
        wait(futures_of(futures), timeout=_PATIENCE)
    except TimeoutError:
        with redirect_stdout(sys.stderr):
            progress(futures, notebook=False)
    return client.gather(futures)
