"""PDB and COFF symbols, against llvm-symbolizer and llvm-pdbutil's dump."""

import struct

import pytest

from support import handmade_pdb, symbolizers
from support.pdb_dump import PdbDump
from support.process import run
from support.symbol_samples import windows_dll
from support.symbolizers import Frame, ask_llvm, ask_weft, pe_code, symbolize
from support.toolchains import build_text


@pytest.mark.parametrize("machine, level, flag", [
    ("x86_64", "-O2", "/opt:noref"), ("x86_64", "-O0", "/opt:ref"), ("i686", "-O2", "/opt:ref"),
    ("x86_64", "-O2", "/pdbpagesize:32768")])
def test_every_address(machine, level, flag, tmp_path):
    dll = windows_dll(tmp_path, flag, machine=machine, level=level)
    pdb, base = dll.with_suffix(".pdb"), symbolizers.image_base(dll)
    dump = PdbDump(pdb)
    offsets = symbolizers.every_address(dump.functions())
    addresses = [base + offset for offset in offsets]
    ours = ask_weft(dll, addresses, "--lines")
    for offset, our, their in zip(offsets, ours, ask_llvm(dll, addresses)):
        allowed = dump.chains(offset)
        assert "unexplained" not in str(symbolizers.pdb_difference(our, their, allowed)), (
            our, their, allowed)
        assert any(our[:-1] == chain[:-1] and our[-1][1:] == chain[-1][1:] for chain in allowed)
    assert max(map(len, ours)) >= 3
    assert ask_weft(dll, offsets, "--lines") == ask_weft(pdb, offsets, "--lines") == ours
    assert ask_weft(dll, addresses) == [[Frame(chain[-1].name, None, 0)] for chain in ours]


CONVENTIONS = """
volatile int sink;
#define KEPT __attribute__((noinline, used))
KEPT int __cdecl plain(int a) { return sink = a; }
KEPT int __cdecl _underscored(int a) { return sink = a + 1; }
KEPT int __stdcall standard(int a, int b) { return sink = a + b; }
KEPT int __fastcall fast(int a, int b) { return sink = a - b; }
KEPT int __vectorcall vector(int a) { return sink = a * 3; }
static KEPT int __stdcall hidden(int a) { return sink = a * 5; }
"""
CONVENTION_NAMES = {"plain", "_underscored", "standard", "fast", "vector", "hidden"}


def linked(folder, machine, debug, *link_flags, text=CONVENTIONS, name="calls.c"):
    built = build_text(name, text, "-c", f"--target={machine}", "-msse2", debug, compiler="clang")
    (folder / "calls.obj").write_bytes(built.read_bytes())
    run(["lld-link", "/dll", "/noentry", "/opt:noref", "/safeseh:no", *link_flags, "calls.obj"],
        cwd=folder)
    return folder / "calls.dll"


def all_names(dll, *flags):
    return {frame.name for chain in ask_weft(dll, list(pe_code(dll)), *flags) for frame in chain
            if frame.name}


@pytest.mark.parametrize("machine", ["i686-pc-windows-msvc", "i686-w64-mingw32",
                                     "x86_64-pc-windows-msvc"])
@pytest.mark.parametrize("debug, link", [
    ("-gcodeview", "/debug"), ("-gdwarf", "/debug:dwarf"), ("-g0", "/debug:symtab")],
    ids=["pdb", "dwarf", "coff"])
def test_calling_conventions_leave_no_mark_on_names(machine, debug, link, tmp_path):
    dll = linked(tmp_path, machine, debug, link, text=f"{CONVENTIONS}// {debug}\n")
    expected = CONVENTION_NAMES - ({"hidden"} if debug == "-gcodeview" else set())
    assert all_names(dll) - {"hidden"} <= expected <= all_names(dll) == all_names(dll, "--lines")


def test_32_bit_cpp_names_from_mingw(tmp_path):
    text = "namespace game { void __stdcall step(int) {} int __fastcall run() { return 1; } }"
    dll = linked(tmp_path, "i686-w64-mingw32", "-g0", "/debug:symtab", text=text, name="calls.cpp")
    assert all_names(dll) == {"game::step(int)", "game::run()"}


@pytest.mark.parametrize("machine", ["i686-pc-windows-msvc", "x86_64-pc-windows-msvc"])
def test_exports_name_a_library_without_symbols(machine, tmp_path):
    dll = linked(tmp_path, machine, "-g0",
                 text=CONVENTIONS.replace("used", "dllexport").replace("static KEPT", ""))
    assert all_names(dll) == CONVENTION_NAMES - {"hidden"}


def test_moved_parts_and_folded_functions(tmp_path):
    (tmp_path / "a.pdb").write_bytes(handmade_pdb.sample_pdb())
    assert ask_weft(tmp_path / "a.pdb", [0x1000, 0x1012, 0x1020, 0x1200, 0x1209, 0x1100, 0x1050],
                    "--lines") == [
        [Frame("hot", "main.c", 10)],
        [Frame("helper", "helper.h", 101), Frame("hot", "main.c", 11)],
        [Frame("hot", "main.c", 0)],
        [Frame("hot", "main.c", 15)],
        [Frame("helper", "helper.h", 102), Frame("hot", "main.c", 15)],
        [Frame("first", "main.c", 20)],
        [Frame(None, None, 0)]]


def test_code_that_was_reordered_after_linking(tmp_path):
    omap = [(0x1000, 0x1100), (0x1010, 0), (0x1100, 0x1000)]
    (tmp_path / "a.pdb").write_bytes(handmade_pdb.sample_pdb(omap))
    chains = ask_weft(tmp_path / "a.pdb", [0x1004, 0x1014, 0x1112], "--lines")
    assert [[frame.name for frame in chain] for chain in chains] == [
        ["first"], [None], ["helper", "hot"]]


def test_a_file_of_over_4_gb(tmp_path):
    block_size = 32768
    with open(tmp_path / "a.pdb", "wb") as sparse:
        for number, block in handmade_pdb.sample_blocks(block_size, 5 << 15).items():
            sparse.seek(number * block_size)
            sparse.write(block)
    assert (tmp_path / "a.pdb").stat().st_size > 5e9
    assert ask_weft(tmp_path / "a.pdb", [0x1100], "--lines") == [[Frame("first", "main.c", 20)]]


@pytest.mark.parametrize("age, matches", [(2, True), (7, False)])
def test_the_age_that_counts_is_the_dbi_streams(age, matches, tmp_path):
    dll = windows_dll(tmp_path)
    data = bytearray(dll.read_bytes())
    start = data.index(b"RSDS") + 4
    data[start:start + 20] = handmade_pdb.GUID + struct.pack("<I", age)
    dll.write_bytes(data)
    dll.with_suffix(".pdb").write_bytes(handmade_pdb.sample_pdb())
    result = symbolize(dll, [0x1100])
    assert ('"first"' in result.stdout) == matches
    assert ("sample.pdb belongs to another build" in result.stderr) != matches


def test_names_never_read_a_line_table(tmp_path):
    whole = handmade_pdb.sample_pdb()
    first_table = struct.pack("<II", 0xf2, 48)
    assert whole.count(first_table) == 1
    (tmp_path / "a.pdb").write_bytes(whole.replace(first_table, b"\xf2\0\0\0\xff\xff\xff\x7f"))
    assert symbolize(tmp_path / "a.pdb", [0x1000]).stderr == ""
    lines = symbolize(tmp_path / "a.pdb", [0x1000], "--lines")
    assert "a.pdb is damaged" in lines.stderr and '"hot"' in lines.stdout


def test_a_pdb_that_is_cut_short_is_named_and_exports_still_come(tmp_path):
    dll = windows_dll(tmp_path)
    pdb = dll.with_suffix(".pdb")
    pdb.write_bytes(pdb.read_bytes()[:-5000])
    result = symbolize(dll, list(pe_code(dll)))
    assert f"{pdb}: the PDB is cut short" in result.stderr
    assert '"fill"' in result.stdout
