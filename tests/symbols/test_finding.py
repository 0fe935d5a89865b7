"""Finding the symbols of a stripped file on this machine, and refusing those of other builds."""

import re
import shutil
from pathlib import Path

import pytest

from support.process import run
from support.symbol_samples import (build_id_of, sample_elf, split_off, store_place, windows_dll,
                                    with_mini_debug_info)
from support.symbolizers import (ask_weft, elf_functions, every_address, parse_weft, pe_code,
                                 symbolize)


@pytest.fixture(scope="module")
def program():
    return sample_elf("-gdwarf-5")


def answers(file, like, *flags):
    return symbolize(file, every_address(elf_functions(like)), "--lines", *flags)


@pytest.mark.parametrize("place", ["bin/tool.dbg", "bin/.debug/tool.dbg"])
@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]], ids=["id", "checksum"])
def test_by_debug_link(place, flags, tmp_path):
    program = sample_elf("-gdwarf-5", *flags)
    stripped = split_off(program, tmp_path / "bin/tool", tmp_path / place, link=True)
    (tmp_path / "link").symlink_to(stripped)
    for file in (stripped, tmp_path / "link"):
        assert answers(file, program).stdout == answers(program, program).stdout


def test_by_build_id_in_the_systems_folder():
    libc = Path(run(["gcc", "-print-file-name=libc.so.6"]).stdout.strip())
    identity = build_id_of(libc)
    debug = f"/usr/lib/debug/.build-id/{identity[:2]}/{identity[2:]}.debug"
    address = int(re.search(r"(\w+) t _int_malloc\n", run(["nm", debug]).stdout)[1], 16)
    frame = ask_weft(libc, [address], "--lines")[0][-1]
    assert frame.name == "_int_malloc" and frame.file.endswith("malloc.c")


@pytest.mark.parametrize("place", ["tool.debug", "tool", ".build-id/{head}/{tail}.debug",
                                   "{head}{tail}/debuginfo", "deep/down/any name"])
def test_in_a_folder(place, program, tmp_path):
    identity = build_id_of(program)
    debug = tmp_path / "symbols" / place.format(head=identity[:2], tail=identity[2:])
    stripped = split_off(program, tmp_path / "tool", debug)
    (tmp_path / "symbols/loop").symlink_to(tmp_path / "symbols")
    assert "No files and lines were found for tool" in answers(stripped, program).stderr
    for given in (tmp_path / "symbols", debug):
        found = answers(stripped, program, "--symbols", given)
        assert (found.stdout, found.stderr) == (answers(program, program).stdout, "")


def test_mini_debug_info(program, tmp_path):
    stripped = with_mini_debug_info(program, tmp_path / "tool")
    addresses = every_address(elf_functions(program))
    assert ask_weft(stripped, addresses) == ask_weft(program, addresses)


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]], ids=["id", "checksum"])
def test_another_build_is_reported_and_not_used(flags, tmp_path):
    program = sample_elf("-gdwarf-5", *flags)
    stripped = split_off(program, tmp_path / "tool", tmp_path / "tool.dbg", link=True)
    split_off(sample_elf("-O0", *flags), tmp_path / "unused", tmp_path / "tool.dbg")
    result = answers(stripped, program)
    assert "tool.dbg belongs to another build of tool" in result.stderr
    assert not any(frame.name or frame.file for [frame] in parse_weft(result.stdout))


def test_a_file_that_is_cut_short_is_passed_over_for_a_whole_one(program, tmp_path):
    stripped = split_off(program, tmp_path / "tool", tmp_path / "good/tool.debug")
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad/tool.debug").write_bytes((tmp_path / "good/tool.debug").read_bytes()[:-900])
    result = answers(stripped, program, "--symbols", tmp_path / "bad",
                     "--symbols", tmp_path / "good")
    assert "bad/tool.debug is cut short" in result.stderr
    assert result.stdout == answers(program, program).stdout


@pytest.mark.parametrize("layout", ["flat", "store", "two tiers", "cabinet", "pointer"])
def test_a_pdb_in_a_local_store(layout, tmp_path):
    dll = windows_dll(tmp_path / "built")
    addresses = list(pe_code(dll))
    expected = ask_weft(dll, addresses, "--lines")
    store = tmp_path / "the store"
    place = store / {"flat": "sample.pdb", "two tiers": f"sa/{store_place(dll)}"}.get(
        layout, store_place(dll))
    place.parent.mkdir(parents=True)
    shutil.move(dll.with_suffix(".pdb"), place)
    if layout == "two tiers":
        (store / "index2.txt").touch()
    if layout == "cabinet":
        run(["gcab", "--create", "--zip", "sample.pd_", "sample.pdb"], cwd=place.parent)
        place.unlink()
    if layout == "pointer":
        place.with_name("file.ptr").write_text(f"PATH:{place.rename(tmp_path / 'moved')}\r\n")
    assert ask_weft(dll, addresses, "--lines") != expected
    for path in (store, f"srv*{store}", f"/nowhere;cache*{store}"):
        assert ask_weft(dll, addresses, "--lines", env={"_NT_SYMBOL_PATH": path}) == expected
    assert ask_weft(dll, addresses, "--lines", "--symbols", store) == expected
