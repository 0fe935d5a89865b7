"""A short run of each fuzzer, the same every time.

To add one, write NAME_fuzzer.c here and a function NAME in seeds.py. For a long run:
    FUZZ_SECONDS=600 python3 -m pytest tests/fuzz -k NAME
"""

import fcntl
import os
import re
from pathlib import Path

import pytest
import seeds
from support import ROOT
from support.process import run

BUILD = ROOT / "build" / "fuzz"
NAMES = sorted(file.name.removesuffix("_fuzzer.c")
               for file in Path(__file__).parent.glob("*_fuzzer.c"))
RUNS = 5000
SECONDS = int(os.environ.get("FUZZ_SECONDS", 0))


def built(target):
    BUILD.mkdir(parents=True, exist_ok=True)
    with open(BUILD / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (BUILD / "build.ninja").exists():
            run(["cmake", "-S", ROOT, "-B", BUILD, "-G", "Ninja", "-DCMAKE_C_COMPILER=clang",
                 "-DWEFT_FUZZ=ON"])
        run(["cmake", "--build", BUILD, "--target", target], timeout=900)
    return BUILD / target


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_fuzzer(name, tmp_path):
    corpus = tmp_path / "corpus"
    corpus.mkdir()
    for number, seed in enumerate(getattr(seeds, name)(tmp_path)):
        (corpus / str(number)).write_bytes(seed)
    length = f"-max_total_time={SECONDS}" if SECONDS else f"-runs={RUNS}"
    log = run([built(f"{name}_fuzzer"), length, f"-seed={0 if SECONDS else 1}", "-timeout=20",
               "-rss_limit_mb=1024", f"-artifact_prefix={BUILD}/{name}-", corpus],
              timeout=SECONDS + 600).stderr
    assert int(re.findall(r"DONE +cov: (\d+)", log)[0]) > 50, "the seeds reach too little code"
