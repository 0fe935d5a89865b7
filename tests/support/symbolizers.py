"""Asks weft and LLVM's tools about the same addresses, and compares their answers."""

import json
import random
import re
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple, Optional, Sequence

from support.process import Result, run
from support.weft import WEFT


class Frame(NamedTuple):
    name: Optional[str]
    file: Optional[str]
    line: int


Chain = list[Frame]  # Innermost first.


def as_input(addresses: Sequence[int]) -> str:
    return "".join(f"{address:#x}\n" for address in addresses)


def parse_weft(output: str) -> list[Chain]:
    def frame(found: dict[str, Any], address: str) -> Frame:
        name = None if found["name"].endswith(f"+{address}") else found["name"]
        return Frame(name, found.get("file"), found.get("line", 0))

    answers = map(json.loads, output.splitlines())
    return [[frame(found, answer["address"]) for found in answer["frames"]] for answer in answers]


def symbolize(binary: Path, addresses: Sequence[int], *flags: object, **options: Any) -> Result:
    return run([WEFT, "symbolize", "--json", *flags, binary], input=as_input(addresses), **options)


def ask_weft(binary: Path, addresses: Sequence[int], *flags: object, **options: Any) -> list[Chain]:
    return parse_weft(symbolize(binary, addresses, *flags, **options).stdout)


def demangled(symbols: Sequence[str]) -> dict[str, str]:
    """By c++filt for Itanium's names, and by llvm-undname for Microsoft's."""
    itanium = sorted({symbol for symbol in symbols if symbol.startswith("_Z")})
    microsoft = sorted({symbol for symbol in symbols if symbol.startswith("?")})
    names = dict(zip(itanium, run(["c++filt"], input="\n".join(itanium)).stdout.splitlines()))
    output = run(["llvm-undname", "--no-access-specifier", "--no-calling-convention",
                  "--no-member-type", "--no-return-type", "--no-variable-type"],
                 input="".join(f"{symbol}\n" for symbol in microsoft), status=None).stdout
    return names | dict(re.findall(r"^(\?.*)\n(.+)\n\n", output, re.MULTILINE))


def ask_llvm(binary: Path, addresses: Sequence[int], *flags: object) -> list[Chain]:
    command = ["llvm-symbolizer", "--output-style=JSON", "--no-demangle", *flags, f"--obj={binary}"]
    output = run(command, input=as_input(addresses), timeout=600).stdout
    chains = [json.loads(line)["Symbol"] for line in output.splitlines()]
    names = demangled([frame["FunctionName"] for chain in chains for frame in chain])
    return [[Frame(names.get(frame["FunctionName"], frame["FunctionName"]) or None,
                   frame["FileName"] or None, frame["Line"]) for frame in chain]
            for chain in chains]


def elf_functions(binary: Path) -> list[range]:
    listing = run(["nm", "--defined-only", "--print-size", binary]).stdout
    found = re.findall(r"^(\w+) (\w+) [tTwW] ", listing, re.MULTILINE)
    return [range(int(start, 16), int(start, 16) + int(size, 16)) for start, size in found]


def image_base(pe: Path) -> int:
    headers = run(["llvm-readobj", "--file-headers", pe]).stdout
    return int(re.findall(r"ImageBase: (\w+)", headers)[0], 16)


def pe_code(pe: Path) -> range:
    """The first section, as linked."""
    sections = run(["llvm-readobj", "--sections", pe]).stdout
    size, offset = (int(number, 16) for number in re.findall(r"Virtual\w+: (\w+)", sections)[:2])
    start = image_base(pe) + offset
    return range(start, start + size)


def every_address(functions: Sequence[range]) -> list[int]:
    return sorted({address for function in functions for address in function})


def random_addresses(functions: Sequence[range], count: int, seed: int = 1) -> list[int]:
    """Each byte of code is as likely as any other."""
    chooser = random.Random(seed)
    chosen = chooser.choices(functions, [len(function) for function in functions], k=count)
    return [chooser.choice(function) for function in chosen]


def _repeats_folder(ours: Frame, theirs: Frame) -> bool:
    """In DWARF 5, llvm-symbolizer 14 puts a relative folder of compilation in front of itself."""
    if not (ours.file and theirs.file and theirs.file.endswith(f"/{ours.file}")):
        return False
    return ours.file.startswith(theirs.file.removesuffix(ours.file))


def _is_same_name(ours: Frame, theirs: Frame) -> bool:
    """Asked not to demangle, LLVM leaves the underscore of a 32-bit C function on Windows."""
    return theirs.name in (ours.name, f"_{ours.name}")


def difference(ours: Chain, theirs: Chain) -> Optional[str]:
    """None when they agree. Otherwise the reason, which starts with "unexplained" if not known."""
    if ours == theirs:
        return None
    if len(ours) != len(theirs):
        return "unexplained depth"
    reason = None
    for our, their in zip(ours, theirs):
        if not _is_same_name(our, their):
            return "unexplained name"
        if our.line != their.line:
            return "unexplained line"
        if our.file is None and not our.line:
            reason = "no line table: LLVM takes a file from the symbol table"
        elif _repeats_folder(our, their):
            reason = "LLVM repeats the folder of compilation"
        elif our.file != their.file:
            return "unexplained file"
    return reason


def pdb_difference(ours: Chain, theirs: Chain, dumped: Sequence[Chain]) -> Optional[str]:
    """As `difference`, where `dumped` holds what llvm-pdbutil's dump allows."""
    if ours == theirs:
        return None
    # The dump has the plain name of the function, and symbolizers prefer its public one.
    if not _is_same_name(ours[-1], theirs[-1]):
        return "unexplained name"
    if not any(ours[:-1] == chain[:-1] and ours[-1][1:] == chain[-1][1:] for chain in dumped):
        return "unexplained by the dump"
    if ours[-1][1:] != theirs[-1][1:]:
        return "as the dump: LLVM misreads the function's lines"
    return "as the dump: LLVM misreads the inlined calls"


def differences(ours: Sequence[Chain], theirs: Sequence[Chain]) -> Counter[str]:
    assert len(ours) == len(theirs)
    return Counter(filter(None, map(difference, ours, theirs)))
