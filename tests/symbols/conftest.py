import pytest

from symbol_server import SymbolServer


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Each test starts with no cache, and no proxy stands between it and its own servers."""
    monkeypatch.setenv("WEFT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")
    return tmp_path / "cache"


@pytest.fixture
def server():
    with SymbolServer() as started:
        yield started
