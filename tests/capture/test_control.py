"""`weft ctl` finds its recording, and a bad client harms nobody."""

import os
import random
import re
import socket
from pathlib import Path

import pytest

from support.process import run, with_private_folder
from support.puppet import puppet_program, recorded_puppet
from support.weft import WEFT


def listening_address(pid):
    """Of the one local socket on which that process listens."""
    inodes = {os.readlink(link)[8:-1] for link in Path(f"/proc/{pid}/fd").iterdir()}
    rows = [line.split() for line in Path("/proc/net/unix").read_text().splitlines()]
    [address] = [row[7] for row in rows if row[6] in inodes and row[3] == "00010000"]
    return address.removesuffix(".new")  # It is renamed once it listens.


def connect(address):
    client = socket.socket(socket.AF_UNIX)
    client.connect(address)
    return client


def test_status_says_whether_capture_is_on(weft):
    with recorded_puppet(weft, ["--paused"]) as puppet:
        paused = puppet.recording.ctl("status").stdout
        puppet.recording.ctl("start")
        capturing = puppet.recording.ctl("status").stdout
    assert "paused" in paused.lower() and "paused" not in capturing.lower()
    assert "serve" in paused and str(puppet.pid) in paused


def test_any_path_to_the_file_will_do(weft, tmp_path):
    with recorded_puppet(weft) as puppet:
        (tmp_path / "link").symlink_to(tmp_path)
        weft.run("ctl", "snapshot", puppet.recording.path.name)
        weft.run("ctl", "snapshot", f"link/{puppet.recording.path.name}")
        puppet.finish()
    assert len(puppet.recording.report("snapshots").rows) == 3


def test_without_a_file_only_a_single_recording_is_chosen(tmp_path):
    sockets = f"/tmp/weft-{os.geteuid()}"  # An empty one hides the recordings of other tests.
    os.makedirs(sockets, mode=0o700, exist_ok=True)
    script = f"""
        ask() {{ {WEFT} ctl status >$1.said 2>&1 && echo $1 worked; }}
        record() {{
            mkfifo $1.in $1.out
            {WEFT} record -o $1.weft {puppet_program()} <>$1.in >$1.out &
            read pid <$1.out
        }}
        ask none; record first; first=$pid; ask one; record second; ask two
        kill $first $pid; wait"""
    result = run(with_private_folder(sockets, script, "mode=700"), cwd=tmp_path)
    assert result.stdout == "one worked\n"
    assert "first.weft" in (tmp_path / "one.said").read_text()
    assert len(set(re.findall(r"\w+\.weft", (tmp_path / "two.said").read_text()))) == 2


def test_a_finished_recording_cannot_be_controlled(weft):
    recording = weft.record(puppet_program())
    result = recording.ctl("stop", status=None)
    assert 0 < result.status < 128 and recording.path.name in result.stderr


@pytest.mark.parametrize("request_bytes", [
    b"", b"sta", b"\n", b"no such order\n", b"\xff" * 64, b"x" * 100_000,
    random.Random(1).randbytes(4096)], ids=lambda data: f"{len(data)}-bytes")
def test_a_bad_client_affects_nobody(weft, request_bytes):
    with recorded_puppet(weft) as puppet:
        address = listening_address(puppet.recorder.pid)
        with connect(address) as stalled, connect(address) as vanishing:
            for client in (stalled, vanishing):
                client.setblocking(False)
                client.send(request_bytes)
            vanishing.close()
            puppet.do("call 3")
            puppet.recording.ctl("snapshot")
            puppet.do("call 40")
            puppet.finish()
    assert puppet.recording.report("flat", "--snapshot", 2).calls("leaf") == 40


def test_many_stalled_clients_do_not_lock_others_out(weft):
    with recorded_puppet(weft) as puppet:
        address = listening_address(puppet.recorder.pid)
        stalled = [connect(address) for _ in range(100)]
        puppet.recording.ctl("snapshot")
        puppet.finish()
        for client in stalled:
            client.close()


def test_the_socket_is_private_and_is_removed(weft):
    with recorded_puppet(weft, umask=0) as puppet:
        path = Path(listening_address(puppet.recorder.pid))
        assert not path.stat().st_mode & 0o077 or not path.parent.stat().st_mode & 0o077
        puppet.finish()
    assert not path.exists()
