import pytest

from support import workloads
from support.synthetic import synthesize
from support.toolchains import build_text
from support.weft import Recording

from sharing_cases import by_name, by_path, total

# What names a row of each view, and the fields that must add up.
SUMS = {
    "flat": (("name", "module"), ("calls", "self_ns", "total_ns", "self_wait_ns", "total_wait_ns")),
    "threads": (("name",), ("run_ns", "wait_ns", "cpu_ns")),
    "fibers": (("entry",), ("count", "switches", "run_ns", "suspended_ns")),
    "locks": (("kind",), ("waits", "wait_ns")),
    "waits": (("kind", "waiter", "waker"), ("waits", "wait_ns")),
    "concurrency": (("running",), ("ns",)),
    "tasks": (("name",), ("count", "total_ns", "run_ns")),
    "frames": (("name",), ("count", "total_ns", "run_ns")),
}


def merge(weft, *inputs, name="sum.weft"):
    result = weft.run("merge", "-o", name, *(recording.path for recording in inputs))
    return Recording(weft.folder / name, result)


def figures(recordings, view, *selection):
    keys, fields = SUMS[view]
    return total((str([row[key] for key in keys] + [field]), row[field])
                 for recording in recordings for row in recording.report(view, *selection).rows
                 for field in fields)


def check_sums(merged, inputs, *selection):
    for view in SUMS:
        if view == "concurrency" and {"--task", "--fiber"} & set(selection):
            continue  # That of a part is estimated slice by slice.
        assert figures([merged], view, *selection) == figures(inputs, view, *selection), view
    for field in ("calls", "self_ns"):
        assert by_path(merged, field, *selection) == total(
            pair for each in inputs for pair in by_path(each, field, *selection).items())


@pytest.mark.parametrize("selection", [(), ("--snapshot", 1), ("--snapshot", 2),
                                       ("--task", "settle"), ("--fiber", "courier")], ids=str)
def test_every_figure_is_the_sum(weft, recording, busier, selection):
    inputs = [recording, busier, recording]
    check_sums(merge(weft, *inputs), inputs, *selection)


def test_different_programs_and_sums_of_sums(weft, recording):
    inputs = [weft.record(*workloads.lua(5)), synthesize(weft.folder / "made.weft"), recording]
    inner = merge(weft, *inputs, name="inner.weft")
    check_sums(merge(weft, recording, inner), [recording, *inputs])


def test_waits_across_snapshots_and_pauses_count_as_they_did(weft):
    program = build_text("gates.c", """
        #include "weft.h"
        #include <pthread.h>
        #include <unistd.h>
        pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
        void *visitor(void *unused) { pthread_mutex_lock(&gate); return unused; }
        int main(void) {
            pthread_t thread;
            pthread_mutex_lock(&gate);
            pthread_create(&thread, 0, visitor, 0);
            usleep(20000); weft_start();
            usleep(20000); weft_snapshot();
            usleep(20000); weft_stop();
            usleep(20000); weft_start();
            pthread_mutex_unlock(&gate);
            return pthread_join(thread, 0);
        }""")
    inputs = [weft.record(program, flags=["--paused"]) for _ in range(2)]
    merged = merge(weft, *inputs)
    for selection in ((), ("--snapshot", 1), ("--snapshot", 2), ("--snapshot", 3)):
        assert figures([merged], "locks", *selection) == figures(inputs, "locks", *selection)
    snapshots = merged.report("snapshots").rows
    assert [row["number"] for row in snapshots] == [1, 2, 3]


def test_a_lock_is_one_row_whatever_its_address(weft, recording, busier):
    locks = merge(weft, recording, busier).report("locks")
    assert [row["waits"] for row in locks.named("mutex", "kind")] == [2, 2]


def test_extremes_and_the_worst_frame_survive(weft, recording, busier):
    merged, inputs = merge(weft, recording, busier), (recording, busier)
    sleeps = [each.report().row("usleep") for each in inputs]
    assert merged.report().row("usleep")["min_ns"] == min(row["min_ns"] for row in sleeps)
    assert merged.report().row("usleep")["max_ns"] == max(row["max_ns"] for row in sleeps)
    worst = max(inputs, key=lambda each: each.report("frames").row("day")["max_ns"])
    slowest = merged.report("frames").row("day")["slowest"][0]
    assert slowest["end_ns"] - slowest["start_ns"] == worst.report("frames").row("day")["max_ns"]
    assert (by_name(merged, "self_ns", "--frame", "day:worst") ==
            by_name(worst, "self_ns", "--frame", "day:worst"))


def test_builds_are_summed_by_name(weft, recording, rebuilt):
    merged = merge(weft, recording, rebuilt, rebuilt)
    report = merged.report()
    assert [report.row(name)["calls"] for name in ("price", "audit", "retired")] == [12012, 2, 1]
    assert "different builds of market" in merged.result.stderr
    assert any("different builds" in note for note in report.notes)


def test_a_doubtful_input_is_named_and_stops_the_gate(weft, market, recording):
    cut = Recording(weft.folder / "cut.weft")
    cut.path.write_bytes(recording.path.read_bytes()[:-1])
    skipping = weft.record(market, flags=["--skip", "rare"])
    sound = merge(weft, recording, recording, name="sound.weft")
    weft.run("diff", sound.path, sound.path, "--fail-over", 0)
    for odd, reason in ((cut, "was cut short"), (skipping, "was instrumented differently")):
        merged = merge(weft, recording, odd)
        assert f"{odd.path} {reason}" in merged.result.stderr
        weft.run("diff", sound.path, merged.path, "--fail-over", 1000, status=2)


@pytest.mark.parametrize("words, status, message", [
    (("a.weft",), 2, "-o OUT"), (("-o", "sum.weft"), 2, "FILE"),
    (("-o", "sum.weft", "missing.weft"), 1, "missing.weft")])
def test_bad_requests_write_nothing(weft, words, status, message):
    assert message in weft.run("merge", *words, status=status).stderr
    assert not list(weft.folder.iterdir())
