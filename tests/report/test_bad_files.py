"""Files that are cut short, damaged, absurd, from the future, or no recordings."""

import resource
import struct

import pytest
import zstandard

from handmade import HEADER, MS, column, encode, part


@pytest.fixture
def three_parts(file):
    """Part n + 1 of the file adds 10**n calls."""
    for n in range(3):
        file.slice(n * MS, (n + 1) * MS, file.on().cost("main", 10 ** n, MS))
        file.flush()
    return file.finish()


def offset_of_part(file, index):
    return sum(map(len, file.parts[:index]))


def test_a_file_cut_anywhere_opens_up_to_its_last_whole_part(file, three_parts):
    whole = three_parts.path.read_bytes()
    assert three_parts.report().notes == []
    for index, calls in ((2, 0), (3, 1), (4, 11), (5, 111)):
        for extra in (0, 1, 12, len(file.parts[index]) - 1):
            three_parts.path.write_bytes(whole[:offset_of_part(file, index) + extra])
            report = three_parts.report()
            assert report.calls("main") == calls and "cut short" in report.notes[0]


def test_any_changed_byte_is_seen(file, three_parts):
    whole = three_parts.path.read_bytes()
    for offset in range(offset_of_part(file, 4), offset_of_part(file, 5), 7):
        changed = bytearray(whole)
        changed[offset] ^= 4
        three_parts.path.write_bytes(changed)
        report = three_parts.report()
        assert report.calls("main") == 11
        assert f"at byte {offset_of_part(file, 4):,}" in report.notes[0]


@pytest.mark.parametrize("contents, message", [
    (b"", "empty"), (b"\x7fELF" + bytes(99), "not a weft recording"), (HEADER, "cut short"),
    (HEADER + b"\xff" * 99, "cut short"), (HEADER + bytes(99), "damaged"),
    (HEADER[:8] + struct.pack("<I", 2) + bytes(99), "newer weft"),
])
def test_what_cannot_be_read_gets_a_message(weft, tmp_path, contents, message):
    (tmp_path / "bad.weft").write_bytes(contents)
    result = weft.run("report", "bad.weft", "--json", status=1)
    assert message in result.stderr and "bad.weft" in result.stderr and not result.stdout


def test_a_missing_file_and_a_folder_get_messages(weft):
    assert "No such file" in weft.run("report", "gone.weft", status=1).stderr
    assert "not a regular file" in weft.run("report", ".", status=1).stderr


def test_additions_by_a_later_weft_are_skipped(file):
    file.record(99, "a new kind", 1, 2, 3)
    thread = file.record(6, 1, 101, 0, "worker", "a new field", 42)
    file.slice(0, MS, file.on(thread).cost("main", 5, MS))
    file.flush(extra=column(77, b"a new column"))
    report = file.finish().report("flat", "--thread", "worker")
    assert report.calls("main") == 5 and report.notes == []


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, 64 << 20))


@pytest.mark.unsanitized
@pytest.mark.parametrize("number", [0, 2])
@pytest.mark.parametrize("claimed", [256 << 20, 1 << 62])
def test_an_absurd_size_is_refused_in_little_memory(file, weft, number, claimed):
    bomb = zstandard.compress(bytes(1 << 20)) * 256
    file.parts.append(part(encode(number, claimed, len(bomb), bomb)))
    result = weft.run("report", file.finish().path, status=1, preexec_fn=cap_memory)
    assert "limits" in result.stderr


@pytest.mark.parametrize("kind, fields", [
    (4, (0, 99, 1)), (4, (0, 0, 99)), (4, (1, 1, 1, 0)), (4, (7, 0)), (3, (99, 0, "f")),
    (11, (1, 1, 1, 0, 1 << 60)), (15, (0, 0, 1 << 60)), (12, (1, 0, 0, 1, 0, [1 << 40])),
    (12, (1, 0, 1 << 63, 1 << 63, 0, [])), (9, (99, "name")), (14, (b"no end",)),
])
def test_a_senseless_record_ends_the_reading(file, kind, fields):
    file.slice(0, MS, file.on().cost("main", 5, MS))
    file.record(kind, *fields)
    report = file.finish().report()
    assert report.calls("main") == 5 and "damaged" in report.notes[0]


def test_a_senseless_slice_is_left_out(file):
    file.slice(0, MS, file.on().cost("main", 5, MS))
    file.slice(MS, 2 * MS, file.on().cost(99, 7, MS))
    report = file.finish().report()
    assert sum(row["calls"] for row in report.rows) == 5 and "malformed" in report.notes[0]
