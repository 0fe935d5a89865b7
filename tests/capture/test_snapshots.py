"""Starting, stopping and cutting a running program."""

import re
import time
from pathlib import Path

import pytest

from support import ROOT
from support.process import run, wait_until
from support.puppet import puppet_program, recorded_puppet
from support.times import MS, assert_between
from support.toolchains import build, build_text

PROGRAMS = Path(__file__).parent / "programs"


def calls_by_snapshot(recording, name="leaf"):
    return [recording.report("flat", "--snapshot", row["number"]).calls(name)
            for row in recording.report("snapshots").rows]


def perform(puppet, steps, by_ctl):
    for step in steps.split():
        if step.isdigit():
            puppet.do(f"call {step}")
        elif by_ctl:
            puppet.recording.ctl(step)
        else:
            puppet.do(step)


@pytest.mark.parametrize("by_ctl", [True, False], ids=["ctl", "header"])
@pytest.mark.parametrize("flags, steps, expected", [
    (["--paused"], "1 start 20 stop 300 start 4000 snapshot 50000", [20, 4000, 50000]),
    ([], "1 snapshot 20 stop 300", [1, 20]),
    (["--paused"], "stop start 20 stop 300 stop 300 start 4000", [20, 4000]),
], ids=["paused", "from-launch", "stopped-twice"])
def test_snapshots_hold_exactly_their_calls(weft, flags, steps, expected, by_ctl):
    with recorded_puppet(weft, flags) as puppet:
        perform(puppet, steps, by_ctl)
        puppet.finish()
    assert calls_by_snapshot(puppet.recording) == expected
    assert puppet.recording.report().calls("leaf") == sum(expected)
    edges = [edge for row in puppet.recording.report("snapshots").rows
             for edge in (row["start_ns"], row["end_ns"])]
    assert edges == sorted(edges)


@pytest.mark.parametrize("by_ctl", [True, False], ids=["ctl", "header"])
def test_starting_twice_loses_nothing(weft, by_ctl):
    with recorded_puppet(weft, ["--paused"]) as puppet:
        perform(puppet, "1 start 20 start 300 stop 4000", by_ctl)
        puppet.finish()
    assert puppet.recording.report().calls("leaf") == 320


def test_a_first_start_while_capturing_opens_snapshot_two(weft):
    recording = weft.record(puppet_program(), input="call 1\nstart\ncall 20\nstop\ncall 300\n")
    assert calls_by_snapshot(recording) == [1, 20]
    assert any("--snapshot" in note and "--paused" in note for note in recording.report().notes)


def test_a_snapshot_can_be_reported_while_the_program_runs(weft):
    with recorded_puppet(weft) as puppet:
        for number in (1, 2, 3):
            puppet.do(f"thread {number}", f"fork {number * 10}")
            puppet.recording.ctl("snapshot")
            flat = puppet.recording.report("flat", "--snapshot", number)
            assert flat.calls("leaf") == number * 11
            assert "still being written" in " ".join(flat.notes)
        puppet.finish()


def test_a_pause_carries_over_fork_and_exec(weft):
    orders = "fork 1\nexec\ncall 1\nstart\nfork 20\nexec\ncall 300\nstop\nexec\nthread 1\n"
    recording = weft.record(puppet_program(), flags=["--paused"], input=orders)
    assert calls_by_snapshot(recording) == [320]


@pytest.mark.parametrize("flags", [["--paused"], ["--delay", "10m"], ["--during", "other_leaf"]],
                         ids=" ".join)
def test_a_run_that_captured_nothing_says_why(weft, flags):
    recording = weft.record(puppet_program(), flags=flags, input="call 5\n")
    flat = recording.report()
    assert flat.rows == [] and flags[0] in " ".join(flat.notes)
    assert flags[0] in recording.result.stderr


def test_delay_and_duration(weft):
    with recorded_puppet(weft, ["--delay", "300ms", "--duration", "0.2"]) as puppet:
        wait_until(lambda: "paused" in puppet.recording.ctl("status").stdout.lower()
                   and puppet.recording.report("snapshots").rows, "the capture to end")
        puppet.do("call 5")
        puppet.finish()
    [snapshot] = puppet.recording.report("snapshots").rows
    assert snapshot["start_ns"] >= 300 * MS
    assert snapshot["end_ns"] - snapshot["start_ns"] >= 199 * MS
    flat = puppet.recording.report()
    assert flat.calls("leaf") == 0 and flat.row("main")["total_ns"] > 0


def test_during_captures_only_under_the_function(weft):
    recording = weft.record(build(PROGRAMS / "stretches.c"), flags=["--during", "chos*"])
    least_ns, most_ns = map(int, recording.result.stdout.split())
    flat = recording.report()
    assert [flat.calls(name) for name in ("chosen", "leaf", "elsewhere")] == [6, 12, 0]
    assert_between(flat.row("main")["total_ns"], least_ns, most_ns)
    assert len(recording.report("snapshots").rows) == 1


def test_frames_open_at_the_start_keep_their_paths(weft):
    recording = weft.record(build(PROGRAMS / "open_frames.c"), flags=["--paused"])
    least_ns, most_ns = map(int, recording.result.stdout.split())
    paths = recording.report("top-down").paths()

    def node(*tail):
        [row] = [row for path, row in paths if path[-len(tail):] == tail]
        return row

    for tail in (("main", "outer"), ("thread_body", "thread_inner")):
        assert node(*tail)["calls"] == 0
        assert_between(node(*tail)["total_ns"], least_ns, most_ns)
    assert node("main", "outer", "starts", "leaf")["calls"] == 1
    assert node("fiber_body", "fiber_inner", "leaf")["calls"] == 1
    assert node("main", "outer", "stops")["calls"] == 1
    assert recording.report().calls("leaf") == 2


@pytest.mark.parametrize("flags", [[], ["--every-call"]], ids=["tree", "every-call"])
def test_a_cut_is_one_instant_for_all_threads(weft, flags):
    recorder, recording = weft.start(build(PROGRAMS / "ping_pong.c"), flags=flags)
    with recorder:
        assert recorder.read_line() == "ready"
        for _ in range(25):
            recording.ctl("snapshot")
        result = recorder.finish()
    assert result.status == 0, result
    pings, pongs = calls_by_snapshot(recording, "ping"), calls_by_snapshot(recording, "pong")
    assert len(pings) == 26 and sum(pings) == sum(pongs) == int(result.stdout)
    assert all(abs(ping - pong) <= 1 for ping, pong in zip(pings, pongs)), (pings, pongs)


def test_a_stretch_can_be_chosen_afterwards(weft):
    """The calls lie in the middle of quiet stretches, so any nearby slice edge will do."""
    start_ns = time.monotonic_ns()
    with recorded_puppet(weft) as puppet:
        launch_within_ns = time.monotonic_ns() - start_ns
        marks = []
        for count in (1, 20, 300):
            puppet.do(f"call {count}")
            after_ns = time.monotonic_ns() - start_ns
            time.sleep(0.6 + launch_within_ns / 1e9)
            marks.append(f"{after_ns // MS + 300}ms")
        puppet.finish()

    def report(*selection):
        return puppet.recording.report("flat", *selection)

    assert report("--until", marks[0]).calls("leaf") == 1
    assert report("--from", marks[1]).calls("leaf") == 300
    middle = report("--from", marks[0], "--until", marks[1])
    assert middle.calls("leaf") == 20 and middle.row("main")["calls"] == 0
    assert middle.row("main")["total_ns"] < report().row("main")["total_ns"]
    assert any(re.search(r"\d", note) for note in middle.notes), "the edges used are not given"


def test_every_call_keeps_counts_exact(weft):
    orders = "call 400000\nthread 400000\nfork 1000\n"
    recording = weft.record(puppet_program(), flags=["--every-call"], input=orders)
    flat = recording.report()
    assert flat.calls("leaf") == 801_000
    assert not re.search("dropped|lost", " ".join(flat.notes))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("name, standard", [("marks.c", "c89"), ("marks.cpp", "c++98")])
def test_the_header_is_strictly_portable_and_idle_without_weft(compiler, name, standard):
    text = f'''#include "{ROOT}/include/weft.h"
        WEFT_NO_PROFILE static int quiet(void) {{ return 0; }}
        int main(void) {{ int lock = 0; weft_start(); weft_task_begin("t"); weft_frame("f");
            weft_name(&lock, "l"); weft_wait_begin(&lock); weft_wake(&lock); weft_wait_end(&lock);
            weft_task_end(); weft_snapshot(); weft_stop(); return quiet(); }}\n'''
    program = build_text(name, text, f"-std={standard}", "-Wall", "-Wextra", "-Werror",
                         "-Wno-comment", compiler=compiler)
    assert run([program]).stdout == ""
