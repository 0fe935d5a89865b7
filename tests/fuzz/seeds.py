"""For each fuzzer, a function of its name that yields valid inputs. It gets an empty folder."""

import struct

from support import symbol_samples as samples
from support.handmade_pdb import sample_pdb
from support.process import run
from support.weft import WEFT


def elf(folder):
    program = samples.small_elf()
    yield program.read_bytes()
    yield samples.small_elf("-m32").read_bytes()
    for packing in ("zlib", "zlib-gnu", "zstd"):
        run(["objcopy", f"--compress-debug-sections={packing}", program, folder / "packed"])
        yield (folder / "packed").read_bytes()
    yield samples.with_mini_debug_info(program, folder / "mini").read_bytes()
    run(["llvm-objcopy", "--strip-sections", program, folder / "bare"])
    yield (folder / "bare").read_bytes()


def dwarf(folder):
    for compiler, version in [("gcc", 2), ("gcc", 5), ("clang", 4), ("clang", 5)]:
        yield samples.small_elf(f"-gdwarf-{version}", compiler=compiler).read_bytes()
    for version in (4, 5):
        program = samples.small_elf(f"-gdwarf-{version}", "-gsplit-dwarf", compiler="clang")
        run(["llvm-dwp", "-e", program, "-o", folder / "package"])
        added = []
        for name in ("info.dwo", "abbrev.dwo", "str.dwo", "str_offsets.dwo", "cu_index"):
            run(["objcopy", f"--dump-section=.debug_{name}={name}", "package"], cwd=folder)
            added.append(f"--add-section=.debug_{name}={name}")
        run(["objcopy", *added, program, "joined"], cwd=folder)
        yield (folder / "joined").read_bytes()


def pe(folder):
    yield samples.windows_dll(folder).read_bytes()
    yield samples.windows_dll(folder, "/debug:dwarf", machine="i686").read_bytes()


def pdb(folder):
    yield sample_pdb()
    yield sample_pdb(omap=[(0x1000, 0x1100), (0x1100, 0x1000)])
    yield samples.windows_dll(folder).with_suffix(".pdb").read_bytes()


def line_table(_):
    blocks, scopes = struct.pack("<QQ", 0x1000, 0), struct.pack("<8I", 0, 1, 6, 3, 1, 1, 6, 4)
    yield struct.pack("<II", 1, 2) + blocks + scopes + bytes([3, 6, 6, 2, 18, 2, 2])


def demangle(_):
    return (symbol.encode() for symbol, _, _ in samples.MANGLED_NAMES)


def control(folder):
    yield from (b"start\n", b"stop\n", b"snapshot\n", b"status\n", b"identify\n")
    greeting = run([WEFT, "--version"]).stdout.strip().encode()
    yield greeting + b"\0out.weft\0Paused.\0" + bytes([0, 1, 100, 2, *range(10)])
