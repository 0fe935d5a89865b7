#include "export/perfetto/trace.h"

enum { TRACE_PACKET = 1, ONLY_SEQUENCE = 1 };
enum { STATE_CLEARED = 1, NEEDS_STATE = 2 };

static size_t begin_outer(struct trace *trace, uint32_t flags)
{
    sink_drain(&trace->job->sink);
    size_t outer = proto_begin(trace->out, TRACE_PACKET);
    proto_uint(trace->out, PACKET_SEQUENCE, ONLY_SEQUENCE);
    proto_uint(trace->out, PACKET_FLAGS, flags);
    return outer;
}

// A span's category is its kind, plus one.
void trace_start(struct trace *trace)
{
    static const char *const categories[] = {
        [PROFILE_SPAN_CALL] = "call",   [PROFILE_SPAN_WAIT] = "wait",
        [PROFILE_SPAN_FIBER] = "fiber", [PROFILE_SPAN_TASK] = "task",
        [PROFILE_SPAN_FRAME] = "frame",
    };
    size_t outer = begin_outer(trace, STATE_CLEARED);
    struct packet packet = {outer, proto_begin(trace->out, PACKET_INTERNED)};
    for (size_t kind = 0; kind < COUNT_OF(categories); kind++)
        trace_intern(trace, INTERNED_CATEGORY, kind + 1, categories[kind]);
    trace_intern(trace, INTERNED_ANNOTATION_NAME, ANNOTATION_CALLS, "calls");
    trace_intern(trace, INTERNED_ANNOTATION_NAME, ANNOTATION_RUN_NS, "run_ns");
    trace_intern(trace, INTERNED_ANNOTATION_NAME, ANNOTATION_WAIT_NS, "wait_ns");
    trace_end_packet(trace, packet);
}

struct packet trace_begin_packet(struct trace *trace, uint32_t field)
{
    size_t outer = begin_outer(trace, NEEDS_STATE);
    return (struct packet){outer, proto_begin(trace->out, field)};
}

void trace_end_packet(struct trace *trace, struct packet packet)
{
    proto_end(trace->out, packet.inner);
    proto_end(trace->out, packet.outer);
}

void trace_intern(struct trace *trace, uint32_t field, uint64_t id, const char *text)
{
    size_t entry = proto_begin(trace->out, field);
    proto_uint(trace->out, ENTRY_ID, id);
    proto_text(trace->out, ENTRY_TEXT, text);
    proto_end(trace->out, entry);
}

struct packet trace_begin_track(struct trace *trace, uint64_t parent, const char *name)
{
    struct packet packet = trace_begin_packet(trace, PACKET_TRACK);
    proto_uint(trace->out, TRACK_UUID, ++trace->last_id);
    if (parent)
        proto_uint(trace->out, TRACK_PARENT, parent);
    if (name)
        proto_text(trace->out, TRACK_NAME, name);
    return packet;
}

uint64_t trace_add_track(struct trace *trace, uint64_t parent, const char *name)
{
    trace_end_packet(trace, trace_begin_track(trace, parent, name));
    return trace->last_id;
}

static void declare_names(struct trace *trace)
{
    while (trace->names_declared < trace->names.keys.count) {
        const char *name = (const char *)trace->names.keys.items[trace->names_declared++].data;
        struct packet packet = trace_begin_packet(trace, PACKET_INTERNED);
        trace_intern(trace, INTERNED_EVENT_NAME, trace->names_declared, name);
        trace_end_packet(trace, packet);
    }
}

struct packet trace_begin_event(struct trace *trace, enum event_type type, uint64_t track,
                                uint64_t time_ns, uint32_t name)
{
    declare_names(trace);
    size_t outer = begin_outer(trace, NEEDS_STATE);
    proto_uint(trace->out, PACKET_TIMESTAMP, time_ns);
    struct packet packet = {outer, proto_begin(trace->out, PACKET_EVENT)};
    proto_uint(trace->out, EVENT_TYPE, type);
    proto_uint(trace->out, EVENT_TRACK, track);
    if (name)
        proto_uint(trace->out, EVENT_NAME_ID, name);
    return packet;
}

void trace_annotate(struct trace *trace, enum annotation annotation, uint64_t value)
{
    size_t message = proto_begin(trace->out, EVENT_ANNOTATION);
    proto_uint(trace->out, ANNOTATION_NAME_ID, annotation);
    proto_uint(trace->out, ANNOTATION_UINT, value);
    proto_end(trace->out, message);
}
