"""One small program with inlined calls, built in the many ways that symbols can be stored."""

import lzma
import re
import shutil
import uuid
from pathlib import Path
from typing import Optional

from support import ROOT
from support.process import run
from support.toolchains import build

PROGRAMS = ROOT / "tests" / "symbols" / "programs"
SAMPLE, OTHER = PROGRAMS / "sample.cpp", PROGRAMS / "other.cpp"

# A symbol, its name, and its short name.
MANGLED_NAMES = [
    ("main", "main", "main"),
    ("sort.isra.0", "sort.isra.0", "sort"),
    ("_Z4sortPi.part.0", "sort(int*) [clone .part.0]", "sort"),
    ("_ZNKSt6vectorIiSaIiEE4sizeEv@@V1", "std::vector<int, std::allocator<int> >::size() const@@V1",
     "std::vector::size"),
    ("_ZN12_GLOBAL__N_1lsIiEEvT_", "void (anonymous namespace)::operator<< <int>(int)",
     "(anonymous namespace)::operator<<"),
    ("_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()(int) const",
     "main::{lambda#1}::operator()"),
    ("_Z4nameB5cxx11v", "name[abi:cxx11]()", "name"),
    ("_ZN4core3fmt5write17h1234567890abcdefE", "core::fmt::write", "core::fmt::write"),
    ("_RINvNtCs1234_4core3mem4swapiEB4_", "core::mem::swap::<isize>", "core::mem::swap"),
    ("_D4demo__T3maxTiZQhFiiZi", "demo.max!(int).max(int, int)", "demo.max.max"),
    ("P$DEMO$_$TFOO_$__$$_BAR$LONGINT$BYTE$$BOOLEAN", "DEMO.TFOO.BAR(LONGINT, BYTE)",
     "DEMO.TFOO.BAR"),
    ("U_$SYSTEM_$$_OUTPUT", "SYSTEM.OUTPUT", "SYSTEM.OUTPUT"),
    ("@Vcl@Forms@TApplication@Run$qqrv", "Vcl.Forms.TApplication.Run",
     "Vcl.Forms.TApplication.Run"),
    ("@System@@GetMem$qqri", "System.@GetMem", "System.@GetMem"),
    ("@System@TObject@$bctr$qqrv", "System.TObject.Create", "System.TObject.Create"),
    ("_WinMain@16", "WinMain", "WinMain"),
    ("@fast@8", "fast", "fast"),
    ("_ZN4game4stepEi@4", "game::step(int)", "game::step"),
    ("?sum@?$Stack@H@shapes@@QEBAHXZ", "shapes::Stack<int>::sum(void) const", "shapes::Stack::sum"),
    ("??0Frame@@QEAA@P6AHH@ZAEAY03H@Z", "Frame::Frame(int (__cdecl *)(int), int (&)[4])",
     "Frame::Frame"),
    ("??R<lambda_1>@?0??main@@9@QEBA?A?<auto>@@H@Z",
     "`extern \"C\" main'::`1'::<lambda_1>::operator()(int) const",
     "`extern \"C\" main'::`1'::<lambda_1>::operator()"),
    ("?cut@Short@@QEAA", "?cut@Short@@QEAA", "?cut"),
]


def sample_elf(*flags: str, compiler: Optional[str] = None) -> Path:
    return build(SAMPLE, OTHER, "-g", "-Wl,--build-id", *flags, compiler=compiler)


def small_elf(*flags: str, compiler: Optional[str] = None) -> Path:
    return sample_elf("-nostdlib", "-shared", "-fPIC", "-Wl,-z,noseparate-code,-z,norelro", *flags,
                      compiler=compiler)


def split_off(program: Path, stripped: Path, debug: Path, link: bool = False) -> Path:
    for file in (stripped, debug):
        file.parent.mkdir(parents=True, exist_ok=True)
    run(["objcopy", "--only-keep-debug", program, debug])
    run(["objcopy", "--strip-all", *[f"--add-gnu-debuglink={debug}"] * link, program, stripped])
    return stripped


def with_mini_debug_info(program: Path, result: Path) -> Path:
    mini = result.with_suffix(".mini")
    split_off(program, result, mini)
    run(["objcopy", "--strip-debug", mini])
    mini.write_bytes(lzma.compress(mini.read_bytes(), preset=0))
    run(["objcopy", f"--add-section=.gnu_debugdata={mini}", result])
    mini.unlink()
    return result


def windows_dll(folder: Path, *link_flags: str, machine: str = "x86_64",
                level: str = "-O2") -> Path:
    """Builds sample.dll and, unless the flags ask for DWARF, sample.pdb."""
    debug = "-gdwarf" if "/debug:dwarf" in link_flags else "-gcodeview"
    objects = [build(source, "-c", f"--target={machine}-pc-windows-msvc", "-g", debug, level,
                     "-ffunction-sections", compiler="clang") for source in (SAMPLE, OTHER)]
    folder.mkdir(parents=True, exist_ok=True)
    copies = [shutil.copy(file, folder / f"{file.name}.obj") for file in objects]
    run(["lld-link", "/dll", "/noentry", "/export:fill", "/debug", *link_flags, "/out:sample.dll",
         *copies], cwd=folder)
    return folder / "sample.dll"


def build_id_of(elf: Path) -> str:
    notes = run(["readelf", "--notes", elf], status=None).stdout
    return str(re.findall(r"Build ID: (\w+)", notes)[0])


def store_place(dll: Path) -> str:
    """Where a symbol store keeps the PDB that lies beside `dll`, or did."""
    record = run(["llvm-readobj", "--coff-debug-directory", dll]).stdout
    guid = uuid.UUID(re.findall(r"PDBGUID: (.*)", record)[0])
    age = int(re.findall(r"PDBAge: (\d+)", record)[0])
    return f"{dll.stem}.pdb/{guid.hex.upper()}{age:X}/{dll.stem}.pdb"
