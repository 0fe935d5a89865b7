"""Real programs give unchanged output, nearly all instrumented, with callgrind's counts."""

import re
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from support import workloads
from support.process import run

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("workload, scale", [
    (workloads.lua, 20), (workloads.sqlite, 10), (workloads.cpython, 5), (workloads.cc1plus, 1)])
def test_output_is_unchanged_and_coverage_is_high(weft, workload, scale):
    command = workload(scale)
    recording = weft.record(*command)
    assert recording.result.stdout == run(command).stdout

    name = Path(command[0]).resolve().name
    coverage = recording.report("coverage").row(name, "module")
    assert coverage["functions"] > 500
    assert coverage["instrumented"] >= 0.995 * coverage["functions"], coverage["left_out"][:40]
    assert coverage["instrumented"] + len(coverage["left_out"]) == coverage["functions"]
    assert all(function["reason"] for function in coverage["left_out"])
    assert recording.report("modules").row(name, "module")["calls"] > 1_000_000


def callgrind_calls(command, folder):
    """Calls by callee and then by caller, for the functions of the executable."""
    run(["valgrind", "--tool=callgrind", "--callgrind-out-file=callgrind.out", "--separate-recs=1",
         "--compress-strings=no", "--demangle=no", "--show-below-main=yes", *command], cwd=folder)
    calls = defaultdict(Counter)
    state = {}
    for line in (folder / "callgrind.out").read_text().splitlines():
        key, _, value = line.partition("=")
        if key == "calls":
            if state.pop("cob", state["ob"]) == str(command[0]):
                calls[state["cfn"]][state["fn"]] += int(value.split()[0])
        elif key in ("ob", "cob", "fn", "cfn"):
            state[key] = value
    return calls


def loops_to_own_entry(program, name):
    listing = run(["objdump", f"--disassemble={name}", program]).stdout
    return re.search(rf"\tj\w+ +\w+ <{re.escape(name)}>", listing)


@pytest.mark.parametrize("workload", [lambda: workloads.lua(2, "-DREPEATABLE", "-no-pie"),
                                      lambda: workloads.sqlite(1)], ids=["lua", "sqlite"])
def test_counts_equal_callgrinds(weft, tmp_path, workload):
    command = workload()
    program = command[0]
    recording = weft.record(*command)
    found = Counter()
    for row in recording.report().rows:
        if row["module"] == program.name:
            found[re.sub(r" \[clone (.*?)\]", r"\1", row["name"])] += row["calls"]
    coverage = recording.report("coverage").row(program.name, "module")
    left_out = {function["name"] for function in coverage["left_out"]}

    # callgrind takes any jump from one symbol to another for a call. So a cold part is a function
    # to it, and so is the way back from one. It cannot name the start-up code, which has no sizes.
    expected = {name: sum(count for caller, count in callers.items() if caller != f"{name}.cold")
                for name, callers in callgrind_calls(command, tmp_path).items()
                if not re.search(r"^0x|\.cold$", name) and name not in left_out}
    assert len(expected) > 250
    different = {name: (found[name], count) for name, count in expected.items()
                 if found[name] != count}
    # It also takes a loop back to a function's first instruction for a call.
    assert {name: counts for name, counts in different.items()
            if not (0 < counts[0] < counts[1] and loops_to_own_entry(program, name))} == {}
    start_up = {"_init", "_fini", "frame_dummy", "register_tm_clones", "deregister_tm_clones",
                "__do_global_dtors_aux"}
    assert set(+found) - set(expected) <= start_up
