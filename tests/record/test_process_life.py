"""Signals, daemons, terminals and debuggers meet a recorded program as they would any other."""

import os
import re
import resource
import signal
from pathlib import Path

import pytest

from support.process import end_process, is_alive, run, state_of, wait_until
from support.puppet import puppet_program, recorded_puppet
from support.terminal import CTRL_C, CTRL_D, CTRL_Z, Terminal
from support.toolchains import build
from support.weft import WEFT, Recording

BUGGY = Path(__file__).parent / "programs" / "buggy.c"


def test_a_killed_program_loses_nothing(weft):
    with recorded_puppet(weft) as puppet:
        puppet.do("call 1000", "thread 234")
        os.kill(puppet.pid, signal.SIGKILL)
        puppet.finish(137)
    assert puppet.recording.report().calls("leaf") == 1234


def test_the_program_outlives_a_killed_recorder(weft):
    with recorded_puppet(weft) as puppet:
        puppet.do("call 1000")
        puppet.recording.ctl("snapshot")
        os.kill(puppet.recorder.pid, signal.SIGKILL)
        puppet.do("call 1000000", "thread 5", "fork 5", "snapshot", "stop", "exec", "call 5")
    flat = puppet.recording.report("flat", "--snapshot", 1)
    assert flat.calls("leaf") == 1000 and "cut short" in " ".join(flat.notes)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1], ids=str)
def test_a_signal_sent_to_weft_reaches_the_program(weft, number):
    with recorded_puppet(weft, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as puppet:
        puppet.do("call 9")
        os.kill(puppet.recorder.pid, number)
        wait_until(lambda: not is_alive(puppet.pid), "the program to end")
        puppet.finish(128 + number)
    flat = puppet.recording.report()
    assert flat.calls("leaf") == 9 and "cut short" not in " ".join(flat.notes)


def become_daemon(puppet):
    puppet.recorder.send("daemon")
    pid = int(puppet.recorder.read_line())
    assert puppet.recorder.read_line() == "done"
    wait_until(lambda: re.search("daemon|still running|lives on", puppet.recorder.stderr()),
               "word of the daemon")
    return pid


def test_recording_goes_on_until_a_daemon_ends(weft):
    with recorded_puppet(weft) as puppet:
        puppet.do("call 1")
        become_daemon(puppet)
        puppet.do("call 10", "thread 100")
        puppet.finish(3)
    assert puppet.recording.report().calls("leaf") == 111


def test_ctrl_c_leaves_a_daemon_running(weft):
    with recorded_puppet(weft, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)) as puppet:
        daemon = become_daemon(puppet)
        try:
            puppet.do("call 10")
            os.killpg(puppet.recorder.pid, signal.SIGINT)
            wait_until(lambda: not is_alive(puppet.recorder.pid), "the recorder to end")
            puppet.do("call 5", "fork 5", "exec")
        finally:
            end_process(daemon)
    flat = puppet.recording.report()
    assert flat.calls("leaf") == 10 and "cut short" not in " ".join(flat.notes)


@pytest.fixture
def typed_at(tmp_path):
    """A terminal on which the puppet is being recorded, and has made three calls."""
    with Terminal(tmp_path) as terminal:
        terminal.type(f"{WEFT} record -o out.weft {puppet_program()}\n")
        pid = int(terminal.expect(r"\n(\d+)\r")[1])
        terminal.type("call 3\n")
        terminal.expect("done")
        yield terminal, pid, Recording(tmp_path / "out.weft")


def test_ctrl_c_ends_the_program_and_keeps_the_recording(typed_at):
    terminal, _, recording = typed_at
    terminal.type(CTRL_C)
    assert terminal.last_status() == 130
    flat = recording.report()
    assert flat.calls("leaf") == 3 and "cut short" not in " ".join(flat.notes)


def test_a_program_that_catches_ctrl_c_gets_it_once_and_goes_on(typed_at):
    terminal, _, recording = typed_at
    terminal.type("catch\n")
    terminal.expect("done")
    terminal.type(CTRL_C)
    terminal.expect("caught")
    terminal.type("call 4\n")
    assert terminal.expect("caught|done")[0] == "done"
    terminal.type(CTRL_D)
    assert terminal.last_status() == 0
    assert recording.report().calls("leaf") == 7


def test_ctrl_z_and_fg(typed_at):
    terminal, pid, recording = typed_at
    terminal.type(CTRL_Z)
    terminal.expect("Stopped")
    assert terminal.last_status() == 128 + signal.SIGTSTP
    wait_until(lambda: state_of(pid) == "T", "the program to stop")
    terminal.type("fg\n")
    wait_until(lambda: state_of(pid) != "T", "the program to go on")
    terminal.type("call 4\n")
    terminal.expect("done")
    terminal.type(CTRL_D)
    assert terminal.last_status() == 0
    assert recording.report().calls("leaf") == 7


def gdb(*arguments, commands):
    orders = [word for command in commands for word in ("-ex", command)]
    return run(["gdb", "-nx", "-batch", *orders, *arguments])


def frames_in(gdb_output):
    names = dict(re.findall(r"^#(\d+) +(?:0x\w+ in )?(\w+)", gdb_output, re.MULTILINE)).values()
    return [name for name in names if name in ("fault", "obey", "serve", "outer", "main")]


def test_gdb_attaches_while_weft_records(weft):
    with recorded_puppet(weft) as puppet:
        puppet.do("call 1", "debuggable")
        result = gdb("-p", puppet.pid, commands=["backtrace"])
        assert frames_in(result.stdout) == ["serve", "outer", "main"], result
        puppet.do("call 10")
        puppet.finish()
    assert puppet.recording.report().calls("leaf") == 11


def test_a_core_dump_shows_the_true_stack(weft, tmp_path):
    def allow_cores():
        most = resource.getrlimit(resource.RLIMIT_CORE)[1]
        resource.setrlimit(resource.RLIMIT_CORE, (most, most))

    # Where the system sends cores elsewhere, gdb takes one at the same instant.
    by_kernel = Path("/proc/sys/kernel/core_pattern").read_text().startswith("core")
    with recorded_puppet(weft, preexec_fn=allow_cores if by_kernel else None) as puppet:
        puppet.do("debuggable")
        if by_kernel:
            puppet.recorder.send("crash")
        else:
            gdb("-p", puppet.pid, commands=[f"shell echo crash >/proc/{puppet.pid}/fd/0",
                                            "continue", f"gcore {tmp_path}/core"])
        puppet.finish(139)
    [core] = tmp_path.glob("core*")
    assert core.stat().st_size < 100e6
    result = gdb(puppet_program(), core, commands=["backtrace"])
    assert frames_in(result.stdout) == ["fault", "obey", "serve", "outer", "main"], result


@pytest.mark.parametrize("compiler, sanitizer", [
    ("gcc", "address,undefined"), ("clang", "address,undefined"), ("gcc", "thread"),
    ("clang", "thread"), ("clang", "memory")])
def test_a_sanitized_program(weft, compiler, sanitizer):
    # The older sanitizers fail at random under newer kernels' address randomization.
    program = build(BUGGY, f"-fsanitize={sanitizer}", compiler=compiler)
    recording = weft.record("setarch", "-R", program, flags=["-q"])
    assert recording.result.stderr == ""
    flat = recording.report()
    assert (flat.calls("leaf"), flat.calls("misuse")) == (2, 10)


@pytest.mark.parametrize("bug, finding", [("leak", "memory leaks"), ("overflow", "overflow")])
def test_a_sanitizer_still_finds_bugs(weft, bug, finding):
    program = build(BUGGY, "-fsanitize=address", "-g", "-O1", "-fno-omit-frame-pointer")
    stderr = weft.record("setarch", "-R", program, bug, flags=["-q"], status=1).result.stderr
    assert finding in stderr and re.search(r"in misuse .*\n.* in main ", stderr), stderr


def test_several_recordings_at_once(weft):
    with recorded_puppet(weft) as first, recorded_puppet(weft) as second:
        first.do("call 1")
        second.do("call 2")
        first.finish()
        second.finish()
    assert [each.recording.report().calls("leaf") for each in (first, second)] == [1, 2]


@pytest.mark.unsanitized
def test_weft_inside_weft(weft):
    """As when a test runner that uses weft is itself recorded."""
    result = weft.record(WEFT, "record", "-o", "inner.weft", puppet_program(), input="call 4\n",
                         status=None).result
    if result.status == 0:
        assert Recording(weft.folder / "inner.weft").report().calls("leaf") == 4
    else:
        assert result.status == 125 and re.search("already|traced", result.stderr), result
