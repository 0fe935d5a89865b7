"""Random programs count their own calls, and weft must agree. SEEDS=FROM-TO tries others."""

import re
import time
from collections import Counter

import pytest

from support.invariants import check_arithmetic
from support.process import run
from support.random_program import FUNCTIONS, random_program
from support.seeds import seeds
from support.tiny_program import C_VARIANTS
from support.toolchains import build_text
from support.weft import plain_name

VARIANTS = [variant for variant in C_VARIANTS if "stripped" not in variant.tags]


@pytest.mark.parametrize("seed", seeds(14))
def test_counts_match_the_programs_own(weft, seed):
    variant = VARIANTS[seed % len(VARIANTS)]
    program = build_text("random.cpp", random_program(seed), *variant.flags,
                         compiler=variant.tags[0])
    start_ns = time.monotonic_ns()
    recording = weft.record(program)
    elapsed_ns = time.monotonic_ns() - start_ns
    assert recording.result.stdout == run([program]).stdout

    calls, edges = Counter(), {}
    for caller, callee, count in map(str.split, recording.result.stdout.splitlines()):
        calls[callee] += int(count)
        if caller.startswith("f"):
            edges[caller, callee] = int(count)
    names = [f"f{number}" for number in range(FUNCTIONS)]
    flat = recording.report("flat")
    assert {name: flat.calls(name) for name in names} == calls

    found = {}
    for name in names:
        for row in recording.report("callers", "--function", flat.row(name)["name"]).rows:
            if row["relation"] == "callee" and re.fullmatch(r"f\d+", plain_name(row["name"])):
                found[name, plain_name(row["name"])] = row["calls"]
    assert found == edges
    check_arithmetic(recording, flat, elapsed_ns)
