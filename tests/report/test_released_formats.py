"""A recording of each released format opens whole. Never record these again: add a new one."""

import json
from pathlib import Path

import pytest

from support.weft import Recording

RECORDINGS = Path(__file__).parent / "recordings"


@pytest.mark.parametrize("version", [1])
def test_it_gives_the_reports_that_it_gave_when_it_was_made(version):
    recording = Recording(RECORDINGS / f"version-{version}.weft")
    for view, expected in json.loads(recording.path.with_suffix(".json").read_text()).items():
        report = recording.report(view)
        assert len(report.rows) == len(expected) > 0, view
        # Rows may gain fields.
        assert all(row.items() >= old.items() for row, old in zip(report.rows, expected)), view
        assert not any("damaged" in note or "cut short" in note for note in report.notes)
