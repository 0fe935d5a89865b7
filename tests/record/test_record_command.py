"""`weft record` as a command: statuses, files, and what the program inherits."""

import os
import re
import shutil
import signal

import pytest

from support.process import run
from support.puppet import puppet_program
from support.weft import WEFT, Recording


@pytest.mark.parametrize("script, status", [
    ("true", 0), ("exit 42", 42), ("exit 255", 255), ("kill $$", 143), ("kill -KILL $$", 137)])
def test_exits_with_the_programs_status(weft, script, status):
    assert weft.record("sh", "-c", script, status=status).report("threads").rows


@pytest.mark.parametrize("arguments", [[], ["--no-such", "true"], ["--delay", "soon", "true"],
                                       ["--skip", "@missing.txt", "true"]], ids=" ".join)
def test_bad_usage_is_its_own_failure(weft, tmp_path, arguments):
    assert weft.run("record", *arguments, status=125).stderr
    assert not list(tmp_path.iterdir())


def test_streams_belong_to_the_program(weft):
    result = weft.record("sh", "-c", "cat; echo said >&2", flags=["-q"], input="a\nb").result
    assert (result.stdout, result.stderr) == ("a\nb", "said\n")


def test_summary_names_the_file_and_the_hot_function(weft):
    recording = weft.record(puppet_program(), input="call 30000000\n")
    assert recording.path.name in recording.result.stderr
    assert re.search("leaf|repeat", recording.result.stderr)
    assert "\x1b" not in recording.result.stderr
    assert recording.result.stdout.split()[1:] == ["done"]


def test_arguments_after_the_program_are_its_own(weft):
    words = ["-q", "--help", "-o", "", "two words", "*", "é"]
    result = weft.run("record", "-q", "printf", "[%s]", *words)
    assert result.stdout == "".join(f"[{word}]" for word in words)


def test_the_program_inherits_what_it_would_have(weft, tmp_path):
    show = ["sh", "-c", "env | sort; ls /proc/self/fd; grep '^Sig[BI]' /proc/self/status; "
                        "cat /proc/self/limits /proc/self/personality; nice; umask"]

    def prepare():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
        os.umask(0o027)

    with open(tmp_path / "extra", "w") as extra:
        options = {"preexec_fn": prepare, "pass_fds": [extra.fileno()], "cwd": tmp_path}
        assert weft.record(*show, **options).result.stdout == run(show, **options).stdout


def test_works_when_sigchld_is_ignored_and_streams_are_closed(weft):
    def prepare():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        os.closerange(0, 3)

    recording = weft.record("sh", "-c", "echo lost || exit 4", status=4, preexec_fn=prepare)
    assert recording.report("threads").rows


def test_default_names_never_collide(weft, tmp_path):
    for calls in (1, 2, 3):
        weft.run("record", puppet_program(), input=f"call {calls}\n")
    files = list(tmp_path.iterdir())
    assert all(re.fullmatch(r"puppet-\d[-\d]+\.weft", file.name) for file in files), files
    assert sorted(Recording(file).report().calls("leaf") for file in files) == [1, 2, 3]

    newest = max(files, key=lambda file: file.stat().st_mtime_ns)
    result = weft.run("report")
    assert newest.name in result.stdout + result.stderr
    assert weft.run("report", "--json", status=None).status != 0


def test_an_old_file_is_replaced_only_by_a_run_that_starts(weft, tmp_path):
    old = tmp_path / "old.weft"
    old.write_text("precious")
    weft.run("record", "-o", old, "./missing", status=127)
    assert old.read_text() == "precious" and list(tmp_path.iterdir()) == [old]
    weft.run("record", "-o", old, puppet_program(), input="call 5\n")
    assert Recording(old).report().calls("leaf") == 5 and list(tmp_path.iterdir()) == [old]


def test_no_environment_value_is_stored(weft):
    secret = "zq81-not-for-sharing-x7"
    recording = weft.record("sh", "-c", puppet_program(), env={"TOKEN": secret}, input="call 1\n")
    stored = recording.path.read_bytes()
    parts = [stored]
    for frame in re.finditer(re.escape(b"\x28\xb5\x2f\xfd"), stored):
        (weft.folder / "part").write_bytes(stored[frame.start():])
        parts.append(run(["zstd", "-dc", weft.folder / "part"], status=None).stdout.encode())
    assert any(b"other_leaf" in part or b"repeat" in part for part in parts), "nothing was unpacked"
    assert not any(secret.encode() in part for part in parts)


@pytest.mark.parametrize("first_line", ["#!/bin/sh", "#!/usr/bin/env bash", "# No interpreter."])
def test_wrapper_scripts_are_followed(weft, tmp_path, first_line):
    script = tmp_path / "wrapper"
    script.write_text(f"""{first_line}
        echo call 2 | {puppet_program()}
        cd /
        echo call 3 | env -i {puppet_program('-static')}
        exec {puppet_program()}""")
    script.chmod(0o755)
    recording = weft.record(script, input="call 4\n")
    assert recording.report().calls("leaf") == 9
    first_pid = recording.result.stdout.split()[0]
    assert recording.report("flat", "--process", first_pid).calls("leaf") == 2


def test_names_outlive_the_binary(weft, tmp_path):
    program = shutil.copy(puppet_program(), tmp_path / "my prögram")
    recording = weft.record(program, input="call 6\n")
    shutil.copy(shutil.which("true"), program)
    assert recording.report().row("leaf")["module"] == "my prögram"
    os.remove(program)
    elsewhere = run([WEFT, "report", recording.path], env={"WEFT_CACHE_DIR": tmp_path / "empty"})
    assert "serve" in elsewhere.stdout


def test_a_rebuilt_binary_gets_a_new_plan(weft, tmp_path):
    for level in ("-O0", "-O2"):
        program = shutil.copy(puppet_program(level, "-Wl,--build-id=none"), tmp_path / "app")
        os.utime(program, (1, 1))
        assert weft.record(program, input="call 6\n").report().calls("leaf") == 6


def test_an_unusable_cache_does_not_stop_a_recording(weft, tmp_path):
    (tmp_path / "file").touch()
    recording = weft.record(puppet_program(), input="call 6\n",
                            env={"WEFT_CACHE_DIR": tmp_path / "file" / "cache"})
    assert recording.report().calls("leaf") == 6
