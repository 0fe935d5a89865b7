"""The memory that a command needs, with all of its processes."""

import contextlib
import re
import time
from pathlib import Path

from harness.overhead import Command
from support.process import Process, descendants, is_alive


def memory_bytes(pid: int) -> int:
    """Of it and its descendants. Shared pages count once, and unchanged pages of files do not."""
    kilobytes = 0
    for process in (pid, *descendants(pid)):
        with contextlib.suppress(OSError):
            usage = Path(f"/proc/{process}/smaps_rollup").read_text()
            kilobytes += sum(map(int, re.findall(r"Pss_(?:Anon|Shmem): *(\d+)", usage)))
    return kilobytes * 1024


def peak_bytes(command: Command) -> int:
    peak = 0
    with Process(["sh", "-c", 'exec "$@" >/dev/null </dev/null', "-", *command]) as process:
        while is_alive(process.pid):
            peak = max(peak, memory_bytes(process.pid))
            time.sleep(0.02)
        result = process.finish()
    assert result.status == 0, result
    return peak
