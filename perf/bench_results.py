"""Runs stowage_bench and reads its results."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# What google-benchmark appends to a name to say how it was run.
MODIFIERS = re.compile(r"/(iterations:\d+|min_time:[\d.]+|repeats:\d+|manual_time|real_time|process_time)")

Rates = dict[str, float]


def find_program(path: Path) -> Path:
    """Takes stowage_bench itself, or a build folder that holds it."""
    program = path / "stowage_bench" if path.is_dir() else path
    if not program.is_file():
        sys.exit(f"{program} does not exist; build it with: scripts/build stowage_bench")
    return program.resolve()


def measure(program: Path, pattern: str = ".", min_seconds: float = 0.2) -> Rates:
    """Runs each matching benchmark once. Gives its items, or else its bytes, for each second."""
    run = subprocess.run([str(program), f"--benchmark_filter={pattern}", f"--benchmark_min_time={min_seconds}",
                          "--benchmark_format=json"], stdout=subprocess.PIPE, text=True)
    if run.returncode != 0 or not run.stdout:
        sys.exit(f"{program} gave no results")
    rates = {}
    for row in json.loads(run.stdout)["benchmarks"]:
        name = MODIFIERS.sub("", row["name"])
        if row.get("error_occurred"):
            sys.exit(f"{name}: {row['error_message']}")
        rate = row.get("items_per_second") or row.get("bytes_per_second")
        rates[name] = rate or sys.exit(f"{name} counts neither items nor bytes")
    return rates


def keep_best(best: Rates, rates: Rates) -> None:
    """Other work on the machine only ever slows a run, so the fastest one is the truest."""
    for name, rate in rates.items():
        best[name] = max(rate, best.get(name, 0))


def time_of_one(rate: float) -> str:
    microseconds = 1e6 / rate
    return f"{microseconds * 1000:.3g} ns" if microseconds < 0.1 else f"{microseconds:,.2f} us"
