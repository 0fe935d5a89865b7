import pytest

from handmade import Handmade


@pytest.fixture
def file(tmp_path):
    return Handmade(tmp_path)
