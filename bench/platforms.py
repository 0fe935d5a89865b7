"""The time that each call gains on Windows, under Wine, and in .NET."""

from functools import partial
from pathlib import Path
from typing import Callable

from harness import PROGRAMS, rebuilt
from harness.figures import figure, main
from harness.overhead import Command, plain_and_recorded, recording_in, work_of
from support import windows
from support.dotnet import build_assembly, dotnet
from support.toolchains import build

# Takes a scale and a target.
Workload = Callable[[int, str], Command]


def tiny(scale: int, target: str) -> Command:
    return [build(PROGRAMS / "tiny_calls.c", target=target), scale, 1, 2]


def lua(scale: int, target: str) -> Command:
    return rebuilt.lua(scale) if target == "linux" else windows.lua(scale, target)


def added_per_call(commands: dict[str, tuple[Command, Command]], folder: Path) -> float:
    work = work_of(commands, folder)
    calls = sum(row["calls"] for row in recording_in(folder).report("modules").rows)
    return float((work["weft"].wall_ns - work["plain"].wall_ns) / calls)


def compare_systems(workload: Workload, scale: int, folder: Path) -> None:
    added_ns = {}
    for target in ("linux", "win64", "win32"):
        commands = plain_and_recorded(workload(0, target), workload(scale, target), folder)
        if target != "linux":
            (plain_idle, plain_busy), (idle, busy) = commands.values()
            commands = {"plain": ([windows.WINE, *plain_idle], [windows.WINE, *plain_busy]),
                        "weft": ([windows.WINE, windows.WEFT_EXE, *idle[1:]],
                                 [windows.WINE, windows.WEFT_EXE, *busy[1:]])}
        added_ns[target] = added_per_call(commands, folder)
        figure(f"weft adds on {target}", added_ns[target], "ns/call")
    figure("win64 / linux", added_ns["win64"] / added_ns["linux"], at_most=1.5)
    figure("win32 / win64", added_ns["win32"] / added_ns["win64"], at_most=2)


def managed(folder: Path) -> None:
    command = [dotnet(), build_assembly(PROGRAMS / "tiny_calls.cs")]
    commands = plain_and_recorded([*command, 0], [*command, 500_000], folder)
    figure("weft adds", added_per_call(commands, folder), "ns/call", at_most=15)


if __name__ == "__main__":
    main({"windows-nested": partial(compare_systems, tiny, 500_000),
          "windows-lua": partial(compare_systems, lua, 500), "dotnet": managed})
