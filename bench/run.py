"""Runs every benchmark in this folder, or one: run.py [NAME [CASE...]]."""

import subprocess
import sys
from pathlib import Path


def main() -> int:
    here = Path(__file__)
    benchmarks = {file.stem: file for file in sorted(here.parent.glob("*.py")) if file != here}
    chosen = sys.argv[1:2] or list(benchmarks)
    if not set(chosen) <= set(benchmarks):
        print(f"{__doc__}\nBenchmarks: {', '.join(benchmarks)}", file=sys.stderr)
        return 2
    broken = []
    for name in chosen:
        print(f"\n=== {name}", flush=True)
        if subprocess.run([sys.executable, benchmarks[name], *sys.argv[2:]]).returncode:
            broken.append(name)
    if broken:
        print(f"\nCould not be measured: {', '.join(broken)}", file=sys.stderr)
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
