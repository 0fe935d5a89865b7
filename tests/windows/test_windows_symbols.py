"""weft.exe finds PDBs beside a DLL, in a store and on a server, through WinHTTP."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from support.process import run
from support.symbol_samples import store_place, windows_dll
from support.symbolizers import pe_code, symbolize
from support.weft import Weft
from support.windows import windows_path
from symbols.symbol_server import SymbolServer


@dataclass
class Library:
    weft: Weft
    file: Path
    place: str  # On a server.
    pdb: bytes
    expected: str
    cache: Path

    def ask(self, **env):
        addresses = "".join(f"{address:x}\n" for address in pe_code(self.file))
        return self.weft.run("symbolize", "--lines", "--json", windows_path(self.file),
                             input=addresses,
                             env={"WEFT_CACHE_DIR": windows_path(self.cache), **env})


@pytest.fixture
def library(weft, tmp_path, monkeypatch):
    for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.delenv(name, raising=False)
    file = windows_dll(tmp_path / "büilt 日本")
    pdb = file.with_suffix(".pdb")
    made = Library(weft, file, f"/{store_place(file)}", pdb.read_bytes(),
                   symbolize(file, list(pe_code(file)), "--lines").stdout, tmp_path / "çache")
    pdb.unlink()
    return made


@pytest.fixture
def server():
    with SymbolServer() as started:
        yield started


def test_a_pdb_beside_its_library(library):
    assert library.ask().stdout != library.expected
    library.file.with_suffix(".pdb").write_bytes(library.pdb)
    assert library.ask().stdout == library.expected


@pytest.mark.parametrize("form", ["plain", "cabinet", "redirected"])
def test_a_download_is_kept_until_the_cache_is_cleared(library, server, tmp_path, form):
    if form == "cabinet":
        (tmp_path / "sample.pdb").write_bytes(library.pdb)
        run(["gcab", "--create", "--zip", "packed", "sample.pdb"], cwd=tmp_path)
        server.answers[f"{library.place[:-1]}_"] = (tmp_path / "packed").read_bytes()
    elif form == "redirected":
        server.answers[library.place] = lambda request: request.reply(status=302, Location="/moved")
        server.answers["/moved"] = library.pdb
    else:
        server.answers[library.place] = library.pdb
    path = f"srv*{server.url}"
    assert library.ask(_NT_SYMBOL_PATH=path).stdout == library.expected
    server.asked.clear()
    assert library.ask(_NT_SYMBOL_PATH=path).stdout == library.expected and not server.asked

    cache = {"WEFT_CACHE_DIR": windows_path(library.cache)}
    assert "çache" in library.weft.run("cache", "status", env=cache).stdout
    library.weft.run("cache", "clear", env=cache)
    assert library.ask(_NT_SYMBOL_PATH=path).stdout == library.expected and server.asked


def test_the_users_own_store_is_filled(library, server, tmp_path):
    server.answers[library.place] = library.pdb
    store = tmp_path / "my sÿmbols"
    path = f"C:\\nothing here;srv*{windows_path(store)}*{server.url}"
    assert library.ask(_NT_SYMBOL_PATH=path).stdout == library.expected
    assert (store / library.place[1:]).read_bytes() == library.pdb


@pytest.mark.parametrize("behave, message", [
    (lambda request, _: request.stall(), "timed out"),
    (lambda request, _: request.reply(status=503), "HTTP status 503"),
    (lambda request, pdb: request.reply(pdb[:-500], Content_Length=len(pdb)), "cut short"),
], ids=["silent", "fails", "truncates"])
def test_a_bad_answer_is_reported_and_not_kept(library, server, behave, message):
    server.answers[library.place] = lambda request: behave(request, library.pdb)
    limits = {"DEBUGINFOD_TIMEOUT": 1} if message == "timed out" else {}
    assert message in library.ask(_NT_SYMBOL_PATH=f"srv*{server.url}", **limits).stderr
    server.answers[library.place] = library.pdb
    assert library.ask(_NT_SYMBOL_PATH=f"srv*{server.url}").stdout == library.expected
