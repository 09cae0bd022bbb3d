"""Importing this makes the modules of reference/ importable."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "reference"))
