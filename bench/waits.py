"""What observing locks costs."""

import os
from pathlib import Path

from harness import PROGRAMS
from harness.figures import figure, main
from harness.memory import peak_bytes
from harness.overhead import Command, added_ns, plain_and_recorded, recorded, recording_in, work_of
from support.toolchains import build


def locks(*arguments: object) -> Command:
    return [build(PROGRAMS / "locks.c"), *arguments]


def uncontended(folder: Path) -> None:
    count = 30_000_000
    gained_ns = added_ns(locks("uncontended", 0), locks("uncontended", count), folder)
    figure("a lock and an unlock gain", gained_ns / count, "ns", at_most=5)


def contended(folder: Path) -> None:
    idle, busy = locks("contended", 0), locks("contended", 600_000)
    work = work_of(plain_and_recorded(idle, busy, folder), folder)
    figure("waits", recording_in(folder).report("locks").row("lock")["waits"])
    figure("throughput kept, with 8 threads", 100 * work["plain"].wall_ns / work["weft"].wall_ns,
           "%", at_least=95)


def many(folder: Path) -> None:
    one_core = ["taskset", "-c", min(os.sched_getaffinity(0))]
    peaks = [peak_bytes(recorded([*one_core, *locks("turns", count, folder / "waits")], folder))
             for count in (1, 500_000, 10_000_000)]
    counted = int((folder / "waits").read_text())
    found = recording_in(folder).report("locks").row("turn")["waits"]
    figure("waits that the program counted", counted)
    figure("difference of weft's count", abs(found - counted), "waits", at_most=0)
    figure("memory grows from half a million waits by", (peaks[2] - peaks[1]) / 1e6, "MB",
           at_most=2)
    figure("recording", recording_in(folder).path.stat().st_size / 1e6, "MB")


if __name__ == "__main__":
    main({"uncontended": uncontended, "contended": contended, "many": many})
