"""Debian's servers, unpacked instead of installed, since installing one also starts it."""

import fcntl
from pathlib import Path

from support.process import run
from support.toolchains import CACHE


def unpacked_package(name: str) -> Path:
    root = CACHE / f"package-{name}"
    root.mkdir(parents=True, exist_ok=True)
    with open(root / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (root / "usr").exists():
            run(["apt-get", "download", name], cwd=root, timeout=600)
            run(["dpkg-deb", "--extract", next(root.glob("*.deb")), root])
    return root
