"""weft.exe under Wine, and real Windows programs for it to record."""

import fcntl
import os
import shutil
from pathlib import Path
from typing import Union

from support import ROOT
from support.process import run
from support.toolchains import CACHE, build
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
    sources = CACHE / "debian-sources"
    sources.mkdir(parents=True, exist_ok=True)
    with open(sources / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        run([ROOT / "tools" / "unpack-sources", sources, "lua5.4"], timeout=600)
    folder = sources / "lua5.4" / "src"
    files = [file for file in sorted(folder.glob("*.c")) if file.stem not in ("lua", "luac")]
    host = build(PROGRAMS / "lua_host.c", f"-I{folder}", *files, *flags, target=target)
    return [host, PROGRAMS / "work.lua", scale]


def msvc_python() -> Path:
    """conda-forge's python.exe, with its DLLs and their PDBs beside it."""
    root = CACHE / "msvc-python"
    root.mkdir(parents=True, exist_ok=True)
    with open(root / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (root / "python").exists():
            assert shutil.which("micromamba"), "CPython comes from conda-forge: install micromamba"
            # Installing would rewrite paths inside the PDBs, so the package is only unpacked.
            run(["micromamba", "create", "--yes", "--download-only", "--no-deps", "--platform",
                 "win-64", "--channel", "conda-forge", "--root-prefix", root, "--prefix",
                 root / "unused", "python=3.12"],
                env={"CONDA_PKGS_DIRS": root / "packages"}, timeout=600)
            next(root.rglob("python312.pdb")).parent.rename(root / "python")
    return root / "python" / "python.exe"
