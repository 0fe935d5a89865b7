"""Real programs with something to do. Each gives a command that prints the same at every run.

A scale of 0 starts the program and does no work.
"""

from pathlib import Path

from support import ROOT
from support.process import run
from support.toolchains import CACHE, build

PROGRAMS = ROOT / "tests" / "real" / "programs"
PYTHON = Path("/usr/bin/python3")

Command = list[object]


def lua(scale: int, *flags: str) -> Command:
    host = build(PROGRAMS / "lua_host.c", "-I/usr/include/lua5.4", "-l:liblua5.4.a", "-lm", *flags)
    return [host, PROGRAMS / "work.lua", scale]


def sqlite(scale: int) -> Command:
    host = build(PROGRAMS / "sqlite_host.c", "-l:libsqlite3.a", "-lm")
    return [host, PROGRAMS / "work.sql", scale]


def cpython(scale: int) -> Command:
    return [PYTHON, PROGRAMS / "work.py", scale]


def cc1plus(scale: int) -> Command:
    """Scale 1 is a small file, and 2 a large one."""
    CACHE.mkdir(parents=True, exist_ok=True)
    source = CACHE / f"work-{scale}.ii"
    text = run(["g++", "-E", "-P", f"-DSCALE={scale}", PROGRAMS / "work.cpp"]).stdout
    if not source.exists() or source.read_text() != text:
        source.write_text(text)
    compiler = run(["g++", "-print-prog-name=cc1plus"]).stdout.strip()
    return [compiler, "-quiet", "-fpreprocessed", "-O2", "-frandom-seed=1", source, "-o", "-"]
