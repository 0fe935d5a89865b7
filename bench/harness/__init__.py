"""What benchmarks share. Importing this also makes tests/support importable, as `support`."""

import sys
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parents[1] / "programs"

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests"))
