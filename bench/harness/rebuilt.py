"""Programs compiled from Debian's sources, since gprof needs a rebuild."""

import functools
from pathlib import Path

import harness
from support.packages import source_package
from support.process import run
from support.toolchains import build
from support.workloads import PROGRAMS, Command


@functools.cache
def _lua_host(*flags: str) -> Path:
    folder = source_package("lua5.4") / "src"
    files = [file for file in sorted(folder.glob("*.c")) if file.stem not in ("lua", "luac")]
    return build(PROGRAMS / "lua_host.c", f"-I{folder}", "-DLUA_USE_LINUX", *files, "-lm", *flags)


@functools.cache
def _sqlite_host(*flags: str) -> Path:
    folder = source_package("sqlite3")
    if not (folder / "sqlite3.c").exists():
        run(["./configure", "--disable-tcl"], cwd=folder, timeout=600)
        run(["make", "sqlite3.c"], cwd=folder, timeout=600)
    return build(PROGRAMS / "sqlite_host.c", f"-I{folder}", folder / "sqlite3.c", "-lm", *flags)


def lua(scale: int, *flags: str) -> Command:
    return [_lua_host(*flags), PROGRAMS / "work.lua", scale]


def sqlite(scale: int, *flags: str) -> Command:
    return [_sqlite_host(*flags), PROGRAMS / "work.sql", scale]


def duktape(scale: int, *flags: str) -> Command:
    folder = Path("/usr/share/duktape")
    return [build(harness.PROGRAMS / "duktape_host.c", f"-I{folder}", folder / "duktape.c", "-lm",
                  *flags), scale]


def json(scale: int, *flags: str) -> Command:
    return [build(harness.PROGRAMS / "json_work.cpp", "-static-libstdc++", *flags), scale]
