// The recording, and a selection, each as a whole.
#include "export/page/answer_parts.h"
#include "os/clock.h"

static const char *file_name(const char *path)
{
    for (const char *rest = path; *rest; rest++)
        if (*rest == '/' || *rest == '\\')
            path = rest + 1;
    return path;
}

static void write_snapshots(struct buffer *out, const struct profile *profile,
                            const struct query_extent *only)
{
    VEC(struct profile_slice_head) snapshots = {};
    vec_each (slice, &profile->slices) {
        if (slice->frame_label ||
            (only && (slice->end_ns <= only->start_ns || slice->start_ns >= only->end_ns)))
            continue;
        if (!snapshots.count || snapshots.items[snapshots.count - 1].snapshot != slice->snapshot)
            vec_push(&snapshots, *slice);
        snapshots.items[snapshots.count - 1].end_ns = slice->end_ns;
    }
    json_open(out, "snapshots", '[');
    vec_each (snapshot, &snapshots) {
        json_open(out, nullptr, '{');
        json_number(out, "number", snapshot->snapshot);
        json_number(out, "start_ns", snapshot->start_ns);
        json_number(out, "end_ns", snapshot->end_ns);
        json_close(out, '}');
    }
    json_close(out, ']');
    // What came before the first snapshot and after the last would be blank.
    json_number(out, "start_ns", snapshots.count ? snapshots.items[0].start_ns : 0);
    json_number(out, "end_ns", snapshots.count ? snapshots.items[snapshots.count - 1].end_ns : 0);
    vec_free(&snapshots);
}

static void write_tables(struct buffer *out, const struct profile *profile)
{
    json_open(out, "modules", '[');
    for (size_t i = 1; i < profile->modules.count; i++) {
        json_open(out, nullptr, '{');
        json_text(out, "name", profile->modules.items[i].name);
        json_flag(out, "system", profile->modules.items[i].is_system);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_open(out, "threads", '[');
    for (size_t i = 1; i < profile->threads.count; i++) {
        json_open(out, nullptr, '{');
        json_number(out, "tid", profile->threads.items[i].tid);
        json_text(out, "name", profile->threads.items[i].name);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void write_features(struct buffer *out, const struct profile *profile)
{
    bool has_fibers = false, has_tasks = false, has_frames = false;
    vec_each (path, &profile->paths) {
        has_fibers |= path->kind == PROFILE_PATH_FIBER;
        has_tasks |= path->kind == PROFILE_PATH_TASK;
    }
    vec_each (slice, &profile->slices)
        has_frames |= slice->frame_label != 0;
    json_open(out, "has", '{');
    json_flag(out, "fibers", has_fibers);
    json_flag(out, "tasks", has_tasks);
    // Until the run ends, the slowest frames' own trees may be still to come.
    json_flag(out, "frames", has_frames || (profile->labels.count > 1 && !profile->has_ended));
    json_close(out, '}');
}

bool answer_overview(struct answer *answer)
{
    const struct profile *profile = analysis_profile(answer->analysis);
    struct buffer *out = answer->out;
    json_open(out, nullptr, '{');
    json_text(out, "file", file_name(profile->path));
    json_number(out, "file_bytes", profile->file_bytes);
    json_text(out, "command", profile->run.command);
    json_number(out, "started_unix_ms", profile->run.started_unix_ns / NS_PER_MS);
    json_number(out, "cores", profile->run.cores);
    json_number(out, "elapsed_ns", profile->end.end_ns);
    json_number(out, "exit_status", (uint32_t)profile->end.exit_status);
    bool is_narrowed =
        *question_text(answer->question, "selected") && query_selection(answer->query)->given;
    json_text(out, "narrowed_by", is_narrowed ? query_selection(answer->query)->given : "");
    write_snapshots(out, profile, is_narrowed ? query_extent(answer->query) : nullptr);
    write_tables(out, profile);
    write_features(out, profile);
    json_close(out, '}');
    return true;
}

bool answer_totals(struct answer *answer)
{
    struct report flat; // For its notes.
    if (!report_build(&flat, &flat_view, answer->query, &(struct view_options){.limit = 1},
                      answer->err))
        return false;
    const struct call_tree *tree = query_call_tree(answer->query);
    const struct query_extent *extent = query_extent(answer->query);
    struct buffer *out = answer->out;
    json_open(out, nullptr, '{');
    json_number(out, "start_ns", extent->start_ns);
    json_number(out, "end_ns", extent->end_ns);
    json_number(out, "captured_ns", extent->captured_ns);
    json_number(out, "run_ns", cost_total_run_ns(&tree->nodes.items[0].cost));
    json_number(out, "wait_ns", tree->nodes.items[0].cost.total_wait_ns);
    json_number(out, "calls", tree->calls);
    json_open(out, "notes", '[');
    vec_each (note, &flat.notes)
        json_text(out, nullptr, *note);
    report_free(&flat);
    json_close(out, ']');
    json_close(out, '}');
    return true;
}
