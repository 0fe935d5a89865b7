"""Symbol servers: a real debuginfod, and one of the tests' own that misbehaves."""

import gzip
import re
import shutil
import socket
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.process import Process, run, wait_until
from support.symbol_samples import build_id_of, sample_elf, split_off, store_place, windows_dll
from support.symbolizers import elf_functions, every_address, pe_code, symbolize
from support.weft import WEFT
from symbol_server import SymbolServer


@dataclass
class Stripped:
    file: Path
    addresses: list
    path: str  # On a server.
    symbols: bytes
    expected: str

    def ask(self, **env):
        return symbolize(self.file, self.addresses, "--lines", env=env)


@pytest.fixture
def elf(tmp_path):
    program = sample_elf("-gdwarf-5")
    addresses = every_address(elf_functions(program))
    debug = tmp_path / "served/tool.debug"
    return Stripped(split_off(program, tmp_path / "tool", debug), addresses,
                    f"/buildid/{build_id_of(program)}/debuginfo", debug.read_bytes(),
                    symbolize(program, addresses, "--lines").stdout)


@pytest.fixture
def dll(tmp_path):
    file = windows_dll(tmp_path / "built")
    addresses, pdb = list(pe_code(file)), file.with_suffix(".pdb")
    made = Stripped(file, addresses, f"/{store_place(file)}", pdb.read_bytes(),
                    symbolize(file, addresses, "--lines").stdout)
    pdb.unlink()
    return made


def downloads(cache):
    return list(cache.glob("download-*"))


def test_a_real_debuginfod(elf, tmp_path, monkeypatch):
    """The debug file shares its DWARF with another, so a second file must be fetched too."""
    served = tmp_path / "served"
    shutil.copy(served / "tool.debug", tmp_path / "twin")
    run(["dwz", "-m", "common", "-M", "/nowhere/common", "tool.debug", "../twin"], cwd=served)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"

    def has_scanned():
        try:
            metrics = urllib.request.urlopen(f"{url}/metrics").read().decode()
        except OSError:
            return False
        return re.search(r'found_debuginfo_total{source="files"} 2', metrics)

    with Process(["debuginfod", "-F", "-d", ":memory:", "-p", port, served]):
        wait_until(has_scanned, "debuginfod to scan its folder")
        result = elf.ask(DEBUGINFOD_URLS=url)
    assert result.stdout == elf.expected
    assert f"downloading symbols for tool from {url}" in result.stderr
    later = elf.ask(DEBUGINFOD_URLS=url)
    assert (later.stdout, later.stderr) == (elf.expected, "")


def test_no_connection_is_made_unless_a_server_is_configured(elf, dll, tmp_path):
    for stripped in (elf, dll):
        run(["strace", "-f", "-e", "trace=network,openat", "-o", tmp_path / "calls", WEFT,
             "symbolize", "--lines", stripped.file, "1100"], env={"ASAN_OPTIONS": "detect_leaks=0"})
        calls = (tmp_path / "calls").read_text()
        assert str(stripped.file) in calls and not re.search(r"socket\(|libcurl", calls)


def test_a_file_with_its_own_symbols_asks_no_server(server):
    symbolize(sample_elf("-gdwarf-5"), [0x1100], "--lines", env={"DEBUGINFOD_URLS": server.url})
    assert server.asked == []


def test_redirects_compression_and_later_servers(elf, server):
    with SymbolServer() as second:
        second.answers[elf.path] = lambda request: request.reply(status=302, Location="/moved")
        second.answers["/moved"] = lambda request: request.reply(gzip.compress(elf.symbols),
                                                                 Content_Encoding="gzip")
        assert elf.ask(DEBUGINFOD_URLS=f" {server.url}/  {second.url}/ ").stdout == elf.expected
    assert server.asked == [elf.path]


def test_a_miss_is_remembered_until_the_cache_is_cleared(elf, server):
    for _ in range(2):
        assert "has no symbols for tool" in elf.ask(DEBUGINFOD_URLS=server.url).stderr
    assert server.asked == [elf.path]
    server.answers[elf.path] = elf.symbols
    run([WEFT, "cache", "clear"])
    assert elf.ask(DEBUGINFOD_URLS=server.url).stdout == elf.expected


def stall_halfway(request, body):
    request.reply(body[:100], Content_Length=len(body))
    request.stall()


def trickle(request, body):
    request.reply(Content_Length=len(body))
    while not request.server.closing.is_set():
        request.wfile.write(b"\0")
        time.sleep(0.1)


def flood(request, _):
    request.reply(Content_Length=None)
    while True:
        request.wfile.write(bytes(65536))


MISBEHAVIOUR = {
    "silent": (lambda request, _: request.stall(), "timed out"),
    "stalls halfway": (stall_halfway, "timed out"),
    "trickles": (trickle, "timed out"),
    "floods": (flood, "larger than 1"),
    "hangs up": (lambda request, _: None, "gave no symbols for tool"),
    "truncates": (lambda request, body: request.reply(body[:-500], Content_Length=len(body)),
                  "cut short"),
    "truncates quietly": (lambda request, body: request.reply(body[:-500], Content_Length=None),
                          "cut short"),
    "fails": (lambda request, _: request.reply(status=503), "HTTP status 503"),
    "sends a page": (lambda request, _: request.reply(b"<html>Log in"), "not an ELF"),
    "sends nothing": (lambda request, _: request.reply(), "empty"),
    "sends another build": (lambda request, _: request.reply(sample_elf("-O0").read_bytes()),
                            "belongs to another build of tool"),
    "redirects for ever": (lambda request, _: request.reply(status=302, Location=request.path),
                           "redirects"),
}


@pytest.mark.parametrize("name", MISBEHAVIOUR)
def test_a_bad_answer_is_reported_and_not_kept(name, elf, server, cache):
    behave, message = MISBEHAVIOUR[name]
    server.answers[elf.path] = lambda request: behave(request, elf.symbols)
    limits = {"DEBUGINFOD_TIMEOUT": 1} if message == "timed out" else {}
    result = elf.ask(DEBUGINFOD_URLS=server.url, DEBUGINFOD_MAXSIZE=1_000_000, **limits)
    assert message in result.stderr and server.url in result.stderr
    assert result.stdout == symbolize(elf.file, elf.addresses, "--lines").stdout != elf.expected
    assert not downloads(cache)
    server.answers[elf.path] = elf.symbols
    assert elf.ask(DEBUGINFOD_URLS=server.url).stdout == elf.expected


def test_a_redirect_cannot_open_a_local_file(elf, server, tmp_path):
    location = (tmp_path / "served/tool.debug").as_uri()
    server.answers[elf.path] = lambda request: request.reply(status=302, Location=location)
    result = elf.ask(DEBUGINFOD_URLS=server.url)
    assert result.stdout != elf.expected and "gave no symbols" in result.stderr


def test_a_password_is_sent_and_never_shown(elf, server):
    server.otherwise = lambda request: request.reply(
        elf.symbols, 200 if request.headers["Authorization"] == "Basic bWU6c2VjcmV0" else 401)
    results = [elf.ask(DEBUGINFOD_URLS=server.url.replace("//", f"//me:{password}@"))
               for password in ("secret-too", "secret")]
    assert "401" in results[0].stderr and results[1].stdout == elf.expected
    assert not any("secret" in result.stderr for result in results)


def test_a_download_that_is_killed_leaves_nothing_that_is_used(elf, server, cache):
    server.answers[elf.path] = lambda request: stall_halfway(request, elf.symbols)
    with Process([WEFT, "symbolize", elf.file, "0"], env={"DEBUGINFOD_URLS": server.url}) as weft:
        wait_until(lambda: "downloading" in weft.stderr(), "the download to start")
    assert "unfinished" in run([WEFT, "cache", "status"]).stdout
    server.answers[elf.path] = elf.symbols
    assert elf.ask(DEBUGINFOD_URLS=server.url).stdout == elf.expected


def test_a_damaged_download_is_fetched_again(elf, server, cache):
    server.answers[elf.path] = elf.symbols
    elf.ask(DEBUGINFOD_URLS=server.url)
    [file] = downloads(cache)
    file.write_bytes(file.read_bytes().replace(b"fill", b"FILL"))
    assert elf.ask(DEBUGINFOD_URLS=server.url).stdout == elf.expected
    assert server.asked == [elf.path] * 2


@pytest.mark.parametrize("layout", ["plain", "cabinet", "two tiers"])
def test_microsofts_layout(layout, dll, server, tmp_path):
    if layout == "cabinet":
        (tmp_path / "sample.pdb").write_bytes(dll.symbols)
        run(["gcab", "--create", "--zip", "packed", "sample.pdb"], cwd=tmp_path)
        server.answers[f"{dll.path[:-1]}_"] = (tmp_path / "packed").read_bytes()
    elif layout == "two tiers":
        server.answers = {"/index2.txt": b"", f"/sa{dll.path}": dll.symbols}
    else:
        server.answers[dll.path] = dll.symbols
    assert dll.ask(_NT_SYMBOL_PATH=f"srv*{server.url}").stdout == dll.expected
    server.asked.clear()
    assert dll.ask(_NT_SYMBOL_PATH=f"srv*{server.url}").stdout == dll.expected
    assert server.asked == []


@pytest.mark.parametrize("path", ["SRV*{store}*{url}", "cache*{store};srv*{url}/",
                                  "symsrv*symsrv.dll*{store}*{url}"])
def test_the_users_own_store_is_filled(path, dll, server, cache, tmp_path):
    server.answers[dll.path] = dll.symbols
    store = tmp_path / "my symbols"
    assert dll.ask(_NT_SYMBOL_PATH=path.format(store=store, url=server.url)).stdout == dll.expected
    assert (store / dll.path[1:]).read_bytes() == dll.symbols
    assert not downloads(cache)


def test_a_servers_pointer_is_shown_and_not_followed(dll, server, tmp_path):
    (tmp_path / "elsewhere").write_bytes(dll.symbols)
    pointer = f"PATH:{tmp_path}/elsewhere"
    server.answers[dll.path.removesuffix("sample.pdb") + "file.ptr"] = pointer.encode()
    result = dll.ask(_NT_SYMBOL_PATH=f"srv*{server.url}")
    assert pointer in result.stderr and result.stdout != dll.expected


@pytest.mark.parametrize("name, asked", [
    ("../../up.pdb", "/up.pdb/"), ("C:\\out\\..\\up.pdb", "/up.pdb/"),
    ("a b?#%.pdb", "/a%20b%3F%23%25.pdb/"), ("x/..", None), ("..up.pdb", None)])
def test_a_name_from_the_binary_stays_inside_the_store(name, asked, server, tmp_path):
    dll = windows_dll(tmp_path / "built", f"/pdbaltpath:{name}")
    server.otherwise = dll.with_suffix(".pdb").read_bytes()
    store = tmp_path / "one/two/store"
    before = set(tmp_path.rglob("*"))
    symbolize(dll, [0x1000], env={"_NT_SYMBOL_PATH": f"srv*{store}*{server.url}"})
    assert [path[:len(asked)] for path in server.asked] == [asked] * bool(asked)
    assert all(store in file.parents or tmp_path / "cache" in file.parents
               for file in set(tmp_path.rglob("*")) - before if file.is_file())
