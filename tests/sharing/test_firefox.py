"""The firefox export, as the Firefox Profiler's own command-line reader loads it."""

import contextlib
import json
import tempfile

import pytest

from support import ROOT
from support.process import Process, run
from support.synthetic import synthesize

from sharing_cases import ODD_NAMES, by_name, export, total

READER = ROOT / "web/node_modules/@firefox-devtools/profiler-cli/dist/profiler-cli.js"


@contextlib.contextmanager
def profiler(file):
    """Gives a function that asks the reader a question. The folder's path must suit a socket."""
    with tempfile.TemporaryDirectory(prefix="weft-") as folder:
        def ask(*words):
            return run(["node", READER, *words], env={"PROFILER_CLI_SESSION_DIR": folder}).stdout

        with Process(["node", READER, "load", file],
                     env={"PROFILER_CLI_SESSION_DIR": folder}) as loading:
            loaded = loading.finish()
            assert loaded.status == 0, loaded
            try:
                yield lambda *words: json.loads(ask(*words, "--json"))
            finally:
                ask("stop")


def self_times(profile):
    """By thread id and function name."""
    shared = profile["shared"]

    def name(stack):
        function = shared["frameTable"]["func"][shared["stackTable"]["frame"][stack]]
        return shared["stringArray"][shared["funcTable"]["name"][function]]

    return total(((thread["tid"], name(stack)), round(weight * 1e6))
                 for thread in profile["threads"]
                 for stack, weight in zip(thread["samples"]["stack"], thread["samples"]["weight"])
                 if stack is not None)


def test_the_profiler_agrees_with_the_report(weft, recording):
    threads = recording.report("threads").rows
    weft.run("export", recording.path, "--lines", "-o", "profile.json.gz")
    with profiler(weft.folder / "profile.json.gz") as ask:
        def functions(handles):
            return ask("thread", "functions", "--thread", handles, "--include-idle",
                       "--limit", 0)["functions"]

        process, = ask("profile", "info", "--all")["processes"]
        everyone = ",".join(thread["threadHandle"] for thread in process["threads"])
        apart = [row for handle in everyone.split(",") for row in functions(handle)]
        together = functions(everyone)
        markers = ask("thread", "markers", "--thread", everyone, "--list", "--limit", 0)
    for field, key in (("self_ns", "selfSamples"), ("total_ns", "totalSamples")):
        assert total((row["name"], round(row[key] * 1e6)) for row in apart) == by_name(
            recording, field)
    self_ns = by_name(recording, "self_ns")
    for row in together:  # Here the profiler ignores the weights.
        assert row["selfPercentage"] == pytest.approx(
            100 * self_ns.get(row["name"], 0) / sum(self_ns.values()), abs=4)
    shown = {(marker["name"], marker["label"]) for marker in markers["flatMarkers"]}
    assert shown >= {("Wait", "ledger_lock"), ("Task", "settle"), ("Frame", "day"),
                     ("Fiber", "courier")}
    assert ({(int(thread["tid"]), thread["name"]) for thread in process["threads"]} ==
            {(thread["tid"], thread["name"]) for thread in threads})


def test_samples_stay_in_their_snapshot(weft, recording):
    snapshot = recording.report("snapshots").rows[1]
    profile = json.loads(export(weft, recording, "firefox", "--snapshot", 2).read_text())
    for thread in profile["threads"]:
        deltas = thread["samples"]["timeDeltas"]
        assert round(deltas[0] * 1e6) >= snapshot["start_ns"] and min(deltas) >= 0
        assert round(sum(deltas) * 1e6) <= snapshot["end_ns"]
    assert (total((name, ns) for (_, name), ns in self_times(profile).items()) ==
            by_name(recording, "self_ns", "--snapshot", 2))


def test_a_long_run_is_coarsened_and_loses_no_time(weft):
    long_run = synthesize(weft.folder / "long.weft", paths=300, threads=4, seconds=300, costs=200)
    result = weft.run("export", long_run.path, "-o", "long.json")
    profile = json.loads((weft.folder / "long.json").read_text())
    assert "slices were summed" in result.stderr
    assert (total((name, ns) for (tid, name), ns in self_times(profile).items() if tid == "1002") ==
            by_name(long_run, "self_ns", "--thread", 1002))


def test_merged_runs_get_distinct_thread_ids(weft, recording):
    weft.run("merge", "-o", "twice.weft", recording.path, recording.path)
    profile = json.loads(weft.run("export", "twice.weft", "--to", "firefox", "-o", "-").stdout)
    assert len({thread["tid"] for thread in profile["threads"]}) == len(profile["threads"]) == 6


@pytest.mark.parametrize("function", ODD_NAMES)
def test_names_stay_text(weft, odd_recording, function):
    profile = json.loads(export(weft, odd_recording, "firefox").read_text())
    assert ODD_NAMES[function].replace("\udcff", "\ufffd") in profile["shared"]["stringArray"]
