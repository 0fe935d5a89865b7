"""Made-up recordings of any size. synthetic_recording.c says what they hold."""

from pathlib import Path

from support.process import run
from support.weft import WEFT, Recording


def synthesize(path: Path, paths: int = 2000, threads: int = 4, seconds: int = 4, costs: int = 50,
               seed: int = 1) -> Recording:
    """`costs` is how many paths each thread touches in each 100 ms."""
    run([WEFT.parent / "synthetic_recording", path, paths, threads, seconds, costs, seed])
    return Recording(path)


def synthesize_large(path: Path) -> Recording:
    """A million paths, 64 threads and ten minutes, at about the 5 MB a minute that is allowed."""
    return synthesize(path, paths=1_000_000, threads=64, seconds=600, costs=14)
