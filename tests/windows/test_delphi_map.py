"""Names and lines from a map in Delphi's format, which is written here for a stripped program."""

import json
import re

import pytest

from support.process import run
from support.tiny_program import PROGRAMS
from support.toolchains import build


def delphi_map(program, has_starts):
    """Delphi 7 leaves out where each segment starts. Later releases put the unit before a name."""
    headers = run(["objdump", "-hf", program]).stdout
    size, start = (int(word, 16) for word in re.search(r"\.text +(\w+) +(\w+)", headers).groups())
    entry = int(re.findall(r"start address (\w+)", headers)[0], 16)
    publics = {}
    for address, kind, symbol in re.findall(r"(\w+) (\w) (.+)", run(["nm", "-n", program]).stdout):
        if kind in "Tt" and not symbol.startswith(".") and int(address, 16) - start < size:
            own = re.match(r"P\$GENERATOR(?:\$_\$(\w+?)_\$_)?_\$\$_(\w+)", symbol)
            offset = int(address, 16) - start
            name = ".".join(filter(None, own.groups())).title() if own else f"Routine{offset}"
            publics[offset] = name if own else publics.get(offset, name)
    rows = [f" 0001:{offset:08X}       {'Primes.' * has_starts}{name}"
            for offset, name in publics.items()]
    is_prime = next(offset for offset, name in publics.items() if name == "Isprime")
    return is_prime + start, "\r\n".join([
        "", " Start         Length     Name                   Class",
        f" 0001:{start * has_starts:08X} {size:08X}H .text                   CODE", "", "",
        "Detailed map of segments", "",
        f" 0001:00000000 {size:08X} C=CODE     S=.text    G=(none)   M=Primes   ACBP=A9", "", "",
        "  Address             Publics by Name", "",
        *sorted(rows, key=lambda row: row[15:]), "", "",
        "  Address             Publics by Value", "", *rows, "", "",
        "Line numbers for Primes(Primes.dpr) segment .text", "",
        f"    41 0001:{is_prime:08X}    42 0001:{is_prime + 3:08X}", "",
        "Bound resource files", "", "",
        f"Program entry point at 0001:{entry - start:08X}", ""])


@pytest.fixture(params=[True, False], ids=["recent", "delphi7"])
def is_prime(request, tmp_path):
    """Its address, in primes.exe beside primes.map."""
    program = build(PROGRAMS / "windows" / "generator.pas", target="win32")
    run(["strip", "-o", tmp_path / "primes.exe", program])
    address, text = delphi_map(program, request.param)
    (tmp_path / "primes.map").write_bytes(text.encode())
    return address


def test_a_recording_is_named(weft, is_prime):
    recording = weft.record("primes.exe")
    assert recording.result.stdout.splitlines()[0] == "2 3 5"
    report = recording.report()
    assert report.calls("Primes.Isprime") == report.calls("Primes.Tgenerator.Movenext") == 4


def test_lines(native_weft, is_prime):
    answer = native_weft.run("symbolize", "--lines", "--json", "primes.exe",
                             input=f"{is_prime + 4:x}").stdout
    assert json.loads(answer)["frames"] == [
        {"name": "Primes.Isprime", "file": "Primes.dpr", "line": 42}]


def test_the_map_of_another_build_is_not_used(native_weft, is_prime, tmp_path):
    other = build(PROGRAMS / "pascal" / "jumps.pas", target="win32")
    run(["strip", "-o", tmp_path / "primes.exe", other])
    result = native_weft.run("symbolize", "primes.exe", input=f"{is_prime:x}")
    assert "Isprime" not in result.stdout and "another build" in result.stderr
