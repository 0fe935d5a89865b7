"""The tracer that weft is compared with. It runs the build made with -pg."""

from pathlib import Path

from harness.overhead import Command


def traced(command: Command, folder: Path) -> list[object]:
    return ["uftrace", "record", "--no-libcall", "--no-event", "-d", folder / "uftrace", *command]


def trace_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in (folder / "uftrace").glob("*.dat"))
