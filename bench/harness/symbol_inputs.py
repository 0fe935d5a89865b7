"""Large files with symbols, fetched from packages or generated, and kept between runs."""

import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Callable

import harness  # noqa: F401
from support.process import run
from support.toolchains import CACHE

FOLDER = Path(os.environ.get("WEFT_BENCH_INPUTS", CACHE / "symbol-inputs"))
SLOW = 3600


def _kept(name: str, make: Callable[[Path], list[Path]]) -> Path:
    """`make` works in a folder of its own, and returns the files to keep; the last is `name`."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not (FOLDER / name).exists():
        print(f"  (preparing {name} in {FOLDER})", flush=True)
        with tempfile.TemporaryDirectory(dir=FOLDER) as work:
            *others, last = make(Path(work))
            for file in others:
                shutil.move(file, FOLDER / file.name)
            shutil.move(last, FOLDER / name)
    return FOLDER / name


def _largest_in_package(work: Path, package: str, pattern: str) -> list[Path]:
    run(["apt-get", "download", package], cwd=work, timeout=SLOW)
    run(["sh", "-c", 'dpkg-deb --fsys-tarfile *.deb | tar x --wildcards "$0"', pattern], cwd=work,
        timeout=SLOW)
    files = [file for file in (work / "usr").rglob("*") if file.is_file()]
    return [max(files, key=lambda file: file.stat().st_size)]


def vmlinux() -> Path:
    def make(work: Path) -> list[Path]:
        listing = run(["apt-cache", "search", "--names-only", "linux-image-.*-cloud-amd64-dbg"])
        packages = re.findall(r"^linux-image-\d+\.\d+\.\d+\S+", listing.stdout, re.MULTILINE)
        assert packages, "apt knows no linux-image-*-cloud-amd64-dbg; it is in Debian"
        return _largest_in_package(work, min(packages), "./usr/lib/debug/boot/vmlinux-*")

    return _kept("vmlinux", make)


def libjvm() -> Path:
    return _kept("libjvm.debug",
                 lambda work: _largest_in_package(work, "openjdk-17-dbg", "*.debug"))


def python_dll() -> Path:
    """With python312.pdb beside it."""
    def make(work: Path) -> list[Path]:
        assert shutil.which("micromamba"), "python312.pdb is on conda-forge: install micromamba"
        run(["micromamba", "create", "--yes", "--root-prefix", work, "--prefix", work / "prefix",
             "--platform", "win-64", "--channel", "conda-forge", "--no-deps", "python=3.12"],
            env={"CONDA_PKGS_DIRS": work / "pkgs"}, timeout=SLOW)
        # Installing rewrites paths inside the PDB, so take the package's own copy.
        pdb = next((work / "pkgs").rglob("python312.pdb"))
        return [pdb, pdb.with_suffix(".dll")]

    return _kept("python312.dll", make)


HUGE_MODULES, HUGE_FUNCTIONS, HUGE_INLINEES = 1060, 400, 240
TAG = "part0000"


def _huge_source() -> str:
    lines = [f"namespace content {{ namespace {TAG} {{", "volatile int sink;", "struct Frame;"]
    for i in range(HUGE_INLINEES):
        inner = f"Step{i - 1}(a + {i}, b)" if i % 4 else "a"
        lines += [f"static __forceinline int Step{i}(int a, int b) {{", f"int c = {inner} ^ b;",
                  "sink = c;", "return c + sink;", "}"]
    lines += ["struct RenderWidgetHost {"]
    lines += [f"int DidUpdateProperty{i}(Frame *, int);" for i in range(HUGE_FUNCTIONS)] + ["};"]
    for i in range(HUGE_FUNCTIONS):
        lines += [f"int RenderWidgetHost::DidUpdateProperty{i}(Frame *, int a) {{"]
        lines += [f"a = Step{(i + 7 * j) * 4 % HUGE_INLINEES + 3}(a, {i + j});" for j in range(5)]
        lines += ["return a;", "}"]
    return "\n".join([*lines, "}}"])


def huge_dll() -> Path:
    """With a PDB of about 1 GB. One object is compiled, and copied under other namespaces."""
    def make(work: Path) -> list[Path]:
        (work / f"{TAG}.cpp").write_text(_huge_source())
        run(["clang++", "--target=x86_64-pc-windows-msvc", "-O1", "-g", "-gcodeview", "-c",
             f"{TAG}.cpp", "-o", "model.obj"], cwd=work, timeout=SLOW)
        model = (work / "model.obj").read_bytes()
        objects = [f"part{number:04}" for number in range(HUGE_MODULES)]
        for name in objects:
            (work / f"{name}.obj").write_bytes(model.replace(TAG.encode(), name.encode()))
        run(["lld-link", "/dll", "/noentry", "/debug", "/opt:noref", "/pdbaltpath:huge.pdb",
             "/out:huge.dll", *(f"{name}.obj" for name in objects)], cwd=work, timeout=SLOW)
        return [work / "huge.pdb", work / "huge.dll"]

    return _kept("huge.dll", make)
