"""How much self time weft puts in another function than perf does on the untouched program.

That is half the sum of the differences between each function's shares, with library and kernel
time charged to the nearest caller in the executable. perf's shares are kept beside the program.
"""

import json
import os
import re
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Callable, Mapping

from harness import PROGRAMS, rebuilt
from harness.figures import figure, main
from harness.overhead import Command, recorded, recording_in
from support import workloads
from support.process import run
from support.toolchains import build
from support.weft import plain_name as without_parameters

Shares = dict[str, float]

WORST_SHOWN = int(os.environ.get("WORST", 3))
CORES = os.sched_getaffinity(0)
# What to put before the command. One shell starts the spinners and weft, so that the scheduler
# treats them as one group; `run` ends the spinners.
CONDITIONS: dict[str, Command] = {
    "": [],
    "-one-core": ["taskset", "-c", min(CORES)],
    "-busy": ["sh", "-c", f'for i in $(seq {4 * len(CORES)}); do yes >/dev/null & done; "$@"', "-"],
}


def plain_name(name: str) -> str:
    """perf and weft spell templates and return types differently, so both are dropped."""
    while (shorter := re.sub(r"<[^<>]*>", "", name)) != name:
        name = shorter
    name = without_parameters(name.removesuffix(".cold"))
    return name if "operator" in name else name.rpartition(" ")[2]


def shares_of(amounts: Mapping[str, float]) -> Shares:
    whole = sum(amounts.values())
    return {name: amount / whole for name, amount in amounts.items()}


def misplaced_percent(first: Shares, second: Shares) -> float:
    return 50 * sum(abs(first.get(name, 0) - second.get(name, 0)) for name in {*first, *second})


def sample_with_perf(command: Command, folder: Path) -> Shares:
    data = folder / "perf.data"
    run(["perf", "record", "-q", "-e", "cpu-clock", "-F", 9973, "--call-graph", "dwarf,4096",
         "--no-buildid-cache", "-o", data, "--", *command])
    stacks = run(["perf", "script", "-i", data, "--no-inline", "-F", "ip,sym,dso"], timeout=600)
    own_frame = re.compile(rf"^\s*\w+ ([^\[@\n]+) \({re.escape(str(command[0]))}\)", re.MULTILINE)
    frames = map(own_frame.search, stacks.stdout.split("\n\n"))
    return shares_of(Counter(plain_name(frame[1]) for frame in frames if frame))


def perf_shares(command: Command, folder: Path) -> list[Shares]:
    """Two runs, whose difference shows how far perf agrees with itself."""
    kept = Path(f"{command[0]}-{command[-1]}.shares")
    if not kept.exists():
        kept.write_text(json.dumps([sample_with_perf(command, folder) for _ in range(2)]))
    return list(json.loads(kept.read_text()))


def tail_jumpers(program: Path) -> set[tuple[str, str]]:
    """Each function that ends by jumping to another, with that other."""
    pairs: set[tuple[str, str]] = set()
    for listing in run(["objdump", "-dC", "--no-show-raw-insn", program]).stdout.split("\n\n"):
        for name in re.findall(r"\A\w+ <(.*)>:", listing):
            pairs |= {(plain_name(name), plain_name(target))
                      for target in re.findall(r"\tj\w+ +\w+ <([^+@\n]+?)(?:@plt)?>\n", listing)}
    return pairs


def weft_shares(program: Path, folder: Path) -> Shares:
    """Of running time, since perf sees no waits. Nor does it see a frame that has jumped away."""
    tree = {row["id"]: row for row in recording_in(folder).report("top-down").rows}
    jumpers = tail_jumpers(program)
    running_ns: Counter[str] = Counter()
    for row in tree.values():
        owner, callee = row, ""
        while owner["parent"] is not None and (owner["module"] != program.name
                                               or (plain_name(owner["name"]), callee) in jumpers):
            owner, callee = tree[owner["parent"]], plain_name(owner["name"])
        if owner["module"] == program.name:
            running_ns[plain_name(owner["name"])] += row["self_ns"] - row["self_wait_ns"]
    return shares_of(running_ns)


def measure(workload: Callable[[], Command], prefix: Command, folder: Path) -> None:
    command = workload()
    first, second = perf_shares(command, folder)
    truth = shares_of(Counter(first) + Counter(second))
    run([*prefix, *recorded(command, folder)])
    found = weft_shares(Path(str(command[0])), folder)
    figure("perf against itself", misplaced_percent(first, second), "%")
    figure("weft against perf", misplaced_percent(found, truth), "%", at_most=15)
    errors = {name: found.get(name, 0) - truth.get(name, 0) for name in {*found, *truth}}
    for name in sorted(errors, key=lambda name: -abs(errors[name]))[:WORST_SHOWN]:
        print(f"      {name:<32} weft {found.get(name, 0):6.1%}   perf {truth.get(name, 0):6.1%}")


WORKLOADS: dict[str, Callable[[], Command]] = {
    "lua": partial(workloads.lua, 700),
    "sqlite": partial(workloads.sqlite, 300),
    "duktape": partial(rebuilt.duktape, 200),
    "json": partial(rebuilt.json, 600),
    "sleeps": lambda: [build(PROGRAMS / "in_step.c"), 2000],
}

if __name__ == "__main__":
    main({name + suffix: partial(measure, workload, prefix)
          for name, workload in WORKLOADS.items() for suffix, prefix in CONDITIONS.items()})
