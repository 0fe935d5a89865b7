// The call tree as a flame graph.
#include "base/text.h"
#include "export/export.h"
#include "export/flame/graph.h"

enum {
    OWN_YELLOW = 0xfbd968,
    OWN_ORANGE = 0xf79a62,
    SYSTEM_LIGHT = 0xc3e0b4,
    SYSTEM_DARK = 0xa0cfa8,
    WAITING_BLUE = 0xa5c8f0,
    NO_FUNCTION_GREY = 0xdde1e6,
};

static const struct measure {
    enum metric metric;
    const char *button, *meaning;
} measures[FLAME_MAX_MEASURES] = {
    {METRIC_RUNNING, "Running", "running time"},
    {METRIC_WAIT, "Waiting", "time spent waiting"},
    {METRIC_SELF, "Both", "elapsed time"},
    {METRIC_CALLS, "Calls", "the number of calls"},
};

// The shade comes from the name, so a function looks the same everywhere, and in every run.
static uint32_t colour_of(struct analysis *analysis, const struct call_node *node)
{
    uint32_t module = analysis_function(analysis, node->function)->module;
    const char *name = analysis_function_name(analysis, node->function);
    double shade = (double)(hash_bytes(span_of_text(name)) & 0xff) / 0xff;
    if (node->cost.self_wait_ns > node->cost.total_ns / 2)
        return WAITING_BLUE;
    if (!module)
        return NO_FUNCTION_GREY;
    if (analysis_profile(analysis)->modules.items[module].is_system)
        return flame_blend(SYSTEM_LIGHT, SYSTEM_DARK, shade);
    return flame_blend(OWN_YELLOW, OWN_ORANGE, shade);
}

static void describe(void *context, uint32_t index, struct flame_look *look)
{
    struct export_job *job = context;
    const struct call_tree *tree = query_call_tree(job->query);
    const struct call_node *node = &tree->nodes.items[index];
    uint64_t run_ns = cost_total_run_ns(&node->cost);
    uint64_t calls = index ? node->cost.calls : tree->calls;
    const char *module = analysis_function_module_name(job->analysis, node->function);
    look->label = index ? analysis_function_short_name(job->analysis, node->function) : "all";
    look->colour = index ? colour_of(job->analysis, node) : NO_FUNCTION_GREY;
    text_append(&look->tooltip,
                index ? analysis_function_name(job->analysis, node->function) : "all");
    if (*module)
        buffer_printf(&look->tooltip, " in %s", module);
    buffer_printf(&look->tooltip, " — %s running (%s), %s of it in itself",
                  format_duration(run_ns).text,
                  format_share(run_ns, cost_total_run_ns(&tree->nodes.items[0].cost)).text,
                  format_duration(cost_self_run_ns(&node->cost)).text);
    if (node->cost.total_wait_ns)
        buffer_printf(&look->tooltip, ", %s waiting",
                      format_duration(node->cost.total_wait_ns).text);
    if (calls || !node->lower_bound)
        buffer_printf(&look->tooltip, ", %s%s call%s", node->lower_bound ? "at least " : "",
                      format_count(calls).text, calls == 1 ? "" : "s");
}

// "/usr/bin/sort -n" becomes "sort -n". A quoted program is left as it is.
static const char *without_folder(const char *command)
{
    const char *name = command;
    for (const char *next = command; *next && !strchr(" '", *next); next++)
        if (*next == '/')
            name = next + 1;
    return name;
}

bool export_svg(struct export_job *job, struct error *)
{
    const struct call_tree *tree = query_call_tree(job->query);
    const struct cost *whole = &tree->nodes.items[0].cost;
    struct flame_graph graph = {
        .title = without_folder(analysis_profile(job->analysis)->run.command),
        .keys = {{flame_blend(OWN_YELLOW, OWN_ORANGE, 0.5), "Program"},
                 {SYSTEM_DARK, "System library"},
                 {WAITING_BLUE, "Mostly waits"}},
        .describe = describe,
        .context = job,
    };
    size_t shown = 0;
    enum metric wanted = job->options.metric == METRIC_TOTAL ? METRIC_SELF : job->options.metric;
    while (measures[shown].metric != wanted)
        shown++;
    vec_extend_to(&graph.nodes, tree->nodes.count);
    for (size_t m = 0; m < FLAME_MAX_MEASURES; m++) {
        const struct measure *measure = &measures[(shown + m) % FLAME_MAX_MEASURES];
        graph.measures[m] = measure->button;
        for (size_t n = 1; n < tree->nodes.count; n++) {
            graph.nodes.items[n].parent = tree->nodes.items[n].parent;
            graph.nodes.items[n].widths[m] =
                metric_own(measure->metric, &tree->nodes.items[n].cost);
        }
    }
    struct arena scratch = {};
    graph.subtitle = arena_printf(
        &scratch, "%s running, %s waiting, %s calls. Callees hang below their callers.",
        format_duration(cost_total_run_ns(whole)).text, format_duration(whole->total_wait_ns).text,
        format_count(tree->calls).text);
    graph.width_meaning = measures[shown].meaning;
    flame_write(&graph, &job->sink);
    arena_free(&scratch);
    vec_free(&graph.nodes);
    return true;
}
