"""What tests and benchmarks share: running processes, building programs, driving weft."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Debian's unversioned clang, lld and llvm-* are too old for C23.
os.environ["PATH"] = os.pathsep.join(["/usr/lib/llvm-22/bin", os.environ["PATH"]])
