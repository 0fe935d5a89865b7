"""A stripped program is recorded, and named later where neither it nor its cache exists."""

import shutil
import threading

import pytest

from support.process import TIMEOUT_S
from support.symbol_samples import SAMPLE, build_id_of, sample_elf, split_off
from support.toolchains import build_text


def calls(report):
    return {row["name"]: row["calls"] for row in report.rows if row["module"] == "sample"}


@pytest.fixture
def recording(weft, tmp_path, cache):
    stripped = split_off(sample_elf("-gdwarf-5"), tmp_path / "bin/sample",
                         tmp_path / "symbols/sample.debug")
    made = weft.record(stripped)
    stripped.unlink()
    shutil.rmtree(cache)
    return made


def test_from_a_folder(recording, weft, tmp_path):
    unnamed = recording.report()
    assert not unnamed.named("fill") and any("--symbols" in note for note in unnamed.notes)
    named = recording.report("flat", "--symbols", tmp_path / "symbols", "--lines")
    assert calls(weft.record(sample_elf("-gdwarf-5")).report()).items() >= calls(named).items()
    assert named.calls("fill") == 1 and named.calls("measure") == 2
    line = named.row("fill")["line"]
    assert named.row("fill")["file"] == str(SAMPLE)
    assert "int fill(" in "".join(SAMPLE.read_text().splitlines()[line - 2:line])


def test_a_program_with_no_build_id_is_known_by_its_code(weft, tmp_path):
    program = sample_elf("-Wl,--build-id=none")
    stripped = split_off(program, tmp_path / "bin/sample", tmp_path / "unused")
    recording = weft.record(stripped)
    stripped.unlink()
    shutil.copy(sample_elf("-Wl,--build-id=none", "-O0"), tmp_path / "sample")
    report = recording.report("flat", "--symbols", tmp_path)
    assert not report.named("fill") and any("another build" in note for note in report.notes)
    shutil.copy(program, tmp_path / "sample")
    assert recording.report("flat", "--symbols", tmp_path).calls("fill") == 1


def test_the_unnamed_name_is_what_symbolize_takes(recording, weft):
    names = "\n".join(calls(recording.report()))
    assert "fill" in weft.run("symbolize", sample_elf("-gdwarf-5"), input=names).stdout.split()


def test_a_program_rebuilt_since_is_not_used(recording, tmp_path):
    shutil.copy(sample_elf("-O0"), tmp_path / "bin/sample")
    report = recording.report()
    assert all(name.startswith("sample+0x") for name in calls(report))
    assert any("bin/sample is another build" in note for note in report.notes)


def test_a_damaged_file_is_named_and_the_rest_of_the_report_comes(recording, tmp_path):
    debug = tmp_path / "symbols/sample.debug"
    debug.write_bytes(debug.read_bytes()[:3000])
    report = recording.report("flat", "--symbols", tmp_path / "symbols")
    assert any(f"{debug} is cut short" in note for note in report.notes)
    assert calls(report) == calls(recording.report()) != {}


def test_from_a_server_with_downloads_side_by_side(weft, server, tmp_path, monkeypatch):
    """The server answers neither request until it has both."""
    work = "static __attribute__((noinline)) int {0}_inner(int x) {{ return x * x + 7 / x; }}\n"
    library = build_text("part.c", work.format("part") + "int part(int x) {return -part_inner(x);}",
                         "-g", "-Wl,--build-id,-soname,libpart.so", shared=True)
    program = build_text("whole.c", work.format("whole") + "int part(int);\n"
                         "int main(int n, char **w) { return !part(whole_inner(n)); }",
                         "-g", "-Wl,--build-id,-rpath,$ORIGIN", library)
    both = threading.Barrier(2, timeout=TIMEOUT_S / 2)
    for file in (library, program):
        split_off(file, tmp_path / "bin" / file.name, tmp_path / "unused")
        server.answers[f"/buildid/{build_id_of(file)}/debuginfo"] = (
            lambda request, file=file: (both.wait(), request.reply(file.read_bytes())))
    monkeypatch.setenv("DEBUGINFOD_URLS", server.url)
    recording = weft.record(tmp_path / "bin/whole", flags=["-q"])
    shutil.rmtree(tmp_path / "bin")
    assert server.asked == []
    report = recording.report()
    assert report.calls("part_inner") == report.calls("whole_inner") == 1
