"""What the tests of export, diff and merge have in common."""

from collections import Counter
from pathlib import Path

HERE = Path(__file__).parent
MARKET = HERE / "programs" / "market.c"
FORMATS = ("pprof", "perfetto", "firefox", "callgrind", "folded", "svg")

# "\udcff" is how Python passes the byte 0xff, which is no UTF-8.
ODD_NAMES = {
    "price": "</title></desc>]]><script>alert`1`</script>&amp;",
    "trade": "two\nlines;and 7",
    "buy": "\x1b[31mred\"\\",
    "sell": "(9) café 函数\udcff\uffff",
}
# As they read in text formats.
PRINTED_ODD_NAMES = {
    "price": ODD_NAMES["price"],
    "trade": "two\\x0alines;and 7",
    "buy": "\\x1b[31mred\"\\",
    "sell": "(9) café 函数\\xff\uffff",
}


def export(weft, recording, name, *options):
    out = weft.folder / f"exported.{name}"
    weft.run("export", recording.path, "--to", name, "-o", out, *options)
    return out


def total(pairs):
    """Sums the values of equal keys, and drops the zeros."""
    sums = Counter()
    for key, value in pairs:
        sums[key] += value
    return {key: value for key, value in sums.items() if value}


def by_name(recording, field, *selection):
    return total((row["name"], row[field]) for row in recording.report("flat", *selection).rows)


def by_path(recording, field, *selection):
    paths = {None: ()}
    rows = recording.report("top-down", *selection).rows
    for row in rows:
        paths[row["id"]] = (*paths[row["parent"]], row["name"])
    return total((paths[row["id"]], row[field]) for row in rows)
