"""The cache only ever makes answers faster, whatever happens to it."""

import contextlib
import os
import shutil

import pytest

from support.process import Process, run, with_private_folder
from support.symbol_samples import sample_elf, windows_dll
from support.symbolizers import as_input, elf_functions, every_address, pe_code, symbolize
from support.weft import WEFT


@pytest.fixture
def dll(tmp_path):
    """A PDB fills the cache with both names and lines."""
    return windows_dll(tmp_path / "built")


def answers(dll, **env):
    result = symbolize(dll, list(pe_code(dll)), "--lines", env=env)
    assert result.stderr == "" and '"fill", "file"' in result.stdout
    return result.stdout


def entries(cache):
    return sorted(cache.glob("*-*.weft-cache"))


def inodes(cache):
    return [file.stat().st_ino for file in entries(cache)]


def test_a_second_run_reads_the_cache_and_not_the_symbols(dll, cache):
    expected, pdb = answers(dll), dll.with_suffix(".pdb")
    before, status = inodes(cache), pdb.stat()
    pdb.write_bytes(pdb.read_bytes().replace(b"fill", b"FILL"))
    os.utime(pdb, ns=(status.st_atime_ns, status.st_mtime_ns))
    moved = shutil.move(dll.parent, dll.parent.with_name("moved"))
    assert answers(moved / dll.name) == expected
    assert inodes(cache) == before and len(before) == 2


def test_units_are_added_as_they_are_asked_for(tmp_path):
    program = sample_elf("-gdwarf-5")
    addresses = every_address(elf_functions(program))
    whole = symbolize(program, addresses, "--lines", env={"WEFT_CACHE_DIR": tmp_path / "other"})
    expected = dict(zip(addresses, whole.stdout.splitlines()))
    for address in addresses[::-40]:
        assert symbolize(program, [address], "--lines").stdout.strip() == expected[address]
    assert symbolize(program, addresses, "--lines").stdout == whole.stdout


def test_a_rebuilt_program_without_a_build_id_gets_new_answers(tmp_path):
    for flag in ("-O2", "-O0"):
        program = sample_elf("-gdwarf-5", flag, "-Wl,--build-id=none")
        addresses = every_address(elf_functions(program))
        shutil.copy(program, tmp_path / "tool")
        assert (symbolize(tmp_path / "tool", addresses, "--lines").stdout
                == symbolize(program, addresses, "--lines").stdout)


@pytest.mark.parametrize("damage", [
    lambda data: b"", lambda data: data[:-1], lambda data: bytes(len(data)),
    lambda data: data.replace(b"fill", b"FILL"), lambda data: b"\xff" * 8 + data[8:]],
    ids=["emptied", "cut", "zeroed", "renamed", "header"])
def test_a_damaged_entry_is_made_again(damage, dll, cache):
    expected = answers(dll)
    for file in entries(cache):
        file.write_bytes(damage(file.read_bytes()))
    damaged = [file.read_bytes() for file in entries(cache)]
    assert answers(dll) == expected
    assert all(file.read_bytes() != old for file, old in zip(entries(cache), damaged))


@pytest.mark.parametrize("call", ["write", "rename"])
@pytest.mark.parametrize("number", [1, 2])
def test_a_writer_that_is_killed(call, number, dll, cache, tmp_path):
    expected = answers(dll, WEFT_CACHE_DIR=tmp_path / "other")
    run(["strace", "-o", "/dev/null", "-e", f"inject={call}:signal=KILL:when={number}", WEFT,
         "symbolize", "--lines", dll], input=as_input(pe_code(dll)), status=128 + 9)
    drafts = list(cache.glob("*.weft-cache-*"))
    assert drafts
    assert answers(dll) == expected
    for draft in drafts:
        os.utime(draft, (0, 0))
    answers(windows_dll(tmp_path / "another", level="-O0"), WEFT_CACHE_LIMIT="1K")
    symbolize(sample_elf("-gdwarf-5"), [0x1100], "--lines", env={"WEFT_CACHE_LIMIT": "3K"})
    assert not any(draft.exists() for draft in drafts)


def test_writers_and_clearers_at_once(dll, cache, tmp_path):
    expected = answers(dll, WEFT_CACHE_DIR=tmp_path / "other")
    (tmp_path / "addresses").write_text(as_input(pe_code(dll)))
    script = 'for _ in 1 2 3 4 5; do "$0" symbolize --json --lines "$1" <addresses || exit; done'
    with contextlib.ExitStack() as stack:
        writers = [stack.enter_context(Process(["sh", "-c", f"{script} >out{n}", WEFT, dll],
                                               cwd=tmp_path)) for n in range(8)]
        for _ in range(20):
            run([WEFT, "cache", "clear"])
        for number, writer in enumerate(writers):
            result = writer.finish()
            assert (result.status, result.stderr) == (0, "")
            assert (tmp_path / f"out{number}").read_text() == expected * 5
    assert not list(cache.glob("*.weft-cache-*"))


def test_the_least_recently_used_entries_go(cache, tmp_path):
    def use(number, **env):
        before = set(entries(cache))
        if not (copy := tmp_path / f"tool{number}").exists():
            shutil.copy(program, copy)
        symbolize(copy, addresses, "--lines", env=env)
        return set(entries(cache)) - before

    program = sample_elf("-gdwarf-5", "-Wl,--build-id=none")
    addresses = every_address(elf_functions(program))
    [first], [second], [third] = use(1), use(2), use(3)
    for age, file in enumerate([first, second, third]):
        os.utime(file, (1000 + age, 1000 + age))
    assert not use(1)
    [fourth] = use(4, WEFT_CACHE_LIMIT=int(first.stat().st_size * 3.5))
    assert set(entries(cache)) == {first, third, fourth}


def test_a_cache_that_cannot_be_written(dll, tmp_path):
    expected = answers(dll)
    (tmp_path / "file").touch()
    assert answers(dll, WEFT_CACHE_DIR=tmp_path / "file/cache") == expected
    (tmp_path / "full").mkdir()
    script = f"head -c 4096 /dev/zero >full/filler; {WEFT} symbolize --json --lines {dll}; ls full"
    result = run(with_private_folder("full", script, "size=4k"), input=as_input(pe_code(dll)),
                 cwd=tmp_path, env={"WEFT_CACHE_DIR": "full"})
    assert result.stdout == expected + "filler\n"


def test_status_and_clear(dll, cache, weft):
    assert "Entries: 0" in weft.run("cache", "status").stdout
    answers(dll)
    for name in ("notes.txt", "my.weft-cache", "a-b.txt"):
        (cache / name).touch()
    status = weft.run("cache", "status", env={"WEFT_CACHE_LIMIT": "1.5 GB"}).stdout
    assert all(text in status for text in (str(cache), "Entries: 2", "names", "lines", "1.50 GB"))
    weft.run("cache", "clear")
    assert sorted(os.listdir(cache)) == ["a-b.txt", "my.weft-cache", "notes.txt"]
    assert "'lots'" in weft.run("cache", env={"WEFT_CACHE_LIMIT": "lots"}, status=1).stderr
    assert "weft cache clear" in weft.run("cache", "flush", status=2).stderr
