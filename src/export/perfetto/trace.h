// Perfetto's trace of track events (protos/perfetto/trace/perfetto_trace.proto in its source).
#pragma once

#include "export/export.h"
#include "export/protobuf.h"

// Field numbers, by message.
enum {
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_TRACK = 60,
};
enum { TRACK_UUID = 1, TRACK_NAME, TRACK_PROCESS, TRACK_THREAD, TRACK_PARENT, TRACK_COUNTER = 8 };
enum { PROCESS_PID = 1, PROCESS_NAME = 6 };
enum { THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5 };
enum {
    EVENT_CATEGORY_ID = 3,
    EVENT_ANNOTATION = 4,
    EVENT_TYPE = 9,
    EVENT_NAME_ID = 10,
    EVENT_TRACK = 11,
    EVENT_COUNTER_VALUE = 44,
    EVENT_FLOW = 47,
    EVENT_ENDED_FLOW = 48,
    EVENT_CALLSTACK_ID = 56,
    EVENT_CALLSTACK_WEIGHT = 57,
};
enum { ANNOTATION_NAME_ID = 1, ANNOTATION_UINT = 3 };
enum {
    INTERNED_CATEGORY = 1,
    INTERNED_EVENT_NAME = 2,
    INTERNED_ANNOTATION_NAME = 3,
    INTERNED_FUNCTION_NAME = 5,
    INTERNED_FRAME = 6,
    INTERNED_CALLSTACK = 7,
    INTERNED_SOURCE_PATH = 18,
};
enum { ENTRY_ID = 1, ENTRY_TEXT = 2 }; // Of every interned entry.
enum { FRAME_FUNCTION_NAME_ID = 2, FRAME_SOURCE_PATH_ID = 5, FRAME_LINE = 6 };
enum { CALLSTACK_FRAME_ID = 2 };

enum event_type { EVENT_BEGIN = 1, EVENT_END, EVENT_INSTANT, EVENT_COUNTER };
enum annotation { ANNOTATION_CALLS = 1, ANNOTATION_RUN_NS, ANNOTATION_WAIT_NS };

struct trace {
    struct export_job *job;
    struct buffer *out;
    struct interner names; // Of events. Each is declared in the trace before its first use.
    size_t names_declared;
    uint64_t last_id; // Of tracks, flows and call stacks.
};

// A packet with one message in it, both still open.
struct packet {
    size_t outer, inner;
};

void trace_start(struct trace *trace);
struct packet trace_begin_packet(struct trace *trace, uint32_t field);
void trace_end_packet(struct trace *trace, struct packet packet);

// Within a PACKET_INTERNED.
void trace_intern(struct trace *trace, uint32_t field, uint64_t id, const char *text);

// The new track's uuid is `trace->last_id`. `parent` may be 0, and `name` null.
struct packet trace_begin_track(struct trace *trace, uint64_t parent, const char *name);
uint64_t trace_add_track(struct trace *trace, uint64_t parent, const char *name);

// `name` is a number in `trace->names`, or 0.
struct packet trace_begin_event(struct trace *trace, enum event_type type, uint64_t track,
                                uint64_t time_ns, uint32_t name);
void trace_annotate(struct trace *trace, enum annotation annotation, uint64_t value);

static inline uint32_t trace_name(struct trace *trace, const char *text)
{
    return interner_add(&trace->names, span_of_text(text));
}

// Declares the processes and threads, and writes their calls, waits, fibers, tasks and frames.
void trace_write_threads(struct trace *trace);
