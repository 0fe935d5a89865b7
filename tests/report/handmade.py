"""Writes recordings from docs/format.md alone, so that tests can state exactly what is in one."""

import struct

import xxhash
import zstandard

from support.weft import Recording

MS = 1_000_000
HEADER = b"\x89weft\r\n\x1a" + struct.pack("<I", 1)
SPAN_KINDS = {"call": 0, "wait": 1, "fiber": 2, "task": 3, "frame": 4}


def encode(*fields):
    """Numbers, texts (str, or bytes as they are), and lists of tuples or numbers."""
    out = bytearray()
    for field in fields:
        if isinstance(field, str):
            out += field.encode(errors="surrogateescape") + b"\0"
        elif isinstance(field, bytes):
            out += field
        elif isinstance(field, tuple):
            out += encode(*field)
        elif isinstance(field, list):
            out += encode(len(field), *field)
        else:
            while field >= 0x80:
                out.append(field & 0x7f | 0x80)
                field >>= 7
            out.append(field)
    return bytes(out)


def signed(difference):
    return 2 * difference if difference >= 0 else -2 * difference - 1


def column(number, plain):
    stored = zstandard.compress(plain)
    stored += struct.pack("<II", 0x184d2a50, len(plain) // 32) + bytes(len(plain) // 32)
    return encode(number, len(plain), len(stored), stored)


def part(body):
    return struct.pack("<IQ", len(body), xxhash.xxh3_64_intdigest(body)) + body


class Activity:
    """What one thread did in one slice. A stack is a path's number, or what Handmade.path takes."""

    def __init__(self, file, thread, cpu_ns):
        self.file, self.thread, self.cpu_ns = file, thread, cpu_ns
        self.costs, self.hidden, self.waits, self.fibers, self.labels, self.spans = (
            [], [], [], [], [], [])

    def cost(self, stack, calls=0, run=0, wait=0, extremes=None, estimated=False):
        self.costs.append((self.file.path(stack), calls, run, wait, extremes, estimated))
        return self

    def hide(self, function, run):
        self.hidden.append((self.file.function(function), run, 0))
        return self

    def wait(self, object, stack, ns, begun=0, carried=0, waker=None, ticket=0, parked=False):
        waker_path, waker_thread = (self.file.path(waker[0]), waker[1]) if waker else (0, 0)
        self.waits.append((object, self.file.path(stack), waker_path, waker_thread, begun, carried,
                           ns, ticket, parked))
        return self

    def fiber(self, entry, resumer, begun=0, switches=0, suspended=0):
        self.fibers.append((self.file.function(entry), self.file.path(resumer), begun, switches,
                            suspended))
        return self

    def stretches(self, kind, name, intervals):
        """Tasks or frames, as (start, end). Each ran for half of its length."""
        label, lengths = self.file.label(name), [end - start for start, end in intervals]
        self.labels.append((SPAN_KINDS[kind], label, sum(lengths), sum(lengths) // 2, max(lengths),
                            [(length, 1) for length in lengths]))
        self.spans += [(SPAN_KINDS[kind], label, *interval) for interval in intervals]
        return self

    def write(self, columns, start):
        previous = 0
        for path, calls, run, wait, extremes, estimated in sorted(self.costs, key=lambda c: c[0]):
            columns[2] += encode(path - previous)
            columns[3] += bytes([estimated | (2 if wait else 0) | (12 if extremes else 0)])
            columns[4] += encode(calls)
            columns[5] += encode(run, wait) if wait else encode(run)
            columns[6] += encode(extremes[0], extremes[1] - extremes[0]) if extremes else b""
            previous = path
        calls, run, wait = (sum(cost[i] for cost in self.costs) for i in (1, 2, 3))
        columns[1] += encode(self.thread, run if self.cpu_ns is None else self.cpu_ns,
                             len(self.costs), calls, run, wait, 0)
        columns[7] += encode(self.hidden)
        columns[8] += encode(self.waits, self.fibers, self.labels)
        columns[9] += encode(len(self.spans))
        for kind, subject, begin, end in self.spans:
            columns[9] += encode(kind, subject, 0, 0, 0, signed(end - start), end - begin,
                                 (end - begin) // 2)
            start = end


class Handmade:
    """Starts with the module `app`, the process `app` (100) and its thread 1 (100)."""

    def __init__(self, folder, name="handmade.weft", started_unix_ns=0):
        self.target = folder / name
        self.parts, self.counts, self.known = [HEADER], {}, {}
        self.columns = [bytearray() for _ in range(10)]
        self.record(1, "./app --fast", "", started_unix_ns, 4, False)
        self.flush()
        self.module("app")
        self.thread(self.process(100, "app"), 100, "app")

    def record(self, kind, *fields):
        body = encode(*fields)
        self.columns[0] += encode(kind, len(body), body)
        self.counts[kind] = self.counts.get(kind, 0) + 1
        return self.counts[kind]

    def _once(self, kind, *fields):
        if (kind, fields) not in self.known:
            self.known[kind, fields] = self.record(kind, *fields)
        return self.known[kind, fields]

    def module(self, name, system=False, build_id=b"", path=None):
        return self.record(2, path or f"/nowhere/{name}", name, "symbol table", system,
                           len(build_id), build_id)

    def function(self, name, module=1, address=None):
        """Later uses of the name in a stack mean this function."""
        if name not in self.known or address is not None or module != 1:
            self.known[name] = self.record(3, module, address or 0x1000 + 16 * len(self.known),
                                           name)
        return self.known[name]

    def process(self, pid, name):
        return self.record(5, pid, 1, name)

    def thread(self, process, tid, name):
        return self.record(6, process, tid, 0, name)

    def object(self, kind="mutex", address=0, name="", symbol="", idle=False, process=1):
        return self.record(7, process, idle, address, kind, name, symbol)

    def label(self, name):
        return self._once(8, name)

    def step(self, parent, word, chain=()):
        """A function; `^f` folds into the nearest f above; `f+` has a lower bound for its calls;
        `@fiber`, `@unplaced` and `@task=NAME` are markers."""
        if (parent, word) in self.known:
            return self.known[parent, word]
        number = self.counts.get(4, 0) + 1
        if word.startswith("@task="):
            kind, rest = 3, (word[6:],)
        elif word.startswith("@"):
            kind, rest = {"@fiber": 2, "@unplaced": 4}[word], ()
        elif word.startswith("^"):
            kind, rest = 1, (self.function(word[1:]), number - dict(chain)[word[1:]])
        else:
            kind, rest = 8 * word.endswith("+"), (self.function(word.removesuffix("+")),)
        self.known[parent, word] = self.record(4, kind, number - parent if parent else 0, *rest)
        return number

    def path(self, stack):
        """Takes steps, outermost first, as a list or separated by spaces."""
        if isinstance(stack, int):
            return stack
        path, chain = 0, []
        for word in stack.split() if isinstance(stack, str) else stack:
            path = self.step(path, word, chain)
            chain.append((word, path))
        return path

    def on(self, thread=1, cpu_ns=None):
        return Activity(self, thread, cpu_ns)

    def slice(self, start, end, *activities, snapshot=1, frame=None, concurrency=()):
        before = [len(plain) for plain in self.columns]
        self.columns[1] += encode(list(concurrency), len(activities))
        for activity in activities:
            activity.write(self.columns, start)
        sizes = [len(plain) - size for plain, size in zip(self.columns, before)][1:]
        self.record(12, snapshot, self.label(frame) if frame else 0, start, end - start, 0, sizes)
        self.end_ns = end

    def flush(self, extra=b""):
        self.parts.append(part(b"".join(column(number, bytes(plain)) for number, plain in
                                        enumerate(self.columns) if plain) + extra))
        self.columns = [bytearray() for _ in self.columns]

    def finish(self, interrupted=(), ended=True):
        if ended:
            self.record(15, getattr(self, "end_ns", 0), 0, list(interrupted))
        if self.columns[0]:
            self.flush()
        self.target.write_bytes(b"".join(self.parts))
        return Recording(self.target)
