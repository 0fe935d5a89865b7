"""Where export, merge and diff put their output, and what a failure leaves behind."""

import gzip
import os
import resource
import shutil
import signal

import pytest

from support.process import Process, wait_until
from support.synthetic import synthesize
from support.weft import WEFT

from sharing_cases import FORMATS

WRITERS = {name: ("export", "in.weft", "--to", name, "-o") for name in FORMATS}
WRITERS["merge"] = ("merge", "in.weft", "in.weft", "-o")
WRITERS["diff"] = ("diff", "in.weft:1", "in.weft:2", "--svg")
every_writer = pytest.mark.parametrize("command", WRITERS.values(), ids=WRITERS)


@pytest.fixture
def folder(weft, recording):
    shutil.copy(recording.path, weft.folder / "in.weft")
    (weft.folder / "out").write_text("precious")
    return weft.folder


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def fails_harmlessly(weft, *words, **options):
    before = contents(weft.folder)
    result = weft.run(*words, status=None, **options)
    assert result.status in (1, 2) and contents(weft.folder) == before, result
    return result.stderr


@every_writer
def test_a_write_that_fails_midway_keeps_the_old_file(weft, folder, command):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))

    assert "cannot write out" in fails_harmlessly(weft, *command, "out", preexec_fn=limit_files)


@every_writer
def test_a_bad_input_keeps_the_old_file(weft, folder, command):
    (folder / "in.weft").write_text("no recording")
    assert "not a weft recording" in fails_harmlessly(weft, *command, "out")


@every_writer
def test_the_input_is_never_the_output(weft, folder, command):
    (folder / "soft").symlink_to("in.weft")
    os.link(folder / "in.weft", folder / "hard")
    for name in ("./in.weft", "soft", "hard"):
        assert "another name" in fails_harmlessly(weft, *command, name)


@every_writer
def test_an_empty_capture_is_written(weft, command):
    empty = weft.record("true", flags=["--paused"])
    assert not empty.report().rows
    empty.path.rename(weft.folder / "in.weft")
    weft.run(*[word.partition(":")[0] for word in command], "out")
    assert (weft.folder / "out").exists()


@pytest.mark.parametrize("words, message", [
    (("--to", "png", "-o", "out"), "pprof, perfetto"),
    (("-o", "out"), "--to"),
    (("--to", "svg"), "-o"),
    (("--to", "svg", "-o", "out", "--thread", "nobody"), "selection is empty"),
    (("--to", "svg", "-o", "out", "--metric", "speed"), "no metric 'speed'"),
    (("--to", "svg", "-o", "missing/out"), "No such file"),
    (("--to", "svg", "-o", "."), "Is a directory"),
    (("--to", "svg", "-o", "/dev/full"), "No space"),
])
def test_bad_requests_are_named(weft, folder, words, message):
    assert message in fails_harmlessly(weft, "export", "in.weft", *words)


def test_ctrl_c_keeps_the_old_file_and_leaves_no_draft(weft):
    synthesize(weft.folder / "in.weft", paths=200_000, costs=4000)
    out = weft.folder / "out"
    out.write_text("precious")
    with Process([WEFT, *WRITERS["merge"], out, *["in.weft"] * 2000], cwd=weft.folder) as merge:
        wait_until(lambda: len(os.listdir(weft.folder)) == 3, "the draft")
        os.kill(merge.pid, signal.SIGINT)
        assert merge.finish().status == 128 + signal.SIGINT
    assert sorted(os.listdir(weft.folder)) == ["in.weft", "out"] and out.read_text() == "precious"


def test_links_modes_stdout_and_gzip(weft, folder):
    (folder / "link").symlink_to("out")
    (folder / "out").chmod(0o640)
    for name in ("link", "new.gz"):
        weft.run(*WRITERS["folded"], name, umask=0o022)
    text = weft.run("export", "--to", "folded", "-o", "-").stdout
    assert (folder / "link").is_symlink() and (folder / "out").read_text() == text
    assert gzip.decompress((folder / "new.gz").read_bytes()).decode() == text
    assert [(folder / name).stat().st_mode & 0o777 for name in ("out", "new.gz")] == [0o640, 0o644]
