import shutil
from pathlib import Path

import pytest

from support.process import run
from support.toolchains import build
from support.weft import Weft

from sharing_cases import MARKET, ODD_NAMES


@pytest.fixture(scope="session")
def recorder(tmp_path_factory):
    """For recordings that many tests read, and none changes."""
    return Weft(tmp_path_factory.mktemp("sharing"))


@pytest.fixture(scope="session")
def market():
    return build(MARKET, "-g")


@pytest.fixture(scope="session")
def recording(recorder, market):
    return recorder.record(market)


@pytest.fixture(scope="session")
def busier(recorder, market):
    """A tenth more orders."""
    return recorder.record(market, 1100)


@pytest.fixture(scope="session")
def rebuilt(recorder):
    return recorder.record(build(MARKET, "-DREBUILT", "-falign-functions=256"))


@pytest.fixture(scope="session")
def odd_recording(recorder, market):
    """Its functions, and its command, are named as ODD_NAMES says."""
    program = Path(shutil.copy(market, recorder.folder / "odd <&> market"))
    renames = [f"--redefine-sym={old}={new}" for old, new in ODD_NAMES.items()]
    run(["objcopy", *renames, program])
    return recorder.record(program)
