"""weft.exe's commands give what the native ones give, with any Unicode in paths and arguments."""

import json
import os
import re
import shutil
import signal
import urllib.error
import urllib.request
import zipfile

import pytest

from support import ROOT
from support.process import Process, run, wait_until
from support.synthetic import synthesize
from support.toolchains import build, build_text
from support.windows import WEFT_EXE, WINE, windows_path

ODD_NAME = "größe 日本語 🧵"
VIEWS = ["flat", "modules", "top-down", "bottom-up", "threads", "fibers", "snapshots", "locks",
         "waits", "concurrency", "tasks", "frames", "coverage"]
FORMATS = ["pprof", "perfetto", "firefox", "callgrind", "folded", "svg", "html"]


@pytest.fixture
def recording(tmp_path):
    """Made on Linux. Its path is relative to the test's folder."""
    (tmp_path / ODD_NAME).mkdir()
    made = synthesize(tmp_path / ODD_NAME / f"{ODD_NAME}.weft", paths=300)
    return made.path.relative_to(tmp_path)


def assert_same_output(weft, native_weft, *arguments, **options):
    ours, native = weft.run(*arguments, **options), native_weft.run(*arguments, **options)
    assert ours.stdout == native.stdout != ""


def test_every_view(weft, native_weft, recording):
    for view in VIEWS:
        assert_same_output(weft, native_weft, "report", recording, "--view", view, "--json")
    for form in (["--view", "top-down"], ["--csv"]):
        assert_same_output(weft, native_weft, "report", recording, *form, env={"LC_ALL": "C"})


def test_a_real_recording_from_linux(weft, native_weft):
    made = native_weft.record(build(ROOT / "examples" / "cpp" / "orders.cpp"))
    assert_same_output(weft, native_weft, "report", made.path.name, "--view", "top-down", "--json")


def test_a_pattern_may_be_any_unicode(weft, native_weft):
    source = "__attribute__((noipa)) int größe_日本(void) { return 0; } int main() { größe_日本(); }"
    made = native_weft.record(build_text("unicode.c", source))
    output = weft.run("report", made.path, "--json", "--function", "*ß?_日*").stdout
    rows = json.loads(output)["rows"]
    assert [(row["name"], row["calls"]) for row in rows] == [("größe_日本", 1)]


@pytest.mark.parametrize("form", FORMATS)
def test_every_export(weft, native_weft, recording, tmp_path, form):
    output = tmp_path / f"{ODD_NAME}.out"
    native_weft.run("export", recording, "--to", form, "-o", output.name)
    expected = output.read_bytes()
    output.write_bytes(b"old")
    weft.run("export", recording, "--to", form, "-o", windows_path(output))
    assert output.read_bytes() == expected
    assert {file.name for file in tmp_path.iterdir()} == {ODD_NAME, output.name}


def test_merge_and_diff(weft, native_weft, recording, tmp_path):
    weft.run("merge", "-o", f"{ODD_NAME}.weft", recording,
             synthesize(tmp_path / "other.weft", paths=300, seed=2).path)
    native_weft.run("merge", "-o", "native.weft", recording, "other.weft")
    reports = [native_weft.run("report", "--json", name).stdout
               for name in (f"{ODD_NAME}.weft", "native.weft")]
    assert reports[0] == reports[1]
    assert_same_output(weft, native_weft, "diff", recording, "native.weft", "--json")
    # The colon after a drive is not the one before a snapshot.
    weft.run("diff", f"{windows_path(tmp_path / recording)}:1",
             windows_path(tmp_path / "native.weft"))


def test_the_newest_recording_is_taken(weft, recording, tmp_path):
    assert f"{ODD_NAME}.weft" in weft.run("report", cwd=tmp_path / ODD_NAME).stderr


def test_a_path_longer_than_max_path(weft, recording, tmp_path):
    folder = tmp_path.joinpath(*["a-long-name-" * 5] * 6)
    folder.mkdir(parents=True)
    shutil.copy(tmp_path / recording, folder / "deep.weft")
    weft.run("export", windows_path(folder / "deep.weft"), "--to", "folded", "-o",
             windows_path(folder / "deep.txt"))
    assert (folder / "deep.txt").stat().st_size > 0


def test_errors_name_the_file_and_the_cause(weft, recording):
    missing = weft.run("report", f"{ODD_NAME}/none.weft", status=1).stderr
    assert f"{ODD_NAME}/none.weft" in missing and "not found" in missing
    unwritable = weft.run("export", recording, "--to", "svg", "-o", "none/x.svg", status=1).stderr
    assert "none/x.svg" in unwritable and "not found" in unwritable


def test_view_serves_its_page_until_ctrl_c(weft, recording, tmp_path):
    browser = build_text("browser.c", """
        #include <stdio.h>
        int main(int argc, char **argv) {
            FILE *file = fopen("opening", "w");
            fputs(argv[1], file);
            return fclose(file) || rename("opening", "opened");
        }""", target="win64")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with Process([*weft.command, "view", recording], cwd=tmp_path,
                 env={"BROWSER": windows_path(browser)}) as viewer:
        url = viewer.read_line()
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", url)
        wait_until((tmp_path / "opened").exists, "the browser to start")
        assert b"<title>" in direct.open((tmp_path / "opened").read_text()).read()
        assert ODD_NAME in str(json.load(direct.open(f"{url}api/overview")))
        with pytest.raises(urllib.error.HTTPError, match="404"):
            direct.open(f"{url[:-33]}api/overview")
        os.killpg(viewer.pid, signal.SIGINT)
        assert viewer.finish().status == 0


def test_the_zip_holds_all_that_is_needed(tmp_path):
    [archive] = WEFT_EXE.parent.glob("weft-*-windows-x64.zip")
    zipfile.ZipFile(archive).extractall(tmp_path / ODD_NAME)
    root = tmp_path / ODD_NAME / archive.stem
    for name in ("include/weft.h", "LICENSE.txt", "licenses/libzstd.txt", "docs/format.md"):
        assert (root / name).stat().st_size > 0
    assert run([WINE, root / "bin" / "weft.exe", "--version"]).stdout.startswith("weft ")
    for binary in (root / "bin").iterdir():
        needed = re.findall(r"dll name: (.*)", run(["objdump", "-p", binary]).stdout.lower())
        assert {name for name in needed if not name.startswith("api-ms-win-")} <= {
            "advapi32.dll", "kernel32.dll", "msvcrt.dll", "ntdll.dll", "ws2_32.dll"}
