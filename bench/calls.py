"""The time that each call gains under weft, gprof (gcc -pg) and uftrace.

Start-up is subtracted. For tuning, PEERS=0 leaves the peers out and REPEATS=1 runs each once.
"""

import os
from functools import partial
from pathlib import Path
from typing import Callable, Optional

from harness import PROGRAMS, rebuilt
from harness.figures import figure, main
from harness.overhead import Command, plain_and_recorded, recorded, recording_in, work_of
from harness.timing import time_once
from harness.uftrace import traced
from support import workloads
from support.toolchains import build

# Takes a scale, and flags to build with.
Workload = Callable[..., Command]

# uftrace writes 32 bytes a call, so it gets a smaller run.
UFTRACE_SHARE = 20


def tiny(scale: int, *flags: str, threads: int = 1, depth: int = 1) -> Command:
    return [build(PROGRAMS / "tiny_calls.c", *flags), scale, threads, depth]


def recorded_calls(command: Command, folder: Path) -> int:
    """In the executable alone: the peers see no others, and all get the same divisor."""
    program = Path(str(command[0])).resolve().name
    return int(recording_in(folder).report("modules").row(program, "module")["calls"])


def uftrace_ns(workload: Workload, scale: int, folder: Path) -> float:
    time_once(recorded(workload(scale), folder))
    calls = recorded_calls(workload(scale), folder)
    idle, busy = (traced(workload(size, "-pg"), folder) for size in (0, scale))
    work = work_of({"plain": (workload(0), workload(scale)), "uftrace": (idle, busy)}, folder)
    return (work["uftrace"].wall_ns - work["plain"].wall_ns) / calls


def measure(workload: Workload, scale: int, folder: Path, peers: bool = True,
            at_most: Optional[float] = None) -> None:
    peers = peers and os.environ.get("PEERS") != "0"
    idle, busy = workload(0), workload(scale)
    commands = plain_and_recorded(idle, busy, folder)
    if peers:
        commands["gprof"] = (workload(0, "-pg"), workload(scale, "-pg"))
    work = work_of(commands, folder)
    calls = recorded_calls(busy, folder)
    added_ns = {name: (work[name].wall_ns - work["plain"].wall_ns) / calls for name in work}
    figure("calls", calls)
    figure("slowdown under weft", work["weft"].wall_ns / work["plain"].wall_ns, "x")
    figure("weft adds", added_ns["weft"], "ns/call", at_most=at_most)
    figure("weft adds in CPU time, with its recorder",
           (work["weft"].cpu_ns - work["plain"].cpu_ns) / calls, "ns/call")
    if peers:
        uftrace = uftrace_ns(workload, scale // UFTRACE_SHARE, folder)
        figure("gprof adds", added_ns["gprof"], "ns/call")
        figure("uftrace adds", uftrace, "ns/call")
        figure("weft / gprof", added_ns["weft"] / added_ns["gprof"], at_most=0.5)
        figure("uftrace / weft", uftrace / added_ns["weft"], at_least=15)


def threads(folder: Path) -> None:
    """In CPU time, since the threads may outnumber the cores."""
    scale, added_ns = 100_000, {}
    for count in (1, 8):
        idle, busy = (tiny(size, threads=count, depth=2) for size in (0, scale))
        work = work_of(plain_and_recorded(idle, busy, folder), folder)
        added_ns[count] = (work["weft"].cpu_ns - work["plain"].cpu_ns) / (scale * 1000)
        figure(f"weft adds, with {count} of them", added_ns[count], "ns/call")
    figure("8 threads / 1 thread", added_ns[8] / added_ns[1], at_most=1)


if __name__ == "__main__":
    main({
        "tiny": partial(measure, tiny, 50_000),
        "nested": partial(measure, partial(tiny, depth=2), 50_000),
        "threads": threads,
        "lua": partial(measure, rebuilt.lua, 300),
        "sqlite": partial(measure, rebuilt.sqlite, 100),
        "duktape": partial(measure, rebuilt.duktape, 100),
        "json": partial(measure, rebuilt.json, 300),
        "cpython": partial(measure, workloads.cpython, 80, peers=False, at_most=20),
        "cc1plus": partial(measure, workloads.cc1plus, 2, peers=False, at_most=20),
    })
