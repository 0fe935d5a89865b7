"""Names and lines for 10,000 addresses in large programs, beside LLVM's tools."""

import os
import shutil
from collections import Counter
from pathlib import Path
from typing import Optional, Sequence

from harness import symbol_inputs
from harness.figures import figure, main
from harness.timing import REPEATS, Timing, best_of, time_once
from support import symbolizers
from support.pdb_dump import PdbDump
from support.process import run
from support.weft import WEFT

ADDRESSES = 10_000
QUICK_REPEATS = 5 * REPEATS  # For what takes milliseconds.


def uncached(command: Sequence[object], input: str, repeats: int) -> Timing:
    def once() -> Timing:
        shutil.rmtree(os.environ["WEFT_CACHE_DIR"], ignore_errors=True)
        return time_once(command, input=input)

    return min((once() for _ in range(repeats)), key=lambda timing: timing.wall_s)


def peak_mb(command: Sequence[object], input: str) -> float:
    """Through GNU time, since a child of this process would start with this one's peak."""
    shutil.rmtree(os.environ["WEFT_CACHE_DIR"], ignore_errors=True)
    return int(run(["time", "-f", "%M", *command], input=input).stderr.split()[-1]) / 1e3


def compare(label: str, ours: Timing, peer: str, theirs: Timing, at_least: float) -> None:
    figure(f"{label}: weft", ours.wall_s * 1e3, "ms")
    figure(f"{label}: weft, CPU", ours.cpu_s * 1e3, "ms")
    figure(f"{label}: {peer}", theirs.wall_s * 1e3, "ms")
    figure(f"{label}: faster by", theirs.wall_s / ours.wall_s, "x", at_least=at_least)


def time_uncached(binary: Path, addresses: Sequence[int], names_target: float,
                  lines_target: float) -> None:
    input = symbolizers.as_input(addresses)
    ours: list[object] = [WEFT, "symbolize", binary]
    theirs = ["llvm-symbolizer", f"--obj={binary}"]
    compare("names, no cache", uncached(ours, input, QUICK_REPEATS), "llvm-symbolizer",
            best_of([*theirs, "--no-inlines"], input=input), names_target)
    compare("lines, no cache", uncached([*ours, "--lines"], input, REPEATS), "llvm-symbolizer",
            best_of(theirs, input=input), lines_target)
    our_mb, their_mb = peak_mb([*ours, "--lines"], input), peak_mb(theirs, input)
    figure("lines, no cache: weft's memory", our_mb, "MB")
    figure("lines, no cache: share of llvm-symbolizer's", our_mb / their_mb, at_most=0.5)


def time_cached(binary: Path, functions: Sequence[range]) -> tuple[Timing, str]:
    """The cache is filled by other addresses than those that are timed."""
    command = [WEFT, "symbolize", "--lines", binary]
    uncached(command, symbolizers.as_input(symbolizers.random_addresses(functions, ADDRESSES)), 1)
    input = symbolizers.as_input(symbolizers.random_addresses(functions, ADDRESSES, seed=2))
    filled = {file: file.stat().st_ino for file in Path(os.environ["WEFT_CACHE_DIR"]).iterdir()}
    timing = best_of(command, input=input, repeats=QUICK_REPEATS)
    assert all(file.stat().st_ino == inode for file, inode in filled.items()), "the cache grew"
    return timing, input


def gsym_of(binary: Path) -> tuple[str, Path]:
    """Kept in a folder of its own, since a newer llvm-symbolizer would use one beside the file."""
    tool = str(Path(shutil.which("llvm-symbolizer") or "").resolve().with_name("llvm-gsymutil"))
    gsym = binary.parent / "gsym" / f"{binary.name}.converted"
    if not gsym.exists():
        gsym.parent.mkdir(exist_ok=True)
        run([tool, "--quiet", f"--convert={binary}", f"--out-file={gsym}"], timeout=3600)
    return tool, gsym


def report_agreement(reasons: Counter[Optional[str]]) -> None:
    figure("same as llvm-symbolizer", 100 * reasons.pop(None, 0) / ADDRESSES, "%")
    unexplained = sum(count for reason, count in reasons.items() if "unexplained" in str(reason))
    for reason, count in reasons.most_common():
        figure(str(reason), 100 * count / ADDRESSES, "%")
    figure("addresses that differ for no known reason", unexplained, at_most=0)


def elf_case(binary: Path) -> None:
    functions = symbolizers.elf_functions(binary)
    addresses = symbolizers.random_addresses(functions, ADDRESSES)
    time_uncached(binary, addresses, 100, 4)
    ours, input = time_cached(binary, functions)
    tool, gsym = gsym_of(binary)
    lookup = [tool, gsym, *(f"--address={address}" for address in input.split())]
    compare("lines, cached", ours, "llvm-gsymutil", best_of(lookup, repeats=QUICK_REPEATS), 2)
    report_agreement(Counter(map(symbolizers.difference,
                                 symbolizers.ask_weft(binary, addresses, "--lines"),
                                 symbolizers.ask_llvm(binary, addresses))))


def python_pdb(_: Path) -> None:
    dll = symbol_inputs.python_dll()
    dump, base = PdbDump(dll.with_suffix(".pdb")), symbolizers.image_base(dll)
    functions = [range(base + code.start, base + code.stop) for code in dump.functions()]
    addresses = symbolizers.random_addresses(functions, ADDRESSES)
    time_uncached(dll, addresses, 40, 15)
    figure("lines, cached: weft (gsymutil reads no PDB)",
           time_cached(dll, functions)[0].wall_s * 1e3, "ms")
    report_agreement(Counter(map(symbolizers.pdb_difference,
                                 symbolizers.ask_weft(dll, addresses, "--lines"),
                                 symbolizers.ask_llvm(dll, addresses),
                                 (dump.chains(address - base) for address in addresses))))


def huge_pdb(_: Path) -> None:
    dll = symbol_inputs.huge_dll()
    code = symbolizers.pe_code(dll)
    input = symbolizers.as_input(symbolizers.random_addresses([code], ADDRESSES))
    command = [WEFT, "symbolize", dll]
    figure("size of the PDB", dll.with_suffix(".pdb").stat().st_size / 1e6, "MB")
    figure("functions", symbol_inputs.HUGE_MODULES * symbol_inputs.HUGE_FUNCTIONS)
    names = uncached(command, input, REPEATS)
    figure("addresses named (the rest is padding)", names.stdout.count("::DidUpdateProperty"))
    figure("names, no cache", names.wall_s * 1e3, "ms", at_most=2000)
    figure("names, cached", best_of(command, input=input, repeats=QUICK_REPEATS).wall_s * 1e3, "ms",
           at_most=20)
    figure("lines, no cache", uncached([*command, "--lines"], input, 1).wall_s * 1e3, "ms")
    figure("lines, cached", best_of([*command, "--lines"], input=input).wall_s * 1e3, "ms")


if __name__ == "__main__":
    for variable in ("DEBUGINFOD_URLS", "_NT_SYMBOL_PATH"):
        os.environ.pop(variable, None)
    main({"vmlinux": lambda _: elf_case(symbol_inputs.vmlinux()),
          "libjvm": lambda _: elf_case(symbol_inputs.libjvm()),
          "python-pdb": python_pdb, "huge-pdb": huge_pdb})
