"""`python -m regress`, the same as the `regress` command."""

import sys

from regress.command import program

if __name__ == "__main__":
    sys.exit(program())
