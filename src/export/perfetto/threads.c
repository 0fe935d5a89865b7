// A thread's own calls are on its track. Waits, fibers, tasks and frames are on tracks below it,
// and the viewer draws those that share a name as one.
#include "export/perfetto/trace.h"

#include "export/thread_spans.h"

// About what the viewer can load in the memory that a browser gives it.
enum { SLICE_BUDGET = 10000000 };

static const char *const track_names[] = {
    [PROFILE_SPAN_CALL] = "Calls on fibers", [PROFILE_SPAN_WAIT] = "Waits",
    [PROFILE_SPAN_FIBER] = "Fibers",         [PROFILE_SPAN_TASK] = "Tasks",
    [PROFILE_SPAN_FRAME] = "Frames",
};

// Spans nest only within a group: those of one kind on one stack, or the frames of one name.
static uint64_t group_of(const struct profile_span *span)
{
    if (span->kind == PROFILE_SPAN_FIBER)
        return table_pair(span->kind, 0);
    return table_pair(span->kind, span->kind == PROFILE_SPAN_FRAME ? span->subject : span->fiber);
}

static int by_group_then_outermost(const void *left, const void *right)
{
    const struct profile_span *a = left, *b = right;
    if (group_of(a) != group_of(b))
        return group_of(a) < group_of(b) ? -1 : 1;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns ? -1 : 1;
    if (a->end_ns != b->end_ns)
        return a->end_ns > b->end_ns ? -1 : 1;
    return (a->depth > b->depth) - (a->depth < b->depth);
}

static void begin_slice(struct trace *trace, uint64_t track, const struct named_span *item)
{
    const struct profile_span *span = &item->span;
    struct packet packet = trace_begin_event(trace, EVENT_BEGIN, track, span->start_ns, item->name);
    proto_uint(trace->out, EVENT_CATEGORY_ID, span->kind + 1);
    if (span->kind == PROFILE_SPAN_TASK || span->kind == PROFILE_SPAN_FRAME)
        trace_annotate(trace, ANNOTATION_RUN_NS, span->run_ns);
    trace_end_packet(trace, packet);
}

static void end_slice(struct trace *trace, uint64_t track, uint64_t end_ns)
{
    trace_end_packet(trace, trace_begin_event(trace, EVENT_END, track, end_ns, 0));
}

// Events with equal times keep their order in the file, which is what nests them.
static void write_group(struct trace *trace, uint64_t thread_track, const struct named_span *items,
                        size_t count)
{
    const char *name = track_names[items->span.kind];
    bool is_own_calls = items->span.kind == PROFILE_SPAN_CALL && !items->span.fiber;
    uint64_t track = is_own_calls ? thread_track : trace_add_track(trace, thread_track, name);
    VEC(uint64_t) open_ends_ns = {};
    for (const struct named_span *item = items; item < items + count; item++) {
        const struct profile_span *span = &item->span;
        while (open_ends_ns.count && open_ends_ns.items[open_ends_ns.count - 1] <= span->start_ns)
            end_slice(trace, track, open_ends_ns.items[--open_ends_ns.count]);
        if (open_ends_ns.count && open_ends_ns.items[open_ends_ns.count - 1] < span->end_ns) {
            uint64_t spare = trace_add_track(trace, thread_track, is_own_calls ? "Calls" : name);
            begin_slice(trace, spare, item);
            end_slice(trace, spare, span->end_ns);
        } else {
            begin_slice(trace, track, item);
            vec_push(&open_ends_ns, span->end_ns);
        }
    }
    while (open_ends_ns.count)
        end_slice(trace, track, open_ends_ns.items[--open_ends_ns.count]);
    vec_free(&open_ends_ns);
}

// An arrow from an instant on the waker to one on the waiter.
static void write_hand_over(struct trace *trace, uint64_t waker_track, uint64_t waiter_track,
                            uint64_t time_ns)
{
    uint64_t flow = ++trace->last_id;
    struct packet packet =
        trace_begin_event(trace, EVENT_INSTANT, waker_track, time_ns, trace_name(trace, "wakes"));
    proto_fixed64(trace->out, EVENT_FLOW, flow);
    trace_end_packet(trace, packet);
    packet =
        trace_begin_event(trace, EVENT_INSTANT, waiter_track, time_ns, trace_name(trace, "woken"));
    proto_fixed64(trace->out, EVENT_ENDED_FLOW, flow);
    trace_end_packet(trace, packet);
}

static void write_spans(struct trace *trace, struct named_spans *spans, uint32_t thread,
                        const uint64_t *thread_tracks)
{
    vec_sort(spans, by_group_then_outermost);
    for (size_t first = 0, end = 0; first < spans->count; first = end) {
        uint64_t group = group_of(&spans->items[first].span);
        while (end < spans->count && group_of(&spans->items[end].span) == group)
            end++;
        write_group(trace, thread_tracks[thread], spans->items + first, end - first);
    }
    uint64_t last_ns = query_extent(trace->job->query)->end_ns; // What ends there was clipped.
    vec_each (item, spans)
        if (thread_tracks[item->span.waker_thread] && item->span.end_ns < last_ns)
            write_hand_over(trace, thread_tracks[item->span.waker_thread], thread_tracks[thread],
                            item->span.end_ns);
}

static void declare_process(struct trace *trace, const struct profile_process *process)
{
    struct packet packet = trace_begin_track(trace, 0, nullptr);
    size_t message = proto_begin(trace->out, TRACK_PROCESS);
    proto_uint(trace->out, PROCESS_PID, process->pid);
    proto_text(trace->out, PROCESS_NAME, process->name);
    proto_end(trace->out, message);
    trace_end_packet(trace, packet);
}

static uint64_t declare_thread(struct trace *trace, const struct profile_thread *thread,
                               uint32_t pid)
{
    struct packet packet = trace_begin_track(trace, 0, nullptr);
    size_t message = proto_begin(trace->out, TRACK_THREAD);
    proto_uint(trace->out, THREAD_PID, pid);
    proto_uint(trace->out, THREAD_TID, thread->tid);
    proto_text(trace->out, THREAD_NAME, thread->name);
    proto_end(trace->out, message);
    trace_end_packet(trace, packet);
    return trace->last_id;
}

void trace_write_threads(struct trace *trace)
{
    const struct profile *profile = analysis_profile(trace->job->analysis);
    const struct thread_costs *threads = query_threads(trace->job->query);
    uint64_t *thread_tracks = memory_zeroed(profile->threads.count, sizeof *thread_tracks);
    bool *is_declared = memory_zeroed(profile->processes.count, sizeof *is_declared);
    vec_each (item, threads) {
        const struct profile_thread *thread = &profile->threads.items[item->thread];
        const struct profile_process *process = &profile->processes.items[thread->process];
        if (!is_declared[thread->process])
            declare_process(trace, process);
        is_declared[thread->process] = true;
        thread_tracks[item->thread] = declare_thread(trace, thread, process->pid);
    }
    struct thread_spans spans =
        thread_spans_collect(trace->job, SPAN_KINDS_ALL, SLICE_BUDGET, &trace->names);
    vec_each (item, threads)
        write_spans(trace, &spans.items[item->thread], item->thread, thread_tracks);
    thread_spans_free(&spans);
    free(is_declared);
    free(thread_tracks);
}
