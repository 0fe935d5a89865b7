"""Managed locks and waits, against the times that the program measured."""

from support.times import assert_between


def bounds_of(recording):
    lines = [line.split() for line in recording.result.stdout.splitlines()]
    return {line[0]: tuple(map(int, line[1:])) for line in lines}


def waits_of_waiter(recording):
    """The runtime's own brief waits are left out."""
    return [row for row in recording.report("waits").rows
            if "Program.Waiter(Action)" in row["waiter"] and row["wait_ns"] > 40_000_000]


def is_by_owner(wait):
    return any(name.startswith("Program.Owner(") for name in wait["waker"] or [])


def test_each_kind_has_its_waiter_and_its_owner(weft, program):
    recording = weft.record(*program("locks"), "kinds")
    bounds = bounds_of(recording)
    waits = {row["kind"]: row for row in waits_of_waiter(recording)}
    assert set(waits) == set(bounds) == {"monitor", "lock", "event", "semaphore", "task"}
    for kind, wait in waits.items():
        # These two take a lock again on waking, which their waker may still hold.
        most_waits = 2 if kind in ("semaphore", "task") else 1
        assert 1 <= wait["waits"] <= most_waits and is_by_owner(wait), wait
        assert_between(wait["wait_ns"], *bounds[kind])
    assert (waits["monitor"]["object"], waits["lock"]["object"]) == ("orders", "stock")


def test_a_lock_is_the_same_after_the_collector_has_moved_it(weft, program):
    recording = weft.record(*program("locks"), "moving")
    assert "moved" in bounds_of(recording)
    locks = recording.report("locks")
    assert locks.row("monitor", "kind")["waits"] == 2
    assert locks.row("garbage collection", "kind")["wait_ns"] > 0


def test_a_wait_that_began_in_a_pause(weft, program):
    recording = weft.record(*program("locks"), "paused", flags=["--paused"])
    _, most_ns = bounds_of(recording)["ledger"]
    [wait] = waits_of_waiter(recording)
    assert wait["object"] == "ledger" and is_by_owner(wait)
    assert_between(wait["wait_ns"], 60_000_000, most_ns - 60_000_000)
