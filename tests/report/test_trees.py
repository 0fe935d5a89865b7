"""The function and tree views, against a naive model that works from whole stacks."""

import random
from collections import Counter

import pytest

from handmade import MS

OUTSIDE = "(outside instrumented functions)"
FIGURES = ("calls", "self_ns", "total_ns", "self_wait_ns", "total_wait_ns")


def random_stack(dice):
    markers = dice.choice([[], [], ["@fiber"], ["@task=a"], ["@task=a", "@task=b"],
                           ["@fiber", "@task=b"]])
    frames = [dice.choice("fghij") for _ in range(dice.randrange(7))]
    if frames and dice.random() < 0.2:
        frames.append("^" + dice.choice(frames))
    return markers + frames


def random_recording(file, seed):
    """Gives the recording and its costs, as (slice, thread, stack, calls, run, wait)."""
    dice, costs = random.Random(seed), []
    file.thread(1, 101, "worker")
    for index in range(150):
        activities = [file.on(1), file.on(2)]
        for activity in activities:
            for stack in sorted({tuple(random_stack(dice)) for _ in range(3)}):
                is_frame = bool(stack) and stack[-1][0] != "@"
                has_time = not (is_frame and stack[-1][0] == "^")
                figures = (is_frame * dice.randrange(1, 9), has_time * dice.randrange(1, 9999),
                           has_time * dice.choice([0, 0, 777]))
                activity.cost(stack, *figures)
                costs.append((index, activity.thread, stack, *figures))
        file.slice(index * MS, (index + 1) * MS, *activities, snapshot=1 + index // 100)
        if index % 40 == 0:
            file.flush()
    return file.finish(), costs


def frames_of(stack):
    return [word for word in stack if word[0] != "@"]


def below(function):
    def cut(index, thread, stack):
        frames = frames_of(stack)
        return frames[frames.index(function):] if function in frames else None
    return cut


def only(condition):
    return lambda *cost: (frames_of(cost[2]) or [OUTSIDE]) if condition(*cost) else None


SELECTIONS = {
    "": only(lambda index, thread, stack: True),
    "--snapshot 2": only(lambda index, thread, stack: index >= 100),
    "--from 10ms --until 0.095": only(lambda index, thread, stack: 10 <= index < 95),
    "--thread work* --snapshot 1": only(lambda index, thread, stack: thread == 2 and index < 100),
    "--task a": only(lambda index, thread, stack: "@task=a" in stack),
    "--fiber g": only(lambda index, thread, stack: stack[:1] == ("@fiber",)
                      and frames_of(stack)[:1] == ["g"]),
    "--function h": below("h"),
}


def add(rows, key, calls=0, own=(0, 0), total=(0, 0)):
    rows.setdefault(key, Counter()).update(
        dict(zip(FIGURES, (calls, sum(own), sum(total), own[1], total[1]))))


def model(costs, select):
    flat, top_down, bottom_up, edges = {}, {}, {}, {}
    for index, thread, stack, calls, *time in costs:
        words = select(index, thread, stack)
        if not words:
            continue
        true = tuple(word.lstrip("^") for word in words)
        shown = true
        if words[-1][0] == "^" and true[-1] in true[:-1]:
            shown = true[:len(true) - 1 - true[-2::-1].index(true[-1])]
        add(flat, true[-1], calls, time)
        add(top_down, shown, calls, time)
        add(edges, ((OUTSIDE,) + true)[-2:], calls)
        for name in set(true):
            add(flat, name, total=time)
        for pair in set(zip((OUTSIDE,) + true, true)):
            add(edges, pair, total=time)
        for length in range(1, len(true) + 1):
            add(bottom_up, true[::-1][:length], calls, time)
        for length in range(1, max(len(shown), len(true) - 1) + 1):
            add(top_down, true[:length], total=time)
        for chain in {true[start:end][::-1] for end in range(len(true) + 1)
                      for start in range(end)}:
            add(bottom_up, chain, total=time)
    return flat, top_down, bottom_up, edges


def figures(row, names=FIGURES):
    return tuple(row[name] for name in names)


def nonzero(pairs, names=FIGURES):
    return {key: figures(row, names) for key, row in pairs if any(figures(row, names))}


@pytest.mark.parametrize("selection", SELECTIONS)
def test_views_agree_with_the_model(file, selection):
    recording, costs = random_recording(file, seed=selection)
    flat, top_down, bottom_up, edges = model(costs, SELECTIONS[selection])
    words = selection.split()
    rows = recording.report("flat", *words).rows
    assert nonzero((row["name"], row) for row in rows) == nonzero(flat.items())
    running = [row["self_ns"] - row["self_wait_ns"] for row in rows]
    assert running == sorted(running, reverse=True)
    for view, expected in (("top-down", top_down), ("bottom-up", bottom_up)):
        paths = recording.report(view, *words).paths()
        assert len(paths) == len(dict(paths))
        assert nonzero(paths) == nonzero(expected.items())
    threads = recording.report("threads", *words).rows
    assert sum(row["run_ns"] + row["wait_ns"] for row in threads) == sum(
        row["self_ns"] for row in rows)
    if "--function" in words:
        return
    names = ("calls", "total_ns", "total_wait_ns")
    related = recording.report("callers", "--function", "f", *words).rows
    assert nonzero((((row["relation"], row["name"]), row) for row in related), names) == nonzero(
        [(("caller", caller), row) for (caller, callee), row in edges.items() if callee == "f"]
        + [(("callee", callee), row) for (caller, callee), row in edges.items() if caller == "f"],
        names)


def test_folds_bounds_and_estimates_are_flagged(file):
    file.slice(0, MS, file.on().cost("main f", 1, 100).cost("main f ^f", 9)
               .cost("main g+", 3, 50, estimated=True))
    recording = file.finish()
    tree = recording.report("top-down")
    flags = {row["name"]: figures(row, ("folded", "lower_bound", "estimated")) for row in tree.rows}
    assert flags == {"main": (False, False, False), "f": (True, False, False),
                     "g": (False, True, True)}
    assert any("33.3%" in note and "estimated" in note for note in tree.notes)
    text = recording.text("top-down")
    assert "~50 ns" in text and "f  (folded)" in text and (">=3" in text or "≥3" in text)


def test_unplaced_calls_and_hidden_time_keep_functions_true(file):
    file.slice(0, MS, file.on().cost("main", 1, 100).cost("main f", 5, 300)
               .cost("@unplaced g", 0, 600).cost("@unplaced f g", 70)
               .hide("f", 600).hide("main", 5000))
    recording = file.finish()
    flat = recording.report()
    assert {row["name"]: figures(row)[:3] for row in flat.rows} == {
        "main": (1, 100, 1000), "f": (5, 300, 900), "g": (70, 600, 600)}
    assert flat.row("f")["total_estimated"] and not flat.row("g")["total_estimated"]
    assert any("budget" in note for note in flat.notes)
    assert recording.report("callers", "--function", "g").row("f")["calls"] == 70
    assert recording.report("flat", "--function", "f").row("f")["total_ns"] == 900
    assert [row["module"] for row in recording.report("modules").rows] == ["app"]


def test_extremes_are_merged_over_paths_and_slices(file):
    file.slice(0, MS, file.on().cost("a f", 2, 90, extremes=(40, 50)).cost("a", 1, 5))
    file.slice(MS, 2 * MS, file.on().cost("b f", 2, 90, extremes=(20, 70)).cost("a f", 1, 9))
    flat = file.finish().report()
    assert figures(flat.row("f"), ("min_ns", "max_ns")) == (20, 70)
    assert figures(flat.row("a"), ("min_ns", "max_ns")) == (None, None)


def test_the_minimum_is_unknown_when_short_calls_were_not_timed(file):
    file.slice(0, MS, file.on().cost("f", 1000, 9000, extremes=(40, 5000), estimated=True))
    assert figures(file.finish().report().row("f"), ("min_ns", "max_ns")) == (None, 5000)


def test_a_library_in_many_processes_is_one_row(file):
    activities = []
    for pid in (200, 201):
        thread = file.thread(file.process(pid, f"child{pid}"), pid, "child")
        file.function("inflate", file.module("libz.so", build_id=b"z", path=f"/{pid}/libz.so"), 64)
        path = file.record(4, 0, 0, file.function("inflate"))
        activities.append(file.on(thread).cost(path, pid, 10))
    file.slice(0, MS, *activities)
    recording = file.finish()
    for view in ("flat", "top-down", "modules"):
        assert [row["calls"] for row in recording.report(view).rows] == [401]
    assert len(recording.report("coverage", "--module", "libz*").rows) == 1
    assert recording.report("flat", "--process", "201").calls("inflate") == 201
    assert recording.report("flat", "--process", "child200").calls("inflate") == 200


def test_modules_count_reentry_once_and_select_their_functions(file):
    library = file.module("libsort.so")
    file.function("sort", library)
    file.function("swap", library)
    file.slice(0, MS, file.on().cost("main", 1, 1).cost("main sort", 1, 20)
               .cost("main sort compare", 7, 300).cost("main sort compare swap", 2, 4000)
               .cost("", 0, 9))
    recording = file.finish()
    assert {row["module"]: figures(row)[:3] for row in recording.report("modules").rows} == {
        "app": (8, 301, 4321), "libsort.so": (3, 4020, 4320), OUTSIDE: (0, 9, 9)}
    flat = recording.report("flat", "--module", "libsort*")
    assert {row["name"]: row["total_ns"] for row in flat.rows} == {"sort": 4320, "swap": 4000}
    assert recording.report("top-down", "--module", "libsort*").rows[0]["name"] == "sort"


@pytest.mark.parametrize("pattern", ["app::run", "app::run(char const*)", "*::r?n*",
                                     "_ZN3app3runEPKc"])
def test_a_function_is_found_by_any_of_its_names(file, pattern):
    file.slice(0, MS, file.on().cost("main _ZN3app3runEPKc", 1, 5).cost("main other", 1, 5))
    rows = file.finish().report("flat", "--function", pattern).rows
    assert [row["name"] for row in rows] == ["app::run(char const*)"]


def test_limits_keep_the_heaviest_connected_rows(file):
    file.slice(0, MS, file.on().cost("main a deep", 1, 900).cost("main b", 50, 90)
               .cost("main c", 9, 10))
    recording = file.finish()

    def names(view, *options):
        return [row["name"] for row in recording.report(view, *options).rows]

    assert names("top-down", "--limit", "3") == ["main", "a", "deep"]
    assert names("top-down", "--min-share", "5%") == ["main", "a", "deep", "b"]
    assert names("top-down", "--sort", "calls") == ["main", "b", "c", "a", "deep"]
    assert names("flat", "--sort", "calls", "--limit", "2") == ["b", "c"]


def test_a_path_may_be_very_deep(file):
    path = 0
    for depth in range(50_000):
        path = file.step(path, "odd" if depth % 2 else "even")
    lock = file.object(address=64)
    file.slice(0, MS, file.on().cost(path, 1, 100).wait(lock, path, 5, begun=1))
    recording = file.finish()
    assert recording.report().row("even")["total_ns"] == 100
    assert len(recording.report("top-down").rows) == 50_000
    assert len(recording.report("waits").rows[0]["waiter"]) == 50_000
    assert len(recording.report("bottom-up", "--limit", "100").rows) == 100
    assert max(map(len, recording.text("top-down", "--all").splitlines())) < 200
