#include "export/thread_spans.h"

struct collector {
    struct analysis *analysis;
    struct thread_spans threads;
    struct interner *names;
    struct table name_by_subject;
    struct arena scratch;
    size_t budget, optional; // How many calls and waits may be kept, and how many are.
    uint64_t shortest_ns;
};

static const char *name_of(struct collector *collector, const struct profile_span *span)
{
    struct analysis *analysis = collector->analysis;
    const struct profile *profile = analysis_profile(analysis);
    if (span->kind == PROFILE_SPAN_WAIT)
        return analysis_object_name(analysis, &collector->scratch, span->subject, 0);
    if (span->kind == PROFILE_SPAN_TASK || span->kind == PROFILE_SPAN_FRAME)
        return profile->labels.items[span->subject];
    uint32_t function = span->kind == PROFILE_SPAN_CALL
                            ? profile->paths.items[span->subject].function
                            : span->subject;
    return analysis_function_name(analysis, analysis_function_of(analysis, function));
}

static bool is_optional(const struct profile_span *span)
{
    return span->kind == PROFILE_SPAN_CALL || span->kind == PROFILE_SPAN_WAIT;
}

static bool is_too_short(const struct collector *collector, const struct profile_span *span)
{
    return is_optional(span) && span->end_ns - span->start_ns < collector->shortest_ns;
}

static void drop_the_shortest(struct collector *collector)
{
    collector->shortest_ns = collector->shortest_ns ? collector->shortest_ns * 10 : 100;
    vec_each (spans, &collector->threads) {
        size_t kept = 0;
        vec_each (item, spans)
            if (!is_too_short(collector, &item->span))
                spans->items[kept++] = *item;
        collector->optional -= spans->count - kept;
        spans->count = kept;
    }
}

static void add_span(void *context, uint32_t thread, const struct profile_span *span)
{
    struct collector *collector = context;
    if (is_too_short(collector, span))
        return;
    uint32_t *name = table_slot(&collector->name_by_subject, table_pair(span->kind, span->subject));
    if (!*name)
        *name = interner_add(collector->names, span_of_text(name_of(collector, span)));
    vec_push(&collector->threads.items[thread], {*span, *name});
    collector->optional += is_optional(span);
    if (collector->optional > collector->budget && collector->shortest_ns < UINT64_MAX / 10)
        drop_the_shortest(collector);
}

struct thread_spans thread_spans_collect(struct export_job *job, unsigned kinds, size_t budget,
                                         struct interner *names)
{
    struct collector collector = {.analysis = job->analysis, .names = names, .budget = budget};
    vec_extend_to(&collector.threads, analysis_profile(job->analysis)->threads.count);
    query_each_span(job->query, kinds, 0, add_span, &collector);
    if (collector.shortest_ns)
        export_note(job,
                    "The timeline had over %s calls and waits, so those under %s were left out of "
                    "it. --from and --until give a part of it in full detail.",
                    format_count(budget).text, format_duration(collector.shortest_ns).text);
    table_free(&collector.name_by_subject);
    arena_free(&collector.scratch);
    return collector.threads;
}

void thread_spans_free(struct thread_spans *threads)
{
    vec_each (spans, threads)
        vec_free(spans);
    vec_free(threads);
}
