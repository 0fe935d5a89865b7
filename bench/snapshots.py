"""Cuts, pauses, the growth of a recording, and --every-call."""

import time
from pathlib import Path

from harness import PROGRAMS, rebuilt
from harness.figures import figure, main
from harness.memory import memory_bytes
from harness.overhead import Command, recorded, recording_in, side_by_side
from harness.timing import time_once
from harness.uftrace import trace_bytes, traced
from support import workloads
from support.process import Process
from support.toolchains import build


def wide_tree(threads: int) -> Command:
    return [build(PROGRAMS / "wide_tree.c"), threads]


def started(command: Command) -> Process:
    process = Process(command)
    assert process.read_line() == "ready"
    return process


def figures_of(process: Process) -> list[int]:
    return [int(word) for word in process.finish().stdout.split()]


def cut(folder: Path) -> None:
    """In CPU time, since 16 threads also wait for a core. The plain run shows the noise."""
    cuts = 6
    with started(recorded(wide_tree(16), folder)) as process:
        start = time.monotonic()
        for _ in range(cuts):
            recording_in(folder).ctl("snapshot")
        taken_s = time.monotonic() - start
        _, longest_ns, blocks, slow_calls = figures_of(process)
    with started(wide_tree(16)) as process:
        time.sleep(taken_s)
        _, plain_longest_ns, _, plain_slow_calls = figures_of(process)
    figure("longest hold without weft", plain_longest_ns / 1e3, "us")
    figure("holds over 100 us without weft", plain_slow_calls)
    figure("holds over 100 us with weft", slow_calls)
    figure("longest hold, 16 threads and 100,000 paths", longest_ns / 1e3, "us", at_most=100)
    figure("times that a thread blocked", blocks, at_most=0)
    figure("`weft ctl snapshot` returns in", taken_s / cuts * 1e3, "ms")


def thousand(folder: Path) -> None:
    recording = recording_in(folder)
    with started(recorded(wide_tree(2), folder, "--only", "walk", "--only", "a?")) as process:
        for _ in range(999):
            recording.ctl("snapshot")
        calls = figures_of(process)[0]
    numbers = [row["number"] for row in recording.report("snapshots").rows]
    found = sum(recording.report("flat", "--snapshot", number).calls("walk") for number in numbers)
    figure("snapshots", len(numbers))
    figure("calls that the program counted", calls)
    figure("difference of the snapshots' sum", abs(found - calls), "calls", at_most=0)


def paused(folder: Path) -> None:
    with started(recorded(wide_tree(2), folder, "--paused")) as process:
        sizes = []
        for seconds in (2, 8):
            time.sleep(seconds)
            sizes.append((memory_bytes(process.pid), recording_in(folder).path.stat().st_size))
        process.finish()
    figure("memory grows in 8 s by", (sizes[1][0] - sizes[0][0]) / 1e6, "MB", at_most=0.5)
    figure("the file grows by", sizes[1][1] - sizes[0][1], "bytes", at_most=0)


def growth(folder: Path) -> None:
    """Over 20 s, once the first 10 have brought in the names and the paths."""
    file = recording_in(folder).path
    for name, command in (("SQLite", workloads.sqlite(10 ** 6)),
                          ("CPython", workloads.cpython(10 ** 6)),
                          ("2 threads on 100,000 paths", wide_tree(2))):
        with Process(recorded(command, folder)):
            time.sleep(10)
            before = file.stat().st_size
            time.sleep(20)
            figure(name, (file.stat().st_size - before) * 3 / 1e6, "MB/min", at_most=5)


def every_call(folder: Path) -> None:
    scale = 40
    time_once(recorded(rebuilt.lua(0), folder))
    times = side_by_side({"weft": recorded(rebuilt.lua(scale), folder, "--every-call"),
                          "uftrace": traced(rebuilt.lua(scale, "-pg"), folder)}, folder)
    recording = recording_in(folder)
    calls = recording.report("modules").row("lua_host", "module")["calls"]
    sizes = {"weft": recording.path.stat().st_size, "uftrace": trace_bytes(folder)}
    for name in times:
        figure(f"{name} takes", times[name].wall_s * 1e9 / calls, "ns/call")
        figure(f"{name} writes", sizes[name] / calls, "B/call")
    figure("time, weft / uftrace", times["weft"].wall_s / times["uftrace"].wall_s, at_most=0.33)
    figure("bytes, weft / uftrace", sizes["weft"] / sizes["uftrace"], at_most=0.25)


if __name__ == "__main__":
    main({"cut": cut, "thousand": thousand, "paused": paused, "growth": growth,
          "every-call": every_call})
