"""For each fuzzer, a function of its name that yields valid inputs. It gets an empty folder."""

import io
import struct

import zstandard

from support import ROOT, symbol_samples as samples
from support.handmade_pdb import sample_pdb
from support.process import run
from support.synthetic import synthesize
from support.tiny_program import PROGRAMS
from support.toolchains import build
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


def delphi_map(_):
    yield b""" Start Length Name Class
 0001:00401000 00000100H .text CODE
 0002:00402000 00000010H .data DATA
Detailed map of segments
 0001:00000000 00000080 C=CODE S=.text G=(none) M=System ACBP=A9
 0001:00000080 00000080 C=CODE S=.text G=(none) M=Shop ACBP=A9
  Address Publics by Name
 0001:00000000 System.Move
 0001:00000080 Shop..TCart
 0001:000000A0 TCart.Add
 0002:00000004 Shop.Total
Line numbers for Shop(Shop.pas) segment .text
 12 0001:000000A0 13 0001:000000A4
Program entry point at 0001:00000000
"""


def planner(folder):
    for name in ("patching/jump_table.c", "patching/cold_part.c", "fibers/hand_written.c"):
        yield build(PROGRAMS / name, "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro",
                    shared=True).read_bytes()
    yield samples.small_elf().read_bytes()
    for machine in ("x86_64", "i686"):
        yield samples.windows_dll(folder, "/debug:symtab", machine=machine).read_bytes()


def plain_columns(file):
    """Each column, joined over all parts."""
    columns = [b""] * 14
    rest = io.BytesIO(file[12:])

    def number():
        byte = rest.read(1)[0]
        return byte if byte < 0x80 else byte - 0x80 + (number() << 7)

    while header := rest.read(12):
        end = rest.tell() + int.from_bytes(header[:4], "little")
        while rest.tell() < end:
            column, plain_size, stored_size = number(), number(), number()
            frames = zstandard.ZstdDecompressor().stream_reader(rest.read(stored_size))
            columns[column] += frames.read(plain_size)
    return columns


def recording(folder):
    for file in (ROOT / "tests/report/recordings/version-1.weft",
                 synthesize(folder / "made.weft", paths=40, threads=2, seconds=1, costs=4).path):
        yield file.read_bytes()
        yield b"".join(struct.pack("<H", len(column)) + column
                       for column in plain_columns(file.read_bytes()))
