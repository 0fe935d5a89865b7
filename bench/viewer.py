"""How soon `weft view` draws, in headless Chromium, and what the html export costs."""

import json
from pathlib import Path

from harness.figures import figure, main
from harness.timing import REPEATS, best_of
from support import ROOT
from support.process import run
from support.synthetic import synthesize, synthesize_large
from support.weft import WEFT


def measure(recording: Path) -> None:
    driver = ["node", ROOT / "web" / "tests" / "bench.js", recording, REPEATS]
    times = json.loads(run(driver, env={"WEFT": WEFT}, timeout=900).stdout)
    for view, ms in times["first"].items():
        figure(f"first picture: {view}", ms, "ms", at_most=1000)
    for label, ms in times["selection"].items():
        figure(f"new selection: {label}", ms, "ms", at_most=200)
    page = recording.with_suffix(".html")
    figure("html export", best_of([WEFT, "export", recording, "-o", page]).wall_s, "s", at_most=3)
    figure("its size", page.stat().st_size / 1e6, "MB")


def small(folder: Path) -> None:
    measure(synthesize(folder / "small.weft").path)


def large(folder: Path) -> None:
    """A million paths, 64 threads and ten minutes."""
    measure(synthesize_large(folder / "large.weft").path)


if __name__ == "__main__":
    main({"small": small, "large": large})
