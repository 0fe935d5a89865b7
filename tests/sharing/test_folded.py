"""Folded stacks, as text and as speedscope reads them."""

import json

import pytest

from support.process import run

from sharing_cases import HERE, PRINTED_ODD_NAMES, by_path, export, total


def stacks(file):
    lines = [line.rpartition(" ") for line in file.read_text().split("\n")[:-1]]
    return total((tuple(stack.split(";")), int(value)) for stack, _, value in lines)


@pytest.mark.parametrize("options, field", [((), "self_ns"), (("--metric", "calls"), "calls"),
                                            (("--metric", "wait"), "self_wait_ns")])
def test_lines_equal_the_report(weft, recording, options, field):
    assert stacks(export(weft, recording, "folded", *options)) == by_path(recording, field)


def test_names_stay_one_frame(weft, odd_recording):
    calls = stacks(export(weft, odd_recording, "folded", "--metric", "calls"))
    names = tuple(PRINTED_ODD_NAMES[name].replace(";", ":") for name in ("trade", "price"))
    assert [count for stack, count in calls.items() if stack[-2:] == names] == [4000]


@pytest.mark.unsanitized
def test_speedscope_agrees_with_the_report(weft, recording):
    file = export(weft, recording, "folded")
    read = json.loads(run(["node", HERE / "read_in_speedscope.mjs", file]).stdout)
    names = [frame["name"] for frame in read["shared"]["frames"]]
    profile, = read["profiles"]
    stack, stretches = [], []
    for event, following in zip(profile["events"], profile["events"][1:]):
        if event["type"] == "O":
            stack.append(names[event["frame"]])
        else:
            stack.pop()
        stretches.append((tuple(stack), following["at"] - event["at"]))
    assert total(stretches) == by_path(recording, "self_ns")
