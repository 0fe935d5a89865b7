"""The .NET SDK, and C# programs built with it."""

import json
from pathlib import Path

from support import ROOT
from support.packages import conda_package
from support.toolchains import CACHE, build_once, digest

ANNOTATIONS = ROOT / "include" / "Weft.cs"
RELEASE = "10.0"
# With this the runtime needs no ICU.
SETTINGS = {"System.Globalization.Invariant": True}


def dotnet() -> Path:
    root = conda_package(f"dotnet-sdk={RELEASE}", "linux-64", f"dotnet-runtime={RELEASE}")
    return root / "lib" / "dotnet" / "dotnet"


def windows_dotnet() -> Path:
    return next(conda_package(f"dotnet-runtime={RELEASE}", "win-64").rglob("dotnet.exe"))


def compiler() -> list[object]:
    """A command to which `-out:FILE` and the sources can be added."""
    sdk = dotnet().parent
    references = sorted(sdk.glob("packs/Microsoft.NETCore.App.Ref/*/ref/*/System*.dll"))
    return [dotnet(), next(sdk.glob("sdk/*/Roslyn/bincore/csc.dll")), "-nologo", "-optimize",
            "-deterministic", "-unsafe", *(f"-r:{file}" for file in references)]


def build_assembly(source: Path) -> Path:
    sources = [source, ANNOTATIONS]
    folder = CACHE / f"{source.stem}-{digest([RELEASE], sources)}"
    assembly = build_once(folder / f"{source.stem}.dll", [*compiler(), *sources], "-out:{}")
    framework = {"name": "Microsoft.NETCore.App", "version": f"{RELEASE}.0"}
    settings = assembly.with_suffix(".runtimeconfig.json")
    if not settings.exists():
        settings.write_text(json.dumps(
            {"runtimeOptions": {"framework": framework, "configProperties": SETTINGS}}))
    return assembly
