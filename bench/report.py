"""How long reports take: every view of a huge recording, and a real one beside the peers."""

from pathlib import Path

from harness import rebuilt, uftrace
from harness.figures import figure, main
from harness.overhead import recorded, recording_in
from harness.timing import best_of
from support import workloads
from support.process import run
from support.synthetic import synthesize_large
from support.weft import WEFT

REQUESTS = [
    "--view flat", "--view flat --json", "--view modules", "--view top-down", "--view bottom-up",
    "--view callers --function main", "--view threads", "--view snapshots", "--view tasks",
    "--view locks", "--view waits", "--view concurrency", "--from 1m --until 2m",
    "--thread worker-7", "--function *lookup3*",
]


def million_paths(folder: Path) -> None:
    """64 threads for ten minutes."""
    path = synthesize_large(folder / "large.weft").path
    figure("file", path.stat().st_size / 1e6, "MB")
    for request in REQUESTS:
        figure(request, best_of([WEFT, "report", path, *request.split()]).wall_s, "s", at_most=0.5)
    figure("peak memory of flat", best_of([WEFT, "report", path]).peak_bytes / 1e6, "MB")
    every_row = f"{WEFT} report {path} --view top-down --json > /dev/null"
    figure("every row of top-down as JSON", best_of(["sh", "-c", every_row]).wall_s, "s")


def beside_peers(folder: Path) -> None:
    """Each tool's flat report of its own recording of the same run of Lua."""
    scale = 20
    run(recorded(workloads.lua(scale), folder))
    run(uftrace.traced(rebuilt.lua(scale, "-pg"), folder), cwd=folder)
    run(["perf", "record", "-g", "-o", folder / "perf.data", *workloads.lua(scale)], cwd=folder)
    weft_s = best_of([WEFT, "report", recording_in(folder).path]).wall_s
    figure("weft report", weft_s * 1e3, "ms")
    for name, command in (("uftrace", ["uftrace", "report", "-d", folder / "uftrace"]),
                          ("perf", ["perf", "report", "--stdio", "-i", folder / "perf.data"])):
        peer_s = best_of(command).wall_s
        figure(f"{name} report", peer_s * 1e3, "ms")
        figure(f"{name} report / weft report", peer_s / weft_s, "x")


if __name__ == "__main__":
    main({"million-paths": million_paths, "beside-peers": beside_peers})
