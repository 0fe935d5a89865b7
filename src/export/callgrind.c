// The Callgrind format, version 1 (chapter 3 of Valgrind's technical documentation): each
// function's own cost, and the count and cost of each call that it makes.
#include "base/text.h"
#include "export/export.h"

struct callgrind {
    struct export_job *job;
    struct buffer *out;
    struct interner objects, files, functions;
    struct table entry_by_edge;
    VEC(struct cost) entries;
};

// The first use of a name spells it out, and later ones give its number.
static void write_name(struct buffer *out, const char *key, struct interner *seen, const char *name)
{
    size_t known = seen->keys.count;
    uint32_t number = interner_add(seen, span_of_text(*name ? name : "???"));
    text_append(out, key);
    text_append(out, "=(");
    text_append_decimal(out, number);
    vec_push(out, ')');
    if (number > known) {
        vec_push(out, ' ');
        text_append_printable(out, (const char *)seen->keys.items[number - 1].data);
    }
    vec_push(out, '\n');
}

// Gives the function's line.
static uint32_t write_function(struct callgrind *writer, uint32_t function, bool is_callee)
{
    struct analysis *analysis = writer->job->analysis;
    uint32_t module = analysis_function(analysis, function)->module;
    const char *path = module ? analysis_profile(analysis)->modules.items[module].path : "";
    struct source_place place = export_function_source(writer->job, function);
    write_name(writer->out, is_callee ? "cob" : "ob", &writer->objects, path);
    write_name(writer->out, is_callee ? "cfi" : "fl", &writer->files, place.file);
    write_name(writer->out, is_callee ? "cfn" : "fn", &writer->functions,
               analysis_function_name(analysis, function));
    return place.line;
}

static void write_events(struct buffer *out, uint64_t time_ns, uint64_t wait_ns)
{
    const uint64_t events[] = {time_ns, time_ns - wait_ns, wait_ns};
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        vec_push(out, ' ');
        text_append_decimal(out, events[i]);
    }
    vec_push(out, '\n');
}

// Readers add up a function's incoming calls for its total, so a call's cost must leave out the
// time during which the callee was already on the stack.
static void sum_first_entries(struct callgrind *writer, const struct call_tree *tree)
{
    uint32_t *open_until =
        memory_zeroed(analysis_function_count(writer->job->analysis), sizeof *open_until);
    vec_push(&writer->entries, {}); // For the calls that only ever re-enter.
    for (uint32_t n = 1; n < tree->nodes.count; n++) {
        const struct call_node *node = &tree->nodes.items[n];
        if (n < open_until[node->function])
            continue;
        open_until[node->function] = node->end;
        uint32_t caller = tree->nodes.items[node->parent].function;
        uint32_t *index = table_slot(&writer->entry_by_edge, table_pair(caller, node->function));
        if (!*index) {
            *index = (uint32_t)writer->entries.count;
            vec_push(&writer->entries, {});
        }
        writer->entries.items[*index].total_ns += node->cost.total_ns;
        writer->entries.items[*index].total_wait_ns += node->cost.total_wait_ns;
    }
    free(open_until);
}

static void write_call(struct callgrind *writer, const struct call_edge *edge, uint32_t caller_line)
{
    const struct cost *cost =
        &writer->entries
             .items[table_get(&writer->entry_by_edge, table_pair(edge->caller, edge->callee))];
    if (!edge->calls && !cost->total_ns)
        return;
    // callgrind_annotate takes the time of a call with a count of 0 for the caller's own.
    if (!edge->calls)
        export_note(writer->job, "A call that began before the selection is counted once, because "
                                 "callgrind's readers need a count for its time.");
    uint32_t line = write_function(writer, edge->callee, true);
    text_append(writer->out, "calls=");
    text_append_decimal(writer->out, max_u64(edge->calls, 1));
    vec_push(writer->out, ' ');
    text_append_decimal(writer->out, line);
    vec_push(writer->out, '\n');
    text_append_decimal(writer->out, caller_line);
    write_events(writer->out, cost->total_ns, cost->total_wait_ns);
}

static void write_header(struct callgrind *writer, const struct cost *whole)
{
    struct buffer *out = writer->out;
    text_append(out, "# callgrind format\nversion: 1\ncreator: weft " WEFT_VERSION "\ncmd: ");
    text_append_printable(out, analysis_profile(writer->job->analysis)->run.command);
    vec_each (note, query_notes(writer->job->query)) {
        text_append(out, "\ndesc: Note: ");
        text_append_printable(out, *note);
    }
    text_append(out, "\npositions: line\n"
                     "event: Time : Elapsed time (ns)\n"
                     "event: Running : Time not waiting (ns)\n"
                     "event: Wait : Time waiting (ns)\n"
                     "events: Time Running Wait\n"
                     "summary:");
    write_events(out, whole->total_ns, whole->total_wait_ns);
}

static int by_caller(const void *left, const void *right)
{
    const struct call_edge *a = left, *b = right;
    uint64_t first = table_pair(a->caller, a->callee), second = table_pair(b->caller, b->callee);
    return (first > second) - (first < second);
}

// A block for each function: its own cost, and then its calls.
static void write_functions(struct callgrind *writer)
{
    const struct call_edges *unsorted = query_call_edges(writer->job->query);
    size_t count = analysis_function_count(writer->job->analysis), next = 0;
    struct call_edges edges = {};
    vec_each (edge, unsorted)
        vec_push(&edges, *edge);
    vec_sort(&edges, by_caller);
    const struct cost **costs = memory_zeroed(count, sizeof *costs);
    vec_each (item, query_functions(writer->job->query))
        costs[item->function] = &item->cost;
    for (uint32_t function = 0; function < count; function++) {
        const struct cost *cost = costs[function];
        if (!cost && (next == edges.count || edges.items[next].caller != function))
            continue;
        vec_push(writer->out, '\n');
        uint32_t line = write_function(writer, function, false);
        text_append_decimal(writer->out, line);
        write_events(writer->out, cost ? cost->self_ns : 0, cost ? cost->self_wait_ns : 0);
        for (; next < edges.count && edges.items[next].caller == function; next++)
            write_call(writer, &edges.items[next], line);
        sink_drain(&writer->job->sink);
    }
    free(costs);
    vec_free(&edges);
}

bool export_callgrind(struct export_job *job, struct error *)
{
    struct callgrind writer = {.job = job, .out = &job->sink.out};
    const struct call_tree *tree = query_call_tree(job->query);
    sum_first_entries(&writer, tree);
    write_header(&writer, &tree->nodes.items[0].cost);
    write_functions(&writer);
    table_free(&writer.entry_by_edge);
    vec_free(&writer.entries);
    interner_free(&writer.objects);
    interner_free(&writer.files);
    interner_free(&writer.functions);
    return true;
}
