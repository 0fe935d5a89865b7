"""Checks that #includes under src/ run one way, and that only platform folders know the system."""

import re
import sys
from pathlib import Path
from typing import Iterator

SOURCES = Path(__file__).resolve().parents[1] / "src"

# A layer may also use whatever the layers that it names may use.
USES: dict[str, list[str]] = {
    "base": [],
    "os": ["base"],
    "arch": ["base"],
    "binary": ["base"],
    "symbols": ["binary", "os"],
    "live": [],
    "runtime": ["live"],
    "adapters": ["live"],
    "profile": ["os"],
    "control": ["os"],
    "record": ["live", "arch", "symbols", "profile", "control"],
    "analysis": ["profile", "symbols"],
    "export": ["analysis"],
    "server": ["analysis", "export", "control"],
    "cli": ["record", "server"],
}
PLATFORM_FOLDERS = {"linux", "windows"}
PLATFORM_HEADER = re.compile(
    r"(sys|linux|asm|netinet|arpa)/.*|(unistd|fcntl|pthread|dirent|dlfcn|poll|sched|spawn|termios"
    r"|link|windows)\.h")
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])(.*?)[>"]')


def reachable(layer: str) -> set[str]:
    return {layer}.union(*map(reachable, USES[layer]))


def faults_in(file: Path, root: Path) -> Iterator[str]:
    folders = file.relative_to(root).parts[:-1]
    layer = folders[0]
    if layer not in USES:
        yield f"{file}: {layer} is not a layer; add it to {Path(__file__).name}"
        return
    for number, line in enumerate(file.read_text().splitlines(), 1):
        include = INCLUDE.match(line)
        if not include:
            continue
        header = include[2]
        used = header.split("/")[0]
        if used == ".." or (used in USES and used not in reachable(layer)):
            yield f"{file}:{number}: {layer} may not include {header}"
        elif PLATFORM_HEADER.fullmatch(header) and not PLATFORM_FOLDERS & set(folders):
            yield f"{file}:{number}: {header} belongs in a linux/ or windows/ folder"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else SOURCES
    faults = [fault for file in sorted(root.glob("*/**/*.[chS]"))
              for fault in faults_in(file, root)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
