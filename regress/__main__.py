"""`python -m regress`, the same as the `regress` command."""

import sys

from regress.command import main

if __name__ == "__main__":
    sys.exit(main())
