"""What running under a tool adds to a command."""

from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Sequence

from harness.timing import REPEATS, Timing, time_once
from support.weft import WEFT, Recording

Command = Sequence[object]


def recorded(command: Command, folder: Path, *flags: object) -> list[object]:
    return [WEFT, "record", "-q", "-o", recording_in(folder).path, *flags, "--", *command]


def recording_in(folder: Path) -> Recording:
    """What the last `recorded` command wrote."""
    return Recording(folder / "bench.weft")


def side_by_side(commands: Mapping[str, Command], folder: Path) -> dict[str, Timing]:
    """The best of each figure. The commands take turns, so that a slow spell hits them all."""
    runs: dict[str, list[Timing]] = {name: [] for name in commands}
    for _ in range(REPEATS):
        for name, command in commands.items():
            runs[name].append(time_once(command, folder))
    return {name: Timing(min(run.wall_s for run in timings), min(run.cpu_s for run in timings),
                         min(run.peak_bytes for run in timings), timings[-1].stdout)
            for name, timings in runs.items()}


@dataclass
class Work:
    """A command's time, less that of starting it with nothing to do."""

    wall_ns: float
    cpu_ns: float


def work_of(commands: Mapping[str, tuple[Command, Command]], folder: Path) -> dict[str, Work]:
    """Takes an idle and a busy command for each name. All busy ones must print the same."""
    idle = side_by_side({name: pair[0] for name, pair in commands.items()}, folder)
    busy = side_by_side({name: pair[1] for name, pair in commands.items()}, folder)
    assert len({timing.stdout for timing in busy.values()}) == 1, "the output has changed"
    return {name: Work((busy[name].wall_s - idle[name].wall_s) * 1e9,
                       (busy[name].cpu_s - idle[name].cpu_s) * 1e9) for name in commands}


def plain_and_recorded(idle: Command, busy: Command,
                       folder: Path) -> dict[str, tuple[Command, Command]]:
    return {"plain": (idle, busy), "weft": (recorded(idle, folder), recorded(busy, folder))}


def added_ns(idle: Command, busy: Command, folder: Path) -> float:
    work = work_of(plain_and_recorded(idle, busy, folder), folder)
    return work["weft"].wall_ns - work["plain"].wall_ns
