"""Builds the programs that get profiled. Results are cached by content, across runs."""

import fcntl
import hashlib
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable, Iterator, Optional, Sequence, Union

from support import ROOT
from support.process import run

CACHE = Path(os.environ.get("WEFT_TEST_CACHE", ROOT / "build" / "test-programs"))
INCLUDE_FOLDERS = (ROOT / "include", ROOT / "tests" / "programs")


@dataclass(frozen=True)
class Toolchain:
    name: str
    suffix: str
    command: tuple[str, ...]
    output: str = "-o{}"
    optimized: str = "-O2"
    shared: tuple[str, ...] = ("-shared", "-fPIC")


_C_FLAGS = ("-pthread", "-D_GNU_SOURCE", *(f"-I{folder}" for folder in INCLUDE_FOLDERS))

# The first toolchain for a suffix is its default.
TOOLCHAINS = (
    Toolchain("gcc", ".c", ("gcc", *_C_FLAGS)),
    Toolchain("clang", ".c", ("clang", *_C_FLAGS)),
    Toolchain("gcc", ".cpp", ("g++", "-std=c++20", *_C_FLAGS)),
    Toolchain("clang", ".cpp", ("clang++", "-std=c++20", *_C_FLAGS)),
    Toolchain("rustc", ".rs", ("rustc", "--edition=2021"), optimized="-O"),
    Toolchain("ldc", ".d", ("ldc2",), output="-of={}"),
    Toolchain("gdc", ".d", ("gdc",)),
    Toolchain("fpc", ".pas", ("fpc", "-g", "-FU.")),
)


def toolchain_for(source: Path, name: Optional[str] = None) -> Toolchain:
    return next(toolchain for toolchain in TOOLCHAINS
                if toolchain.suffix == source.suffix and name in (None, toolchain.name))


def _digest(words: Iterable[str], files: Iterable[Path]) -> str:
    digest = hashlib.sha256("\0".join(words).encode())
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def _with_headers(source: Path) -> Iterator[Path]:
    """It, and whichever of the project's headers it includes."""
    yield source
    for name in re.findall(rb'^#include ["<](.*)[">]', source.read_bytes(), re.MULTILINE):
        for folder in {source.parent, *INCLUDE_FOLDERS}:
            if (header := folder / name.decode()).is_file():
                yield from _with_headers(header)


def build(source: Path, *flags: Union[str, Path], compiler: Optional[str] = None,
          name: Optional[str] = None, shared: bool = False) -> Path:
    """Compiles `source`, optimized unless a flag starts with -O, and returns the result.

    Flags come after the source, so they may name libraries. One given as a Path is a further
    input, whose content counts for the cache. The result is shared: copy it before changing it.
    """
    toolchain = toolchain_for(source, compiler)
    words = [str(flag) for flag in flags]
    if not any(word.startswith(("-O", "-Copt-level")) for word in words):
        words.insert(0, toolchain.optimized)
    if shared:
        words += toolchain.shared
    name = name or (f"lib{source.stem}.so" if shared else source.stem)
    program = shutil.which(toolchain.command[0])
    assert program, f"{toolchain.command[0]} is not installed; `make test` installs it"

    command = [*toolchain.command, str(source), *words]
    inputs = [*_with_headers(source), *(flag for flag in flags if isinstance(flag, Path))]
    key = _digest([*command, name, str(os.stat(program).st_mtime)], inputs)
    return _build_once(CACHE / f"{source.stem}-{key}" / name, command, toolchain.output)


def _build_once(result: Path, command: Sequence[str], output_flag: str) -> Path:
    result.parent.mkdir(parents=True, exist_ok=True)
    done = result.parent / "done"
    with open(result.parent / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            run([*command, output_flag.format(result)], cwd=result.parent, timeout=600)
            done.touch()
    return result


def build_text(filename: str, text: str, *flags: Union[str, Path],
               compiler: Optional[str] = None, shared: bool = False) -> Path:
    """As `build`, for source text. The suffix of `filename` gives the language."""
    source = CACHE / f"source-{_digest([filename, text], [])}" / filename
    if not source.exists():
        source.parent.mkdir(parents=True, exist_ok=True)
        draft = source.with_suffix(f".{os.getpid()}")
        draft.write_text(text)
        draft.replace(source)
    return build(source, *flags, compiler=compiler, shared=shared)
