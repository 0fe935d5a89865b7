"""What fibers cost under weft, in time and in memory."""

from pathlib import Path

from harness import PROGRAMS
from harness.figures import figure, main
from harness.memory import peak_bytes
from harness.overhead import Command, added_ns, recorded, recording_in
from support.toolchains import build


def fibers(rounds: int, count: int, turns: int) -> Command:
    return [build(PROGRAMS / "fibers.c"), rounds, count, turns]


def switch(folder: Path) -> None:
    """The figure includes the hooks of the call that makes the switch."""
    for count in (1, 1000):
        switches = 20_000_000
        gained_ns = added_ns(fibers(0, count, 0), fibers(1, count, switches // 2 // count), folder)
        figure(f"a switch gains, among {count:,} fibers", gained_ns / switches, "ns", at_most=20)


def extra_bytes(rounds: int, count: int, folder: Path) -> int:
    command = [*fibers(rounds, count, 2), "linger"]
    extra = peak_bytes(recorded(command, folder)) - peak_bytes(command)
    assert recording_in(folder).report("fibers").row("body", "entry")["count"] == rounds * count
    return extra


def live(folder: Path) -> None:
    count = 100_000
    extra_bytes(1, 1, folder)  # Fills the cache of plans.
    each = (extra_bytes(1, count, folder) - extra_bytes(1, 1, folder)) / count
    figure(f"each of {count:,} live fibers takes", each, "bytes", at_most=1024)


def short(folder: Path) -> None:
    extra_bytes(1, 1, folder)
    growth = extra_bytes(10_000, 100, folder) - extra_bytes(100, 100, folder)
    figure("growth from 10,000 short fibers to a million", growth / 1e6, "MB", at_most=1)


if __name__ == "__main__":
    main({"switch": switch, "live": live, "short": short})
