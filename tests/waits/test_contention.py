"""Many waits at once, hung programs, and real ones."""

import os
import random
import re
import signal
from pathlib import Path

import pytest

from support import workloads
from support.process import run
from support.times import MS, assert_between
from support.toolchains import build, build_text

PROGRAMS = Path(__file__).parent / "programs"


def test_200_threads_on_one_lock(weft):
    recording = weft.record(build(PROGRAMS / "crowd.c"))
    least_ns, most_ns = map(int, recording.result.stdout.split())
    lock = recording.report("locks").rows[0]
    assert (lock["name"], lock["idle"], lock["waits"]) == ("crowded", False, 200)
    assert_between(lock["wait_ns"], least_ns, most_ns)
    assert "crowded" in recording.result.stderr

    threads = recording.report("threads").rows
    levels = {row["running"]: row["ns"] for row in recording.report("concurrency").rows}
    assert len(threads) == 201 and levels[1] >= 0.98 * least_ns / 200
    running_ns = sum(thread["run_ns"] for thread in threads)
    assert_between(sum(count * ns for count, ns in levels.items()), running_ns, running_ns)


def test_a_lock_made_again_is_a_new_one_and_ranks_above_idling(weft):
    recording = weft.record(build(PROGRAMS / "reborn.c"))
    locks = recording.report("locks").rows
    assert [row["idle"] for row in locks] == sorted(row["idle"] for row in locks)
    lives = [row for row in locks if row["kind"] == "mutex" and row["wait_ns"] >= 19 * MS]
    assert [row["waits"] for row in lives] == [1, 1, 1]
    assert [row["name"] for row in lives].count("first life") == 1
    idle = recording.report("locks").row("pool_has_work")
    assert idle["idle"] and idle["waits"] == 1


def test_a_call_that_does_not_block_is_no_wait(weft):
    """A thread that loses its core inside a system call may look as if it had blocked."""
    recording = weft.record(build(PROGRAMS / "never_blocks.c"))
    assert sum(row["waits"] for row in recording.report("locks").rows) < 2000 / 20


def test_a_parked_fiber_waits_but_its_thread_does_not(weft):
    recording = weft.record(build(PROGRAMS / "parked_fiber.c"))
    least_ns, most_ns = map(int, recording.result.stdout.split())
    wait = recording.report("waits").row("fiber_lock", "object")
    assert wait["waits"] == 1 and wait["waiter"][0] == "parks" and "releases" in wait["waker"]
    assert_between(wait["wait_ns"], least_ns, most_ns)
    assert recording.report("threads").rows[0]["run_ns"] >= least_ns


@pytest.mark.parametrize("view", ["locks", "waits", "fibers", "tasks", "frames"])
def test_an_empty_view_says_why(weft, view):
    report = weft.record(build_text("nothing.c", "int main(void) { return 0; }")).report(view)
    assert report.rows == [] and report.notes


def assert_names_the_deadlock(text):
    assert re.search("(?i)deadlock", text), text
    for word in ("accounts", "ledger", "teller", "auditor", "deposit", "audit", "take_both"):
        assert word in text, text


@pytest.mark.parametrize("flags", [[], ["--paused"]], ids=["capturing", "paused"])
def test_a_deadlock_is_named_live_and_after_ctrl_c(weft, flags):
    recorder, recording = weft.start(
        build(PROGRAMS / "deadlock.c"), flags=flags,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    with recorder:
        assert recorder.read_line() == "ready"
        assert_names_the_deadlock(recording.ctl("status").stdout)
        os.killpg(recorder.pid, signal.SIGINT)
        result = recorder.finish()
    assert result.status == 130
    assert re.search("(?i)deadlock", result.stderr)
    assert_names_the_deadlock(recording.text("threads"))


def assert_waits_agree_with_cpu_time(recording):
    """A thread cannot use the processor while it waits. Unseen waits would show as run time."""
    for thread in recording.report("threads").rows:
        assert thread["cpu_ns"] <= thread["run_ns"] + thread["wait_ns"] / 5 + 10 * MS, thread


@pytest.mark.slow
def test_cpythons_threads_take_turns_at_the_gil(weft):
    script = """if True:
        import threading, time
        cpu_ns = {}
        def count():
            while time.thread_time() < 0.15: sum(range(100))
            cpu_ns[threading.get_native_id()] = time.thread_time_ns()
        threads = [threading.Thread(target=count) for _ in range(4)]
        for thread in threads: thread.start()
        for thread in threads: thread.join()
        for tid, ns in cpu_ns.items(): print(tid, ns)"""
    recording = weft.record(workloads.PYTHON, "-c", script)
    assert_waits_agree_with_cpu_time(recording)
    threads = {row["tid"]: row for row in recording.report("threads").rows}
    workers = [tuple(map(int, line.split())) for line in recording.result.stdout.splitlines()]
    for tid, cpu_ns in workers:
        assert_between(threads[tid]["cpu_ns"], cpu_ns, cpu_ns + 20 * MS)
    # Only one runs at a time, so together they wait for longer than they work.
    assert sum(threads[tid]["wait_ns"] for tid, _ in workers) > sum(ns for _, ns in workers)
    assert any("_PyRuntime" in row["name"] for row in recording.report("locks").rows[:6])


@pytest.mark.slow
def test_xz_waits_for_its_workers(weft, tmp_path):
    (tmp_path / "input").write_text(random.Random(1).randbytes(600_000).hex())
    command = ["sh", "-c", "xz -T3 -2 --block-size=200KiB <input | cksum"]
    recording = weft.record(*command)
    assert recording.result.stdout == run(command, cwd=tmp_path).stdout
    assert_waits_agree_with_cpu_time(recording)
    threads = recording.report("threads", "--process", "xz").rows
    [first] = [row for row in threads if row["tid"] == row["pid"]]
    assert len(threads) == 4 and first["wait_ns"] > max(row["cpu_ns"] for row in threads) / 2
