"""What weft cannot record gets a message that names the cause, and nothing is lost."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from support.process import run, with_private_folder
from support.puppet import puppet_program
from support.toolchains import build, build_text
from support.weft import WEFT, Recording

NOBODY = 65534
SYSTEM_CALLS = {"ptrace": 101, "memfd_create": 319, "membarrier": 324, "perf_event_open": 298,
                "process_vm_readv": 310, "pidfd_open": 434, "sched_setscheduler": 144}


def assert_refused(weft, command, statuses, cause, prefix=()):
    old = weft.folder / "old.weft"
    old.write_text("precious")
    result = run([*prefix, WEFT, "record", "-o", old, "--", *command], status=None, cwd=weft.folder)
    assert result.status in statuses and result.stdout == "", result
    assert re.search(cause, result.stderr), result
    assert old.read_text() == "precious"


@pytest.fixture
def ordinary_user():
    """A folder with weft and a program in it, and options to run there as one who is not root."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        shutil.copy(WEFT, folder / "weft")
        shutil.copy(puppet_program(), folder)
        options = {"cwd": folder, "env": {"WEFT_CACHE_DIR": folder / "cache", "HOME": folder}}
        if os.geteuid() == 0:
            options.update(user=NOBODY, group=NOBODY, extra_groups=[])
        yield folder, options


@pytest.mark.parametrize("name", ["./missing", "missing-from-path"])
def test_a_missing_program(weft, name):
    assert_refused(weft, [name], [127], f"{name}.*(PATH|[Nn]o[t ])|(find|no).*{name}")


def test_a_file_that_is_not_executable(weft, tmp_path):
    shutil.copyfile(puppet_program(), tmp_path / "app")
    assert_refused(weft, ["./app"], [126], "(?i)permission|executable")


def test_a_folder(weft, tmp_path):
    assert_refused(weft, [tmp_path], [126], "(?i)folder|directory")


def test_a_missing_interpreter(weft, tmp_path):
    program = puppet_program("-Wl,--dynamic-linker=/missing/ld.so")
    assert_refused(weft, [program], [126, 127], "/missing/ld.so|interpreter|loader")


def test_another_architecture(weft, tmp_path):
    program = build_text("arm.c", "void _start(void) { for (;;); }", "--target=aarch64-linux-gnu",
                         "-nostdlib", "-static", "-fuse-ld=lld", compiler="clang")
    assert_refused(weft, [program], [125, 126], "(?is)(aarch64|arm).*x86-64|x86-64.*(aarch64|arm)")


def test_a_32_bit_program(weft):
    text = 'void _start(void) { __asm__("mov $1, %eax; mov $7, %ebx; int $0x80"); }'
    program = build_text("old.c", text, "-m32", "-nostdlib", "-static")
    assert_refused(weft, [program], [125, 126], "32-bit")


def test_a_go_program(weft):
    assert_refused(weft, ["shfmt", "--version"], [125], r"(?s)\bGo\b.*pprof")


def test_a_go_child_runs_on_unprofiled(weft):
    recording = weft.record("sh", "-c", "echo 'echo   hi' | shfmt")
    assert recording.result.stdout == "echo hi\n"
    assert re.search(r"\bGo\b", " ".join(recording.report().notes))


def test_a_setuid_program(ordinary_user):
    """When the tests do not run as root the file is their own, so the bit changes nothing."""
    folder, options = ordinary_user
    shutil.copy(build_text("nothing.c", "int main(void) { return 0; }"), folder / "special")
    (folder / "special").chmod(0o4755)
    result = run(["./weft", "record", "./special"], status=None, **options)
    if "user" in options or result.status:
        assert result.status in (125, 126) and re.search("(?i)set-?u(ser-)?id", result.stderr)
        assert not list(folder.glob("*.weft"))


@pytest.mark.unsanitized
def test_a_sandbox_that_forbids_tracing(weft):
    sandbox = [build(Path(__file__).parent / "programs" / "sandbox.c"), SYSTEM_CALLS["ptrace"]]
    assert_refused(weft, [puppet_program()], [125], "(?s)ptrace.*(seccomp|sandbox|container)",
                   prefix=sandbox)


@pytest.mark.parametrize("call", sorted(SYSTEM_CALLS.keys() - {"ptrace"}))
def test_other_sandboxes_work_or_say_why(tmp_path, call):
    sandbox = build(Path(__file__).parent / "programs" / "sandbox.c")
    result = run([sandbox, SYSTEM_CALLS[call], WEFT, "record", "-o", "out.weft", puppet_program()],
                 input="call 5\nthread 5\nfork 5\n", status=None, cwd=tmp_path)
    if result.status == 0:
        assert Recording(tmp_path / "out.weft").report().calls("leaf") == 15
    else:
        assert result.status == 125 and call in result.stderr and not result.stdout, result


def on_a_small_disk(tmp_path, script):
    """Runs the script with ./disk a file system of 64 KB that only it can see."""
    (tmp_path / "disk").mkdir()
    return run(with_private_folder("disk", script, "size=64k"), cwd=tmp_path)


def test_a_disk_that_is_full_at_the_start(tmp_path):
    result = on_a_small_disk(tmp_path, f"""
        echo precious >disk/old.weft; cat /dev/zero >disk/filler 2>/dev/null
        {WEFT} record -o disk/old.weft echo ran; echo $?; cat disk/old.weft""")
    assert result.stdout == "125\nprecious\n"
    assert re.search("(?i)space|full", result.stderr) and "old.weft" in result.stderr


def test_a_disk_that_fills_during_the_run(tmp_path):
    (tmp_path / "job").write_text(f"""
        printf 'call 7\\nsnapshot\\n' | {puppet_program()} >/dev/null
        {WEFT} ctl snapshot disk/out.weft >/dev/null
        cat /dev/zero >disk/filler 2>/dev/null
        for i in $(seq 150); do echo call 1 | {puppet_program()} >/dev/null; done
        echo finished""")
    result = on_a_small_disk(tmp_path, f"""
        {WEFT} record -q -o disk/out.weft sh job; echo $?; cp disk/out.weft .""")
    assert result.stdout == "finished\n125\n"
    assert re.search("(?i)space|full", result.stderr)
    flat = Recording(tmp_path / "out.weft").report()
    assert flat.calls("leaf") >= 7 and "cut short" in " ".join(flat.notes)


@pytest.mark.parametrize("place", ["locked/out.weft", "missing/out.weft", "locked"])
def test_an_output_that_cannot_be_written(ordinary_user, place):
    folder, options = ordinary_user
    (folder / "locked").mkdir(mode=0o555)
    result = run(["./weft", "record", "-o", place, "echo", "ran"], status=125, **options)
    assert result.stdout == "" and place.split("/")[0] in result.stderr


def test_an_unwritable_working_folder_suggests_another(ordinary_user):
    folder, options = ordinary_user
    (folder / "locked").mkdir(mode=0o555)
    options["cwd"] = folder / "locked"
    result = run(["../weft", "record", "echo", "ran"], status=125, **options)
    assert result.stdout == "" and "-o" in result.stderr


def test_a_file_that_is_no_recording(weft):
    result = weft.run("report", puppet_program(), status=None)
    assert 0 < result.status < 128 and re.search("puppet.*recording", result.stderr)


def test_recording_needs_no_root(ordinary_user):
    folder, options = ordinary_user
    orders = "call 1\nthread 10\nfork 100\nexec\ncall 1000\n"
    run(["./weft", "record", "-o", "out.weft", "./puppet"], input=orders, **options)
    assert Recording(folder / "out.weft").report().calls("leaf") == 1111
