from pathlib import Path

import pytest

from support.dotnet import build_assembly, dotnet, windows_dotnet
from support.weft import Weft
from support.windows import windows_weft

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(params=["linux", pytest.param("win64", marks=pytest.mark.wine)])
def target(request):
    return request.param


@pytest.fixture
def weft(tmp_path, target):
    return Weft(tmp_path) if target == "linux" else windows_weft(tmp_path)


@pytest.fixture
def program(target):
    """Gives the command that runs one of programs/."""
    launcher = dotnet() if target == "linux" else windows_dotnet()
    return lambda name: [launcher, build_assembly(PROGRAMS / f"{name}.cs")]
