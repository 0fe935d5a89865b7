"""Names, lines and inlined calls at every address of a program, against llvm-symbolizer."""

import re
import shutil

import pytest

from support import symbolizers
from support.process import run
from support.symbol_samples import OTHER, SAMPLE, sample_elf, small_elf, windows_dll
from support.symbolizers import ask_llvm, ask_weft, elf_functions, every_address, symbolize
from support.toolchains import build_text
from support.weft import WEFT


def assert_agree(ours, theirs, least_depth=3):
    reasons = symbolizers.differences(ours, theirs)
    assert not [reason for reason in reasons if "unexplained" in reason], next(
        pair for pair in zip(ours, theirs) if "unexplained" in str(symbolizers.difference(*pair)))
    assert max(map(len, ours)) >= least_depth


def check(program, reference=None, least_depth=3):
    """`reference` is the same code, in a form that LLVM can read. The second run is cached."""
    addresses = every_address(elf_functions(reference or program))
    first = symbolize(program, addresses, "--lines")
    assert first.stderr == ""
    assert_agree(symbolizers.parse_weft(first.stdout), ask_llvm(reference or program, addresses),
                 least_depth)
    assert symbolize(program, addresses, "--lines").stdout == first.stdout


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", [
    "-gdwarf-2", "-gdwarf-3", "-gdwarf-4", "-gdwarf-5", "-gdwarf-5 -gdwarf64", "-O0",
    "-ffunction-sections -Wl,--gc-sections", "-no-pie -fdebug-types-section -gdwarf-4",
    "-flto -fuse-ld={linker}"])
def test_compilers_and_versions(compiler, flags):
    linker = "lld" if compiler == "clang" else "bfd"
    check(sample_elf(*flags.format(linker=linker).split(), compiler=compiler))


def test_a_32_bit_library():
    check(small_elf("-m32"))


@pytest.mark.parametrize("packing", ["zlib", "zlib-gnu", "zstd"])
def test_compressed_sections(packing, tmp_path):
    program = sample_elf("-gdwarf-5")
    run(["objcopy", f"--compress-debug-sections={packing}", program, tmp_path / "packed"])
    assert (tmp_path / "packed").stat().st_size < program.stat().st_size
    check(tmp_path / "packed", program)


def built_split(folder, compiler, version):
    run([compiler, "-O2", f"-gdwarf-{version}", "-gsplit-dwarf", "-c", SAMPLE, OTHER], cwd=folder)
    run([compiler, "sample.o", "other.o", "-o", "split"], cwd=folder)
    return folder / "split"


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_split_units(compiler, version, tmp_path):
    whole = sample_elf(f"-gdwarf-{version}", compiler=compiler)
    check(built_split(tmp_path, {"gcc": "g++", "clang": "clang++"}[compiler], version), whole)


@pytest.mark.parametrize("version", [4, 5])
def test_a_package_of_split_units(version, tmp_path):
    program = built_split(tmp_path, "clang++", version)
    run(["llvm-dwp", "-e", program, "-o", tmp_path / "split.dwp"])
    for unit in tmp_path.glob("*.dwo"):
        unit.unlink()
    check(program, sample_elf(f"-gdwarf-{version}", compiler="clang"))


def test_a_missing_split_unit_is_reported_and_used_once_it_is_back(tmp_path):
    program = built_split(tmp_path, "g++", 5)
    addresses = every_address(elf_functions(program))
    (tmp_path / "sample.dwo").rename(tmp_path / "hidden")
    result = symbolize(program, addresses, "--lines")
    assert "sample.dwo was not found" in result.stderr
    assert '"name": "fill", "file": "/' in result.stdout
    (tmp_path / "hidden").rename(tmp_path / "sample.dwo")
    check(program, sample_elf("-gdwarf-5", compiler="gcc"))


@pytest.mark.parametrize("flags", [[], ["--dwarf-5"]])
def test_units_shared_by_dwz(flags, tmp_path):
    program = sample_elf("-gdwarf-5", compiler="gcc")
    for name in ("one", "two"):
        shutil.copy(program, tmp_path / name)
    run(["dwz", *flags, "-m", "common.debug", "one", "two"], cwd=tmp_path)
    (tmp_path / "common.debug").rename(tmp_path / "hidden")
    addresses = every_address(elf_functions(program))
    assert "common.debug was not found" in symbolize(tmp_path / "one", addresses, "--lines").stderr
    (tmp_path / "hidden").rename(tmp_path / "common.debug")
    check(tmp_path / "one", program)


@pytest.mark.parametrize("machine", ["x86_64", "i686"])
def test_dwarf_inside_pe(machine, tmp_path):
    dll = windows_dll(tmp_path, "/debug:dwarf", machine=machine)
    addresses = list(symbolizers.pe_code(dll))
    pairs = [pair for pair in zip(ask_weft(dll, addresses, "--lines"), ask_llvm(dll, addresses))
             if pair[1][0].file]  # The rest is padding.
    assert_agree(*zip(*pairs))


@pytest.mark.parametrize("name, text, flags", [
    ("inlining.rs", "#[inline(always)] fn twice(x: usize) -> usize { x * std::env::args().len() }"
     '\nfn main() { println!("{}", twice(std::env::args().len())); }', ["-g", "-Cprefer-dynamic"]),
    ("inlining.d", "pragma(inline, true) int twice(int x) { return x * 2 + x / 7; }\n"
     "int main(string[] words) { return twice(cast(int) words.length); }", ["-g"]),
], ids=["rust", "d"])
def test_other_languages(name, text, flags):
    program = build_text(name, text, *flags)
    addresses = every_address(elf_functions(program))
    ours, theirs = ask_weft(program, addresses, "--lines"), ask_llvm(program, addresses)
    # c++filt spells these languages' names in its own way.
    assert_agree(*([[frame._replace(name="") for frame in chain] for chain in chains]
                   for chains in (ours, theirs)), least_depth=2)
    assert any(re.fullmatch(r"inlining(::|\.)twice.*", frame.name or "")
               for chain in ours for frame in chain)


@pytest.mark.unsanitized
def test_a_real_program():
    addresses = symbolizers.random_addresses(elf_functions(WEFT), 3000)
    assert_agree(ask_weft(WEFT, addresses, "--lines"), ask_llvm(WEFT, addresses))


def with_section_overwritten(program, section, result, kept=0):
    headers = run(["readelf", "--wide", "--sections", program]).stdout
    offset, size = (int(number, 16) for number in
                    re.search(rf"\{section} +\w+ +\w+ (\w+) (\w+)", headers).groups())
    data = bytearray(program.read_bytes())
    data[offset + kept:offset + size] = b"\xfd" * (size - kept)
    result.write_bytes(data)
    return result


@pytest.mark.parametrize("section", [".debug_line", ".debug_info", ".debug_abbrev"])
@pytest.mark.parametrize("packing", ["none", "zlib"])
def test_damaged_lines_are_reported_and_names_never_read_them(section, packing, tmp_path):
    program = sample_elf("-gdwarf-5")
    run(["objcopy", f"--compress-debug-sections={packing}", program, tmp_path / "whole"])
    damaged = with_section_overwritten(tmp_path / "whole", section, tmp_path / "broken", kept=30)
    addresses = every_address(elf_functions(program))
    names = symbolize(damaged, addresses)
    assert (names.stdout, names.stderr) == (symbolize(program, addresses).stdout, "")
    for _ in range(2):  # The cache must not hide it.
        lines = symbolize(damaged, addresses, "--lines")
        assert f"{damaged} is damaged" in lines.stderr
        assert [chain[-1].name for chain in symbolizers.parse_weft(lines.stdout)] == [
            chain[0].name for chain in symbolizers.parse_weft(names.stdout)]
