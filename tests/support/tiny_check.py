"""Checks that a tiny program behaves as it does alone, and gives the tree that it states."""

import time
from collections import Counter
from typing import Callable, Collection, Mapping, Optional

from support.invariants import check_arithmetic
from support.process import run
from support.tiny_program import TinyProgram, Tree, Variant, parse_tree
from support.weft import Recording, Report, Weft

CallPath = tuple[str, ...]
Namer = Callable[[str], str]

# STRETCH() spins for 50 million cycles, which no processor gets through in this time.
STRETCH_AT_LEAST_NS = 8_000_000


def own_tree(report: Report, name_of: Namer,
             own: Collection[str]) -> tuple[Counter[CallPath], Counter[str]]:
    """Calls by path and self time by name, with other frames folded into their callers."""
    calls: Counter[CallPath] = Counter()
    self_ns: Counter[str] = Counter()
    for full_path, row in report.paths():
        path = tuple(name for name in map(name_of, full_path) if name in own)
        if path:
            self_ns[path[-1]] += row["self_ns"]
        if name_of(full_path[-1]) in own:
            calls[path] += row["calls"]
    return calls, self_ns


def as_expected(found: Mapping[CallPath, Optional[int]], expected: Tree) -> Tree:
    """`found`, with None wherever any count above zero will do."""
    return {path: None if count and expected.get(path, 0) is None else count
            for path, count in found.items()}


def without(tree: Tree, names: Collection[str]) -> Tree:
    kept: Tree = {}
    for path, count in tree.items():
        if path[-1] not in names:
            path = tuple(name for name in path if name not in names)
            kept[path] = count + (kept.get(path) or 0) if count else count
    return kept


def left_out(recording: Recording, name_of: Namer, names: Collection[str]) -> dict[str, str]:
    return {name_of(function["name"]): function["reason"]
            for module in recording.report("coverage").rows
            for function in module["left_out"] if name_of(function["name"]) in names}


def check_fibers(recording: Recording, name_of: Namer, expected: Tree) -> None:
    found: Counter[CallPath] = Counter()
    for row in recording.report("fibers").rows:
        entry = (name_of(row["entry"]),)
        found[entry if entry in expected else ("other",)] += row["count"]
    assert as_expected(+found, expected) == {entry: n for entry, n in expected.items() if n != 0}


def check_tiny_program(weft: Weft, program: TinyProgram, variant: Variant) -> None:
    built = program.build(variant, weft.folder)
    status = int((program.words("status") or ["0"])[0])
    plain = run([*weft.launcher, *built.command], status=status, cwd=weft.folder)
    if program.lines["output"]:
        assert plain.stdout.splitlines() == program.lines["output"]

    start_ns = time.monotonic_ns()
    recording = weft.record(*built.command, flags=["-q", *program.words("record")], status=status)
    elapsed_ns = time.monotonic_ns() - start_ns
    assert recording.result
    assert (recording.result.stdout, recording.result.stderr) == (plain.stdout, plain.stderr)

    def name_of(name: str) -> str:
        return program.short_name(built.names.get(name, name))

    excused = left_out(recording, name_of, program.named - set(program.words("absent")))
    assert set(excused) <= set(program.words("optional")), excused
    tree = recording.report("top-down")
    if program.tree:
        stated = parse_tree(" ".join(word for tag in variant.tags for word in program.words(tag)))
        expected = without(stated or program.tree, excused)
        assert as_expected(own_tree(tree, name_of, program.own)[0], expected) == expected
    self_ns = own_tree(tree, name_of, program.named)[1]
    for name in program.words("holds"):
        assert self_ns[name] >= STRETCH_AT_LEAST_NS, f"{name} lacks its stretch: {self_ns}"

    flat = recording.report("flat")
    counted = weft.folder / "counted"
    expected = without(program.calls, excused)
    expected.update(parse_tree(counted.read_text() if counted.exists() else ""))
    found = {path: sum(row["calls"] for row in flat.rows if (name_of(row["name"]),) == path)
             for path in expected}
    assert as_expected(found, expected) == expected
    assert not set(program.words("absent")) & {name_of(row["name"]) for row in flat.rows}
    if program.words("fibers"):
        check_fibers(recording, name_of, parse_tree(" ".join(program.words("fibers"))))
    check_arithmetic(recording, flat, elapsed_ns)
