"""What tests and benchmarks share: running processes, building programs, driving weft."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
