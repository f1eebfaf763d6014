import pytest

from regress.core import rows
from regress.formula import blocks


@pytest.fixture(params=["qr", "cross_products"])
def solver(request, monkeypatch):
    """Send every fit to one solver, whatever its size, and give the second one many blocks."""
    monkeypatch.setattr(blocks, "_MOST_DENSE_CELLS", 10**9 if request.param == "qr" else 0)
    monkeypatch.setattr(rows, "_CELLS", 2**9)
    return request.param
