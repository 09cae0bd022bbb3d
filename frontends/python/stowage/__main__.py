"""The stowage program that comes with this package."""

import os
import sys

from ._library import BUNDLE


def main() -> None:
    os.execv(BUNDLE / "bin" / "stowage", sys.argv)  # The program reads from its name whether kubectl ran it.


if __name__ == "__main__":
    main()
