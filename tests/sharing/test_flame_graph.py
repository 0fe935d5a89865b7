"""The flame graphs of `export` and `diff`: as still pictures, and in a browser."""

import json
from xml.etree import ElementTree

import pytest

from support.process import run
from support.synthetic import synthesize

from sharing_cases import HERE, PRINTED_ODD_NAMES, by_name, export

SVG = "{http://www.w3.org/2000/svg}"
FULL_WIDTH = 1176


def frames(file):
    """Each frame's element, by the labels that lead to it."""
    found, labels = {}, []
    for frame in ElementTree.parse(file).find(f"{SVG}g[@id='frames']"):
        labels[int(frame.get("data-depth")):] = [frame.find(f"{SVG}desc").text]
        found[tuple(labels)] = frame
    return found


def ending(found, *labels):
    frame, = [frame for path, frame in found.items() if path[-len(labels):] == labels]
    return frame


def edges(frame):
    rect = frame.find(f"{SVG}rect")
    return float(rect.get("x")), float(rect.get("x")) + float(rect.get("width"))


def hue(frame):
    red, _, blue = bytes.fromhex(frame.find(f"{SVG}rect").get("fill")[1:])
    return "red" if red > blue + 8 else "blue" if blue > red + 8 else "grey"


def test_widths_follow_the_report_and_frames_nest(weft, recording):
    found = frames(export(weft, recording, "svg", "--metric", "self"))
    whole_ns = sum(by_name(recording, "self_ns").values())
    for name in ("main", "clerk", "contend", "courier"):
        left, right = edges(ending(found, name))
        share = by_name(recording, "total_ns")[name] / whole_ns
        assert right - left == pytest.approx(share * FULL_WIDTH, abs=1)
    for path, frame in found.items():
        (left, right), (outer_left, outer_right) = edges(frame), edges(found[path[:-1] or path])
        assert outer_left <= left and right <= outer_right + 1
    assert "4,000 calls" in ending(found, "trade", "price").find(f"{SVG}title").text
    assert hue(ending(found, "clerk", "usleep")) == "blue"


def test_a_huge_tree_gives_a_small_picture(weft):
    large = synthesize(weft.folder / "large.weft", paths=100_000, costs=2000)
    assert 1000 < len(frames(export(weft, large, "svg"))) <= 12_000


def test_a_difference_is_coloured_and_shows_what_is_gone(weft, recording, rebuilt):
    weft.run("diff", recording.path, rebuilt.path, "--metric", "calls", "--svg", "diff.svg")
    found = frames(weft.folder / "diff.svg")
    assert [hue(ending(found, name)) for name in ("audit", "retired", "trade")] == [
        "red", "blue", "grey"]
    assert ending(found, "retired").get("data-widths") == "1 1 0"


@pytest.mark.unsanitized
def test_zoom_search_and_odd_names_in_a_browser(weft, odd_recording):
    file = export(weft, odd_recording, "svg", "--metric", "calls")
    price, trade = PRINTED_ODD_NAMES["price"], PRINTED_ODD_NAMES["trade"]
    seen = json.loads(run(["node", HERE / "use_flame_graph.mjs", file, trade, "alert`1`"]).stdout)
    assert seen["faults"] == []
    assert price in seen["opened"] and seen["opened"]["all"] > seen["opened"][trade]
    assert seen["zoomed"][trade] == seen["zoomed"]["all"] and "countdown" not in seen["zoomed"]
    calls = sum(by_name(odd_recording, "calls").values())
    assert seen["matched"] == f"{100 * 4004 / calls:.1f}% matches"
    assert seen["reset"] == seen["opened"]
    assert "contend" in seen["waiting"] and price not in seen["waiting"]
