"""weft.exe under Wine, and real Windows programs for it to record."""

import os
import shutil
from pathlib import Path
from typing import Union

from support import ROOT
from support.packages import conda_package, source_package
from support.toolchains import build
from support.weft import WEFT, Weft
from support.workloads import PROGRAMS, Command

WINE = ROOT / "tools" / "wine"
WEFT_EXE = Path(os.environ.get("WEFT_EXE", WEFT.parent / "windows" / "weft.exe"))


def windows_weft(folder: Path) -> Weft:
    """Its recordings are still read by the native weft, which is quicker to start."""
    assert WEFT_EXE.exists(), f"{WEFT_EXE} does not exist: run `make windows`"
    return Weft(folder, WEFT_EXE, [WINE])


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def lua(scale: int, target: str, *flags: Union[str, Path]) -> Command:
    folder = source_package("lua5.4") / "src"
    files = [file for file in sorted(folder.glob("*.c")) if file.stem not in ("lua", "luac")]
    host = build(PROGRAMS / "lua_host.c", f"-I{folder}", *files, *flags, target=target)
    return [host, PROGRAMS / "work.lua", scale]


def msvc_python() -> Path:
    """conda-forge's python.exe, with its DLLs and their PDBs beside it."""
    root = conda_package("python=3.12", "win-64", "libzlib", "vc14_runtime")
    if not (root / "zlib.dll").exists():
        shutil.copy(next(root.rglob("zlib.dll")), root)
    return root / "python.exe"
