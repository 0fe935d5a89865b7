#include "analysis/tracks.h"

#include "analysis/engine.h"
#include "analysis/track_states.h"
#include "base/sort.h"

enum {
    NARROW_COLUMNS = 3, // Spans under this width merge with their neighbours.
    DEEPEST_CALL = 250,
    TRACK_KINDS = TRACK_FIBER + 1,
};

static const size_t most_tracks[TRACK_KINDS] = {
    [TRACK_FRAMES] = 8,
    [TRACK_THREAD] = 256,
    [TRACK_FIBER] = 64,
};

struct draft {
    struct track track;
    struct track_states states;
    uint64_t run_ns;
    bool is_open;
};

struct builder {
    const struct analysis *analysis;
    const struct profile *profile;
    const struct tracks_request *request;
    uint64_t narrow_ns;
    VEC(struct draft) drafts;
    struct table draft_by_number; // By kind and number.
    struct table narrow_by_lane;  // By draft, kind and depth: the span that narrow ones may join.
};

static bool asks_to_open(const struct tracks_request *request, int64_t id)
{
    vec_each (open, &request->open)
        if (*open == id)
            return true;
    return request->all_open;
}

// Valid until the next call.
static struct draft *draft_of(struct builder *builder, enum track_kind kind, uint32_t number)
{
    uint32_t *slot = table_slot(&builder->draft_by_number, table_pair(kind, number));
    if (!*slot) {
        bool is_open =
            asks_to_open(builder->request, kind == TRACK_FIBER ? -(int64_t)number : number);
        vec_push(&builder->drafts, {.track = {.kind = kind, .number = number}, .is_open = is_open});
        *slot = (uint32_t)builder->drafts.count;
    }
    return &builder->drafts.items[*slot - 1];
}

static bool is_in_sight(const struct tracks_request *request, uint64_t start_ns, uint64_t end_ns)
{
    return start_ns < request->end_ns && end_ns > request->start_ns;
}

static bool shows_thread(const struct tracks_request *request, uint32_t thread)
{
    return !request->only || query_has_thread(request->only, thread);
}

static void add_presence(struct builder *builder, const struct profile_slice *slice,
                         const struct profile_activity *activity)
{
    const struct profile *profile = builder->profile;
    uint64_t born_ns = profile->threads.items[activity->thread].start_ns;
    struct presence presence = {.end_ns = slice->end_ns, .wait_ns = activity->wait_ns};
    presence.start_ns = min_u64(max_u64(born_ns, slice->start_ns), slice->end_ns);
    presence.present_ns = min_u64(activity->self_ns, presence.end_ns - presence.start_ns);
    if (!is_in_sight(builder->request, presence.start_ns, presence.end_ns) ||
        !shows_thread(builder->request, activity->thread))
        return;
    vec_each (wait, &activity->waits)
        if (!wait->parked && !profile->objects.items[wait->object].idle)
            presence.contended_ns += wait->wait_ns;
    struct draft *draft = draft_of(builder, TRACK_THREAD, activity->thread);
    draft->run_ns += activity->self_ns - activity->wait_ns;
    vec_push(&draft->states.presences, presence);
}

// Gives the time that the slices in sight cover.
static struct presence read_presences(struct builder *builder)
{
    struct presence covered = {.start_ns = UINT64_MAX};
    struct profile_slice_reader *reader =
        profile_slice_reader_new(builder->profile, PROFILE_EVENTS);
    for (size_t index = 0; index < builder->profile->slices.count; index++) {
        const struct profile_slice_head *head = &builder->profile->slices.items[index];
        if (head->frame_label || !is_in_sight(builder->request, head->start_ns, head->end_ns))
            continue;
        const struct profile_slice *slice = profile_read_slice(reader, index);
        if (!slice)
            continue;
        covered.start_ns = min_u64(covered.start_ns, slice->start_ns);
        covered.end_ns = max_u64(covered.end_ns, slice->end_ns);
        vec_each (activity, &slice->activities)
            add_presence(builder, slice, activity);
    }
    profile_slice_reader_free(reader);
    return covered;
}

static uint32_t subject_of(const struct builder *builder, const struct profile_span *span)
{
    if (span->kind == PROFILE_SPAN_CALL)
        return analysis_function_of(builder->analysis,
                                    builder->profile->paths.items[span->subject].function);
    return span->kind == PROFILE_SPAN_FIBER ? analysis_function_of(builder->analysis, span->subject)
                                            : span->subject;
}

static void draw_span(struct builder *builder, struct draft *draft, const struct profile_span *span)
{
    bool is_narrow = span->end_ns - span->start_ns < builder->narrow_ns;
    if (!is_in_sight(builder->request, span->start_ns, span->end_ns) || span->depth > DEEPEST_CALL)
        return;
    struct track_span drawn = {span->kind,
                               subject_of(builder, span),
                               span->depth,
                               span->waker_thread,
                               span->start_ns,
                               span->end_ns,
                               1};
    if (is_narrow) {
        uint32_t *slot =
            table_slot(&builder->narrow_by_lane,
                       table_pair((uint32_t)(draft - builder->drafts.items),
                                  span->depth * (PROFILE_SPAN_FRAME + 1) + span->kind));
        struct track_span *last = *slot ? &draft->track.spans.items[*slot - 1] : nullptr;
        if (last && drawn.start_ns <= last->end_ns + builder->narrow_ns / NARROW_COLUMNS &&
            drawn.end_ns >= last->start_ns) {
            last->start_ns = min_u64(last->start_ns, drawn.start_ns);
            last->end_ns = max_u64(last->end_ns, drawn.end_ns);
            last->subject = last->subject == drawn.subject ? drawn.subject : 0;
            last->count++;
            return;
        }
        *slot = (uint32_t)draft->track.spans.count + 1;
    }
    vec_push(&draft->track.spans, drawn);
}

static void add_wait(struct builder *builder, struct draft *draft, const struct profile_span *span)
{
    bool contended = !builder->profile->objects.items[span->subject].idle;
    vec_push(&draft->states.waits, {span->start_ns, span->end_ns, contended});
    // The columns show narrow waits well enough.
    if (span->end_ns - span->start_ns >= builder->narrow_ns)
        draw_span(builder, draft, span);
}

static void add_to_fiber(struct builder *builder, const struct profile_span *span)
{
    struct draft *fiber = draft_of(builder, TRACK_FIBER, span->fiber);
    if (span->kind == PROFILE_SPAN_WAIT) {
        add_wait(builder, fiber, span);
    } else if (span->kind == PROFILE_SPAN_FIBER) {
        fiber->track.entry = subject_of(builder, span);
        fiber->run_ns += span->end_ns - span->start_ns;
        vec_push(&fiber->states.presences,
                 {span->start_ns, span->end_ns, .present_ns = span->end_ns - span->start_ns});
    } else if (span->kind == PROFILE_SPAN_TASK || fiber->is_open) {
        draw_span(builder, fiber, span);
    }
}

// `thread` is its draft's index + 1, or 0 for a thread that is out of sight.
static void add_span(struct builder *builder, uint32_t thread, const struct profile_span *span)
{
    const struct tracks_request *request = builder->request;
    bool in_sight = is_in_sight(request, span->start_ns, span->end_ns);
    if (span->kind == PROFILE_SPAN_CALL &&
        (!request->detailed || (request->only && !query_has_path(request->only, span->subject))))
        return;
    if (span->kind == PROFILE_SPAN_FRAME) {
        if (in_sight)
            draw_span(builder, draft_of(builder, TRACK_FRAMES, span->subject), span);
        return;
    }
    if (span->fiber && request->detailed && in_sight)
        add_to_fiber(builder, span);
    if (!thread)
        return;
    struct draft *draft = &builder->drafts.items[thread - 1];
    if (span->kind == PROFILE_SPAN_WAIT) {
        if (span->depth != PROFILE_WAIT_PARKED)
            add_wait(builder, draft, span);
    } else if (request->detailed) {
        bool is_own = !span->fiber && (span->kind == PROFILE_SPAN_TASK || draft->is_open);
        if (is_own || span->kind == PROFILE_SPAN_FIBER)
            draw_span(builder, draft, span);
    }
}

static void add_spans(struct builder *builder, const struct profile_activity *activity)
{
    if (!shows_thread(builder->request, activity->thread))
        return;
    uint32_t thread =
        table_get(&builder->draft_by_number, table_pair(TRACK_THREAD, activity->thread));
    uint64_t seen_ns = 0;
    vec_each (span, &activity->spans) {
        seen_ns = max_u64(seen_ns, span->end_ns);
        add_span(builder, thread, span);
    }
    if (thread && seen_ns)
        builder->drafts.items[thread - 1].states.last_seen_ns = seen_ns;
}

// A span is kept in the slice where it ended, which may be long after those in sight.
static void read_spans(struct builder *builder, struct presence covered)
{
    const struct profile *profile = builder->profile;
    bool wants_brief = builder->request->detailed && builder->narrow_ns < PROFILE_BRIEF_NS;
    struct profile_slice_reader *readers[] = {
        profile_slice_reader_new(profile, PROFILE_SPANS),
        profile_slice_reader_new(profile, PROFILE_SPANS | (wants_brief ? PROFILE_BRIEF_CALLS : 0)),
    };
    for (size_t index = 0; index < profile->slices.count; index++) {
        const struct profile_slice_head *head = &profile->slices.items[index];
        if (head->frame_label || head->end_ns <= covered.start_ns ||
            head->earliest_span_ns >= covered.end_ns)
            continue;
        bool is_near = head->start_ns < builder->request->end_ns + PROFILE_BRIEF_NS;
        const struct profile_slice *slice = profile_read_slice(readers[is_near], index);
        for (size_t i = 0; slice && i < slice->activities.count; i++) {
            add_spans(builder, &slice->activities.items[i]);
        }
    }
    profile_slice_reader_free(readers[0]);
    profile_slice_reader_free(readers[1]);
}

static void open_busiest(struct builder *builder)
{
    struct draft *busiest = builder->drafts.items;
    vec_each (draft, &builder->drafts)
        if (draft->run_ns > busiest->run_ns)
            busiest = draft;
    if (busiest)
        busiest->is_open = true;
}

static int compare_u64(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int busiest_first(const void *left, const void *right)
{
    const struct draft *a = left, *b = right;
    return a->run_ns != b->run_ns ? compare_u64(b->run_ns, a->run_ns)
                                  : compare_u64(a->track.number, b->track.number);
}

static int in_order_shown(const void *left, const void *right)
{
    const struct track *a = left, *b = right;
    return compare_u64(table_pair(a->kind, a->number), table_pair(b->kind, b->number));
}

// Every thread counts towards the concurrency, whether or not it gets a track.
static void keep_busiest(struct tracks *tracks, struct builder *builder)
{
    const struct tracks_request *request = builder->request;
    size_t kept[TRACK_KINDS] = {};
    struct track_column *unseen = arena_new(&tracks->arena, struct track_column, request->columns);
    vec_sort(&builder->drafts, busiest_first);
    vec_each (draft, &builder->drafts) {
        struct track *track = &draft->track;
        if (kept[track->kind]++ >= most_tracks[track->kind]) {
            if (track->kind == TRACK_THREAD)
                track_states_draw(&draft->states, request, unseen);
            vec_free(&track->spans);
            tracks->left_out++;
        } else {
            if (track->kind != TRACK_FRAMES) {
                track->columns = arena_new(&tracks->arena, struct track_column, request->columns);
                track_states_draw(&draft->states, request, track->columns);
            }
            vec_push(&tracks->list, *track);
        }
        track_states_free(&draft->states);
    }
    vec_sort(&tracks->list, in_order_shown);

    tracks->concurrency = arena_new(&tracks->arena, float, request->columns);
    for (uint32_t column = 0; column < request->columns; column++) {
        tracks->concurrency[column] = unseen[column].running;
        vec_each (track, &tracks->list)
            if (track->kind == TRACK_THREAD)
                tracks->concurrency[column] += track->columns[column].running;
    }
}

static void drop_narrowest_spans(struct tracks *tracks, size_t limit)
{
    VEC(uint64_t) lengths = {};
    vec_each (track, &tracks->list)
        vec_each (span, &track->spans)
            vec_push(&lengths, span->end_ns - span->start_ns);
    if (lengths.count > limit) {
        vec_sort_by_leading_u64(&lengths);
        uint64_t too_short_ns = lengths.items[lengths.count - limit - 1];
        vec_each (track, &tracks->list) {
            size_t kept = 0;
            vec_each (span, &track->spans)
                if (span->end_ns - span->start_ns > too_short_ns)
                    track->spans.items[kept++] = *span;
            track->spans.count = kept;
        }
    }
    vec_free(&lengths);
}

void tracks_build(struct tracks *tracks, const struct analysis *analysis,
                  const struct tracks_request *request)
{
    *tracks = (struct tracks){};
    struct builder builder = {
        .analysis = analysis,
        .profile = analysis_profile(analysis),
        .request = request,
        .narrow_ns = (request->end_ns - request->start_ns) / request->columns * NARROW_COLUMNS,
    };
    struct presence covered = read_presences(&builder);
    if (!request->open.count)
        open_busiest(&builder);
    read_spans(&builder, covered);
    keep_busiest(tracks, &builder);
    drop_narrowest_spans(tracks, request->span_limit);
    vec_free(&builder.drafts);
    table_free(&builder.draft_by_number);
    table_free(&builder.narrow_by_lane);
}

void tracks_free(struct tracks *tracks)
{
    vec_each (track, &tracks->list)
        vec_free(&track->spans);
    vec_free(&tracks->list);
    arena_free(&tracks->arena);
}
