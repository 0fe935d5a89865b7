"""Keeps every test away from the user's cache, symbol servers and recordings."""

import os
import shutil
import tempfile
import zlib

import pytest

pytest.register_assert_rewrite("support")

from support.weft import WEFT, Weft  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--one-in", type=int, default=1, metavar="N",
                     help="run a fixed share of the tests, chosen by a hash of their names")


def pytest_collection_modifyitems(config, items):
    share = config.getoption("--one-in")
    left_out = [item for item in items if zlib.crc32(item.nodeid.encode()) % share]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


def pytest_configure(config):
    if not WEFT.exists():
        raise pytest.UsageError(f"{WEFT} does not exist: run `make`, or set $WEFT")
    os.environ["WEFT"] = str(WEFT)
    for name in ("DEBUGINFOD_URLS", "_NT_SYMBOL_PATH"):
        os.environ.pop(name, None)
    if not hasattr(config, "workerinput"):  # Parallel workers inherit the folder.
        cache = os.environ["WEFT_CACHE_DIR"] = tempfile.mkdtemp(prefix="weft-test-cache-")
        config.add_cleanup(lambda: shutil.rmtree(cache, ignore_errors=True))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """`make test` installs all that tests need, so a skip could only hide something."""
    report = (yield).get_result()
    if report.skipped:
        report.outcome = "failed"
        report.longrepr = f"tests may not be skipped: {report.longrepr}"


@pytest.fixture
def weft(tmp_path):
    """Runs weft in the test's own folder."""
    return Weft(tmp_path)
