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
# Stand-ins for the few Unix headers that let a shared program run on Windows.
WINDOWS_INCLUDES = ROOT / "tests" / "programs" / "windows" / "include"
WINDOWS_TRIPLES = {"win64": "x86_64-w64-mingw32", "win32": "i686-w64-mingw32"}


@dataclass(frozen=True)
class Toolchain:
    name: str
    suffix: str
    command: tuple[str, ...]
    output: str = "-o{}"
    optimized: str = "-O2"
    shared: tuple[str, ...] = ("-shared", "-fPIC")
    target: str = "linux"

    def file_name(self, stem: str, shared: bool) -> str:
        if self.target == "linux":
            return f"lib{stem}.so" if shared else stem
        return f"{stem}.dll" if shared else f"{stem}.exe"


_C_FLAGS = ("-pthread", "-D_GNU_SOURCE", *(f"-I{folder}" for folder in INCLUDE_FOLDERS))


def _windows_toolchains(target: str, triple: str) -> Iterator[Toolchain]:
    flags = (*_C_FLAGS, f"-I{WINDOWS_INCLUDES}", "-static", "-DWIN32_LEAN_AND_MEAN")
    # clang does not find the folders of Debian's mingw by itself.
    gcc = max(Path("/usr/lib/gcc", triple).glob("*-win32"), default=Path())
    clang = (f"--target={triple}", "-fuse-ld=lld", f"-L{gcc}", *flags)
    cpp = ("-std=c++23", f"-isystem{gcc}/include/c++", f"-isystem{gcc}/include/c++/{triple}")
    fpc = str(Path(__file__).with_name("fpc-for-windows"))
    for name, suffix, command in (
            ("gcc", ".c", (f"{triple}-gcc", *flags)),
            ("clang", ".c", ("clang", *clang)),
            ("gcc", ".cpp", (f"{triple}-g++", "-std=c++23", *flags)),
            ("clang", ".cpp", ("clang++", *clang, *cpp)),
            ("fpc", ".pas", (fpc, target, "-g", "-FU."))):
        yield Toolchain(name, suffix, command, shared=("-shared",), target=target)


# The first toolchain for a suffix is its default.
TOOLCHAINS = (
    Toolchain("gcc", ".c", ("gcc", *_C_FLAGS)),
    Toolchain("clang", ".c", ("clang", *_C_FLAGS)),
    Toolchain("gcc", ".cpp", ("g++", "-std=c++23", *_C_FLAGS)),
    Toolchain("clang", ".cpp", ("clang++", "-std=c++23", *_C_FLAGS)),
    Toolchain("rustc", ".rs", ("rustc", "--edition=2021"), optimized="-O"),
    Toolchain("ldc", ".d", ("ldc2",), output="-of={}"),
    Toolchain("gdc", ".d", ("gdc",)),
    Toolchain("fpc", ".pas", ("fpc", "-g", "-FU.")),
    *(toolchain for pair in WINDOWS_TRIPLES.items() for toolchain in _windows_toolchains(*pair)),
)


def toolchain_for(source: Path, name: Optional[str] = None, target: str = "linux") -> Toolchain:
    return next(toolchain for toolchain in TOOLCHAINS
                if (toolchain.suffix, toolchain.target) == (source.suffix, target)
                and name in (None, toolchain.name))


def digest(words: Iterable[str], files: Iterable[Path]) -> str:
    hashed = hashlib.sha256("\0".join(words).encode())
    for file in files:
        hashed.update(file.read_bytes())
    return hashed.hexdigest()[:16]


def with_headers(source: Path) -> Iterator[Path]:
    """It, and whichever of the project's headers it includes."""
    yield source
    for name in re.findall(rb'^#include ["<](.*)[">]', source.read_bytes(), re.MULTILINE):
        for folder in dict.fromkeys([source.parent, *INCLUDE_FOLDERS, WINDOWS_INCLUDES]):
            if (header := folder / name.decode()).is_file():
                yield from with_headers(header)


def build(source: Path, *flags: Union[str, Path], compiler: Optional[str] = None,
          name: Optional[str] = None, shared: bool = False, target: str = "linux") -> Path:
    """Compiles `source`, optimized unless a flag starts with -O, and returns the result.

    Flags come after the source, so they may name libraries. One given as a Path is a further
    input, whose content counts for the cache. The result is shared: copy it before changing it.
    """
    toolchain = toolchain_for(source, compiler, target)
    words = [str(flag) for flag in flags]
    if not any(word.startswith(("-O", "-Copt-level")) for word in words):
        words.insert(0, toolchain.optimized)
    if shared:
        words += toolchain.shared
    name = name or toolchain.file_name(source.stem, shared)
    program = shutil.which(toolchain.command[0])
    assert program, f"{toolchain.command[0]} is not installed; `make test` installs it"

    command = [*toolchain.command, str(source), *words]
    inputs = [*with_headers(source), *(flag for flag in flags if isinstance(flag, Path))]
    key = digest([*command, name, str(os.stat(program).st_mtime)], inputs)
    return build_once(CACHE / f"{source.stem}-{key}" / name, command, toolchain.output)


def build_once(result: Path, command: Sequence[object], output_flag: str) -> Path:
    result.parent.mkdir(parents=True, exist_ok=True)
    done = result.parent / "done"
    with open(result.parent / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            run([*command, output_flag.format(result)], cwd=result.parent, timeout=600)
            done.touch()
    return result


def build_text(filename: str, text: str, *flags: Union[str, Path],
               compiler: Optional[str] = None, shared: bool = False,
               target: str = "linux") -> Path:
    """As `build`, for source text. The suffix of `filename` gives the language."""
    source = CACHE / f"source-{digest([filename, text], [])}" / filename
    if not source.exists():
        source.parent.mkdir(parents=True, exist_ok=True)
        draft = source.with_suffix(f".{os.getpid()}")
        draft.write_text(text)
        draft.replace(source)
    return build(source, *flags, compiler=compiler, shared=shared, target=target)
