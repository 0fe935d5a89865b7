"""A PDB with what only Microsoft's tools write: moved code, OMAP tables and scattered streams."""

import struct
from typing import Sequence

GUID = bytes(range(16))
TEXT = 0x1000  # Where its one section starts.


def _padded(data: bytes, size: int) -> bytes:
    return data + bytes(-len(data) % size)


def _record(kind: int, layout: str, *fields: object, tail: bytes = b"") -> bytes:
    body = _padded(struct.pack(f"<HH{layout}", 0, kind, *fields) + tail, 4)
    return struct.pack("<H", len(body) - 2) + body[2:]


def _subsection(kind: int, body: bytes) -> bytes:
    return struct.pack("<II", kind, len(body)) + _padded(body, 4)


def _lines(offset: int, size: int, *rows: tuple[int, int]) -> bytes:
    header = struct.pack("<IHHIIII", offset, 1, 0, size, 0, len(rows), 12 + 8 * len(rows))
    return _subsection(0xf2, header + b"".join(struct.pack("<II", *row) for row in rows))


def _symbols() -> bytes:
    """`hot` has a part at 0x200, and inlines `helper` in both. `twin` is folded into `first`."""
    stream = struct.pack("<I", 4)

    def add(kind: int, layout: str, *fields: object, name: bytes = b"", inner: bytes = b"") -> None:
        nonlocal stream
        size = len(_record(kind, f"II{layout}", 0, 0, *fields, tail=name))
        end = len(stream) + size + len(inner)
        stream += _record(kind, f"II{layout}", 0, end, *fields, tail=name) + inner + _record(6, "")

    def procedure(name: bytes, offset: int, size: int, inner: bytes = b"") -> None:
        add(0x1110, "IIIIIIHB", 0, size, 0, 0, 0, offset, 1, 0, name=name + b"\0", inner=inner)

    # Line +1 for 4 bytes at 0x10; then, in part 1, line +2 for 2 bytes at 8.
    annotations = bytes([6, 2, 12, 4, 0x10, 2, 1, 1, 0, 6, 2, 12, 2, 8])
    procedure(b"hot", 0, 0x40,
              _record(0x114d, "III", 0, 0, 0x1000, tail=annotations) + _record(0x114e, ""))
    add(0x1132, "IIIIHH", 0x20, 0, 0x200, 0, 1, 1)
    procedure(b"first", 0x100, 0x10)
    procedure(b"twin", 0x100, 0x10)
    return stream


def _types(*records: bytes) -> bytes:
    body = b"".join(records)
    return struct.pack("<5IHH8I", 20040203, 56, 0x1000, 0x1000 + len(records), len(body), 0xffff,
                       0xffff, 4, 0x3ffff, *[0] * 6) + body


def _msf(streams: Sequence[bytes], block_size: int, first_block: int) -> dict[int, bytes]:
    """Gives blocks by their numbers. Those of a stream run backwards, so that none are adjacent."""
    blocks: dict[int, bytes] = {}

    def store(data: bytes) -> bytes:
        count = -(-len(data) // block_size)
        numbers = [first_block + len(blocks) + count - 1 - i for i in range(count)]
        for i, number in enumerate(numbers):
            blocks[number] = _padded(data[i * block_size:][:block_size], block_size)
        return struct.pack(f"<{count}I", *numbers)

    directory = struct.pack(f"<{len(streams) + 1}I", len(streams), *map(len, streams))
    directory += b"".join(map(store, streams))
    root = store(store(directory))
    blocks[0] = b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0" + struct.pack(
        "<5I", block_size, 1, first_block + len(blocks), len(directory), 0) + root
    return blocks


def sample_blocks(block_size: int = 512, first_block: int = 3,
                  omap: Sequence[tuple[int, int]] = ()) -> dict[int, bytes]:
    """The info stream says age 7, as after indexing; the DBI stream, and so the program, say 2."""
    symbols = _symbols()
    lines = (_lines(0, 0x40, (0, 10), (0x10, 11), (0x20, 0xfeefee)) + _lines(0x200, 0x20, (0, 15))
             + _lines(0x100, 0x10, (0, 20)) + _lines(0x100, 0x10, (0, 30))
             + _subsection(0xf6, struct.pack("<4I", 0, 0x1000, 8, 100))
             + _subsection(0xf4, struct.pack("<4I", 1, 0, 8, 0)))
    names = b"\0main.c\0helper.h\0" + bytes(600)
    contribution = struct.pack("<IIIIIII", 1, 0, 0x300, 0x60000020, 0, 0, 0)
    module = _padded(bytes(4) + contribution + struct.pack("<HHIII", 0, 5, len(symbols), 0,
                                                           len(lines)) + bytes(16) + b"m\0m\0", 4)
    contributions = struct.pack("<I", 0xeffe0000 + 19970605) + contribution
    optional = [0xffff] * 11
    optional[10 if omap else 5], optional[3] = 7, 8
    dbi = struct.pack("<iII6H8IHHI", -1, 19990903, 2, 0xffff, 0x8e00, 0xffff, 0, 0xffff, 0,
                      len(module), len(contributions), 0, 0, 0, 0, 22, 0, 0, 0x8664, 0)
    info = (struct.pack("<III", 20000404, 0, 7) + GUID + struct.pack("<I", 7) + b"/names\0"
            + struct.pack("<9I", 1, 1, 1, 1, 0, 0, 6, 0, 20140508))
    return _msf([
        b"", info, _types(), dbi + module + contributions + struct.pack("<11H", *optional),
        _types(_record(0x1601, "II", 0, 0, tail=b"helper\0")),
        symbols + lines + bytes(600),
        struct.pack("<III", 0xeffeeffe, 1, len(names)) + names + bytes(8),
        struct.pack("<8s8I", b".text", 0x300, TEXT, 0x400, 0x400, 0, 0, 0, 0x60000020),
        b"".join(struct.pack("<II", *entry) for entry in omap),
    ], block_size, first_block)


def sample_pdb(omap: Sequence[tuple[int, int]] = ()) -> bytes:
    blocks = sample_blocks(omap=omap)
    return b"".join(blocks.get(number, b"").ljust(512, b"\0") for number in range(max(blocks) + 1))
