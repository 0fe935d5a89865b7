// Turns --snapshot, --from, --until and --frame into a list of slices.
#include "analysis/engine.h"
#include "base/glob.h"
#include "base/units.h"

static uint64_t until_of(const struct selection *selection)
{
    return selection->has_until ? selection->until_ns : UINT64_MAX;
}

static bool overlaps(const struct selection *selection, const struct profile_slice_head *slice)
{
    return slice->end_ns > selection->from_ns && slice->start_ns < until_of(selection);
}

// Goes by the slice's middle, so that --until T and --from T split a recording between them.
static bool is_mostly_inside(const struct selection *selection,
                             const struct profile_slice_head *slice)
{
    uint64_t middle_ns = slice->start_ns + (slice->end_ns - slice->start_ns) / 2;
    return middle_ns >= selection->from_ns && middle_ns < until_of(selection);
}

static bool is_in_snapshot(const struct selection *selection,
                           const struct profile_slice_head *slice)
{
    return !selection->snapshot || slice->snapshot == selection->snapshot;
}

static void add_slices(struct query *query, bool (*is_wanted)(const struct selection *,
                                                              const struct profile_slice_head *))
{
    for (uint32_t i = 0; i < query->profile->slices.count; i++) {
        const struct profile_slice_head *slice = &query->profile->slices.items[i];
        if (!slice->frame_label && is_in_snapshot(query->selection, slice) &&
            is_wanted(query->selection, slice))
            vec_push(&query->extent.slices, i);
    }
}

struct kept_frame {
    uint64_t length_ns;
    uint32_t slice;
};

static int slowest_first(const void *left, const void *right)
{
    const struct kept_frame *a = left, *b = right;
    return first_order(descending(a->length_ns, b->length_ns), descending(b->slice, a->slice));
}

static void add_frame(struct query *query)
{
    const struct profile *profile = query->profile;
    const struct selection *selection = query->selection;
    VEC(struct kept_frame) frames = {};
    for (uint32_t i = 0; i < profile->slices.count; i++) {
        const struct profile_slice_head *slice = &profile->slices.items[i];
        if (slice->frame_label && is_in_snapshot(selection, slice) && overlaps(selection, slice) &&
            glob_match(selection->frame, profile->labels.items[slice->frame_label]))
            vec_push(&frames, {slice->end_ns - slice->start_ns, i});
    }
    vec_sort(&frames, slowest_first);
    if (selection->frame_rank - 1 < frames.count)
        vec_push(&query->extent.slices, frames.items[selection->frame_rank - 1].slice);
    else if (frames.count)
        query_note(query,
                   "Only the %zu slowest frames called '%s' kept a tree of their own; ask "
                   "for one of those.",
                   frames.count, selection->frame);
    else
        query_note(query,
                   "No frame called '%s' kept a tree of its own in this selection; `--view "
                   "frames` lists the frames.",
                   selection->frame);
    vec_free(&frames);
}

static void note_no_slices(struct query *query)
{
    const struct profile *profile = query->profile;
    uint32_t snapshots = 0, wanted = query->selection->snapshot;
    bool has_wanted = !wanted;
    vec_each (slice, &profile->slices) {
        snapshots = (uint32_t)max_u64(snapshots, slice->snapshot);
        has_wanted |= slice->snapshot == wanted;
    }
    if (!profile->slices.count)
        query_note(query,
                   "Nothing was captured%s. With --paused, capture starts at weft_start() or "
                   "`weft ctl start`; with --delay or --during, when that time or function "
                   "is reached.",
                   profile->has_ended ? ": capture was never on" : " so far");
    else if (!has_wanted)
        query_note(query, "There is no snapshot %u: the last is %u. `--view snapshots` lists them.",
                   (unsigned)wanted, (unsigned)snapshots);
    else
        query_note(query,
                   "Nothing was captured between --from and --until. The run took %s, and "
                   "`--view snapshots` shows when capture was on.",
                   format_duration(profile->end.end_ns).text);
}

void select_slices(struct query *query)
{
    const struct selection *selection = query->selection;
    struct query_extent *extent = &query->extent;
    if (selection->frame) {
        add_frame(query);
    } else {
        add_slices(query, is_mostly_inside);
        if (!extent->slices.count)
            add_slices(query, overlaps);
        if (!extent->slices.count)
            note_no_slices(query);
    }
    if (!extent->slices.count) {
        query->is_known_empty = true;
        return;
    }
    extent->start_ns = UINT64_MAX;
    vec_each (index, &extent->slices) {
        const struct profile_slice_head *slice = &query->profile->slices.items[*index];
        extent->start_ns = min_u64(extent->start_ns, slice->start_ns);
        extent->end_ns = max_u64(extent->end_ns, slice->end_ns);
        extent->captured_ns += slice->end_ns - slice->start_ns;
    }
    if (selection->frame)
        query_note(query, "This frame took %s, from %s to %s.",
                   format_duration(extent->captured_ns).text, format_instant(extent->start_ns).text,
                   format_instant(extent->end_ns).text);
    else if (selection->from_ns || selection->has_until)
        query_note(query, "The selection runs from %s to %s, the nearest edges of time slices.",
                   format_instant(extent->start_ns).text, format_instant(extent->end_ns).text);
}
