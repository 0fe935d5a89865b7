"""Packages that are unpacked instead of installed."""

import fcntl
import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from support import ROOT
from support.process import run

PACKAGES = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "weft-build/packages"


@contextmanager
def locked(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield folder


def unpacked_package(name: str) -> Path:
    """Installing one of Debian's servers would also start it."""
    with locked(PACKAGES / name) as root:
        if not (root / "usr").exists():
            run(["apt-get", "download", name], cwd=root, timeout=600)
            run(["dpkg-deb", "--extract", next(root.glob("*.deb")), root])
    return root


def source_package(name: str) -> Path:
    with locked(PACKAGES / "sources") as root:
        run([ROOT / "tools" / "unpack-sources", root, name], timeout=600)
    return root / name


def conda_package(spec: str, platform: str = "linux-64", *companions: str) -> Path:
    """One of conda-forge's, with others unpacked over it. Installing would rewrite PDBs."""
    with locked(PACKAGES / f"{spec}-{platform}".replace("=", "-")) as root:
        if not (root / "files").exists():
            assert shutil.which("micromamba"), f"{spec} comes from conda-forge: install micromamba"
            run(["micromamba", "create", "--yes", "--download-only", "--no-deps", "--platform",
                 platform, "--channel", "conda-forge", "--root-prefix", root, "--prefix",
                 root / "unused", spec, *companions],
                env={"CONDA_PKGS_DIRS": root / "downloads"}, timeout=900)
            for index in (root / "downloads").rglob("info/index.json"):
                shutil.copytree(index.parents[1], root / "draft", symlinks=True,
                                copy_function=os.replace, dirs_exist_ok=True)
            shutil.rmtree(root / "downloads")
            (root / "draft").rename(root / "files")
    return root / "files"


if __name__ == "__main__":
    print(conda_package(sys.argv[1]))
