"""Child processes with deadlines. Only what a test started is ever signalled."""

import contextlib
import os
import select
import shlex
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Callable, Mapping, Optional, Sequence, TypeVar

# Long enough for a loaded machine: a deadline only ever detects a hang.
TIMEOUT_S = float(os.environ.get("WEFT_TEST_TIMEOUT", 120))

T = TypeVar("T")


@dataclass
class Result:
    command: list[str]
    status: int  # As a shell gives it: 128 + N for signal N.
    stdout: str
    stderr: str

    def __str__(self) -> str:
        return (f"{shlex.join(self.command)}\nexit status {self.status}\n"
                f"stdout: {self.stdout[-2000:]}\nstderr: {self.stderr[-4000:]}")


def descendants(pid: int) -> list[int]:
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for child in map(int, listing.read_text().split()):
                found += [child, *descendants(child)]
    return found


def state_of(pid: int) -> str:
    """The letter that ps shows for a process or thread; X when it is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except OSError:
        return "X"


def is_alive(pid: int) -> bool:
    return state_of(pid) not in "ZX"


def end_process(pid: int) -> None:
    """A negative number names a process group."""
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGKILL)


def wait_until(condition: Callable[[], Optional[T]], what: str) -> T:
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + TIMEOUT_S
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.01)
    return value


class Process:
    """A child in a session of its own. Leaving the `with` block ends all that is left of it.

    `env` adds to the environment; other options are those of subprocess.Popen.
    """

    def __init__(self, command: Sequence[object], env: Optional[Mapping[str, object]] = None,
                 **options: Any) -> None:
        self.command = [str(word) for word in command]
        self._stderr = tempfile.TemporaryFile()
        self._unread = b""
        added = {name: str(value) for name, value in (env or {}).items()}
        self._child = subprocess.Popen(
            self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._stderr,
            env={**os.environ, **added}, start_new_session=True, **options)
        self.pid = self._child.pid

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()
        for stream in (self._child.stdin, self._child.stdout, self._stderr):
            if stream:
                with contextlib.suppress(BrokenPipeError):
                    stream.close()

    def kill(self) -> None:
        strays = descendants(self.pid) if self._child.returncode is None else []
        for target in [-self.pid, *strays]:
            end_process(target)
        self._child.wait()

    def stderr(self) -> str:
        """What the child has written there so far."""
        return _contents(self._stderr)

    def send(self, line: str = "") -> None:
        assert self._child.stdin
        self._child.stdin.write(line.encode() + b"\n")
        self._child.stdin.flush()

    def read_line(self) -> str:
        assert self._child.stdout
        while b"\n" not in self._unread:
            ready = select.select([self._child.stdout], [], [], TIMEOUT_S)[0]
            chunk = os.read(self._child.stdout.fileno(), 65536) if ready else b""
            assert chunk, f"no line came from {shlex.join(self.command)}\n{self.stderr()}"
            self._unread += chunk
        line, _, self._unread = self._unread.partition(b"\n")
        return line.decode(errors="replace")

    def finish(self, input: str = "", timeout: float = TIMEOUT_S) -> Result:
        """Closes stdin after `input`, and waits for the child to exit."""
        try:
            rest = self._child.communicate(input.encode(), timeout)[0]
        except subprocess.TimeoutExpired:
            self.kill()
            raise TimeoutError(f"{shlex.join(self.command)} hung\n{self.stderr()}") from None
        code = self._child.returncode
        return Result(self.command, 128 - code if code < 0 else code,
                      (self._unread + rest).decode(errors="replace"), self.stderr())


def _contents(file: IO[bytes]) -> str:
    size = os.fstat(file.fileno()).st_size
    return os.pread(file.fileno(), size, 0).decode(errors="replace")


def run(command: Sequence[object], status: Optional[int] = 0, input: str = "",
        timeout: float = TIMEOUT_S, **options: Any) -> Result:
    """Runs a command to its end and checks its exit status, unless `status` is None."""
    with Process(command, **options) as process:
        result = process.finish(input, timeout)
    assert status is None or result.status == status, f"expected exit status {status} of {result}"
    return result


def with_private_folder(folder: str, script: str, mount_options: str) -> list[str]:
    """A command that runs the script with an empty file system of its own at `folder`."""
    # Root needs no user namespace, and in a chroot cannot have one.
    as_root = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    return ["unshare", *as_root, "--mount", "sh", "-c",
            f"mount -t tmpfs -o {mount_options} none {folder} || exit\n{script}"]
