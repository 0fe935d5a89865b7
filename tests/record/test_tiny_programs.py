"""Each program under tests/programs behaves as it does alone, and gives the tree that it states."""

import time
from collections import Counter

import pytest

from support.invariants import check_arithmetic
from support.process import run
from support.tiny_program import parse_tree, tiny_programs

# STRETCH() spins for 50 million cycles, which no processor gets through in this time.
STRETCH_AT_LEAST_NS = 8_000_000


def own_tree(report, name_of, own):
    """Calls by path and self time by name, with other frames folded into their callers."""
    calls, self_ns = Counter(), Counter()
    for full_path, row in report.paths():
        path = tuple(name for name in map(name_of, full_path) if name in own)
        if path:
            self_ns[path[-1]] += row["self_ns"]
        if name_of(full_path[-1]) in own:
            calls[path] += row["calls"]
    return calls, self_ns


def as_expected(found, expected):
    """`found`, with None wherever any count above zero will do."""
    return {path: None if count and expected.get(path, 0) is None else count
            for path, count in found.items()}


def without(tree, names):
    kept = {}
    for path, count in tree.items():
        if path[-1] not in names:
            path = tuple(name for name in path if name not in names)
            kept[path] = count + kept.get(path, 0) if count else count
    return kept


def left_out(recording, name_of, names):
    return {name_of(function["name"]): function["reason"]
            for module in recording.report("coverage").rows
            for function in module["left_out"] if name_of(function["name"]) in names}


def check_fibers(recording, name_of, expected):
    found = Counter()
    for row in recording.report("fibers").rows:
        entry = (name_of(row["entry"]),)
        found[entry if entry in expected else ("other",)] += row["count"]
    assert as_expected(+found, expected) == {entry: n for entry, n in expected.items() if n != 0}


@pytest.mark.parametrize("program, variant", [
    pytest.param(program, variant, id=f"{program.name}-{variant.name}")
    for program in tiny_programs() for variant in program.variants()])
def test_tiny(weft, tmp_path, program, variant):
    built = program.build(variant, tmp_path)
    status = int(*program.words("status") or [0])
    plain = run(built.command, status=status, cwd=tmp_path)
    if program.lines["output"]:
        assert plain.stdout.splitlines() == program.lines["output"]

    start_ns = time.monotonic_ns()
    recording = weft.record(*built.command, flags=["-q", *program.words("record")], status=status)
    elapsed_ns = time.monotonic_ns() - start_ns
    assert (recording.result.stdout, recording.result.stderr) == (plain.stdout, plain.stderr)

    def name_of(name):
        return program.short_name(built.names.get(name, name))

    excused = left_out(recording, name_of, program.named - set(program.words("absent")))
    assert set(excused) <= set(program.words("optional")), excused
    tree = recording.report("top-down")
    if program.tree:
        expected = without(program.tree, excused)
        assert as_expected(own_tree(tree, name_of, program.own)[0], expected) == expected
    self_ns = own_tree(tree, name_of, program.named)[1]
    for name in program.words("holds"):
        assert self_ns[name] >= STRETCH_AT_LEAST_NS, f"{name} lacks its stretch: {self_ns}"

    flat = recording.report("flat")
    counted = tmp_path / "counted"
    expected = without(program.calls, excused)
    expected.update(parse_tree(counted.read_text() if counted.exists() else ""))
    found = {path: sum(row["calls"] for row in flat.rows if (name_of(row["name"]),) == path)
             for path in expected}
    assert as_expected(found, expected) == expected
    assert not set(program.words("absent")) & {name_of(row["name"]) for row in flat.rows}
    if program.words("fibers"):
        check_fibers(recording, name_of, parse_tree(" ".join(program.words("fibers"))))
    check_arithmetic(recording, flat, elapsed_ns)
