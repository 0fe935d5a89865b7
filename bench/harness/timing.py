"""Times whole commands."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence

# How often a command runs; the best run counts, since noise only ever adds time.
REPEATS = int(os.environ.get("REPEATS", 3))


@dataclass
class Timing:
    wall_s: float
    cpu_s: float
    peak_bytes: int  # Of the largest process.
    stdout: str


def time_once(command: Sequence[object], cwd: Optional[Path] = None, input: str = "") -> Timing:
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as stdin, tempfile.TemporaryFile("w+") as stdout, \
            tempfile.TemporaryFile("w+") as stderr:
        stdin.write(input)
        stdin.seek(0)
        start = time.perf_counter()
        child = subprocess.Popen(words, cwd=cwd, stdin=stdin, stdout=stdout, stderr=stderr)
        _, status, usage = os.wait4(child.pid, 0)
        wall_s = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        assert not status, f"{' '.join(words)} exited with {child.returncode}: {stderr.read()}"
        return Timing(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024,
                      stdout.read())


def best_of(command: Sequence[object], cwd: Optional[Path] = None, input: str = "",
            repeats: int = REPEATS) -> Timing:
    return min((time_once(command, cwd, input) for _ in range(repeats)),
               key=lambda timing: timing.wall_s)
