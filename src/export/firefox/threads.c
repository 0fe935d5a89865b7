// Each thread's samples, which are weighted by time, and its markers.
#include "export/firefox/firefox.h"

#include "base/text.h"
#include "export/thread_spans.h"
#include "os/clock.h"

enum { MARKER_BUDGET = 500000 };

struct placed_sample {
    uint64_t time_ns, weight_ns;
    uint32_t stack; // Plus one; 0 in a pause.
};

struct placed_samples {
    struct placed_sample *items;
    size_t count, capacity;
};

// Cuts a stretch into samples of about one interval, whose weights add up to it. Gives its end.
static uint64_t place(const struct firefox *firefox, struct placed_samples *placed, uint32_t stack,
                      uint64_t start_ns, uint64_t length_ns)
{
    while (length_ns) {
        bool is_last = length_ns < firefox->interval_ns + firefox->interval_ns / 2;
        uint64_t weight_ns = is_last ? length_ns : firefox->interval_ns;
        vec_push(placed, {start_ns, weight_ns, stack});
        start_ns += weight_ns;
        length_ns -= weight_ns;
    }
    return start_ns;
}

// A slice says how long each path took but not when, so its paths are laid end to end.
static void place_samples(const struct firefox *firefox, uint32_t thread, uint64_t now_ns,
                          struct placed_samples *placed)
{
    placed->count = 0;
    vec_each (sample, &firefox->samples.threads.items[thread]) {
        uint64_t slice_start_ns = firefox->samples.slice_starts_ns.items[sample->slice];
        // The graph draws a sample halfway to its neighbours, so a pause needs one at each end.
        if (placed->count && slice_start_ns > now_ns + firefox->interval_ns) {
            vec_push(placed, {.time_ns = now_ns});
            vec_push(placed, {.time_ns = slice_start_ns - 1});
        }
        now_ns = max_u64(now_ns, slice_start_ns);
        now_ns =
            place(firefox, placed, firefox->running_stacks[sample->path], now_ns, sample->run_ns);
        now_ns =
            place(firefox, placed, firefox->waiting_stacks[sample->path], now_ns, sample->wait_ns);
    }
}

static void write_samples(struct firefox *firefox, const struct placed_samples *placed)
{
    text_append(firefox->out, "\"samples\":{\"weightType\":\"tracing-ms\",\"stack\":[");
    vec_each (sample, placed) {
        if (sample->stack)
            firefox_number(firefox, sample->stack - 1);
        else
            text_append(firefox->out, "null,");
    }
    firefox_end_list(firefox);
    text_append(firefox->out, "\"timeDeltas\":[");
    uint64_t previous_ns = 0;
    vec_each (sample, placed) {
        firefox_milliseconds(firefox, sample->time_ns - previous_ns);
        previous_ns = sample->time_ns;
    }
    firefox_end_list(firefox);
    // The profiler ranks threads by this, and hides the idle ones. It is the running time since
    // the sample before.
    text_append(firefox->out, "\"threadCPUDelta\":[");
    uint64_t run_ns = 0;
    vec_each (sample, placed) {
        firefox_number(firefox, run_ns / NS_PER_US);
        run_ns %= NS_PER_US;
        if (sample->stack && firefox->stacks.items[sample->stack - 1].frame % 2 == 0)
            run_ns += sample->weight_ns;
    }
    firefox_end_list(firefox);
    text_append(firefox->out, "\"weight\":[");
    vec_each (sample, placed)
        firefox_milliseconds(firefox, sample->weight_ns);
    firefox_end_list(firefox);
    buffer_printf(firefox->out, "\"length\":%zu},", placed->count);
}

static void write_marker_data(struct firefox *firefox, const struct named_span *marker)
{
    const struct profile_span *span = &marker->span;
    text_append(firefox->out, "{\"name\":");
    firefox_number(firefox, marker->name - 1);
    if (span->kind == PROFILE_SPAN_TASK || span->kind == PROFILE_SPAN_FRAME) {
        text_append(firefox->out, "\"running\":");
        firefox_milliseconds(firefox, span->run_ns);
    }
    if (span->waker_thread) {
        const struct profile *profile = analysis_profile(firefox->job->analysis);
        text_append(firefox->out, "\"waker\":");
        firefox_number(firefox, profile->threads.items[span->waker_thread].tid);
    }
    text_append(firefox->out, "\"type\":\"Span\"},");
}

static void write_markers(struct firefox *firefox, const struct named_spans *markers)
{
    static const char *const kinds[] = {[PROFILE_SPAN_WAIT] = "Wait",
                                        [PROFILE_SPAN_FIBER] = "Fiber",
                                        [PROFILE_SPAN_TASK] = "Task",
                                        [PROFILE_SPAN_FRAME] = "Frame"};
    text_append(firefox->out, "\"markers\":{\"data\":[");
    vec_each (marker, markers)
        write_marker_data(firefox, marker);
    firefox_end_list(firefox);
    text_append(firefox->out, "\"name\":[");
    vec_each (marker, markers)
        firefox_string(firefox, kinds[marker->span.kind]);
    firefox_end_list(firefox);
    text_append(firefox->out, "\"startTime\":[");
    vec_each (marker, markers)
        firefox_milliseconds(firefox, marker->span.start_ns);
    firefox_end_list(firefox);
    text_append(firefox->out, "\"endTime\":[");
    vec_each (marker, markers)
        firefox_milliseconds(firefox, marker->span.end_ns);
    firefox_end_list(firefox);
    firefox_constant_column(firefox, "phase", "1", markers->count); // An interval.
    firefox_constant_column(firefox, "category", "0", markers->count);
    buffer_printf(firefox->out, "\"length\":%zu},", markers->count);
}

// The profiler needs distinct ids, but an exec keeps its ids, and merged runs may share them. The
// later holders of one become "1234.7", with their own number.
static void write_id(struct firefox *firefox, struct table *holders, uint32_t id, uint32_t number)
{
    uint32_t *holder = table_slot(holders, id);
    if (!*holder)
        *holder = number;
    buffer_printf(firefox->out, *holder == number ? "\"%u\"," : "\"%u.%u\",", (unsigned)id,
                  (unsigned)number);
}

static void write_names(struct firefox *firefox, const struct profile_thread *thread,
                        const struct profile_process *process)
{
    struct buffer *out = firefox->out;
    text_append(out, "\"processType\":\"default\",\"processStartupTime\":0,"
                     "\"processShutdownTime\":null,\"unregisterTime\":null,\"pausedRanges\":[],"
                     "\"showMarkersInTimeline\":true,\"registerTime\":");
    firefox_milliseconds(firefox, thread->start_ns);
    buffer_printf(out, "\"isMainThread\":%s,\"processName\":",
                  thread->tid == process->pid ? "true" : "false");
    text_append_json(out, process->name);
    text_append(out, ",\"name\":");
    text_append_json(out, *thread->name ? thread->name : process->name);
}

void firefox_write_threads(struct firefox *firefox)
{
    struct query *query = firefox->job->query;
    const struct profile *profile = analysis_profile(firefox->job->analysis);
    struct thread_spans markers = thread_spans_collect(
        firefox->job, ~SPAN_KIND_BIT(PROFILE_SPAN_CALL), MARKER_BUDGET, &firefox->strings);
    struct placed_samples placed = {};
    struct table pids = {}, tids = {};
    text_append(firefox->out, "\"threads\":[");
    vec_each (item, query_threads(query)) {
        const struct profile_thread *thread = &profile->threads.items[item->thread];
        const struct profile_process *process = &profile->processes.items[thread->process];
        text_append(firefox->out, "{\"pid\":");
        write_id(firefox, &pids, process->pid, thread->process);
        text_append(firefox->out, "\"tid\":");
        write_id(firefox, &tids, thread->tid, item->thread);
        place_samples(firefox, item->thread, thread->start_ns, &placed);
        write_samples(firefox, &placed);
        write_markers(firefox, &markers.items[item->thread]);
        write_names(firefox, thread, process);
        text_append(firefox->out, "},");
    }
    firefox_end_list(firefox);
    table_free(&pids);
    table_free(&tids);
    vec_free(&placed);
    thread_spans_free(&markers);
}
