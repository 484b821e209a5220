"""``python -m barronlib`` is the ``barronlib`` command."""

import sys

from barronlib.teaching.command import main

if __name__ == "__main__":
    sys.exit(main())
