"""The numbers mean what the manual says."""

from pathlib import Path

import pytest

from support.times import MS, assert_between
from support.toolchains import build

PROGRAMS = Path(__file__).parent / "programs"


def record(weft, name):
    recording = weft.record(build(PROGRAMS / name))
    return recording, [int(word) for word in recording.result.stdout.split()]


def test_one_slow_call_among_millions_of_fast_ones(weft):
    recording, [slow_ns] = record(weft, "slow_call.c")
    flat = recording.report()
    assert flat.calls("usually_fast") == flat.calls("always_fast") == 3_000_000
    assert flat.row("usually_fast")["self_ns"] >= 0.7 * slow_ns


def test_recursion_is_counted_once_in_totals(weft):
    recording, [in_c_ns, whole_ns] = record(weft, "recursive_time.c")
    flat = recording.report()
    assert [flat.calls(name) for name in "abc"] == [51, 50, 1]
    for name in "abc":
        assert_between(flat.row(name)["total_ns"], in_c_ns, whole_ns)
    edges = {(row["relation"], row["name"]): row["calls"]
             for row in recording.report("callers", "--function", "a").rows}
    assert edges == {("caller", "main"): 1, ("caller", "b"): 50,
                     ("callee", "b"): 50, ("callee", "c"): 1}


@pytest.mark.slow
def test_counts_stay_exact_past_the_budget_of_paths(weft):
    recording, _ = record(weft, "many_paths.c")
    flat = recording.report()
    for depth, level in enumerate("bcdefghijk"):
        assert [flat.calls(f"{level}{n}") for n in range(4)] == [4 ** depth] * 4
    assert flat.calls("leaf") == 4 ** 11
    callers = recording.report("callers", "--function", "leaf").rows
    assert {row["name"]: row["calls"] for row in callers} == {f"k{n}": 4 ** 10 for n in range(4)}
    below_ns = sum(row["self_ns"] for row in flat.rows if row["name"][1:] in list("0123"))
    assert flat.row("top")["total_ns"] >= 0.95 * below_ns


def test_neither_side_of_a_switch_gains_the_others_time(weft):
    recording, [resumed_ns, suspended_ns] = record(weft, "suspended_time.c")
    flat = recording.report()
    body_ns = flat.row("body")["total_ns"]
    assert_between(body_ns, 20 * MS, resumed_ns)

    fiber = recording.report("fibers").row("body", "entry")
    assert fiber["count"] == 1 and fiber["switches"] >= 2 and "resume" in str(fiber["resumed_by"])
    assert_between(fiber["run_ns"], body_ns, resumed_ns)
    assert fiber["suspended_ns"] >= suspended_ns - MS

    alone = recording.report("flat", "--fiber", "body")
    assert alone.calls("body") == 1 and not alone.named("main")
    [thread] = recording.report("threads").rows
    assert flat.row("main")["total_ns"] + body_ns <= thread["run_ns"] + thread["wait_ns"]
    roots = {path[0] for path, _ in recording.report("top-down").paths()}
    assert "body" in roots
