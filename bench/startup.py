"""The time that weft adds to a program that does nothing: planning, patching and finishing."""

from functools import partial
from pathlib import Path
from typing import Callable, Optional

from harness.figures import figure, main
from harness.overhead import Command, recorded, side_by_side
from harness.timing import REPEATS, time_once
from support import workloads


def measure(workload: Callable[[int], Command], first_ms: Optional[float], later_ms: float,
            folder: Path) -> None:
    command = workload(0)
    uncached_s = min(time_once(["env", f"WEFT_CACHE_DIR={folder}/empty-{attempt}",
                                *recorded(command, folder)]).wall_s for attempt in range(REPEATS))
    time_once(recorded(command, folder))
    times = side_by_side({"plain": command, "weft": recorded(command, folder)}, folder)
    figure("executable", Path(str(command[0])).stat().st_size / 1e6, "MB")
    figure("first run adds", (uncached_s - times["plain"].wall_s) * 1e3, "ms", at_most=first_ms)
    figure("with plans cached", (times["weft"].wall_s - times["plain"].wall_s) * 1e3, "ms",
           at_most=later_ms)


def children(folder: Path) -> None:
    count = 200
    command = ["sh", "-c", f"for i in $(seq {count}); do /bin/true; done"]
    times = side_by_side({"plain": command, "weft": recorded(command, folder)}, folder)
    figure("each fork and exec gains", (times["weft"].wall_s - times["plain"].wall_s) * 1e3 / count,
           "ms")


if __name__ == "__main__":
    main({"lua": partial(measure, workloads.lua, None, 30),
          "cc1plus": partial(measure, workloads.cc1plus, 1500, 200), "children": children})
