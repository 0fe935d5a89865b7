"""Every kind of wait is seen, with its object, its stacks and its true length."""

import contextlib
import re
import time
from pathlib import Path

import pytest

from support.process import descendants, state_of, wait_until
from support.times import assert_between
from support.toolchains import build

PROGRAMS = Path(__file__).parent / "programs"
BUILDS = {
    "c": lambda: build(PROGRAMS / "kinds.c"),
    "static": lambda: build(PROGRAMS / "kinds.c", "-static"),
    "c++": lambda: build(PROGRAMS / "kinds.cpp", "-fopenmp", "-O1"),
    "rust": lambda: build(PROGRAMS / "kinds.rs"),
    "ldc": lambda: build(PROGRAMS / "kinds.d", compiler="ldc"),
    "gdc": lambda: build(PROGRAMS / "kinds.d", compiler="gdc"),
}
SPINNING = {"spinlock", "home-made"}

# By kind of wait: patterns for the object's name and kind, whether it is idle (None: either), and
# whether the waker can be known.
C_KINDS = {
    "mutex": ("the_mutex", "mutex", False, True),
    "timed-mutex": ("the_mutex", "mutex", False, True),
    "inheriting-mutex": ("the_mutex", "mutex", False, True),
    "named": ("^job queue$", "mutex", False, True),
    "unnamed": ("0x.*(heap_lock|blocks)", "mutex", False, True),
    "reader": ("the_rwlock", "rw|read", False, True),
    "writer": ("the_rwlock", "rw|write", False, True),
    "spinlock": ("the_spinlock", "spin", False, True),
    "condition": ("the_condition", "cond", True, True),
    "broadcast": ("the_condition", "cond", True, True),
    "semaphore": ("the_semaphore", "sem", None, True),
    "barrier": ("the_barrier", "barrier", None, True),
    "join": ("", "join", True, False),
    "futex": ("the_word", "futex", None, True),
    "home-made": ("the_word", "", False, True),
    "read": ("", "read", True, False),
    "recv": ("", "read|rec", True, False),
    "poll": ("", "poll", True, False),
    "select": ("", "select|poll", True, False),
    "epoll": ("", "poll", True, False),
    "accept": ("", "accept", True, False),
    "child": ("", "child|wait", True, False),
    "sleep": ("", "sleep", True, False),
}
ON_THE_HEAP = {kind: ("0x", *C_KINDS[kind][1:]) for kind in ("mutex", "condition", "semaphore")}
KINDS = {
    "c": C_KINDS,
    "static": C_KINDS,
    "c++": {
        "mutex": ("app::the_mutex", "mutex", False, True),
        "reader": ("app::the_rwlock", "rw|read", False, True),
        "condition": ("app::the_condition", "cond", True, True),
        "atomic": ("app::the_word", "", None, True),
        "latch": ("app::the_latch", "", None, True),
        "future": ("0x", "", None, True),
        "openmp": ("app::the_omp_lock", "", False, True),
    },
    "rust": {
        "mutex": ("THE_MUTEX", "", False, True),
        "reader": ("THE_RWLOCK", "", False, True),
        "condition": ("THE_CONDITION", "", True, True),
        "channel": ("0x", "", True, True),
    },
    "ldc": ON_THE_HEAP,
    "gdc": ON_THE_HEAP,
}


def is_blocked(recorder, spins):
    threads = [task for pid in descendants(recorder.pid)
               for task in Path(f"/proc/{pid}/task").iterdir()]
    if spins:  # A few ticks of user time show that it has reached its loop.
        return any(int((task / "stat").read_text().rpartition(") ")[2].split()[11]) >= 3
                   for task in threads)
    return all(state_of(int(task.name)) == "S" for task in threads)


@contextlib.contextmanager
def blocked_program(weft, language, kind, flags=()):
    recorder, recording = weft.start(BUILDS[language](), kind, flags=flags,
                                     env={"OMP_WAIT_POLICY": "passive"})
    with recorder:
        assert recorder.read_line() == "ready"
        wait_until(lambda: is_blocked(recorder, kind in SPINNING), "the thread to block")
        yield recorder, recording


def hold(seconds):
    start_ns = time.monotonic_ns()
    time.sleep(seconds)
    return time.monotonic_ns() - start_ns


def release(recorder):
    """Gives the time for which the program says that it blocked."""
    result = recorder.finish("\n")
    assert result.status == 0, result
    return int(result.stdout)


def has_frame(stack, name):
    return any(re.search(rf"\b{name}\b", frame) for frame in stack or [])


def the_wait(recording, *selection):
    """Libraries may wait briefly for something else on the way."""
    waits = recording.report("waits", *selection)
    rows = [row for row in waits.rows if has_frame(row["waiter"], "blocks")]
    assert rows, waits
    return max(rows, key=lambda row: row["wait_ns"])


@pytest.mark.parametrize("language, kind", [(language, kind) for language, kinds in KINDS.items()
                                            for kind in kinds])
def test_a_known_wait(weft, language, kind):
    name, kind_pattern, idle, has_waker = KINDS[language][kind]
    with blocked_program(weft, language, kind) as (recorder, recording):
        least_ns = hold(0.05)
        most_ns = release(recorder)

    wait = the_wait(recording)
    assert wait["waits"] == 1
    assert_between(wait["wait_ns"], least_ns, most_ns)
    assert re.search(name, wait["object"]) and re.search(kind_pattern, wait["kind"]), wait
    assert has_frame(wait["waker"], "releases") or not has_waker, wait

    locks = [row for row in recording.report("locks").rows
             if (row["name"], row["kind"]) == (wait["object"], wait["kind"])]
    assert locks and locks[0]["wait_ns"] >= wait["wait_ns"] and idle in (None, locks[0]["idle"])
    [blocks] = [row for row in recording.report().rows if re.search(r"\bblocks(\(|$)", row["name"])]
    assert_between(blocks["total_wait_ns"], least_ns, most_ns)


def test_waits_that_begin_or_end_beside_a_cut_are_counted(weft):
    recording = weft.record(build(PROGRAMS / "brief_polls.c"))
    polls, blocked = map(int, recording.result.stdout.split())
    assert blocked <= recording.report("locks").row("poll", "kind")["waits"] <= polls


@pytest.mark.parametrize("first, last", [("start", None), ("start", "stop"), (None, "stop")],
                         ids=["over-start", "over-both", "over-stop"])
def test_a_wait_that_straddles_a_pause_is_clipped_and_keeps_its_waker(weft, first, last):
    flags = ["--paused"] if first else []
    with blocked_program(weft, "c", "mutex", flags) as (recorder, recording):
        outside_ns = 0
        if first:
            outside_ns += hold(0.05)
            recording.ctl(first)
        least_ns = hold(0.25)
        if last:
            recording.ctl(last)
            outside_ns += hold(0.05)
        most_ns = release(recorder) - outside_ns
    wait = the_wait(recording)
    assert (wait["object"], wait["waits"]) == ("the_mutex", 1)
    assert has_frame(wait["waker"], "releases") and has_frame(wait["waiter"], "waiter")
    assert_between(wait["wait_ns"], least_ns, most_ns)


def test_a_wait_counts_once_in_each_snapshot_and_once_in_all(weft):
    with blocked_program(weft, "c", "mutex") as (recorder, recording):
        for _ in range(2):
            recording.ctl("snapshot")
            hold(0.02)
        release(recorder)
    parts = [the_wait(recording, "--snapshot", number) for number in (1, 2, 3)]
    whole = the_wait(recording)
    assert [row["waits"] for row in (*parts, whole)] == [1, 1, 1, 1]
    assert sum(row["wait_ns"] for row in parts) == whole["wait_ns"]


def test_status_shows_who_holds_the_lock_and_no_deadlock(weft):
    with blocked_program(weft, "c", "mutex", ["--paused"]) as (recorder, recording):
        status = recording.ctl("status").stdout
        [pid] = descendants(recorder.pid)
    assert re.search(rf"the_mutex.*held by.*\b{pid}\b", status), status
    assert "blocks" in status and "deadlock" not in status.lower()
