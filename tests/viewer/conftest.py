from pathlib import Path

import pytest

from support.toolchains import build
from support.weft import Weft


@pytest.fixture(scope="session")
def shop():
    return build(Path(__file__).parent / "programs" / "shop.c", "-g", "-pthread")


@pytest.fixture(scope="session")
def shop_recording(shop, tmp_path_factory):
    return Weft(tmp_path_factory.mktemp("viewer")).record(shop)
