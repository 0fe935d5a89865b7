"""Readable names, against c++filt and llvm-undname."""

import re
from pathlib import Path

from support import symbolizers
from support.process import run
from support.symbol_samples import MANGLED_NAMES
from support.toolchains import build_text


def demangled_by_weft(symbols, folder):
    """Through a library with one byte of code for each symbol."""
    text = "".join(f'"s{number}:ret\\n"' for number in range(len(symbols)))
    library = build_text("names.c", f"__asm__({text});", "-nostdlib", shared=True)
    (folder / "renamed").write_text("".join(f"s{n} {symbol}\n" for n, symbol in enumerate(symbols)))
    run(["llvm-objcopy", "--redefine-syms=renamed", library, "names.so"], cwd=folder)
    first = int(re.search(r"(\w+) t s0\n", run(["nm", library]).stdout)[1], 16)
    addresses = range(first, first + len(symbols))
    return [chain[0].name for chain in symbolizers.ask_weft(folder / "names.so", addresses)]


def test_each_language(tmp_path):
    symbols, names, _ = zip(*MANGLED_NAMES)
    assert demangled_by_weft(symbols, tmp_path) == list(names)


def test_all_of_the_cpp_library(tmp_path):
    library = Path(run(["g++", "-print-file-name=libstdc++.a"]).stdout.strip())
    expected = symbolizers.demangled(re.findall(r" [TW] (_Z\w+)\n", run(["nm", library]).stdout))
    assert len(expected) > 3000
    assert demangled_by_weft(list(expected), tmp_path) == list(expected.values())


def test_what_clang_makes_for_windows(tmp_path):
    source = Path(__file__).parent / "programs" / "mangling.cpp"
    symbols = []
    for machine in ("x86_64", "i686"):
        built = build_text(source.name, source.read_text(), "-c", "-O0",
                           f"--target={machine}-pc-windows-msvc", compiler="clang")
        symbols += re.findall(r" [TtRrDdBb] (\?[^?].*|\?\?[^_].*|\?\?_[EG].*)",
                              run(["llvm-nm", built]).stdout)
    expected = symbolizers.demangled(symbols)
    assert len(expected) > 40
    assert dict(zip(expected, demangled_by_weft(list(expected), tmp_path))) == expected


def test_a_name_that_would_explode_stays_mangled(tmp_path):
    doublings = "".join(f"S_IS{n}_S{n}_E" for n in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY")
    symbols = [f"_Z1f1aIiiE{doublings}", "_Z1f" + "P" * 100_000 + "i",
               "?f@@YAX" + "PEA" * 2000 + "H@Z"]
    assert demangled_by_weft(symbols, tmp_path) == symbols
