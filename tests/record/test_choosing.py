"""Which functions are instrumented."""

import shutil

import pytest

from support import workloads
from support.puppet import puppet_program
from support.tiny_program import LIBRARIES, PROGRAMS
from support.toolchains import build

ORDERS = "call 2\nother 3\n"


def own_names(recording):
    return {row["name"] for row in recording.report().rows if row["module"] == "puppet"}


def test_only_and_skip_combine(weft):
    flags = ["--only", "*leaf", "--only", "serve", "--skip", "other_*"]
    assert own_names(weft.record(puppet_program(), flags=flags, input=ORDERS)) == {"leaf", "serve"}


@pytest.mark.parametrize("text", [b"leaf\nserve\n", b"leaf\nserve", b"leaf\r\n\r\nserve\r\n",
                                  b"\xef\xbb\xbfleaf\nserve\n", b" leaf \nserve\t\n"],
                         ids=["plain", "unended", "crlf", "bom", "spaces"])
def test_patterns_from_a_file(weft, tmp_path, text):
    (tmp_path / "patterns").write_bytes(text)
    recording = weft.record(puppet_program(), flags=["--only", "@patterns"], input=ORDERS)
    assert own_names(recording) == {"leaf", "serve"}


def test_patterns_match_demangled_names(weft):
    program = build(PROGRAMS / "calls" / "methods.cpp")
    flat = weft.record(program, flags=["--skip", "shapes::Square::*"]).report()
    assert (flat.calls("shapes::Square::area"), flat.calls("shapes::Strip::area")) == (0, 1)


@pytest.mark.parametrize("option", ["--only", "--skip", "--module", "--during"])
def test_a_pattern_that_matches_nothing_is_reported(weft, option):
    recording = weft.record(puppet_program(), flags=[option, "no_such_thing*"], input=ORDERS)
    assert "no_such_thing*" in recording.result.stderr
    assert "no_such_thing*" in " ".join(recording.report().notes)


def test_a_busy_system_library_is_pointed_out_and_can_be_opened(weft):
    host = build(workloads.PROGRAMS / "sqlite_host.c", "-lsqlite3")
    command = [host, workloads.PROGRAMS / "work.sql", 20]
    closed = weft.record(*command)
    assert "--module" in closed.result.stderr and "libsqlite3" in closed.result.stderr
    assert closed.report().calls("sqlite3_open") == 20
    assert closed.report().calls("sqlite3_step") == 0

    opened = weft.record(*command, flags=["--module", "libsqlite3*"])
    assert opened.result.stdout == closed.result.stdout
    assert opened.report().calls("sqlite3_step") > 20


def test_a_library_found_through_origin(weft, tmp_path):
    library = build(LIBRARIES / "library.c", shared=True)
    program = build(PROGRAMS / "startup" / "library_constructor.c", f"-L{library.parent}",
                    "-llibrary", "-Wl,-rpath,$ORIGIN/lib")
    (tmp_path / "lib").mkdir()
    shutil.copy(library, tmp_path / "lib")
    recording = weft.record(shutil.copy(program, tmp_path))
    assert recording.report().row("library_leaf")["module"] == "liblibrary.so"
    assert recording.report("modules").row("liblibrary.so", "module")["calls"] >= 6


def test_a_plug_in_found_through_the_callers_run_path(weft, tmp_path):
    """dlopen looks at its return address to learn whose run path to search."""
    program = build(PROGRAMS / "modules" / "plug_in.c", "-Wl,-rpath,$ORIGIN")
    shutil.copy(build(LIBRARIES / "library.c", shared=True), tmp_path)
    recording = weft.record(shutil.copy(program, tmp_path), "liblibrary.so")
    assert recording.report().calls("library_work") == 1


def test_a_program_started_through_the_loader(weft):
    recording = weft.record("/lib64/ld-linux-x86-64.so.2", puppet_program(), input=ORDERS)
    assert recording.report().calls("other_leaf") == 3
