"""Times exports, diff and merge, on a huge made-up recording and on real ones."""

import shutil
from pathlib import Path

from harness.figures import figure, main
from harness.timing import best_of
from support import workloads
from support.synthetic import synthesize, synthesize_large
from support.weft import WEFT, Weft

FORMATS = ("pprof", "perfetto", "firefox", "callgrind", "folded", "svg")


def time_exports(recording: Path) -> None:
    out = recording.with_suffix(".out")
    for name in FORMATS:
        timing = best_of([WEFT, "export", recording, "--to", name, "-o", out])
        figure(f"{name} ({out.stat().st_size / 1e6:,.1f} MB)", timing.wall_s, "s", at_most=3)
        out.unlink()


def export_million_paths(folder: Path) -> None:
    time_exports(synthesize_large(folder / "large.weft").path)


def export_compiler(folder: Path) -> None:
    time_exports(Weft(folder).record(*workloads.cc1plus(2)).path)


def diff_million_paths(folder: Path) -> None:
    large = synthesize_large(folder / "large.weft").path
    for label, flags in (("--fail-over", ["--fail-over", "1e9", "--min-share", "100"]),
                         ("top-down", ["--view", "top-down"]),
                         ("--svg", ["--svg", str(folder / "diff.svg")])):
        figure(label, best_of([WEFT, "diff", f"{large}:1", f"{large}:2", *flags]).wall_s, "s")


def time_merge(label: str, originals: list[Path]) -> None:
    folder = originals[0].parent
    copies = [shutil.copy(originals[n % len(originals)], folder / f"copy-{n}.weft")
              for n in range(100)]
    timing = best_of([WEFT, "merge", "-o", folder / "sum.weft", *copies])
    figure(f"{label} ({originals[0].stat().st_size / 1e3:,.0f} kB each)", timing.wall_s, "s",
           at_most=1)


def merge_hundred(folder: Path) -> None:
    weft = Weft(folder)
    for label, command in (("Lua", workloads.lua(700)), ("SQLite", workloads.sqlite(300)),
                           ("CPython", workloads.cpython(80))):
        time_merge(label, [weft.record(*command).path for _ in range(2)])
    time_merge("8 threads for 10 s", [synthesize(folder / "made.weft", 20_000, 8, 10, 100).path])


if __name__ == "__main__":
    main({"export-million-paths": export_million_paths, "export-compiler": export_compiler,
          "diff-million-paths": diff_million_paths, "merge-hundred": merge_hundred})
