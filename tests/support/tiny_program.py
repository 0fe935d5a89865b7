"""Tiny programs that carry their own expectations, and the ways in which each is built.

A comment line `// KEY: VALUE` is a directive. docs/development.md describes the keys.
"""

import os
import re
import shutil
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from support import ROOT
from support.process import run
from support.toolchains import WINDOWS_TRIPLES, build, with_headers
from support.weft import plain_name

PROGRAMS = ROOT / "tests" / "programs"
LIBRARIES = PROGRAMS / "libraries"

KEYS = {"expect", "windows", "win32", "calls", "absent", "optional", "holds", "fibers", "output",
        "status", "flags", "record", "links", "loads", "only", "not"}


@dataclass(frozen=True)
class Variant:
    name: str  # Its parts are the tags that `only` and `not` refer to.
    flags: tuple[str, ...]
    always: bool = True  # Otherwise each program gets one such variant.
    target: str = "linux"

    @property
    def tags(self) -> list[str]:
        return [*self.name.split("-"), self.target, *(["windows"] * (self.target != "linux"))]


C_VARIANTS = (
    *(Variant(f"{compiler}-{level}", (f"-{level}",))
      for compiler in ("gcc", "clang") for level in ("O0", "O2", "Os")),
    Variant("gcc-O2-static", ("-O2", "-static"), always=False),
    Variant("clang-O2-static", ("-O2", "-static"), always=False),
    Variant("gcc-O2-staticpie-static", ("-O2", "-static-pie"), always=False),
    Variant("gcc-O2-nopie", ("-O2", "-fno-pie", "-no-pie"), always=False),
    Variant("gcc-O2-cet-noplt", ("-O2", "-fcf-protection", "-fno-plt"), always=False),
    Variant("gcc-O3", ("-O3",), always=False),
    Variant("gcc-O2-lto", ("-O2", "-flto"), always=False),
    Variant("clang-O3-lto", ("-O3", "-flto", "-fuse-ld=lld"), always=False),
    Variant("gcc-O2-stripped", ("-O2",), always=False),
)
VARIANTS = {
    ".c": C_VARIANTS,
    ".cpp": C_VARIANTS,
    ".rs": (Variant("rustc-O0", ("-Copt-level=0",)), Variant("rustc-O2", ("-Copt-level=2",)),
            Variant("rustc-Os", ("-Copt-level=s",))),
    ".d": (Variant("ldc-O0", ("-O0",)), Variant("ldc-O2", ("-O2",)),
           Variant("gdc-O0", ("-O0",)), Variant("gdc-O2", ("-O2", "-fno-ipa-icf"))),
    ".pas": (Variant("fpc-O0", ("-O-",)), Variant("fpc-O2", ("-O2",))),
}

_PDB = ("-g", "-gcodeview", "-Wl,--pdb=", "-s")  # With no other source of names.
_WINDOWS_C = {
    "gcc-O0": ("-O0",), "gcc-O2": ("-O2",), "gcc-Os": ("-Os",), "gcc-O2-stripped": ("-O2",),
    "clang-O0": ("-O0", *_PDB), "clang-O2": ("-O2", *_PDB), "clang-Os": ("-Os",)}
_WINDOWS_FLAGS: dict[str, dict[str, tuple[str, ...]]] = {
    ".c": _WINDOWS_C, ".cpp": _WINDOWS_C, ".pas": {"fpc-O0": ("-O-",), "fpc-O2": ("-O2",)}}
# With neither symbols nor .pdata, a stripped 32-bit program need not show all of its functions.
# lld leaves a 32-bit program's unwind tables where gcc's C++ library cannot find them.
_NOT_FOR_WIN32 = re.compile(r"stripped|\.cpp clang")
WINDOWS_VARIANTS = [(suffix, Variant(name, flags, always=False, target=target))
                    for target in WINDOWS_TRIPLES for suffix, table in _WINDOWS_FLAGS.items()
                    for name, flags in table.items()
                    if target == "win64" or not _NOT_FOR_WIN32.search(f"{suffix} {name}")]
# A shared program that includes one of these, or has System V assembly, is not built for Windows.
UNIX_ONLY = re.compile(r"^#include <(sys/|linux/|boost/|execinfo|signal|spawn|link|poll|sched)"
                       r"|^ASM_FUNCTION", re.MULTILINE)

# What a language puts before the names of a program's own functions.
NAME_PREFIXES = {".rs": "{}::", ".d": "{}.", ".pas": "{}."}

Tree = dict[tuple[str, ...], Optional[int]]  # Calls by path; None is "one or more".


def parse_tree(text: str) -> Tree:
    """`main { a b:2 { c:* } } other`: a name alone was called once."""
    tree: Tree = {}
    parents: tuple[str, ...] = ()
    last: tuple[str, ...] = ()
    for word in text.split():
        if word == "{":
            parents = last
        elif word == "}":
            assert parents, f"unbalanced braces in {text}"
            parents = parents[:-1]
        else:
            counted = re.fullmatch(r"(.+):(\d+|\*)", word)
            name, count = counted.groups() if counted else (word, "1")
            last = (*parents, name)
            tree[last] = None if count == "*" else int(count)
    assert not parents, f"unbalanced braces in {text}"
    return tree


@dataclass
class Built:
    command: list[Path]
    names: dict[str, str]  # For a stripped program: true names, by the names that weft gives.


class TinyProgram:
    def __init__(self, source: Path) -> None:
        self.source = source
        self.name = f"{source.parent.name}/{source.name}"
        text = source.read_text()
        self.lines: dict[str, list[str]] = defaultdict(list)
        for key, value in re.findall(r"^// ([a-z]+|win32): (.*)$", text, re.MULTILINE):
            assert key in KEYS, f"{source}: unknown directive {key}"
            self.lines[key].append(value)
        self.tree = parse_tree(" ".join(self.words("expect")))
        self.calls = parse_tree(" ".join(self.words("calls")))
        assert self.tree or self.calls, f"{source} expects nothing"
        # Trees are compared on the program's own functions, so that library frames do not
        # matter, less those whose place in the tree is left open by listing them under `calls`.
        defined = re.findall(r"^(?:LEAF\(|NOINLINE [^(]*?)(\w+)[()]", text, re.MULTILINE)
        self.own = set(defined) - {name for name, in self.calls} | {path[-1] for path in self.tree}
        self.named = self.own | {name for name, in self.calls}

    def words(self, key: str) -> list[str]:
        return " ".join(self.lines[key]).split()

    def _candidates(self, target: str) -> list[Variant]:
        is_for_windows = self.source.parent.name == "windows"
        if target == "linux":
            return [] if is_for_windows else list(VARIANTS[self.source.suffix])
        if not is_for_windows and any(UNIX_ONLY.search(file.read_text())
                                      for file in with_headers(self.source)):
            return []
        return [variant for suffix, variant in WINDOWS_VARIANTS
                if (suffix, variant.target) == (self.source.suffix, target)]

    def variants(self, target: str = "linux") -> list[Variant]:
        """Empty where the program does not apply."""
        only, barred = set(self.words("only")), set(self.words("not"))
        if self.words("links") or self.words("loads"):
            barred.add("static")
        if self.words("record"):
            barred.add("stripped")
        candidates = self._candidates(target)
        allowed = [variant for variant in candidates
                   if not barred & {variant.name, *variant.tags}
                   and (not only or only & {variant.name, *variant.tags})]
        assert allowed or not candidates or target != "linux", f"{self.source} is never built"
        rare = [variant for variant in allowed if not variant.always]
        if rare and not os.environ.get("ALL_VARIANTS"):
            seed = self.name + target.removeprefix("linux")
            rare = [rare[zlib.crc32(seed.encode()) % len(rare)]]
        return [variant for variant in allowed if variant.always] + rare

    def build(self, variant: Variant, folder: Path) -> Built:
        compiler = variant.tags[0]
        links, loads = ([build(LIBRARIES / name, shared=True, target=variant.target)
                         for name in self.words(key)] for key in ("links", "loads"))
        binary = build(self.source, *variant.flags, *links, *self.words("flags"),
                       compiler=compiler, target=variant.target)
        if "windows" in variant.tags:
            for library in links:  # Windows looks for them in the current folder too.
                shutil.copy(library, folder)
        names = {}
        if "stripped" in variant.tags:
            for line in run(["nm", "--demangle", "--defined-only", binary]).stdout.splitlines():
                address, _, name = line.split(" ", 2)
                names[f"{binary.name}+0x{int(address, 16):x}"] = name
            run(["strip", "-o", folder / binary.name, binary])
            binary = folder / binary.name
        return Built([binary, *loads], names)

    def short_name(self, name: str) -> str:
        """The name as directives spell it."""
        name = plain_name(name.lower() if self.source.suffix == ".pas" else name)
        prefix = NAME_PREFIXES.get(self.source.suffix, "").format(self.source.stem)
        return name.removeprefix(prefix)


def tiny_programs() -> list[TinyProgram]:
    return [TinyProgram(source) for source in sorted(PROGRAMS.glob("*/*"))
            if source.suffix in VARIANTS and source.parent != LIBRARIES]
