"""The callgrind export, as callgrind_annotate reads it."""

import re

import pytest

from support.process import run

from sharing_cases import PRINTED_ODD_NAMES, by_name, export, total

OUTSIDE = "(outside instrumented functions)"


def annotate(file, *options):
    result = run(["callgrind_annotate", "--threshold=100", "--show-percs=no", *options, file])
    assert not result.stderr
    return result.stdout


def costs(file, event, *options):
    text = annotate(file, f"--show={event}", f"--sort={event}", *options)
    rows = re.findall(r"^ *([\d,]+) +\?\?\?:(.*) \[.*\]$", text, re.M)
    return total((name, int(cost.replace(",", ""))) for cost, name in rows)


def calls(file):
    """By caller and callee."""
    found = []
    for line in annotate(file, "--tree=calling").splitlines():
        if caller := re.search(r"\*  \?\?\?:(.*) \[", line):
            name = caller[1]
        elif callee := re.search(r">   \?\?\?:(.*) \(([\d,]+)x\)", line):
            found.append(((name, callee[1]), int(callee[2].replace(",", ""))))
    return total(found)


# In snapshot 2, main has time but no call.
@pytest.mark.parametrize("selection", [(), ("--snapshot", 2)], ids=str)
def test_times_equal_the_report_despite_recursion(weft, recording, selection):
    file = export(weft, recording, "callgrind", *selection)
    assert costs(file, "Time") == by_name(recording, "self_ns", *selection)
    assert costs(file, "Wait") == by_name(recording, "self_wait_ns", *selection)
    totals = by_name(recording, "total_ns", *selection)
    totals[OUTSIDE] = sum(by_name(recording, "self_ns", *selection).values())
    assert costs(file, "Time", "--inclusive=yes") == totals


def test_counts_by_caller(weft, recording):
    counts = calls(export(weft, recording, "callgrind"))
    assert total((callee, count) for (_, callee), count in counts.items()) == by_name(
        recording, "calls")
    expected = {("trade", "price"): 4000, ("buy", "price"): 4, ("main", "buy"): 1,
                ("sell", "buy"): 3, ("buy", "sell"): 3, ("countdown", "countdown"): 5}
    assert {edge: counts[edge] for edge in expected} == expected


def test_lines_annotate_the_source(weft, recording):
    text = annotate(export(weft, recording, "callgrind", "--lines"))
    assert "Auto-annotated source" in text and "market.c:price (4,000x)" in text


def test_names_stay_text(weft, odd_recording):
    counts = calls(export(weft, odd_recording, "callgrind"))
    assert counts[PRINTED_ODD_NAMES["trade"], PRINTED_ODD_NAMES["price"]] == 4000
    assert counts[PRINTED_ODD_NAMES["buy"], PRINTED_ODD_NAMES["sell"]] == 3
