#include "analysis/engine.h"
#include "base/units.h"

void query_note(struct query *query, const char *format, ...)
{
    struct arena scratch = {};
    va_list args;
    va_start(args, format);
    struct span note = span_of_text(arena_vprintf(&scratch, format, args));
    va_end(args);
    uint32_t number = interner_add(&query->note_texts, note);
    if (number > query->notes.count)
        vec_push(&query->notes, (const char *)query->note_texts.keys.items[number - 1].data);
    arena_free(&scratch);
}

void query_note_unreadable_slice(struct query *query)
{
    query_note(query, "Some time slices of the recording are malformed, and were left out. Record "
                      "again.");
}

static void note_recording(struct query *query)
{
    const struct profile *profile = query->profile;
    if (profile->damage)
        query_note(query, "%s", profile->damage);
    else if (!profile->has_ended)
        query_note(query,
                   "The recording is incomplete: it is still being written, or was cut short. It "
                   "reaches %s into the run.",
                   format_duration(profile->end.end_ns).text);
    vec_each (note, &profile->notes)
        query_note(query, "%s", *note);
}

struct query *query_new(struct analysis *analysis, const struct selection *selection)
{
    struct query *query = memory_zeroed(1, sizeof *query);
    query->analysis = analysis;
    query->profile = analysis->profile;
    query->selection = selection;
    note_recording(query);
    select_slices(query);
    select_threads(query);
    select_paths(query);
    return query;
}

void query_free(struct query *query)
{
    if (!query)
        return;
    vec_free(&query->extent.slices);
    shape_free(&query->own_shape);
    free(query->extras);
    vec_free(&query->tree.nodes);
    vec_free(&query->tree.folds);
    vec_free(&query->function_costs);
    vec_free(&query->edges);
    vec_free(&query->thread_costs);
    vec_free(&query->wait_costs);
    vec_free(&query->notes);
    interner_free(&query->note_texts);
    arena_free(&query->arena);
    free(query);
}

struct analysis *query_analysis(const struct query *query)
{
    return query->analysis;
}

const struct selection *query_selection(const struct query *query)
{
    return query->selection;
}

const struct query_extent *query_extent(const struct query *query)
{
    return &query->extent;
}

const struct notes *query_notes(const struct query *query)
{
    return &query->notes;
}

bool query_has_thread(const struct query *query, uint32_t thread)
{
    return !query->threads || query->threads[thread];
}

bool query_has_path(const struct query *query, uint32_t path)
{
    return !query->paths || query->paths[path];
}

bool query_lists_function(const struct query *query, uint32_t function)
{
    return !query->modules || query->modules[query->analysis->functions.items[function].module];
}

const struct shape *query_shape(struct query *query)
{
    if (!query->paths)
        return analysis_whole_shape(query->analysis);
    if (!query->own_shape.nodes)
        shape_build(&query->own_shape, query->analysis, query->paths);
    return &query->own_shape;
}
