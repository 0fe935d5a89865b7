"""Lua and SQLite compiled from Debian's source packages, since gprof needs a rebuild."""

import functools
from pathlib import Path

from support.process import run
from support.toolchains import CACHE, build
from support.workloads import PROGRAMS, Command

SOURCES = CACHE / "debian-sources"


def _source_package(name: str) -> Path:
    """Unpacks it with apt settings of our own, so that the system's need no deb-src entry."""
    unpacked = SOURCES / name
    if not unpacked.exists():
        print(f"  (fetching the source package {name})", flush=True)
        (SOURCES / "lists" / "partial").mkdir(parents=True, exist_ok=True)
        archives = run(["apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE) main",
                        "Identifier: Packages", "Origin: " + _distribution()]).stdout.splitlines()
        (SOURCES / "sources.list").write_text("".join(f"deb-src {a}\n" for a in set(archives)))
        apt = ["apt-get", "-qq", f"-oDir::Etc::SourceList={SOURCES}/sources.list",
               "-oDir::Etc::SourceParts=-", f"-oDir::State::Lists={SOURCES}/lists",
               f"-oDir::Cache={SOURCES}"]
        run([*apt, "update"], timeout=600)
        run([*apt, "source", name], cwd=SOURCES, timeout=600)
        next(path for path in SOURCES.glob(f"{name}-*") if path.is_dir()).rename(unpacked)
    return unpacked


def _distribution() -> str:
    return run(["dpkg-vendor", "--query", "Vendor"]).stdout.strip()


@functools.cache
def _lua_host(*flags: str) -> Path:
    folder = _source_package("lua5.4") / "src"
    files = [file for file in sorted(folder.glob("*.c")) if file.stem not in ("lua", "luac")]
    return build(PROGRAMS / "lua_host.c", f"-I{folder}", "-DLUA_USE_LINUX", *files, "-lm", *flags)


@functools.cache
def _sqlite_host(*flags: str) -> Path:
    folder = _source_package("sqlite3")
    if not (folder / "sqlite3.c").exists():
        run(["./configure", "--disable-tcl"], cwd=folder, timeout=600)
        run(["make", "sqlite3.c"], cwd=folder, timeout=600)
    return build(PROGRAMS / "sqlite_host.c", f"-I{folder}", folder / "sqlite3.c", "-lm", *flags)


def lua(scale: int, *flags: str) -> Command:
    return [_lua_host(*flags), PROGRAMS / "work.lua", scale]


def sqlite(scale: int, *flags: str) -> Command:
    return [_sqlite_host(*flags), PROGRAMS / "work.sql", scale]
