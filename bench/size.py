"""How large recordings get, and how much memory recording takes."""

from pathlib import Path

from harness.figures import figure, main
from harness.memory import peak_bytes
from harness.overhead import recorded, recording_in
from harness.timing import time_once
from support import workloads


def all_calls(folder: Path) -> int:
    return sum(row["calls"] for row in recording_in(folder).report("modules").rows)


def lua(folder: Path) -> None:
    time_once(recorded(workloads.lua(100), folder))
    time_once(recorded(workloads.lua(1 + 100 * 10 ** 9 // all_calls(folder)), folder))
    figure("calls", all_calls(folder))
    figure("recording", recording_in(folder).path.stat().st_size / 1e6, "MB", at_most=1)


def cc1plus(folder: Path) -> None:
    command = workloads.cc1plus(2)
    plain = peak_bytes(command)
    figure("memory without weft", plain / 1e6, "MB")
    for plans in ("made", "cached"):
        extra = peak_bytes(recorded(command, folder)) - plain
        figure(f"extra memory, with plans {plans}", extra / 1e6, "MB", at_most=100)
    recording = recording_in(folder)
    tree = recording.report("top-down").paths()
    unplaced_ns = sum(row["self_ns"] for path, row in tree if path[0] == "(path not kept)")
    figure("calls", all_calls(folder))
    figure("paths", len(tree))
    figure("time with no path", 100 * unplaced_ns / sum(row["self_ns"] for _, row in tree), "%",
           at_most=1)
    figure("recording", recording.path.stat().st_size / 1e6, "MB")


if __name__ == "__main__":
    main({"lua": lua, "cc1plus": cc1plus})
