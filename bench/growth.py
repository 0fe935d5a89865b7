"""Every command on a large input and on ten times as much. None should take much over ten times
as long. The html export works out what the viewer asks for."""

import shutil
import time
from functools import partial
from pathlib import Path
from typing import Callable

from harness import PROGRAMS
from harness.figures import figure, main
from harness.overhead import recorded, recording_in
from harness.timing import time_once
from support.process import Process
from support.synthetic import synthesize
from support.tiny_program import LIBRARIES
from support.toolchains import build
from support.weft import WEFT

VIEWS = ("flat modules top-down bottom-up threads fibers snapshots locks waits concurrency tasks "
         "frames coverage").split()
FORMATS = "pprof perfetto firefox callgrind folded svg html".split()
# Ratios of shorter times are noise.
LEAST_S = 0.02

Times = dict[str, float]


def time_readers(file: Path) -> Times:
    out = file.with_suffix(".out")
    commands: dict[str, list[object]] = {
        **{view: ["report", file, "--view", view] for view in VIEWS},
        **{form: ["export", file, "--to", form, "-o", out] for form in FORMATS},
        "callers": ["report", file, "--view", "callers", "--function", "main"],
        "diff": ["diff", file, file], "merge": ["merge", "-o", out, file, file]}
    return {name: time_once([WEFT, *words]).wall_s for name, words in commands.items()}


def time_program(thing: str, count: int, folder: Path) -> Times:
    for number in range(1, count + 1) if thing == "modules" else ():
        shutil.copy(build(LIBRARIES / "library.c", shared=True), folder / f"{number}.so")
    command, recording = [build(PROGRAMS / "many.c"), thing, count], recording_in(folder)
    times: Times = {}

    def lap(name: str, action: Callable[[], object]) -> None:
        start = time.perf_counter()
        action()
        times[name] = time.perf_counter() - start

    with Process(recorded(command, folder), cwd=folder) as process:
        lap("record", process.read_line)
        for action in ("status", "snapshot", "stop", "start"):
            lap(f"ctl {action}", partial(recording.ctl, action))
        lap("end of record", process.finish)
    return times | time_readers(recording.path)


def time_made_up(thing: str, count: int, folder: Path) -> Times:
    sizes = {"paths": 100_000, "threads": 16, "seconds": 60, "costs": 30, thing: count}
    return time_readers(synthesize(folder / "made.weft", **sizes).path)


def compare(measure: Callable[[str, int, Path], Times], thing: str, count: int,
            folder: Path) -> None:
    large, larger = measure(thing, count, folder), measure(thing, 10 * count, folder)
    ratios = {name: larger[name] / max(large[name], LEAST_S) for name in large}
    slowest, steepest = (max(times, key=times.__getitem__) for times in (larger, ratios))
    figure(f"slowest with {10 * count:,}: {slowest}", larger[slowest], "s")
    figure(f"grows most from {count:,}: {steepest}", ratios[steepest], "x", at_most=15)


if __name__ == "__main__":
    counts = {"threads": 1000, "fibers": 20_000, "locks": 20_000, "modules": 200,
              "snapshots": 1000, "tasks": 5000}
    main({**{thing: partial(compare, time_program, thing, count)
             for thing, count in counts.items()},
          "paths": partial(compare, time_made_up, "paths", 1_000_000),
          "minutes": partial(compare, time_made_up, "seconds", 600)})
