"""Reads a trace by the rules that Perfetto's trace processor documents.

No package has that program. Google's protobuf library does the decoding, and $PERFETTO_PROTO may
name the whole published schema in place of the extract beside this file.
"""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from google.protobuf import descriptor_pb2, message_factory

from support.process import run

SCHEMA = Path(os.environ.get("PERFETTO_PROTO", Path(__file__).with_name("trace.proto")))
STATE_CLEARED = 1


@dataclass
class Slice:
    name: str
    category: str
    track: int
    start_ns: int
    parents: tuple[str, ...]
    end_ns: int = 0


@dataclass
class Trace:
    tracks: dict = field(default_factory=dict)
    slices: list[Slice] = field(default_factory=list)
    flows: list = field(default_factory=list)  # From a track to a track, and when.
    counts: list = field(default_factory=list)
    stacks: list = field(default_factory=list)  # Names, weight and annotations.

    def thread_of(self, track):
        descriptor = self.tracks[track]
        return self.tracks[descriptor.parent_uuid or track].thread


def decode(file):
    compiled = file.with_suffix(".schema")
    run(["protoc", f"-I{SCHEMA.parent}", f"-o{compiled}", SCHEMA])
    files = descriptor_pb2.FileDescriptorSet.FromString(compiled.read_bytes()).file
    trace = message_factory.GetMessages(files)["perfetto.protos.Trace"].FromString(
        file.read_bytes())
    size = trace.ByteSize()
    trace.DiscardUnknownFields()
    assert trace.ByteSize() == size, "the trace has fields that the schema lacks"
    return trace.packet


def gather(packets, trace):
    """Gives the events with their names and stacks, all of which must be declared before use."""
    interned = defaultdict(dict)
    assert packets[0].sequence_flags & STATE_CLEARED
    for packet in packets:
        assert packet.trusted_packet_sequence_id == 1
        for kind, entries in packet.interned_data.ListFields():
            for entry in entries:
                assert entry.iid and interned[kind.name].setdefault(entry.iid, entry) is entry
        if packet.HasField("track_descriptor"):
            track = packet.track_descriptor
            assert track.uuid not in trace.tracks
            assert not track.parent_uuid or track.parent_uuid in trace.tracks
            trace.tracks[track.uuid] = track
        if not packet.HasField("track_event"):
            continue
        event = packet.track_event
        assert event.track_uuid in trace.tracks
        if event.callstack_iid:
            frames = interned["callstacks"][event.callstack_iid].frame_ids
            names = [interned["function_names"][interned["frames"][frame].function_name_id]
                     for frame in frames]
            notes = {interned["debug_annotation_names"][note.name_iid].name: note.uint_value
                     for note in event.debug_annotations}
            trace.stacks.append((tuple(name.str.decode() for name in names),
                                 int(event.callstack_weight), notes))
        yield (packet.timestamp, event,
               interned["event_names"][event.name_iid].name if event.name_iid else "",
               ",".join(interned["event_categories"][iid].name for iid in event.category_iids))


def read_trace(file):
    trace = Trace()
    open_slices = defaultdict(list)
    open_flows = {}
    for time_ns, event, name, category in sorted(gather(decode(file), trace), key=lambda e: e[0]):
        stack = open_slices[event.track_uuid]
        if event.type == event.TYPE_SLICE_BEGIN:
            parents = tuple(parent.name for parent in stack)
            stack.append(Slice(name, category, event.track_uuid, time_ns, parents))
            trace.slices.append(stack[-1])
        elif event.type == event.TYPE_SLICE_END:
            stack.pop().end_ns = time_ns
        elif event.type == event.TYPE_COUNTER:
            assert trace.tracks[event.track_uuid].HasField("counter")
            trace.counts.append((time_ns, event.double_counter_value))
        open_flows.update((flow, event.track_uuid) for flow in event.flow_ids)
        trace.flows += [(open_flows.pop(flow), event.track_uuid, time_ns)
                        for flow in event.terminating_flow_ids]
    assert not open_flows and not any(open_slices.values())
    return trace
