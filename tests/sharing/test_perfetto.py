import pytest

from perfetto_reader import read_trace
from sharing_cases import PRINTED_ODD_NAMES, by_name, by_path, export, total


def lengths(trace, category):
    return total((each.name, each.end_ns - each.start_ns)
                 for each in trace.slices if each.category == category)


def test_the_timeline_agrees_with_the_report(weft, recording):
    trace = read_trace(export(weft, recording, "perfetto"))
    threads = recording.report("threads").rows
    assert ({(track.thread.pid, track.thread.tid, track.thread.thread_name)
             for track in trace.tracks.values() if track.HasField("thread")} ==
            {(row["pid"], row["tid"], row["name"]) for row in threads})
    assert lengths(trace, "task") == {"settle": recording.report("tasks").row("settle")["total_ns"]}
    assert lengths(trace, "frame")["day"] == recording.report("frames").row("day")["total_ns"]
    assert lengths(trace, "wait")["ledger_lock"] == pytest.approx(
        recording.report("locks").row("ledger_lock")["wait_ns"], rel=0.01)
    assert "courier" in lengths(trace, "fiber")
    assert ([(each.start_ns, each.end_ns) for each in trace.slices if "Snapshot" in each.name] ==
            [(row["start_ns"], row["end_ns"]) for row in recording.report("snapshots").rows])

    area = sum((end - start) * running
               for (start, running), (end, _) in zip(trace.counts, trace.counts[1:]))
    rows = recording.report("concurrency").rows
    assert area == pytest.approx(sum(row["running"] * row["ns"] for row in rows), rel=1e-3)


def test_a_hand_over_is_an_arrow_from_waker_to_waiter(weft, recording):
    trace = read_trace(export(weft, recording, "perfetto"))
    wait, = [each for each in trace.slices if each.name == "ledger_lock"]
    (waker, waiter), = [flow[:2] for flow in trace.flows if flow[2] == wait.end_ns]
    assert trace.thread_of(waker).thread_name == "market"
    assert trace.thread_of(waiter).tid == trace.thread_of(wait.track).tid


@pytest.mark.parametrize("selection", [(), ("--snapshot", 2), ("--thread", "clerk")], ids=str)
def test_weighted_stacks_equal_the_call_tree(weft, recording, selection):
    stacks = read_trace(export(weft, recording, "perfetto", "--lines", *selection)).stacks
    assert total((names, weight) for names, weight, _ in stacks) == by_path(
        recording, "self_ns", *selection)
    assert total((names, notes["calls"]) for names, _, notes in stacks) == by_path(
        recording, "calls", *selection)


def test_every_call_is_a_slice_under_its_callers(weft, market):
    recording = weft.record(market, flags=["--every-call"])
    trace = read_trace(export(weft, recording, "perfetto", "--snapshot", 1))
    calls = [each for each in trace.slices if each.category == "call"]
    counts = total((each.name, 1) for each in calls)
    expected = by_name(recording, "calls", "--snapshot", 1)
    for name in ("price", "trade", "buy", "sell", "countdown", "clerk", "main"):
        assert counts[name] == expected[name]
    deepest = max((each.parents for each in calls if each.name == "price"), key=len)
    assert deepest[-8:] == ("main", "buy", "sell", "buy", "sell", "buy", "sell", "buy")


def test_calls_clipped_to_one_instant_keep_their_order(weft, recording):
    trace = read_trace(export(weft, recording, "perfetto", "--snapshot", 2))
    main, = [each for each in trace.slices if each.name == "main"]
    assert main.parents[0] == "_start"


def test_names_stay_text(weft, odd_recording):
    stacks = read_trace(export(weft, odd_recording, "perfetto")).stacks
    assert {names[-1] for names, _, _ in stacks} >= set(PRINTED_ODD_NAMES.values())
