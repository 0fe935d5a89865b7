"""Runs a benchmark's cases and prints each figure beside its target."""

import os
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Callable, Mapping, Optional

Case = Callable[[Path], None]  # Gets an empty folder to work in.


def figure(label: str, value: float, unit: str = "", at_most: Optional[float] = None,
           at_least: Optional[float] = None) -> None:
    """A missed target is printed, not raised: a figure is a measurement, not a test."""
    target = ""
    if at_most is not None:
        target = f"target <= {at_most:,g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        target = f"target >= {at_least:,g}: {'met' if value >= at_least else 'MISSED'}"
    number = f"{value:,.0f}" if abs(value) >= 100 or isinstance(value, int) else f"{value:.3g}"
    print(f"  {label:<46} {number:>13} {unit:<8} {target}".rstrip(), flush=True)


def main(cases: Mapping[str, Case]) -> None:
    """Runs the cases named on the command line, or all, with a private cache."""
    chosen = sys.argv[1:] or list(cases)
    if not set(chosen) <= set(cases):
        sys.exit(f"Cases: {', '.join(cases)}")
    broken = False
    for name in chosen:
        print(name, flush=True)
        with tempfile.TemporaryDirectory(prefix="weft-bench-") as folder:
            os.environ["WEFT_CACHE_DIR"] = f"{folder}/cache"
            try:
                cases[name](Path(folder))
            except (AssertionError, OSError):
                traceback.print_exc()
                broken = True
    sys.exit(broken)
