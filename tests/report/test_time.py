"""Selections over time, and the threads, snapshots, concurrency, fibers, tasks and frames views."""

import pytest

from handmade import MS


@pytest.fixture
def steady(file):
    """Slice n, of 100 ms, has 2**n calls. Capture pauses from 300 to 500 ms."""
    for n in (0, 1, 2, 5, 6):
        file.slice(n * 100 * MS, (n + 1) * 100 * MS, file.on().cost("main", 2 ** n, 100 * MS),
                   snapshot=1 if n < 5 else 2)
    return file.finish()


def test_edges_are_the_nearest_and_are_named(steady):
    report = steady.report("flat", "--from", "130ms", "--until", "0.58")
    assert report.calls("main") == 2 + 4 + 32
    assert any("0.100 s to 0.600 s" in note for note in report.notes)
    assert steady.report("flat", "--from", "110ms", "--until", "120ms").calls("main") == 2


@pytest.mark.parametrize("instant", ["100ms", "149ms", "150ms", "151ms", "400ms"])
def test_until_and_from_split_the_run(steady, instant):
    assert sum(steady.report("flat", side, instant).calls("main")
               for side in ("--until", "--from")) == 103


def test_snapshots(steady):
    rows = steady.report("snapshots").rows
    assert [(row["number"], row["start_ns"], row["end_ns"], row["calls"]) for row in rows] == [
        (1, 0, 300 * MS, 7), (2, 500 * MS, 700 * MS, 96)]


@pytest.mark.parametrize("selection, cause", [
    ("--snapshot 3", "no snapshot 3"), ("--from 310ms --until 490ms", "Nothing was captured"),
    ("--thread 7", "'7'"), ("--process nobody", "'nobody'"), ("--function nil", "'nil'"),
    ("--module libx*", "'libx*'"), ("--task t", "'t'"), ("--fiber f", "'f'"),
    ("--frame draw:worst", "'draw'"), ("--fiber main", "Nothing ran"),
])
def test_an_empty_selection_says_why(steady, selection, cause):
    report = steady.report("flat", *selection.split())
    assert not report.rows and len(report.notes) == 1
    assert cause in report.notes[0] and "--view" in report.notes[0]


@pytest.mark.parametrize("view", ["fibers", "tasks", "frames", "locks", "waits", "stacks"])
def test_an_empty_view_says_why(steady, view):
    report = steady.report(view)
    assert not report.rows and len(report.notes) == 1
    assert report.notes[0] in steady.text(view)


@pytest.mark.parametrize("view", ["flat", "top-down", "threads", "snapshots", "concurrency"])
def test_a_run_with_no_capture_says_why(file, view):
    file.record(14, "The function of --during never ran.")
    report = file.finish().report(view)
    assert not report.rows
    assert "--during never ran" in report.notes[0] and "Nothing was captured" in report.notes[1]


@pytest.mark.parametrize("cpu_ms, is_noted", [(700, True), (900, False)])
def test_shortage_of_cores_is_noted(file, cpu_ms, is_noted):
    file.record(9, 1, "renamed")
    file.slice(0, 1200 * MS, file.on(cpu_ns=cpu_ms * MS).cost("main", 1, 1000 * MS, 200 * MS))
    report = file.finish().report("threads")
    assert [report.row("renamed")[name] for name in ("pid", "tid", "run_ns", "wait_ns", "cpu_ns")
            ] == [100, 100, 1000 * MS, 200 * MS, cpu_ms * MS]
    assert any("short of cores" in note for note in report.notes) == is_noted


def test_concurrency(file):
    for tid in (101, 102):
        file.thread(1, tid, "worker")
    file.slice(0, 1000, file.on(1).cost("main", 1, 600, 400), file.on(2).cost("work", 1, 300, 700),
               file.on(3).cost("work", 1, 300, 700), concurrency=[400, 300, 0, 300])
    recording = file.finish()

    def histogram(*selection):
        rows = recording.report("concurrency", *selection).rows
        return {row["running"]: row["ns"] for row in rows}

    assert histogram() == histogram("--process", "app") == {0: 400, 1: 300, 3: 300}
    assert histogram("--thread", "101") == {0: 700, 1: 300}
    workers = histogram("--thread", "worker")
    assert sum(workers.values()) == 1000 and sum(n * ns for n, ns in workers.items()) == 600
    assert "estimate" in recording.report("concurrency", "--thread", "worker").notes[0]


def test_fibers(file):
    file.slice(0, MS, file.on().cost("main", 1, 50).cost("@fiber generate", 2, 100, 7)
               .cost("@fiber @task=t generate step", 4, 20).cost("@fiber other", 1, 3)
               .fiber("generate", "main next", begun=2, switches=5, suspended=900)
               .fiber("generate", "@task=t main next", switches=4)
               .fiber("generate", "main drain", switches=6, suspended=1)
               .fiber("other", "main", begun=1, switches=1))
    recording = file.finish()
    row = recording.report("fibers").row("generate", "entry")
    assert [row[name] for name in ("count", "switches", "run_ns", "wait_ns", "suspended_ns")] == [
        2, 15, 120, 7, 901]
    assert row["resumed_by"] == ["main", "next", "drain"]
    assert row["resumers"] == [{"stack": ["main", "next"], "switches": 9},
                               {"stack": ["main", "drain"], "switches": 6}]
    assert [row["entry"] for row in recording.report("fibers", "--fiber", "o*").rows] == ["other"]


@pytest.mark.parametrize("kind", ["task", "frame"])
def test_tasks_and_frames(file, kind):
    intervals = [(n * MS, n * MS + 2 * (n * 37 % 200 + 1)) for n in range(200)]
    file.slice(0, 100 * MS, file.on().stretches(kind, "draw", intervals[:100]))
    file.slice(100 * MS, 200 * MS, file.on().stretches(kind, "draw", intervals[100:])
               .stretches("task" if kind == "frame" else "frame", "other", [(MS, 2 * MS)]))
    [row] = file.finish().report(kind + "s").rows
    assert [row[name] for name in ("name", "count", "total_ns", "run_ns", "p50_ns", "p99_ns",
                                   "max_ns")] == ["draw", 200, 40200, 20100, 200, 396, 400]
    assert [(one["start_ns"], one["end_ns"]) for one in row["slowest"]] == sorted(
        intervals, key=lambda interval: interval[0] - interval[1])[:5]


def test_the_worst_frame_has_its_own_tree(file):
    file.slice(0, 100 * MS, file.on().cost("main paint", 30, 90 * MS).cost("main load", 1, 10 * MS))
    file.slice(10 * MS, 15 * MS, file.on().cost("main paint", 2, 5 * MS), frame="ui:main")
    file.slice(50 * MS, 61 * MS, file.on().cost("main load", 1, 11 * MS), frame="ui:main")
    recording = file.finish()
    assert recording.report().calls("paint") == 30
    assert recording.report("flat", "--frame", "ui:main:worst").rows[0]["name"] == "load"
    assert recording.report("flat", "--frame", "ui:main:2").calls("paint") == 2
    early = recording.report("flat", "--frame", "ui:main:worst", "--until", "20ms")
    assert early.calls("paint") == 2
