import pytest

from regress.command import main
from regress.command.reader import Request, read


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes in a file, exactly, and give its path."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return save


@pytest.fixture
def table(saved):
    """The frame that the reader makes of a file with this content."""

    def table(content, names=".", name="data.csv", **options):
        return read([saved(content, name)], Request(tuple(names.split(",")), **options))[0]

    return table


@pytest.fixture
def command(capsys):
    """Run the command, and give its exit status, its output and its messages."""

    def command(*words):
        try:
            status = main(list(map(str, words)))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return command
