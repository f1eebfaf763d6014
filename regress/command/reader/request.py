"""What the reader is asked for, and where it reads from."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from regress.errors import RegressError, suggestion

_COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


@dataclass(frozen=True)
class Request:
    """The variables to read, and what the user said of the file. None means: find out."""

    names: tuple[str, ...]  # "." asks for every column
    factors: frozenset[str] = frozenset()  # the user calls these factors, so any text will do
    sep: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    dates: str | None = None
    encoding: str | None = None
    skip: int | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class Source:
    """A file that can be read more than once. A pipe cannot, so its bytes are kept."""

    path: Path
    piped: bytes | None = None

    @classmethod
    def named(cls, name: str) -> Source:
        if name == "-":
            return cls(Path("standard input"), sys.stdin.buffer.read())
        path = Path(name)
        if not path.exists():
            beside = [str(other) for other in path.parent.glob("*")]
            raise RegressError(f"there is no file {name!r}.{suggestion(name, beside)}")
        return cls(path, None if path.is_file() else path.read_bytes())

    def __str__(self) -> str:
        return str(self.path)

    @property
    def compressed(self) -> bool:
        return self.path.suffix.lower() in _COMPRESSED

    @property
    def stem(self) -> str:
        """What the `Call:` line calls the data."""
        if self.piped is not None:
            return "data"
        return Path(self.path.stem).stem if self.compressed else self.path.stem

    @property
    def kind(self) -> str:
        """'parquet', 'excel' or 'text'. The first bytes say, as a pipe has no suffix."""
        with self.open() as file:
            start = file.read(4)
        return {b"PAR1": "parquet", b"PK\x03\x04": "excel", b"\xd0\xcf\x11\xe0": "excel"}.get(start, "text")

    def open(self) -> IO[bytes]:
        if self.piped is not None:
            return io.BytesIO(self.piped)
        return _COMPRESSED.get(self.path.suffix.lower(), open)(self.path, "rb")
