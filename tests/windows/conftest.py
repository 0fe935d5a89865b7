from pathlib import Path

import pytest

from support.toolchains import WINDOWS_TRIPLES
from support.weft import Weft
from support.windows import windows_weft


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.wine)


@pytest.fixture
def weft(tmp_path: Path) -> Weft:
    return windows_weft(tmp_path)


@pytest.fixture
def native_weft(tmp_path: Path) -> Weft:
    return Weft(tmp_path)


@pytest.fixture(params=list(WINDOWS_TRIPLES))
def target(request) -> str:
    return request.param
