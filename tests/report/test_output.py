"""Text, JSON and CSV, and the command line."""

import csv
import fcntl
import io
import json
import os
import pty
import re
import struct
import subprocess
import termios
import unicodedata

import pytest

from handmade import MS, Handmade
from support.synthetic import synthesize
from support.weft import WEFT

VIEWS = ["flat", "modules", "top-down", "bottom-up", "callers", "threads", "fibers", "snapshots",
         "tasks", "frames", "locks", "waits", "concurrency", "stacks", "coverage"]
HOSTILE = '=cmd|"\x1b]0;x\x07\n\u202e\x9b</script>,\udcff漢字'


def view_options(view):
    return ["--view", view] + ["--function", "*"] * (view == "callers")


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """Every kind of name is long and holds a formula, escape codes and bad UTF-8."""
    file, name = Handmade(tmp_path_factory.mktemp("hostile")), HOSTILE * 5
    module = file.module(name)
    file.function(name, module)
    file.record(11, module, 9, 8, 0, [(16, name, name)])
    file.record(14, name)
    thread = file.thread(file.process(7, name), 7, name)
    lock, stack = file.object(name, 8, name), [name] * 40
    file.slice(0, MS, file.on(thread).cost(stack, 10 ** 12, MS // 2, MS // 2, (1, 2), True)
               .wait(lock, stack, MS // 2, 1, waker=(stack, thread)).fiber(name, stack, 1, 1)
               .stretches("task", name, [(0, 5)]).stretches("frame", name, [(0, 5)]),
               concurrency=[MS // 2, MS // 2])
    return file.finish(interrupted=[(thread, file.path(stack), lock, thread, 5)])


def on_terminal(words, columns, **settings):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    output = b""
    settings["LANG"] = "C.UTF-8"
    with subprocess.Popen([WEFT, *words], stdout=theirs, env=settings) as child:
        os.close(theirs)
        try:
            while chunk := os.read(ours, 65536):
                output += chunk
        except OSError:  # How Linux says that the other side has closed.
            os.close(ours)
    assert child.returncode == 0
    return output.decode().replace("\r\n", "\n")


def width_of(line):
    return sum(1 + (unicodedata.east_asian_width(character) == "W") for character in line)


@pytest.mark.parametrize("view", VIEWS)
def test_text_fits_the_terminal_and_names_stay_text(hostile, view):
    for columns in (40, 80, 200):
        text = on_terminal(["report", hostile.path, *view_options(view)], columns, NO_COLOR="1")
        assert max(map(width_of, text.split("\n"))) <= columns, text
        assert not re.search("[\0-\x09\x0b-\x1f\x7f-\x9f\u202e]", text)
        assert r"\x1b]0;x\x07\x0a\u202e\u009b" in text


@pytest.mark.parametrize("view", VIEWS)
def test_csv_has_the_rows_of_json_and_no_formula(hostile, weft, view):
    words = [WEFT, "report", hostile.path, *view_options(view)]
    rows = json.loads(subprocess.check_output([*words, "--json"]).decode())["rows"]
    result = weft.run(*words[1:], "--csv")
    cells = list(csv.DictReader(io.StringIO(result.stdout)))
    assert rows and [list(row) for row in cells] == [list(row) for row in rows]
    for row, line in zip(rows, cells):
        for name, cell in line.items():
            assert not cell.startswith(("=", "+", "-", "@")) and "\x1b" not in cell
            if isinstance(row[name], int):
                assert json.loads(cell) == row[name]
    assert r"\x1b]0;x" in result.stderr


def test_json_keeps_names_but_for_bad_bytes(hostile):
    assert hostile.report().rows[0]["name"] == HOSTILE.replace("\udcff", "\ufffd") * 5


def test_colour_only_on_a_terminal_that_wants_it(weft, tmp_path):
    path = synthesize(tmp_path / "a.weft").path
    coloured, plain = (on_terminal(["report", path], 100, NO_COLOR=value) for value in ("", "1"))
    assert "\x1b[" in coloured and re.sub("\x1b\\[[0-9]+m", "", coloured).split() == plain.split()
    assert "█" in on_terminal(["report", path, "--view", "modules"], 100)
    assert "\x1b" not in on_terminal(["report", path], 100, TERM="dumb")
    piped = weft.run("report", path, env={"LC_ALL": "C"}).stdout
    assert "\x1b" not in piped and piped.isascii()
    assert "(std::vector<int, std::allocator<int> > const&)" in piped


def test_text_is_short_unless_all_is_asked_for(tmp_path):
    recording = synthesize(tmp_path / "a.weft")
    names = [row["name"] for row in recording.report().rows]
    short, whole = recording.text(), recording.text("flat", "--all")
    assert all(name in whole for name in names)
    assert names[29] in short and names[30] not in short
    assert f"{len(names) - 30} lighter rows left out" in short


def test_the_newest_recording_is_the_default(weft, tmp_path):
    assert "weft record" in weft.run("report", status=1).stderr
    os.utime(synthesize(tmp_path / "old.weft").path, (1, 1))
    assert "old.weft" in weft.run("report", "--json").stderr
    Handmade(tmp_path, "new.weft").finish()
    result = weft.run("report")
    assert "new.weft" in result.stderr and "./app --fast" in result.stdout
    refused = weft.run("report", "--json", status=1)
    assert "2 recordings" in refused.stderr and not refused.stdout


@pytest.mark.parametrize("words, message", [
    ("--view flame", "top-down"), ("--view callers", "--function"), ("--from soon", "250ms"),
    ("--from 2s --until 1s", "later"), ("--snapshot 0", "from 1"), ("--frame draw", "draw:worst"),
    ("--json --csv", "one of"), ("--sort colour", "self_ns"), ("--bogus", "--bogus"),
    ("--thread", "needs a value"), ("--symbols /no/such", "/no/such"), ("b.weft", "weft merge"),
])
def test_a_bad_request_names_the_remedy(file, weft, words, message):
    result = weft.run("report", file.finish().path, *words.split(), status=None)
    assert result.status in (1, 2) and message in result.stderr and not result.stdout


def test_a_failed_write_is_an_error(file):
    with open("/dev/full", "w") as full:
        result = subprocess.run([WEFT, "report", file.finish().path], stdout=full,
                                stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1 and "No space" in result.stderr
