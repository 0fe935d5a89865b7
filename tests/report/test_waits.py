"""The locks, waits and stacks views."""

import json

from handmade import MS


def totals(report):
    return [(row["waits"], row["wait_ns"]) for row in report.rows]


def test_a_long_wait_counts_once_and_keeps_its_late_waker(file):
    lock, waker = file.object(address=64, symbol="guard"), file.thread(1, 101, "holder")
    for n, snapshot in ((0, 1), (1, 1), (2, 2), (5, 3)):
        file.slice(n * MS, (n + 1) * MS, file.on().wait(lock, "main take", MS, begun=n == 0,
                                                        carried=n > 0, ticket=9), snapshot=snapshot)
    file.flush()
    file.record(13, 9, file.path("work give"), waker)
    recording = file.finish()
    assert totals(recording.report("locks")) == [(1, 4 * MS)]
    assert totals(recording.report("locks", "--from", "1ms", "--until", "3ms")) == [(1, 2 * MS)]
    [row] = recording.report("waits", "--snapshot", "3").rows
    assert (row["object"], row["waiter"], row["waker"], row["waits"]) == (
        "guard", ["main", "take"], ["work", "give"], 1)


def test_other_waits_carried_into_each_run_count(file):
    lock = file.object(address=64)
    for n in (0, 1, 5):
        file.slice(n * MS, (n + 1) * MS, file.on().wait(lock, "main", 10, begun=1, carried=3))
    assert totals(file.finish().report("locks")) == [(3 + 2 * 3, 30)]


def test_objects_are_named_and_contention_ranks_first(file):
    file.function("pthread_mutex_lock", file.module("libc.so.6", system=True))
    named, bare = file.object(address=16, symbol="pool"), file.object(address=0xbeef0)
    member = file.object(address=32, symbol="_ZN3app5stateE+0x28")
    file.record(10, named, "queue lock")
    sleeps = [file.object("sleep", idle=True, process=file.process(pid, "app")) for pid in (7, 8)]
    file.slice(0, MS, file.on().wait(sleeps[0], "main nap", 9000, 1).wait(sleeps[1], "main", 1, 1)
               .wait(named, "main", 300, 1).wait(member, "main", 200, 1)
               .wait(bare, "main light pthread_mutex_lock", 10, 5)
               .wait(bare, "main heavy _ZNSt5mutex4lockEv pthread_mutex_lock", 90, 1))
    recording = file.finish()
    locks = recording.report("locks")
    assert [(row["name"], row["idle"], row["waits"]) for row in locks.rows] == [
        ("queue lock", False, 1), ("app::state+0x28", False, 1), ("0xbeef0 in heavy", False, 6),
        ("sleep in nap", True, 2)]
    waits = recording.report("waits")
    assert {row["object"] for row in waits.rows} == {row["name"] for row in locks.rows}
    assert all(row["waker"] is None for row in waits.rows)
    assert any("No waker" in note for note in waits.notes)
    assert totals(recording.report("locks", "--function", "light")) == [(5, 10)]


def test_markers_do_not_split_a_wait_and_parking_is_no_thread_time(file):
    lock = file.object("custom", address=64)
    file.slice(0, MS, file.on().cost("main", 1, MS).wait(lock, "@fiber job", 70, 1, parked=True)
               .wait(lock, "@fiber @task=t job", 30, 2, parked=True))
    recording = file.finish()
    assert totals(recording.report("waits")) == [(3, 100)]
    assert totals(recording.report("waits", "--task", "t")) == [(2, 30)]
    assert recording.report("threads").rows[0]["wait_ns"] == 0


def test_an_interrupted_run_names_its_deadlock(file, weft):
    left, right = (file.object(address=8, symbol=name) for name in ("left", "right"))
    for tid, name in ((101, "ping"), (102, "pong"), (103, "busy")):
        file.thread(1, tid, name)
    file.slice(0, MS, file.on(2).cost("run", 1, 0, MS).wait(right, "run ping", MS, 1))
    recording = file.finish(interrupted=[
        (1, file.path("main"), left, 2, 5), (2, file.path("run ping"), right, 3, 6),
        (3, file.path("run pong"), left, 2, 7), (4, file.path("run spin"), 0, 0, 0)])
    stacks = recording.report("stacks")
    assert [(row["name"], row["object"], row["holder_tid"], row["deadlocked"])
            for row in stacks.rows] == [("ping", "right", 102, True), ("pong", "left", 101, True),
                                        ("app", "left", 101, False), ("busy", None, None, False)]
    deadlock = ("Deadlock: thread 101 (ping) waits for right, held by thread 102 (pong); "
                "thread 102 (pong) waits for left, held by thread 101 (ping).")
    assert stacks.notes == [deadlock]
    for view in ("locks", "waits", "threads"):
        assert deadlock in recording.text(view) and "spin" in recording.text(view)
        parsed = json.loads(weft.run("report", recording.path, "--view", view, "--json").stdout)
        assert deadlock in parsed["notes"] and parsed["interrupted"] == stacks.rows
