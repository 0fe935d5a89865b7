import json
import shutil

import pytest

from support.process import run
from support.toolchains import build, build_text
from support.weft import Report

from sharing_cases import MARKET, by_name, by_path, total


def diff(weft, old, new, *options, status=0):
    paths = [getattr(side, "path", side) for side in (old, new)]
    return json.loads(weft.run("diff", *paths, "--json", *options, status=status).stdout)


def rows(*arguments, **options):
    answer = diff(*arguments, **options)
    return Report(answer["rows"], answer["notes"])


def failed(answer):
    return {row["name"] for row in answer["regressions"]}


def changes(report):
    return {row["name"]: row["change"] for row in report.rows if row["change"]}


@pytest.mark.parametrize("metric, field", [("calls", "calls"), ("self", "self_ns"),
                                           ("total", "total_ns"), ("wait", "total_wait_ns")])
def test_functions_equal_the_two_reports(weft, recording, busier, metric, field):
    report = rows(weft, recording, busier, "--metric", metric)
    for side, source in (("old", recording), ("new", busier)):
        assert total((row["name"], row[f"{side}_{field}"]) for row in report.rows) == by_name(
            source, field)
    assert all(row["change"] == row[f"new_{field}"] - row[f"old_{field}"] for row in report.rows)
    sizes = [abs(row["change"]) for row in report.rows]
    assert sizes == sorted(sizes, reverse=True)


def test_paths_equal_the_two_reports(weft, busier, rebuilt):
    paths = {None: ()}
    found = rows(weft, busier, rebuilt, "--view", "top-down").rows
    for row in found:
        paths[row["id"]] = (*paths[row["parent"]], row["name"])
    assert len(set(paths.values())) == len(paths)
    for side, source in (("old", busier), ("new", rebuilt)):
        assert total((paths[row["id"]], row[f"{side}_total_ns"]) for row in found) == by_path(
            source, "total_ns")


def test_a_rebuild_changes_only_what_changed(weft, recording, rebuilt):
    report = rows(weft, recording, rebuilt, "--metric", "calls")
    assert changes(report) == {"audit": 1, "retired": -1}
    assert [report.row(name)["status"] for name in ("audit", "retired", "price")] == [
        "added", "removed", "same"]


def test_renamed_programs_clones_and_new_parameters_still_match(weft):
    source = """
        volatile int sink;
        __attribute__((noipa)) void resized(SIZE) { sink = 1; }
        __attribute__((noipa)) void overloaded(int) { sink = 2; }
        __attribute__((noipa)) void overloaded(char) { sink = 3; }
        __attribute__((noipa)) void cloned() __asm__(CLONE);
        void cloned() { sink = 4; }
        int main() { resized(0); overloaded(0); overloaded('a'); overloaded('b'); cloned(); }"""
    old = weft.record(build_text("one.cpp", source, "-DSIZE=int", '-DCLONE="copy.isra.0"'))
    new = weft.record(build_text("two.cpp", source, "-DSIZE=long", '-DCLONE="copy.constprop.3"'))
    report = rows(weft, old, new, "--fail-over", 0)
    assert {row["status"] for row in report.rows} == {"same"}
    assert {row["old_name"]: row["name"] for row in report.rows if row["old_name"]} == {
        "resized(int)": "resized(long)", "copy.isra.0": "copy.constprop.3"}
    assert [report.row(f"overloaded({kind})")["new_calls"] for kind in ("int", "char")] == [1, 2]


def test_addresses_match_only_within_a_build(weft, market):
    def stripped(program, name):
        copy = shutil.copy(program, weft.folder / name)
        run(["strip", copy])
        return weft.record(copy)

    first, again = stripped(market, "first"), stripped(market, "again")
    assert changes(rows(weft, first, again, "--fail-over", 0)) == {}
    other = stripped(build(MARKET, "-DREBUILT", "-falign-functions=256"), "first")
    report = rows(weft, first, other, "--fail-over", 0)
    assert {row["status"] for row in report.rows if "+0x" in row["name"]} == {"added", "removed"}
    assert any("no symbol cannot be matched" in note for note in report.notes)


def test_locks_match_by_name_or_else_by_waiter(weft, recording, rebuilt):
    report = rows(weft, recording, rebuilt, "--view", "locks")
    for name in ("ledger_lock", "mutex in clerk"):
        assert (report.row(name)["old_waits"], report.row(name)["new_waits"]) == (1, 1)
    assert (report.row("ledger_lock")["new_wait_ns"] ==
            rebuilt.report("locks").row("ledger_lock")["wait_ns"])


@pytest.mark.parametrize("view, name, field", [
    ("tasks", "settle", "count"), ("frames", "day", "count"),
    ("threads", "clerk", "calls"), ("modules", "market", "calls")])
def test_other_views_sum_the_reports_rows(weft, recording, busier, view, name, field):
    key = "module" if view == "modules" else "name"
    row = rows(weft, recording, busier, "--view", view).row(name, key)
    for side, source in (("old", recording), ("new", busier)):
        assert row[f"{side}_{field}"] == sum(
            each[field] for each in source.report(view).named(name, key)) > 0


def test_snapshots_and_selections(weft, recording, busier):
    price = rows(weft, f"{recording.path}:1", f"{recording.path}:2").row("price")
    assert (price["old_calls"], price["new_calls"]) == (1004, 3000)
    price = rows(weft, recording, busier, "--snapshot", 1, "--function", "trade").row("price")
    assert (price["old_calls"], price["new_calls"]) == (1000, 1100)
    shutil.copy(busier.path, weft.folder / "named:2")
    assert rows(weft, recording, "named:2").row("price")["new_calls"] == 4404


def test_the_gate_fails_only_past_its_limit(weft, recording, busier):
    exactly_a_tenth = (recording, busier, "--snapshot", 2)
    assert failed(diff(weft, *exactly_a_tenth, "--fail-over", "10%")) == set()
    answer = diff(weft, *exactly_a_tenth, "--fail-over", 9.999, status=1)
    assert failed(answer) == {"price"} and answer["metric"] == "calls"
    assert failed(diff(weft, *exactly_a_tenth, "--fail-over", 5, status=1)) == {"(all)", "price"}
    assert failed(diff(weft, busier, recording, "--fail-over", 0)) == set()


def test_small_functions_fail_only_above_the_minimum_share(weft, recording, rebuilt):
    diff(weft, recording, rebuilt, "--fail-over", 5)
    answer = diff(weft, recording, rebuilt, "--fail-over", 5, "--min-share", 0.01, status=1)
    assert failed(answer) == {"audit"}


def test_recordings_that_cannot_be_compared(weft, market, recording):
    cut = weft.folder / "cut.weft"
    cut.write_bytes(recording.path.read_bytes()[:-1])
    for other, options, reason in [
            (cut, (), "cut short"),
            (weft.record(market, 1000, "die", status=137), (), "signal 9"),
            (weft.record(market, flags=["--skip", "rare"]), (), "--skip rare"),
            (weft.record(market, flags=["--every-call"]), ("--metric", "self"), "--every-call"),
            (recording, ("--thread", "nobody"), "is selected")]:
        for pair in ((recording, other), (other, recording)):
            answer = diff(weft, *pair, *options, "--fail-over", 1000, status=2)
            assert not answer["comparable"] and any(reason in note for note in answer["notes"])
        diff(weft, recording, other, *options)


@pytest.mark.parametrize("words, message", [
    (("a.weft",), "two recordings"),
    (("a.weft", "missing.weft"), "missing.weft"),
    (("a.weft", "a.weft:3"), "no snapshot 3"),
    (("a.weft", "a.weft:0"), "from 1"),
    (("a.weft", "a.weft", "--fail-over", "-5"), "percentage"),
    (("a.weft", "a.weft", "--fail-over", "nan"), "percentage"),
    (("a.weft", "a.weft", "--metric", "speed"), "no metric"),
    (("a.weft", "a.weft", "--view", "coverage"), "flat, top-down"),
])
def test_errors_exit_with_2(weft, recording, words, message):
    shutil.copy(recording.path, weft.folder / "a.weft")
    assert message in weft.run("diff", *words, status=2).stderr


def test_text_gives_the_change_and_the_verdict(weft, recording, busier):
    text = weft.run("diff", recording.path, busier.path, "--fail-over", 5, status=1).stdout
    assert "Failed" in text
    assert any(line.split()[:4] == ["4,004", "4,404", "+400", "+10.0%"] and "price" in line
               for line in text.splitlines())
    tree = weft.run("diff", recording.path, busier.path, "--metric", "calls", "-v", "top-down")
    assert tree.stdout.index(" main") < tree.stdout.index(" trade") < tree.stdout.index(" price")
    assert "countdown" not in tree.stdout


def test_names_stay_text_on_a_terminal(weft, recording, odd_recording):
    text = weft.run("diff", recording.path, odd_recording.path, "--all").stdout
    assert "\x1b" not in text and "\\x1b[31mred" in text and "two\\x0alines" in text
