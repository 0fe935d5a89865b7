// The tracks that belong to no thread: snapshots, concurrency, and the call tree.
#include "analysis/timeline.h"
#include "export/perfetto/trace.h"
#include "export/stack_bytes.h"

struct track_writer {
    struct trace *trace;
    uint64_t track;
    uint64_t end_ns; // Of what was written last.
};

static void write_snapshots(struct trace *trace)
{
    const struct profile_slice_head *heads = analysis_profile(trace->job->analysis)->slices.items;
    const struct query_extent *extent = query_extent(trace->job->query);
    uint64_t track = trace_add_track(trace, 0, "Snapshots");
    const uint32_t *slices = extent->slices.items;
    for (size_t i = 0; i < extent->slices.count; i++) {
        const struct profile_slice_head *head = &heads[slices[i]];
        if (i == 0 || heads[slices[i - 1]].snapshot != head->snapshot) {
            char name[32];
            snprintf(name, sizeof name, "Snapshot %u", (unsigned)head->snapshot);
            trace_end_packet(trace, trace_begin_event(trace, EVENT_BEGIN, track, head->start_ns,
                                                      trace_name(trace, name)));
        }
        if (i + 1 == extent->slices.count || heads[slices[i + 1]].snapshot != head->snapshot)
            trace_end_packet(trace, trace_begin_event(trace, EVENT_END, track, head->end_ns, 0));
    }
}

static void write_counter(struct track_writer *writer, uint64_t time_ns, double value)
{
    struct trace *trace = writer->trace;
    struct packet packet = trace_begin_event(trace, EVENT_COUNTER, writer->track, time_ns, 0);
    proto_double(trace->out, EVENT_COUNTER_VALUE, value);
    trace_end_packet(trace, packet);
}

static void write_mean_concurrency(void *context, const struct profile_slice *slice)
{
    struct track_writer *writer = context;
    double running_ns = 0;
    for (size_t running = 0; running < slice->concurrency_ns.count; running++)
        running_ns += (double)slice->concurrency_ns.items[running] * (double)running;
    if (writer->end_ns && writer->end_ns < slice->start_ns)
        write_counter(writer, writer->end_ns, 0);
    write_counter(writer, slice->start_ns,
                  running_ns / (double)max_u64(slice->end_ns - slice->start_ns, 1));
    writer->end_ns = slice->end_ns;
}

static void write_concurrency(struct trace *trace)
{
    struct packet packet = trace_begin_track(trace, 0, "Running threads");
    proto_end(trace->out, proto_begin(trace->out, TRACK_COUNTER));
    trace_end_packet(trace, packet);
    struct track_writer writer = {.trace = trace, .track = trace->last_id};
    query_each_slice(trace->job->query, 0, write_mean_concurrency, &writer);
    write_counter(&writer, writer.end_ns, 0);
}

static void declare_frame(void *context, uint32_t function, struct buffer *encoded)
{
    struct trace *trace = ((struct track_writer *)context)->trace;
    struct source_place place = export_function_source(trace->job, function);
    uint32_t id = function + 1;
    struct packet packet = trace_begin_packet(trace, PACKET_INTERNED);
    trace_intern(trace, INTERNED_FUNCTION_NAME, id,
                 analysis_function_name(trace->job->analysis, function));
    if (*place.file)
        trace_intern(trace, INTERNED_SOURCE_PATH, id, place.file);
    size_t frame = proto_begin(trace->out, INTERNED_FRAME);
    proto_uint(trace->out, ENTRY_ID, id);
    proto_uint(trace->out, FRAME_FUNCTION_NAME_ID, id);
    if (*place.file) {
        proto_uint(trace->out, FRAME_SOURCE_PATH_ID, id);
        proto_uint(trace->out, FRAME_LINE, place.line);
    }
    proto_end(trace->out, frame);
    trace_end_packet(trace, packet);
    proto_uint(encoded, CALLSTACK_FRAME_ID, id);
}

static void write_path(void *context, const struct call_node *node, struct span frames)
{
    struct track_writer *writer = context;
    struct trace *trace = writer->trace;
    if (!node->cost.calls && !node->cost.self_ns)
        return;
    uint64_t id = ++trace->last_id;
    struct packet packet = trace_begin_packet(trace, PACKET_INTERNED);
    size_t callstack = proto_begin(trace->out, INTERNED_CALLSTACK);
    proto_uint(trace->out, ENTRY_ID, id);
    buffer_bytes(trace->out, frames.data, frames.size);
    proto_end(trace->out, callstack);
    trace_end_packet(trace, packet);

    packet = trace_begin_event(trace, EVENT_INSTANT, writer->track, writer->end_ns,
                               trace_name(trace, "path"));
    proto_uint(trace->out, EVENT_CALLSTACK_ID, id);
    proto_double(trace->out, EVENT_CALLSTACK_WEIGHT,
                 (double)metric_own(trace->job->options.metric, &node->cost));
    trace_annotate(trace, ANNOTATION_CALLS, node->cost.calls);
    if (node->cost.self_wait_ns)
        trace_annotate(trace, ANNOTATION_WAIT_NS, node->cost.self_wait_ns);
    trace_end_packet(trace, packet);
}

// The timeline has only the long calls. So that no function is missing, each path is also an
// instant with a weighted stack, from which the viewer draws a flame graph.
static void write_call_tree(struct trace *trace)
{
    static const struct stack_encoding encoding = {declare_frame, .visit = write_path};
    const struct query_extent *extent = query_extent(trace->job->query);
    struct track_writer writer = {
        .trace = trace,
        .track = trace_add_track(trace, 0, "Call tree (drag over it for a flame graph)"),
        .end_ns = extent->start_ns + (extent->end_ns - extent->start_ns) / 2,
    };
    each_encoded_stack(trace->job, &encoding, &writer);
}

bool export_perfetto(struct export_job *job, struct error *)
{
    struct trace trace = {.job = job, .out = &job->sink.out};
    trace_start(&trace);
    trace_write_threads(&trace);
    write_snapshots(&trace);
    write_concurrency(&trace);
    write_call_tree(&trace);
    interner_free(&trace.names);
    return true;
}
