"""Names and lines that are looked up when reporting."""

import re

import pytest

from handmade import MS
from support.process import run

SOURCE = """
static __attribute__((noinline)) int hidden(int x) { return x * x; }

int main(int count, char **words) { return hidden(count) + !words; }
"""


@pytest.fixture
def stripped(file, tmp_path):
    """A recording of a program that is gone, in which `hidden` has no name, and its address."""
    (tmp_path / "debug").mkdir()
    (tmp_path / "tool.c").write_text(SOURCE)
    run(["gcc", "-g", "-Wl,--build-id=0x0123456789abcdef", "-o", "debug/tool", "tool.c"],
        cwd=tmp_path)
    address = int(re.search(r"(\w+) t hidden", run(["nm", tmp_path / "debug/tool"]).stdout)[1], 16)
    file.function("", file.module("tool", build_id=bytes.fromhex("0123456789abcdef")), address)
    file.slice(0, MS, file.on().cost("main", 1, 250).cost(["main", ""], 1, 750))
    return file.finish(), address


def test_an_unnamed_function_gets_its_address_its_caller_and_a_note(stripped):
    recording, address = stripped
    report = recording.report()
    assert report.rows[0]["name"] == f"tool+{address:#x}"
    assert any("75.0%" in note and "--symbols" in note for note in report.notes)
    assert f"tool+{address:#x}  under main" in recording.text()
    assert any("-g" in note for note in recording.report("flat", "--lines").notes)


def test_a_folder_of_symbols_gives_names_and_lines(stripped, tmp_path):
    recording, _ = stripped
    options = ("--symbols", tmp_path / "debug", "--lines", "--function", "hidden")
    report = recording.report("flat", *options)
    assert [(row["name"], row["file"], row["line"]) for row in report.rows] == [
        ("hidden", str(tmp_path / "tool.c"), 2)]
    assert not any("no symbol" in note for note in report.notes)
    assert "tool.c:2" in recording.text("top-down", *options)
