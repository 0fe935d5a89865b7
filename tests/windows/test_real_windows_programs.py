"""Real programs, from Microsoft's compiler and from gcc."""

from array import array
from collections import Counter
from pathlib import Path

from support import windows
from support.dotnet import compiler
from support.process import run
from support.toolchains import build, build_text
from support.weft import Weft

PROGRAMS = Path(__file__).parent / "programs"
IMAGE_BASE = 0x400000


def test_msvc_python_with_threads(weft):
    command = [windows.msvc_python(), "-I", PROGRAMS / "threads.py"]
    # Under Wine, Python cannot start with a file as its stderr.
    launcher = ["sh", "-c", 'exec "$@" 2>&1', "sh", *weft.launcher]
    recording = Weft(weft.folder, windows.WEFT_EXE, launcher).record(*command, flags=["-q"])
    assert recording.result.stdout == run([*launcher, *command]).stdout != ""
    coverage = recording.report("coverage").row("python312.dll", "module")
    assert "pdb" in coverage["symbols"].lower()
    assert coverage["instrumented"] >= 0.99 * coverage["functions"] > 8000
    report = recording.report()
    assert report.calls("lock_PyThread_acquire_lock") >= 200_000
    assert report.calls("thread_run") == 4
    assert any("take_gil" in row["waiter"] for row in recording.report("waits").rows)


def test_lua_is_unchanged_and_nearly_all_instrumented(weft, target):
    command = windows.lua(3, target)
    recording = weft.record(*command)
    assert recording.result.stdout == run([*weft.launcher, *command]).stdout != ""
    coverage = recording.report("coverage").row(command[0].name, "module")
    assert coverage["instrumented"] >= 0.99 * coverage["functions"] > 600, coverage["left_out"]


def test_lua_gives_the_counts_of_its_own_counters(weft):
    """The counters see inlined calls too, so nothing is inlined."""
    command = windows.lua(1, "win32", PROGRAMS / "own_counters.c", "-O1", "-fno-inline",
                          "-finstrument-functions")
    recording = weft.record(*command)
    symbols = {int(address, 16): name[1:] for address, _, name in
               map(str.split, run(["nm", "--defined-only", command[0]]).stdout.splitlines())
               if name.startswith("_")}
    expected = Counter()
    for offset, calls in enumerate(array("I", (weft.folder / "counters").read_bytes())):
        if calls:
            expected[symbols[IMAGE_BASE + offset]] += calls
    report = recording.report("flat", "--module", command[0].name)
    assert len(expected) > 400 and sum(expected.values()) > 1_000_000
    assert {name: report.calls(name) for name in expected} == expected


def test_a_tree_of_both_widths(weft):
    source = """#include "windows/windows_tiny.h"
        LEAF(work)
        int main(int argc, char **argv) {
            for (int i = 0; i < 100000; i++)
                work();
            char rest[900] = "";
            for (int i = 2; i < argc; i++)
                strcat(strcat(rest, argv[i]), " ");
            return argc > 1 ? join_process(start_process(argv[1], rest, 0)) : 0;
        }"""
    wide, narrow = (windows.windows_path(build_text(f"{target}.c", source, target=target))
                    for target in ("win64", "win32"))
    report = weft.record(narrow, wide, narrow, narrow, wide).report()
    assert {row["module"]: row["calls"] for row in report.named("work")} == {
        "win32.exe": 300_000, "win64.exe": 200_000}


def test_little_of_a_32_bit_address_space_is_taken(weft):
    program = build(PROGRAMS / "address_space.c", target="win32")
    added_mb = [int(weft.record(program, threads).result.stdout)
                - int(run([*weft.launcher, program, threads]).stdout) for threads in (0, 50)]
    assert 0 < added_mb[0] <= 40 and added_mb[1] - added_mb[0] <= 50 * 2.5


def test_a_net_framework_program_is_explained(weft, tmp_path):
    """Wine has no such runtime here, so the program ends at once."""
    (tmp_path / "old.cs").write_text("class Old { static void Main() { } }")
    run([*compiler(), "old.cs", "-platform:x64", "-out:old.exe"], cwd=tmp_path)
    recording = weft.record("old.exe", status=None)
    assert any(".NET Framework" in note for note in recording.report().notes)


def test_the_header_in_microsofts_dialect(weft, target, tmp_path):
    """clang poses as Microsoft's compiler, and mingw links the object."""
    machine = {"win64": "x86_64", "win32": "i686"}[target]
    source = """#include <weft.h>
        volatile int total;
        __declspec(noinline) void seen(void) { total++; }
        WEFT_NO_PROFILE void hidden(void) { seen(); total++; }
        int main(void) {
            seen(); weft_start(); weft_task_begin("job"); hidden(); weft_task_end();
        }"""
    built = build_text("dialect.c", source, "-c", f"--target={machine}-pc-windows-msvc",
                       "-U__clang__", "-Wno-unused-command-line-argument", compiler="clang")
    run([f"{machine}-w64-mingw32-gcc", built, "-o", tmp_path / "dialect.exe"])
    recording = weft.record("dialect.exe", flags=["--paused"])
    report = recording.report("flat", "--task", "job")
    assert report.calls("seen") == recording.report().calls("seen") == 1
    assert not report.named("hidden")
