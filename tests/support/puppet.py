"""A recorded program that does what it is told, so that tests need no sleeps to stay in step."""

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, Sequence

from support import ROOT
from support.process import Process, Result
from support.toolchains import build
from support.weft import Recording, Weft


def puppet_program(*flags: str) -> Path:
    return build(ROOT / "tests" / "record" / "programs" / "puppet.c", *flags)


@dataclass
class Puppet:
    recorder: Process
    recording: Recording
    pid: int

    def do(self, *orders: str) -> None:
        """Returns once they are carried out. puppet.c lists them."""
        for order in orders:
            self.recorder.send(order)
            assert self.recorder.read_line() == "done"

    def finish(self, status: int = 0) -> Result:
        result = self.recorder.finish()
        assert result.status == status, result
        return result


@contextlib.contextmanager
def recorded_puppet(weft: Weft, flags: Sequence[object] = (), **options: Any) -> Iterator[Puppet]:
    recorder, recording = weft.start(puppet_program(), flags=flags, **options)
    with recorder:
        yield Puppet(recorder, recording, int(recorder.read_line()))
