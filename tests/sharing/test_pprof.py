"""The pprof export, as `go tool pprof` reads it."""

import re

import pytest

from support import workloads
from support.process import run

from sharing_cases import MARKET, PRINTED_ODD_NAMES, by_name, export, total


def pprof(file, *options):
    result = run(["go", "tool", "pprof", "-nodefraction=0", *options, file],
                 env={"GOCACHE": file.parent / "go", "PPROF_TMPDIR": file.parent})
    assert not result.stderr
    return result.stdout


def top(file, sample_type):
    unit = [] if sample_type == "calls" else ["-unit=ns"]
    text = pprof(file, "-top", "-nodecount=100000", f"-sample_index={sample_type}", *unit)
    rows = re.findall(r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)(?:ns)? +\S+% +(.*)$", text, re.M)
    return (total((name, int(flat)) for flat, _, name in rows),
            total((name, int(cumulative)) for _, cumulative, name in rows))


@pytest.mark.parametrize("selection", [(), ("--snapshot", 2), ("--thread", "clerk"),
                                       ("--function", "buy")], ids=str)
def test_figures_equal_the_report(weft, recording, selection):
    file = export(weft, recording, "pprof", *selection)
    assert top(file, "time") == (by_name(recording, "self_ns", *selection),
                                 by_name(recording, "total_ns", *selection))
    assert top(file, "wait")[0] == by_name(recording, "self_wait_ns", *selection)
    assert top(file, "calls")[0] == by_name(recording, "calls", *selection)


def test_a_real_program(weft):
    lua = weft.record(*workloads.lua(5))
    file = export(weft, lua, "pprof")
    assert top(file, "calls")[0] == by_name(lua, "calls")
    assert top(file, "time")[0] == by_name(lua, "self_ns")


def test_lines_metric_and_program(weft, recording):
    text = pprof(export(weft, recording, "pprof", "--lines", "--metric", "calls"), "-top", "-lines")
    line = MARKET.read_text().splitlines().index("OPAQUE void price(void)") + 1
    assert "File: market" in text and "Type: calls" in text
    assert re.search(rf"4004 .* price \S*market.c:({line}|{line + 1})$", text, re.M), text


def test_names_stay_text(weft, odd_recording):
    calls = top(export(weft, odd_recording, "pprof"), "calls")[0]
    assert [calls[name] for name in PRINTED_ODD_NAMES.values()] == [4004, 4, 4, 3]
