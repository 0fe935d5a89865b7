// What a cut means: the end of a slice, of a snapshot, or of a frame.
#include "os/clock.h"
#include "record/collecting/state.h"
#include "record/collecting/tasks.h"
#include "record/collecting/waits.h"

// Slices widen to keep their rows under this. Spans have a budget of their own beside it.
enum { NARROWEST_SLICE_MS = 100, WIDEST_SLICE_MS = 10000, SLICE_BYTES_PER_MS = 45 };

static void open_sheet(struct collector *collector, struct sheet *sheet)
{
    sheet_free(sheet);
    sheet->start_stamp = collector->timebase.cut_stamp;
    sheet->slice.start_ns = collector->timebase.cut_ns;
    sheet->slice.snapshot = collector->snapshot;
}

static void choose_targets(struct collector *collector)
{
    collector->targets.count = 0;
    if (!collector->is_capturing)
        return;
    vec_push(&collector->targets, &collector->slice);
    vec_each (frames, &collector->frames)
        if ((*frames)->is_open)
            vec_push(&collector->targets, &(*frames)->open);
}

void snapshots_flush(struct collector *collector)
{
    struct error reported_at_close;
    profile_writer_flush(collector->session->writer, &reported_at_close);
    collector->flushed_ns = collector->timebase.cut_ns;
}

static void write_slowest_frames(struct collector *collector, struct frame_trees *frames)
{
    for (size_t i = 0; i < KEPT_FRAMES; i++) {
        if (frames->lengths[i])
            profile_write_slice(collector->session->writer, &frames->slowest[i].slice);
        sheet_free(&frames->slowest[i]);
        frames->lengths[i] = 0;
    }
    sheet_free(&frames->open);
    frames->is_open = false;
}

// No path can have had more time than the whole run, nor a call in every cycle.
static void drop_impossible_costs(struct collector *collector, struct sheet *sheet)
{
    uint64_t most_ns = 2 * timebase_elapsed(&collector->timebase) + NS_PER_MS;
    vec_each (activity, &sheet->slice.activities) {
        vec_each (cost, &activity->costs) {
            if (max_u64(cost->self_ns, cost->max_ns) <= most_ns && cost->calls <= 4 * most_ns)
                continue;
            *cost = (struct profile_cost){.path = cost->path};
            collector_note_damage(collector);
        }
    }
}

static void end_slice(struct collector *collector, bool ends_snapshot)
{
    struct sheet *sheet = &collector->slice;
    waits_close_sheet(collector, sheet, ends_snapshot);
    vec_each (seat, &collector->seats) {
        if (seat->serial && seat->may_have_run)
            threads_read_cpu(collector, seat);
        if (seat->serial && ends_snapshot && collector->is_capturing)
            harvest_open_calls(collector, seat);
    }
    if (!collector->is_capturing)
        return;
    if (ends_snapshot)
        tasks_close_snapshot(collector);
    drop_impossible_costs(collector, sheet);
    uint64_t width_ms = sheet_finish(sheet, collector->timebase.cut_ns) / SLICE_BYTES_PER_MS;
    collector->slice_width_ns =
        min_u64(max_u64(width_ms, NARROWEST_SLICE_MS), WIDEST_SLICE_MS) * NS_PER_MS;
    bool has_time = collector->timebase.cut_stamp > sheet->start_stamp;
    collector->has_captured_time |= has_time;
    if (has_time || !collector->clock->is_gated)
        profile_write_slice(collector->session->writer, &sheet->slice);
    if (ends_snapshot)
        vec_each (frames, &collector->frames)
            write_slowest_frames(collector, *frames);
    if (ends_snapshot || collector->timebase.cut_ns - collector->flushed_ns > NS_PER_S / 2)
        snapshots_flush(collector);
}

static void begin_snapshot(struct collector *collector)
{
    const struct record_options *options = collector->session->options;
    if (!collector->snapshot++ && options->duration_ns)
        collector->stop_due_ns = collector->timebase.cut_ns + options->duration_ns;
    collector->is_capturing = true;
    collector->start_due_ns = 0;
    collector->snapshot_start_stamp = collector->timebase.cut_stamp;
    collector->snapshot_start_ns = collector->timebase.cut_ns;
}

void snapshots_begin(struct collector *collector)
{
    const struct record_options *options = collector->session->options;
    collector->slice_width_ns = NARROWEST_SLICE_MS * NS_PER_MS;
    collector->start_due_ns = options->delay_ns;
    if (!options->starts_paused && !options->delay_ns)
        begin_snapshot(collector);
    collector->clock->is_capturing = collector->is_capturing;
    open_sheet(collector, &collector->slice);
    choose_targets(collector);
}

static struct frame_trees *trees_of(struct collector *collector, uint32_t live_label)
{
    vec_each (frames, &collector->frames)
        if ((*frames)->live_label == live_label)
            return *frames;
    if (collector->frames.count == MAX_FRAME_NAMES) {
        session_note(collector->session,
                     "Only the first %d names of frames keep trees for --frame.", MAX_FRAME_NAMES);
        return nullptr;
    }
    struct frame_trees *frames = memory_zeroed(1, sizeof *frames);
    frames->live_label = live_label;
    vec_push(&collector->frames, frames);
    return frames;
}

static void keep_if_slow(struct collector *collector, struct frame_trees *frames, uint64_t length)
{
    size_t quickest = 0;
    for (size_t i = 1; i < KEPT_FRAMES; i++)
        if (frames->lengths[i] < frames->lengths[quickest])
            quickest = i;
    if (length <= frames->lengths[quickest])
        return;
    waits_close_sheet(collector, &frames->open, false);
    sheet_finish(&frames->open, collector->timebase.cut_ns);
    // The wait for the cuts is no part of the frame.
    struct profile_slice *slice = &frames->open.slice;
    slice->start_ns =
        max_u64(slice->start_ns,
                stamps_between(timebase_duration(&collector->timebase, length), slice->end_ns));
    slice->frame_label = catalog_label(&collector->catalog, frames->live_label);
    sheet_free(&frames->slowest[quickest]);
    frames->slowest[quickest] = frames->open;
    frames->lengths[quickest] = length;
    frames->open = (struct sheet){};
}

static void end_frame(struct collector *collector, const struct live_cut *cut)
{
    struct frame_trees *frames =
        collector->is_capturing ? trees_of(collector, cut->label) : nullptr;
    if (!frames)
        return;
    if (frames->is_open && cut->frame_length)
        keep_if_slow(collector, frames, cut->frame_length);
    if (cut->follows_uncut_frames)
        session_note(collector->session,
                     "Frames came over 20,000 times a second, so the tree of a slow "
                     "one may also hold the quick ones just before it.");
    open_sheet(collector, &frames->open);
    frames->is_open = true;
}

// Whether capture goes on after the cut, and if so, whether in a new snapshot.
static bool opens_snapshot(struct collector *collector, enum live_cut_reason reason)
{
    if (reason == LIVE_CUT_PROGRAM_START && !collector->has_program_started) {
        collector->has_program_started = true;
        if (collector->is_capturing)
            session_note(collector->session,
                         "weft_start() found capture already on, and opened snapshot %u. Use "
                         "--snapshot %u to "
                         "see that alone, or record with --paused.",
                         collector->snapshot + 1, collector->snapshot + 1);
        return true;
    }
    return collector->is_capturing ? reason == LIVE_CUT_SNAPSHOT : reason <= LIVE_CUT_PROGRAM_START;
}

void snapshots_apply_cut(struct collector *collector, const struct live_cut *cut, bool ends_slice)
{
    bool opens = opens_snapshot(collector, cut->reason);
    bool closes = collector->is_capturing && (opens || cut->reason == LIVE_CUT_STOP);
    if (cut->reason == LIVE_CUT_FRAME)
        end_frame(collector, cut);
    ends_slice |=
        opens || closes ||
        collector->timebase.cut_ns - collector->slice.slice.start_ns >= collector->slice_width_ns;
    // With --every-call the spans would otherwise pile up in memory.
    ends_slice |= collector->session->options->records_every_call && cut->reason == LIVE_CUT_SLICE;
    if (ends_slice) {
        end_slice(collector, closes);
        collector->is_capturing &= !closes;
        if (opens)
            begin_snapshot(collector);
        open_sheet(collector, &collector->slice);
    }
    choose_targets(collector);
}

void snapshots_free(struct collector *collector)
{
    vec_each (frames, &collector->frames) {
        write_slowest_frames(collector, *frames);
        free(*frames);
    }
    vec_free(&collector->frames);
    vec_free(&collector->targets);
    sheet_free(&collector->slice);
}
