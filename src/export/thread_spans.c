#include "export/thread_spans.h"

struct collector {
    struct analysis *analysis;
    struct thread_spans threads;
    struct interner *names;
    struct table name_by_subject;
    struct arena scratch;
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

static void add_span(void *context, uint32_t thread, const struct profile_span *span)
{
    struct collector *collector = context;
    uint32_t *name = table_slot(&collector->name_by_subject, table_pair(span->kind, span->subject));
    if (!*name)
        *name = interner_add(collector->names, span_of_text(name_of(collector, span)));
    vec_push(&collector->threads.items[thread], {*span, *name});
}

struct thread_spans thread_spans_collect(struct query *query, unsigned kinds,
                                         struct interner *names)
{
    struct collector collector = {.analysis = query_analysis(query), .names = names};
    vec_extend_to(&collector.threads, analysis_profile(collector.analysis)->threads.count);
    query_each_span(query, kinds, 0, add_span, &collector);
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
