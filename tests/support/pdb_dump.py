"""Works out lines and inlined calls from llvm-pdbutil's dump, where symbolizers disagree."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator, Optional

from support.process import run
from support.symbolizers import Chain, Frame

Place = tuple[Optional[str], int]


@dataclass
class Site:
    """A function or an inlined call, with the places that its stretches of code come from."""

    name: str
    stretches: list[tuple[range, Place]] = field(default_factory=list)
    calls: list["Site"] = field(default_factory=list)

    def place_at(self, address: int) -> Optional[Place]:
        return next((place for code, place in self.stretches if address in code), None)


def _dump(pdb: Path, *flags: str) -> str:
    return run(["llvm-pdbutil", "dump", *flags, pdb], timeout=600).stdout


def _modules(dump: str) -> Iterator[tuple[int, str]]:
    pieces = re.split(r"^ *Mod (\d+) \|.*$", dump, flags=re.MULTILINE)
    return zip(map(int, pieces[1::2]), pieces[2::2])


def _function_names(pdb: Path) -> dict[int, str]:
    dump = _dump(pdb, "--ids")
    strings = dict(re.findall(r"(0x\w+) \| LF_STRING_ID .*?String: (.*)", dump))
    classes = dict(re.findall(r"(0x\w+) \| LF_(?:CLASS|STRUCTURE|UNION) \[.*?\] `(.*)`",
                              _dump(pdb, "--types")))
    names = {}
    for index, name, kind, scope in re.findall(
            r"(0x\w+) \| LF_M?FUNC_ID .*\n +name = (.*), type = \w+, "
            r"(parent scope|class type) = (.*)", dump):
        scope = (classes if kind == "class type" else strings).get(scope)
        names[int(index, 16)] = f"{scope}::{name}" if scope else name
    return names


def _line_tables(text: str, sections: list[int]) -> dict[int, list[tuple[range, Place]]]:
    rows: dict[tuple[int, int], list[tuple[int, Place]]] = defaultdict(list)
    for line in text.splitlines():
        if heading := re.match(r"(\S.*) \(.*\)$", line):
            file = heading[1]
        elif table := re.match(r"  (\w+):(\w+)-(\w+),", line):
            base = sections[int(table[1], 16) - 1]
            current = rows[base + int(table[2], 16), base + int(table[3], 16)]
        else:
            for number, offset in re.findall(r"(\w+) +([0-9A-F]{8})", line):
                place = (file, int(number) if number.isdigit() else 0)
                current.append((base + int(offset, 16), place))
    tables = {}
    for (start, end), found in rows.items():
        found.sort(key=lambda row: row[0])
        ends = [address for address, _ in found[1:]] + [end]
        tables[start] = [(range(address, stop), place)
                         for (address, place), stop in zip(found, ends)]
    return tables


def _stretches(record: str, base: int, first: Place) -> list[tuple[range, Place]]:
    file, line = first
    marks: list[tuple[int, Optional[Place]]] = []
    for annotation in record.splitlines()[2:]:
        if change := re.search(r" line -?\d+ \(([-+]\d+)\)", annotation):
            line += int(change[1])
        if change := re.search(r"setfile (.*) 0x", annotation):
            file = change[1]
        for end, offset in re.findall(r"code (end )?0x(\w+)", annotation):
            marks.append((base + int(offset, 16), None if end else (file, line)))
    return [(range(start, end), place)
            for (start, place), (end, _) in zip(marks, marks[1:]) if place]


class PdbDump:
    """Addresses are relative to the image base."""

    def __init__(self, pdb: Path) -> None:
        headers = _dump(pdb, "--section-headers")
        self._sections = [int(rva, 16) for rva in re.findall(r"(\w+) virtual address", headers)]
        self._names = _function_names(pdb)
        self._functions: dict[int, list[tuple[range, Site]]] = defaultdict(list)
        lines = dict(_modules(_dump(pdb, "-l")))
        inlinees = dict(_modules(_dump(pdb, "--il")))
        for module, text in _modules(_dump(pdb, "--symbols")):
            self._read_module(text, lines.get(module, ""), inlinees.get(module, ""))
        self._starts = sorted(self._functions)

    def _read_module(self, symbols: str, lines: str, inlinees: str) -> None:
        tables = _line_tables(lines, self._sections)
        firsts = {int(index, 16): (file, int(line)) for index, line, file in
                  re.findall(r"(0x\w+) \| +(\d+) \| (.*) \(", inlinees)}
        stack: list[Site] = []
        for record in re.split(r"^ *\d+ \| ", symbols, flags=re.MULTILINE):
            if found := re.match(r"S_[GL]PROC32 .*?`(.*)`\n.*addr = (\d+):(\d+), code size = (\d+)",
                                 record):
                start = self._sections[int(found[2]) - 1] + int(found[3])
                table = tables.get(start) or next(  # In assembly, one table may span several.
                    (rows for first, rows in tables.items() if first < start < rows[-1][0].stop),
                    [])
                stack = [Site(found[1], table or [])]
                self._functions[start].append((range(start, start + int(found[4])), stack[0]))
            elif found := re.match(r"S_INLINESITE .*\n +inlinee = (\w+)", record):
                index = int(found[1], 16)
                site = Site(self._names[index],
                            _stretches(record, start, firsts.get(index, (None, 0))))
                stack[-1].calls.append(site)
                stack.append(site)
            elif record.startswith("S_INLINESITE_END"):
                stack.pop()

    def functions(self) -> list[range]:
        return [self._functions[start][0][0] for start in self._starts]

    def chains(self, address: int) -> list[Chain]:
        """One for each function that the linker folded into the code at the address."""
        start = self._starts[bisect_right(self._starts, address) - 1]
        return [_chain(site, address) for code, site in self._functions[start] if address in code]


def _chain(site: Site, address: int) -> Chain:
    inner = [call for call in site.calls if call.place_at(address)]
    frame = Frame(site.name, *(site.place_at(address) or (None, 0)))
    return [*(_chain(inner[-1], address) if inner else []), frame]
