"""weft_task_begin, weft_task_end and weft_frame."""

from pathlib import Path

from support.times import MS, assert_between
from support.toolchains import build, build_text

PROGRAMS = Path(__file__).parent / "programs"


def test_tasks_nest_and_follow_their_fiber(weft):
    recording = weft.record(build(PROGRAMS / "tasks.c"))
    tasks = recording.report("tasks")
    counts = {row["name"]: row["count"] for row in tasks.rows}
    assert counts == {"load": 4, "paint": 4, "request": 1}
    paint, request = tasks.row("paint"), tasks.row("request")
    assert tasks.row("load")["total_ns"] >= paint["total_ns"] >= 20 * MS
    assert paint["run_ns"] <= paint["total_ns"] - 19 * MS
    assert 4.9 * MS <= paint["p50_ns"] <= paint["p99_ns"] <= 1.01 * paint["max_ns"]
    assert request["total_ns"] >= 45 * MS
    assert_between(request["run_ns"], 5 * MS, int(recording.result.stdout))

    def calls_in(task):
        flat = recording.report("flat", "--task", task)
        return [flat.calls(name) for name in ("parse", "draw", "reply", "between")]

    assert calls_in("load") == [4, 4, 0, 0]
    assert calls_in("paint") == [0, 4, 0, 0]
    assert calls_in("request") == [0, 0, 1, 0]
    assert recording.report().calls("parse") == 8


def test_the_worst_frame_has_its_own_tree(weft):
    recording = weft.record(build(PROGRAMS / "frames.c"))
    least_ns, most_ns = map(int, recording.result.stdout.split())
    frames = recording.report("frames").row("main loop")
    assert frames["count"] in (200, 201)  # The last is still open at the end.
    assert frames["p50_ns"] < least_ns / 2 and frames["slowest"]
    assert_between(frames["max_ns"], least_ns, most_ns)

    worst = recording.report("flat", "--frame", "main loop:worst")
    assert (worst.calls("draw"), worst.calls("hiccup")) == (199, 1)
    assert_between(worst.row("hiccup")["total_ns"], least_ns, most_ns)


def test_odd_names_and_unbalanced_marks_do_no_harm(weft):
    program = build_text("odd.c", r"""
        #include <string.h>
        #include <weft.h>
        static char huge[100000];
        int main(void) {
            memset(huge, 'x', sizeof huge - 1);
            const char *names[] = {0, "", "\x1b[31m\"red\"\n", "\xff\xfe", huge, "plain"};
            for (int i = 0; i < 6; i++) {
                weft_task_begin(names[i]); weft_frame(names[i]); weft_name(huge, names[i]);
                weft_task_end();
            }
            weft_wait_end(huge); weft_wake(0);
            for (int i = 0; i < 10000; i++) weft_task_begin("never ended");
        }""")
    recording = weft.record(program)
    assert recording.report("tasks").row("plain")["count"] == 1
    assert "\x1b" not in recording.text("tasks") + recording.result.stderr


def test_a_task_that_began_in_a_pause_still_selects(weft):
    program = build_text("straddle.c", r"""
        #include "tiny.h"
        #include <weft.h>
        LEAF(leaf)
        int main(void) {
            weft_task_begin("long"); leaf(); weft_start(); leaf(); leaf(); weft_task_end(); leaf();
        }""")
    recording = weft.record(program, flags=["--paused"])
    assert recording.report("flat", "--task", "long").calls("leaf") == 2
