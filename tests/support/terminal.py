"""A shell on a pseudo-terminal, with job control, as a person would have."""

import fcntl
import os
import pty
import re
import select
import signal
import subprocess
import termios
from pathlib import Path

from support.process import TIMEOUT_S, descendants, end_process

CTRL_C, CTRL_D, CTRL_Z = "\x03", "\x04", "\x1a"
PROMPT = "prompt> "


class Terminal:
    def __init__(self, folder: Path) -> None:
        self._master, slave = pty.openpty()
        self._unread = ""
        self._shell = subprocess.Popen(
            ["bash", "--norc", "--noediting", "-i"], stdin=slave, stdout=slave, stderr=slave,
            cwd=folder, env={**os.environ, "PS1": PROMPT, "HISTFILE": "", "LC_ALL": "C.UTF-8"},
            start_new_session=True, preexec_fn=_take_terminal)
        os.close(slave)
        self.expect(PROMPT)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *exception: object) -> None:
        for pid in descendants(self._shell.pid):
            end_process(pid)
        self._shell.kill()
        self._shell.wait()
        os.close(self._master)

    def type(self, keys: str) -> None:
        os.write(self._master, keys.encode())

    def expect(self, pattern: str) -> re.Match[str]:
        """Reads up to the end of the match."""
        while not (found := re.search(pattern, self._unread)):
            ready = select.select([self._master], [], [], TIMEOUT_S)[0]
            assert ready, f"{pattern!r} did not appear in {self._unread!r}"
            self._unread += os.read(self._master, 65536).decode(errors="replace")
        self._unread = self._unread[found.end():]
        return found

    def last_status(self) -> int:
        self.expect(PROMPT)
        self.type("echo status=$?\n")
        return int(self.expect(rf"status=(\d+)\s+{PROMPT}")[1])


def _take_terminal() -> None:
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    # A test run that was started in the background inherits these as ignored.
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP):
        signal.signal(number, signal.SIG_DFL)
