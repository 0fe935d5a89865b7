"""Drives the weft binary as a user would."""

import itertools
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional, Sequence

from support import ROOT
from support.process import Process, Result, run

WEFT = Path(os.environ.get("WEFT", ROOT / "build" / "weft")).resolve()

Row = dict[str, Any]


def plain_name(name: str) -> str:
    """`ns::f(int) [clone .isra.0]` and `f.constprop.0` become `ns::f` and `f`."""
    name = name.replace("(anonymous namespace)::", "").split("(")[0] or name
    for clone in (".isra.", ".constprop.", ".part.", ".lto_priv.", ".llvm."):
        name = name.split(clone)[0]
    return name


@dataclass
class Report:
    rows: list[Row]
    notes: list[str]

    def named(self, name: str, field: str = "name") -> list[Row]:
        return [row for row in self.rows if name in (row[field], plain_name(row[field] or ""))]

    def row(self, name: str, field: str = "name") -> Row:
        """The only row of that name."""
        rows = self.named(name, field)
        assert len(rows) == 1, (f"{len(rows)} rows are named {name} among "
                                f"{[row[field] for row in self.rows[:80]]}; notes: {self.notes}")
        return rows[0]

    def calls(self, name: str) -> int:
        """0 when the function has no row."""
        return sum(row["calls"] for row in self.named(name))

    def paths(self) -> list[tuple[tuple[str, ...], Row]]:
        """For a tree view: each row with the names that lead to it, outermost first."""
        by_id = {row["id"]: row for row in self.rows}

        def path(row: Row) -> tuple[str, ...]:
            names = [plain_name(row["name"])]
            while row["parent"] is not None:
                row = by_id[row["parent"]]
                names.append(plain_name(row["name"]))
            return tuple(reversed(names))

        return [(path(row), row) for row in self.rows]


@dataclass
class Recording:
    path: Path
    result: Optional[Result] = None  # Of `weft record`, once that has ended.
    recorder: Sequence[object] = (WEFT,)  # Only the same weft can control it.

    def report(self, view: str = "flat", *selection: object) -> Report:
        output = run([WEFT, "report", self.path, "--json", "--view", view, *selection]).stdout
        parsed = json.loads(output)
        return Report(parsed["rows"], parsed["notes"])

    def text(self, view: str = "flat", *selection: object) -> str:
        return run([WEFT, "report", self.path, "--view", view, *selection]).stdout

    def ctl(self, action: str, **options: Any) -> Result:
        return run([*self.recorder, "ctl", action, self.path], **options)


class Weft:
    """Runs weft in `folder`. Keyword options are those of support.process.run."""

    def __init__(self, folder: Path, program: Path = WEFT, launcher: Sequence[object] = ()) -> None:
        self.launcher = launcher  # What runs the programs of this weft's system.
        self.command = [*launcher, program]
        self.folder = folder
        self._numbers = itertools.count(1)

    def run(self, *arguments: object, **options: Any) -> Result:
        options.setdefault("cwd", self.folder)
        return run([*self.command, *arguments], **options)

    def _new_recording(self) -> Recording:
        return Recording(self.folder / f"recording-{next(self._numbers)}.weft",
                         recorder=self.command)

    def record(self, *command: object, flags: Sequence[object] = (), **options: Any) -> Recording:
        recording = self._new_recording()
        recording.result = self.run("record", "-o", recording.path, *flags, "--", *command,
                                    **options)
        return recording

    def start(self, *command: object, flags: Sequence[object] = (),
              **options: Any) -> tuple[Process, Recording]:
        """Starts recording, and returns at once. Use the process in a `with` block."""
        recording = self._new_recording()
        words = [*self.command, "record", "-o", recording.path, *flags, "--", *command]
        options.setdefault("cwd", self.folder)
        return Process(words, **options), recording
