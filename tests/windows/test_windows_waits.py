"""Win32 waits, and control of a windowed program."""

from pathlib import Path

from support.times import MS, assert_between
from support.toolchains import build

PROGRAMS = Path(__file__).parent / "programs"

# By way of blocking: the kind of wait, the object's name if it has one, and whether it has a waker.
KINDS = {
    "section": ("critical section", "the_section", True),
    "srwlock": ("rwlock", "the_srwlock", True),
    "condition": ("condition", "the_condition", True),
    "address": ("address", "the_word", True),
    "event": ("event", None, True),
    "mutex": ("mutex", None, True),
    "semaphore": ("semaphore", None, True),
    "multiple": ("multiple", None, True),
    "message": ("message", None, True),
    "port": ("completion port", None, True),
    "read": ("read", None, False),
    "sleep": ("sleep", None, False),
}


def test_every_kind_of_wait(weft, target):
    recording = weft.record(build(PROGRAMS / "waits.c", "-lsynchronization",
                                  "-D_WIN32_WINNT=0x0A00", target=target))
    lines = [line.split() for line in recording.result.stdout.splitlines()]
    waits = recording.report("waits").rows
    assert [name for name, *_ in lines] == list(KINDS)
    for name, least_ns, most_ns in lines:
        kind, object_name, has_waker = KINDS[name]
        wait = max((row for row in waits if f"blocks_on_{name}" in row["waiter"]),
                   key=lambda row: row["wait_ns"])
        assert (wait["kind"], wait["waits"]) == (kind, 1), wait
        assert object_name in (None, wait["object"]), wait
        assert (f"releases_{name}" in (wait["waker"] or [])) == has_waker, wait
        assert_between(wait["wait_ns"], int(least_ns), int(most_ns))


def test_a_windowed_program_paused_and_resumed(weft, target):
    program = build(PROGRAMS / "window.c", "-mwindows", target=target)
    recorder, recording = weft.start(program, flags=["--paused"])

    def update(times):
        for _ in range(times):
            recorder.send()
            assert recorder.read_line().strip() == "done"

    with recorder:
        update(1)
        for updates in (2, 3):
            recording.ctl("start")
            update(updates)
            recording.ctl("stop")
            update(1)
        status = recording.ctl("status").stdout
        assert "WinMain" in status and "worker" in status and "semaphore" in status
        assert recorder.finish().status == 0

    for snapshot, updates in ((1, 2), (2, 3)):
        assert recording.report("flat", "--snapshot", snapshot).calls("render") == 3 * updates
    paths = recording.report("top-down").paths()
    [path] = {path for path, _ in paths if path[-1] == "update_scene"}
    assert {"WinMain", "on_message"} <= set(path)
    scene = recording.report("locks").rows[0]
    assert (scene["name"], scene["waits"]) == ("scene", 15) and scene["wait_ns"] >= 15 * 45 * MS
    waits = recording.report("waits").named("scene", "object")
    assert all(wait["waiter"][:2] == ["worker", "draw"] for wait in waits)
    assert any("update_scene" in wait["waker"] for wait in waits)
    levels = {row["running"]: row["ns"] for row in recording.report("concurrency").rows}
    assert levels[0] >= 5 * 40 * MS and levels[1] > 0
