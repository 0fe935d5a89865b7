"""Counts, names and stacks of managed methods."""

import shutil
from pathlib import Path

import pytest

from support.dotnet import ANNOTATIONS, compiler, dotnet
from support.process import run
from support.toolchains import build
from support.weft import Weft

PROGRAMS = Path(__file__).parent / "programs"


def calls_in(report, module):
    return {row["name"].removeprefix("Shop."): row["calls"]
            for row in report.rows if row["module"] == module}


def tree_of(recording, *selection):
    """Calls by path, with the last part of each method's name."""
    return {tuple(name.rpartition(".")[2] for name in path): row["calls"]
            for path, row in recording.report("top-down", *selection).paths()}


def test_every_kind_of_method(weft, program, target):
    recording = weft.record(*program("shapes"))
    assert recording.result.stdout == run([*weft.launcher, *program("shapes")]).stdout
    report = recording.report()
    calls = calls_in(report, "shapes.dll")
    assert calls.items() >= {
        "Program.Main()": 1, "Program.Add(int)": 5_000_000, "Program.Add(double)": 1,
        "Program.Fibonacci(int)": 21891, "Program.TailCalled(long)": 1, "Program.Seen()": 1,
        "Shelf<T>.Label.Print(T)": 2, "Shelf<T>.Convert<U>(T, Func<T, U>)": 1,
        "Program.Counts() [iterator]": 4, "Program.Later() [async]": 2,
        "Program.Main.{lambda#1}(int)": 1}.items()
    assert "Program.Hidden()" not in calls
    assert any("--no-inline" in note for note in report.notes)
    assert not any(row["module"].startswith("System.") for row in report.rows)
    left_out = recording.report("coverage").row("shapes.dll", "module")["left_out"]
    reasons = {entry["name"]: entry["reason"] for entry in left_out}
    if target == "linux":  # Under Wine the JIT does not optimize, with weft or without.
        assert "Program.Small(int)" not in calls
        assert "inlined" in reasons["Shop.Program.Small(int)"]
    assert "NoProfile" in reasons["Shop.Program.Hidden()"]

    tree = tree_of(recording)
    assert tree["Main", "Catches", "Passes", "Throws"] == 10
    assert tree["Main", "Catches", "Passes", "Cleaned"] == 10
    assert tree["Main", "Catches", "Landed"] == 20
    assert tree["Main", "Seen"] == tree["Main", "TailCalls", "TailCalled"] == 1


def test_choosing_methods(weft, program):
    flags = ["--no-inline", "--skip", "*Fibonacci*", "--module", "System.Linq.dll"]
    report = weft.record(*program("shapes"), flags=flags).report()
    calls = calls_in(report, "shapes.dll")
    assert calls["Program.Small(int)"] == 5_000_000 and "Program.Fibonacci(int)" not in calls
    assert calls_in(report, "System.Linq.dll")["System.Linq.Enumerable.Sum(IEnumerable<int>)"] == 1


def test_snapshots_leave_out_the_boot_and_keep_the_open_frames(weft, program):
    recording = weft.record(*program("stretches"), flags=["--paused"])
    assert recording.result.stdout.split() == ["1012"]
    for snapshot, steps in ((1, 3), (2, 4)):
        tree = tree_of(recording, "--snapshot", snapshot)
        assert tree["Main", "Serve", "Steps", "Step"] == steps
        assert tree["Main", "Serve"] == 0 and ("Main", "Boot") not in tree
    assert recording.report("tasks").row("steps")["count"] == 2


def test_during_a_method(weft, program):
    calls = calls_in(weft.record(*program("shapes"), flags=["--during", "*.Catches*"]).report(),
                     "shapes.dll")
    assert calls["Program.Landed()"] == 20 and not calls.get("Program.Add(int)")


def test_managed_and_native_frames_share_a_stack(weft, program, target):
    library = build(PROGRAMS / "each.c", shared=True, target=target)
    recording = weft.record(*program("mixed"), library)
    assert recording.result.stdout.split() == ["79"]
    tree = tree_of(recording)
    assert tree["Main", "for_each", "visit_one", "Visit", "Square"] == 5
    assert tree["Main", "Square"] == 1


@pytest.mark.slow
def test_an_applications_own_executable(tmp_path):
    shutil.copy(PROGRAMS / "stretches.cs", tmp_path)
    shutil.copy(ANNOTATIONS, tmp_path)
    (tmp_path / "app.csproj").write_text("""<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
        <OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework>
        <TreatWarningsAsErrors>true</TreatWarningsAsErrors></PropertyGroup></Project>""")
    (tmp_path / "nuget.config").write_text(
        "<configuration><packageSources><clear/></packageSources></configuration>")
    env = {"DOTNET_ROOT": dotnet().parent, "DOTNET_CLI_HOME": tmp_path, "DOTNET_NOLOGO": 1,
           "DOTNET_CLI_TELEMETRY_OPTOUT": 1, "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": 1,
           "DOTNET_GENERATE_ASPNET_CERTIFICATE": 0, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": 1}
    run([dotnet(), "build", "-c", "Release", "-o", "out", "--disable-build-servers"],
        cwd=tmp_path, env=env)
    recording = Weft(tmp_path).record(tmp_path / "out" / "app", flags=["--paused"], env=env)
    assert calls_in(recording.report(), "app.dll")["Program.Step()"] == 7


@pytest.mark.slow
def test_the_csharp_compiler(tmp_path):
    command = [*compiler(), PROGRAMS / "shapes.cs", ANNOTATIONS, "-out:shapes.dll"]
    run(command, cwd=tmp_path)
    expected = (tmp_path / "shapes.dll").read_bytes()
    (tmp_path / "shapes.dll").unlink()
    recording = Weft(tmp_path).record(*command)
    assert (tmp_path / "shapes.dll").read_bytes() == expected
    report = recording.report()
    assert len(calls_in(report, "Microsoft.CodeAnalysis.CSharp.dll")) > 3000
    assert report.calls("Microsoft.CodeAnalysis.Text.EncodedStringText.Decode") == 2


def test_a_runtime_that_refuses_profilers_is_explained(weft, program):
    recording = weft.record(*program("stretches"), env={"DOTNET_EnableDiagnostics": 0})
    assert recording.result.stdout.split() == ["1012"]
    assert any("no managed frames" in note for note in recording.report().notes)
