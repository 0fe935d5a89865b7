#include "analysis/timeline.h"

#include "analysis/engine.h"

static void keep_selected_paths(const struct query *query, struct profile_activity *activity)
{
    size_t kept = 0;
    activity->calls = activity->self_ns = activity->wait_ns = 0;
    vec_each (cost, &activity->costs) {
        if (!query->paths[cost->path])
            continue;
        activity->calls += cost->calls;
        activity->self_ns += cost->self_ns;
        activity->wait_ns += cost->wait_ns;
        activity->costs.items[kept++] = *cost;
    }
    activity->costs.count = kept;
    activity->hidden.count = 0; // They belong to no path.
    kept = 0;
    vec_each (wait, &activity->waits)
        if (query->paths[wait->waiter_path])
            activity->waits.items[kept++] = *wait;
    activity->waits.count = kept;
}

static void keep_selected(const struct query *query, struct profile_slice *slice)
{
    size_t kept = 0;
    vec_each (activity, &slice->activities) {
        if (!query_has_thread(query, activity->thread))
            continue;
        if (query->paths)
            keep_selected_paths(query, activity);
        // A swap, since each activity owns arrays that the reader will use again.
        struct profile_activity dropped = slice->activities.items[kept];
        slice->activities.items[kept++] = *activity;
        *activity = dropped;
    }
    slice->activities.count = kept;
}

void query_each_slice(struct query *query, unsigned contents, slice_visitor *visit, void *context)
{
    struct profile_slice_reader *reader =
        profile_slice_reader_new(query->profile, contents | (query->paths ? PROFILE_COSTS : 0));
    vec_each (index, &query->extent.slices) {
        struct profile_slice *slice = profile_read_slice(reader, *index);
        if (!slice) {
            query_note_unreadable_slice(query);
            continue;
        }
        if (query->threads || query->paths)
            keep_selected(query, slice);
        visit(context, slice);
    }
    profile_slice_reader_free(reader);
}

// A span is kept in the slice in which it ended, which may come after the selection.
static bool may_hold_spans(const struct query *query, const struct profile_slice_head *slice)
{
    return !slice->frame_label && slice->snapshot >= query->selection->snapshot &&
           slice->end_ns > query->extent.start_ns && slice->earliest_span_ns < query->extent.end_ns;
}

static bool clip_span(const struct query *query, struct profile_span *span, uint64_t min_ns)
{
    bool is_call = span->kind == PROFILE_SPAN_CALL;
    if ((is_call || span->kind == PROFILE_SPAN_WAIT) && span->end_ns - span->start_ns < min_ns)
        return false;
    if (span->start_ns >= query->extent.end_ns ||
        (span->end_ns <= query->extent.start_ns && span->start_ns < query->extent.start_ns))
        return false;
    span->start_ns = max_u64(span->start_ns, query->extent.start_ns);
    span->end_ns = min_u64(span->end_ns, query->extent.end_ns);
    return !is_call || query_has_path(query, span->subject);
}

void query_each_span(struct query *query, unsigned kinds, uint64_t min_ns, span_visitor *visit,
                     void *context)
{
    bool wants_brief = (kinds & SPAN_KIND_BIT(PROFILE_SPAN_CALL)) && min_ns < PROFILE_BRIEF_NS;
    struct profile_slice_reader *reader = profile_slice_reader_new(
        query->profile, PROFILE_SPANS | (wants_brief ? PROFILE_BRIEF_CALLS : 0));
    for (size_t index = 0; index < query->profile->slices.count; index++) {
        if (!may_hold_spans(query, &query->profile->slices.items[index]))
            continue;
        struct profile_slice *slice = profile_read_slice(reader, index);
        if (!slice) {
            query_note_unreadable_slice(query);
            continue;
        }
        vec_each (activity, &slice->activities) {
            if (!query_has_thread(query, activity->thread))
                continue;
            vec_each (span, &activity->spans)
                if ((kinds & SPAN_KIND_BIT(span->kind)) && clip_span(query, span, min_ns))
                    visit(context, activity->thread, span);
        }
    }
    profile_slice_reader_free(reader);
}
