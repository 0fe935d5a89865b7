"""A program annotated for VTune, linked with Intel's static library."""

from pathlib import Path

import pytest

from support.packages import conda_package, source_package
from support.toolchains import build
from support.weft import Weft
from support.windows import windows_weft

PROGRAM = Path(__file__).parent / "programs" / "itt.c"
FOR_MINGW = PROGRAM.with_name("itt_for_mingw.h")


def built_for(target):
    if target == "linux":
        itt = conda_package("ittapi-static")
        return build(PROGRAM, f"-I{itt}/include", itt / "lib" / "libittnotify.a")
    # No package has the library for Windows, but oneTBB has its source.
    itt = source_package("onetbb") / "src" / "tbb" / "tools_api"
    return build(PROGRAM, f"-I{itt}", itt / "ittnotify_static.c", "-w", "-include", FOR_MINGW,
                 target=target)


@pytest.mark.parametrize("target", ["linux", pytest.param("win64", marks=pytest.mark.wine),
                                    pytest.param("win32", marks=pytest.mark.wine)])
def test_pause_tasks_frames_names_and_locks(tmp_path, target):
    weft = Weft(tmp_path) if target == "linux" else windows_weft(tmp_path)
    recording = weft.record(built_for(target), flags=["--paused"])
    flat = recording.report()
    assert [flat.calls(name) for name in ("boot", "draw", "shut_down")] == [0, 6, 0]
    assert recording.report("tasks").row("physics")["count"] == 3
    assert recording.report("flat", "--task", "physics").calls("draw") == 3
    assert recording.report("frames").row("game")["count"] == 3
    assert recording.report("threads").rows[0]["name"] == "renderer"
    gate = recording.report("locks").row("gate")
    assert gate["waits"] == 1 and gate["wait_ns"] >= 19_000_000
