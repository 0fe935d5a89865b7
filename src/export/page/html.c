// The `html` format: the viewer's page, with the answers that it will want inside it.
#include "export/export.h"
#include "export/page/answer_parts.h"
#include "export/page/page.h"

enum {
    MOST_PARTS = 48,
    // A part may cost a pass over every path, so large recordings get fewer.
    PATHS_FOR_PARTS = 3000000,
    MOST_SOURCES = 300,
};

// How many rows or nodes to hold, for the whole selection and for each of its parts.
static const struct held_question {
    const char *name, *whole_limit, *part_limit;
} held_questions[] = {
    {"totals", "", ""},
    {"functions", "5000", "500"},
    {"calls", "20000", "1500"},
    {"top-down", "20000", "1500"},
    {"bottom-up", "15000", "1000"},
    {"modules", "", ""},
    {"threads", "", ""},
    {"concurrency", "", ""},
    {"locks", "", "100"},
    {"waits", "", "100"},
    {"fibers", "", "100"},
    {"tasks", "", "100"},
    {"frames", "", "100"},
    {"snapshots", "", ""},
};

struct writer {
    struct export_job *job;
    struct buffer out;
    struct error *err;
    struct arena texts;
    size_t parts_left;
};

static bool hold(struct writer *writer, struct query *query, const char *key,
                 struct question question)
{
    json_key(&writer->out, key);
    return answer_question(query, &question, &writer->out, writer->err);
}

static bool hold_figures(struct writer *writer, struct query *query)
{
    bool is_whole = query == writer->job->query;
    for (size_t i = 0; i < COUNT_OF(held_questions); i++) {
        const struct held_question *held = &held_questions[i];
        // Ranking by all of the time keeps what matters for running and for waiting.
        struct parameter parameters[] = {{"limit", is_whole ? held->whole_limit : held->part_limit},
                                         {"metric", "total"}};
        if (!hold(writer, query, held->name, (struct question){held->name, parameters, 2}))
            return false;
    }
    return true;
}

static const char *decimal(struct writer *writer, uint64_t number)
{
    return arena_printf(&writer->texts, "%llu", (unsigned long long)number);
}

static bool hold_timeline(struct writer *writer)
{
    const struct query_extent *extent = query_extent(writer->job->query);
    struct parameter parameters[] = {
        {"start", decimal(writer, extent->start_ns)},
        {"end", decimal(writer, max_u64(extent->end_ns, extent->start_ns + 1))},
        {"columns", "4096"},
        {"detailed", "1"},
        {"selected", "1"},
        {"open", "all"},
        {"limit", "40000"},
    };
    return hold(writer, writer->job->query, "timeline",
                (struct question){"timeline", parameters, COUNT_OF(parameters)});
}

static bool hold_sources(struct writer *writer)
{
    const struct function_costs *functions = query_functions(writer->job->query);
    for (size_t i = 0; i < functions->count && i < MOST_SOURCES; i++) {
        const char *id = decimal(writer, functions->items[i].function);
        struct parameter parameters[] = {{"id", id}, {"limit", "200"}};
        if (!hold(writer, writer->job->query, arena_printf(&writer->texts, "source/%s", id),
                  (struct question){"source", parameters, COUNT_OF(parameters)}))
            return false;
    }
    return true;
}

static bool hold_whole(struct writer *writer)
{
    struct query *query = writer->job->query;
    json_open(&writer->out, "", '{');
    struct parameter selected = {"selected", "1"};
    bool is_held = hold(writer, query, "overview", (struct question){"overview", &selected, 1}) &&
                   hold(writer, query, "coverage", (struct question){.name = "coverage"}) &&
                   hold_figures(writer, query) && hold_timeline(writer) &&
                   (!writer->job->options.source || hold_sources(writer));
    json_close(&writer->out, '}');
    return is_held;
}

// Its key is the selection as the page writes it in its address.
static bool hold_part(struct writer *writer, const char *option, const char *value)
{
    if (!writer->parts_left)
        return true;
    writer->parts_left--;
    struct selection selection = {};
    bool is_held = selection_set(&selection, option, value, writer->err);
    if (is_held) {
        struct query *query = query_new(writer->job->analysis, &selection);
        json_open(&writer->out, arena_printf(&writer->texts, "%s=%s", option, value), '{');
        is_held = hold_figures(writer, query);
        json_close(&writer->out, '}');
        query_free(query);
    }
    selection_free(&selection);
    return is_held;
}

static bool hold_labels(struct writer *writer, const struct profile *profile)
{
    struct interner seen = {};
    bool is_held = true;
    vec_each (slice, &profile->slices) {
        if (!slice->frame_label)
            continue;
        const char *name = profile->labels.items[slice->frame_label];
        const char *frame = arena_printf(&writer->texts, "%s:worst", name);
        size_t known = seen.keys.count;
        if (interner_add(&seen, span_of_text(frame)) > known)
            is_held = is_held && hold_part(writer, "frame", frame);
    }
    vec_each (path, &profile->paths) {
        size_t known = seen.keys.count;
        if (path->kind == PROFILE_PATH_TASK &&
            interner_add(&seen, span_of_text(path->name)) > known)
            is_held = is_held && hold_part(writer, "task", path->name);
    }
    interner_free(&seen);
    return is_held;
}

static bool hold_parts(struct writer *writer)
{
    const struct profile *profile = analysis_profile(writer->job->analysis);
    uint32_t snapshots = 0;
    vec_each (slice, &profile->slices)
        snapshots = (uint32_t)max_u64(snapshots, slice->snapshot);
    writer->parts_left = min_u64(MOST_PARTS, PATHS_FOR_PARTS / profile->paths.count);
    bool is_held = true;
    for (uint32_t number = 1; snapshots > 1 && number <= min_u64(snapshots, MOST_PARTS); number++)
        is_held = is_held && hold_part(writer, "snapshot", decimal(writer, number));
    is_held = is_held && hold_labels(writer, profile);
    for (size_t i = 1; profile->threads.count > 2 && i < profile->threads.count; i++)
        is_held =
            is_held && hold_part(writer, "thread", decimal(writer, profile->threads.items[i].tid));
    return is_held;
}

bool export_html(struct export_job *job, struct error *err)
{
    struct writer writer = {.job = job, .err = err};
    json_open(&writer.out, nullptr, '{');
    // Parts of the recording would show what a selection was meant to leave out.
    bool is_written =
        hold_whole(&writer) && (query_selection(job->query)->given || hold_parts(&writer));
    json_close(&writer.out, '}');
    if (is_written)
        page_write(&job->sink.out, buffer_view(&writer.out));
    vec_free(&writer.out);
    arena_free(&writer.texts);
    return is_written;
}
