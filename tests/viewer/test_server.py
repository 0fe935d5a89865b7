"""Who may talk to `weft view`, and what it hands out."""

import contextlib
import http.client
import json
import os
import re
import signal
import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from support.process import Process, wait_until
from support.weft import WEFT


class Viewer:
    def __init__(self, process):
        self.process = process
        self.url = urlsplit(process.read_line())

    def request(self, path, method="GET", **headers):
        """A path that starts with a slash leaves out the secret."""
        with contextlib.closing(http.client.HTTPConnection(self.url.netloc)) as connection:
            whole_path = path if path.startswith("/") else self.url.path + path
            connection.request(method, whole_path, headers=headers)
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    def ask(self, question):
        response = self.request(f"api/{question}")
        assert response.status == 200, response.text
        return json.loads(response.text)


@contextlib.contextmanager
def serve(path, *flags, **options):
    with Process([WEFT, "view", path, *flags], **options) as process:
        yield Viewer(process)
        os.kill(process.pid, signal.SIGINT)
        result = process.finish()
        assert result.status == 0, result


@pytest.fixture(scope="module")
def viewer(shop_recording):
    with serve(shop_recording.path, "--no-open") as running:
        yield running


def test_each_run_has_its_own_secret_on_loopback(viewer, shop_recording):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", viewer.url.geturl())
    with serve(shop_recording.path, "--no-open") as other:
        assert other.url.path != viewer.url.path
        assert other.request(viewer.url.path).status == 404
    own = {os.readlink(link) for link in Path(f"/proc/{viewer.process.pid}/fd").iterdir()}
    sockets = [line.split() for table in Path("/proc/net").glob("tcp*")
               for line in table.read_text().splitlines()[1:]]
    listening = [fields[1] for fields in sockets
                 if fields[3] == "0A" and f"socket:[{fields[9]}]" in own]
    assert listening == [f"0100007F:{viewer.url.port:04X}"]


def test_nothing_is_served_without_the_secret(viewer):
    assert viewer.request("").status == 200
    for path in ("/", "/api/overview", viewer.url.path[:-2] + "/api/overview"):
        response = viewer.request(path)
        assert response.status == 404 and viewer.url.path not in response.text


@pytest.mark.parametrize("headers, status", [
    ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
    ({"Host": "rebound.test"}, 403),
    ({"Host": "127.0.0.1.rebound.test"}, 403),
    ({"Host": "localhost:80@rebound.test"}, 403),
    ({"Origin": "http://other.test"}, 403),
    ({"Origin": "http://127.0.0.1:1"}, 403),
    ({"Origin": "null"}, 403),
])
def test_host_and_origin_are_checked(viewer, headers, status):
    assert viewer.request("api/overview", **headers).status == status


def test_capture_changes_only_by_post(viewer):
    assert viewer.request("api/stop").status == 405
    response = viewer.request("api/stop", "POST")
    assert response.status == 400 and "ended" in response.text


def test_the_only_files_served_are_functions_sources(shop_recording, tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("keep out")
    with serve(shop_recording.path, "--no-open", cwd=tmp_path) as viewer:
        for path in ("private.txt", "../private.txt", "/private.txt", "%2e%2e/private.txt",
                     f"api/source?file={private}", f"api/source?id={private}", f"api/{private}"):
            assert "keep out" not in viewer.request(path).text
        sources = [viewer.ask(f"source?id={row['function']}")
                   for row in viewer.ask("functions?search=coins")["rows"]]
    assert [Path(source["file"]).name for source in sources] == ["shop.c"]
    assert sources[0]["text"] == Path(sources[0]["file"]).read_text()


@pytest.mark.parametrize("question, complaint", [
    ("nonsense", "no view"),
    ("totals?from=soon", "--from"),
    ("totals?from=2&until=1", "--until"),
    ("source?id=99999999", "id must be"),
    ("top-down?path=1.x", "path must be"),
    ("top-down?metric=colour", "no metric"),
    ("timeline?columns=0", "a column"),
    ("timeline?columns=99999999", "columns must be"),
    ("timeline?start=5&end=5", "before its end"),
])
def test_a_bad_question_is_explained(viewer, question, complaint):
    response = viewer.request(f"api/{question}")
    assert response.status == 400 and complaint in response.text


def test_a_small_excerpt_still_reaches_what_is_searched_for(viewer):
    def names(question):
        return {function["name"] for function in viewer.ask(question)["functions"]}

    assert "scan_item" not in names("top-down?limit=8")
    assert "scan_item" in names("top-down?limit=8&search=SCAN")


def test_the_timeline_adds_up_to_the_threads_times(viewer, shop_recording):
    columns = 2000
    timeline = viewer.ask(f"timeline?columns={columns}")
    threads = viewer.ask("overview")["threads"]
    tracks = {threads[track["number"] - 1]["tid"]: track
              for track in timeline["tracks"] if track["kind"] == "thread"}
    rows = shop_recording.report("threads").rows
    assert len(rows) == len(tracks) == 4
    for row in rows:
        for state, field in (("running", "run_ns"), ("waiting", "wait_ns")):
            levels = sum(ord(letter) - ord("a") for letter in tracks[row["tid"]][state])
            drawn_ns = levels / 25 * timeline["end_ns"] / columns
            assert drawn_ns == pytest.approx(row[field], abs=timeline["end_ns"] / 25)


def test_the_browser_gets_an_address_that_works_once(shop_recording, tmp_path):
    browser, given = tmp_path / "browser", tmp_path / "given"
    browser.write_text(f'#!/bin/sh\necho "$1" > {given}.new && mv {given}.new {given}\n')
    browser.chmod(0o755)
    with serve(shop_recording.path, env={"BROWSER": browser}) as viewer:
        wait_until(given.exists, "the browser to start")
        path = urlsplit(given.read_text().strip()).path
        assert path != viewer.url.path
        assert viewer.request(path).getheader("Location") == viewer.url.path
        assert viewer.request(path).status == 404


def test_a_stalled_client_holds_up_no_other(viewer):
    with socket.create_connection((viewer.url.hostname, viewer.url.port)) as stalled:
        stalled.sendall(b"GET /")
        assert viewer.ask("totals")["calls"] > 0


def test_failures_name_their_cause(weft, viewer, shop_recording, tmp_path):
    assert "no recording" in weft.run("view", status=1).stderr
    (tmp_path / "text.weft").write_text("some words")
    assert "text.weft" in weft.run("view", "text.weft", status=1).stderr
    taken = weft.run("view", shop_recording.path, "--port", viewer.url.port, status=1)
    assert "in use" in taken.stderr and not taken.stdout
