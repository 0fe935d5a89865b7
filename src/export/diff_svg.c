#include "export/diff_svg.h"

#include "base/text.h"
#include "export/flame/graph.h"

enum { SAME_GREY = 0xe9ebee, GROWN_RED = 0xf4766b, SHRUNK_BLUE = 0x6ba8ee };
enum { WIDTH_BOTH, WIDTH_OLD, WIDTH_NEW };

static const char *const figures[METRIC_COUNT] = {
    [METRIC_RUNNING] = "Running time", [METRIC_SELF] = "Elapsed time",
    [METRIC_TOTAL] = "Elapsed time",   [METRIC_WAIT] = "Waiting time",
    [METRIC_CALLS] = "Calls",
};

struct picture {
    enum metric metric;
    struct diff_row whole;
    struct diff_rows paths; // Node n is the path whose id is n.
    const struct identity *identities;
};

// Doubling or halving gives the full colour.
static uint32_t colour_of(const uint64_t values[SIDES])
{
    if (values[OLD] == values[NEW])
        return SAME_GREY;
    double share = 2 * (double)distance_u64(values[OLD], values[NEW]) /
                   (double)max_u64(values[OLD], values[NEW]);
    return flame_blend(SAME_GREY, values[NEW] > values[OLD] ? GROWN_RED : SHRUNK_BLUE,
                       share < 1 ? share : 1);
}

static void append_change(struct buffer *out, enum metric metric, uint64_t old, uint64_t new)
{
    buffer_printf(out, "%s → %s (%s)", metric_format(metric, old).text,
                  metric_format(metric, new).text, diff_format_growth(old, new).text);
}

static void describe(void *context, uint32_t node, struct flame_look *look)
{
    const struct picture *picture = context;
    const struct diff_row *row = node ? &picture->paths.items[node - 1] : &picture->whole;
    look->label = node ? picture->identities[row->identity].short_name : "all";
    look->colour = colour_of(row->within);
    text_append(&look->tooltip, node ? row->name : "all");
    if (*row->detail)
        buffer_printf(&look->tooltip, " in %s", row->detail);
    text_append(&look->tooltip, " — ");
    append_change(&look->tooltip, picture->metric, row->within[OLD], row->within[NEW]);
    if (!node)
        return;
    text_append(&look->tooltip, " with its callees; its own calls ");
    append_change(&look->tooltip, METRIC_CALLS, row->costs[OLD].calls, row->costs[NEW].calls);
}

void export_diff_svg(struct diff *diff, const char *title, struct sink *sink)
{
    struct picture picture = {diff->metric, diff_whole_row(diff), diff_paths(diff),
                              diff->identities.items};
    struct buffer subtitle = {};
    buffer_printf(&subtitle, "%s: ", figures[diff->metric]);
    append_change(&subtitle, diff->metric, picture.whole.within[OLD], picture.whole.within[NEW]);
    text_append(&subtitle, ". Colour is each path's change, with its callees.");
    struct flame_graph graph = {
        .title = title,
        .subtitle = text_of(&subtitle),
        .measures = {[WIDTH_BOTH] = "Old + new", [WIDTH_OLD] = "Old", [WIDTH_NEW] = "New"},
        .width_meaning = "old plus new, so that added and removed paths both show",
        .keys = {{GROWN_RED, "Doubled or added"},
                 {SAME_GREY, "Same"},
                 {SHRUNK_BLUE, "Halved or removed"}},
        .describe = describe,
        .context = &picture,
    };
    vec_push(&graph.nodes, {});
    vec_each (row, &picture.paths) {
        uint64_t old = metric_own(diff->metric, &row->costs[OLD]);
        uint64_t new = metric_own(diff->metric, &row->costs[NEW]);
        vec_push(&graph.nodes,
                 {row->parent, {[WIDTH_BOTH] = old + new, [WIDTH_OLD] = old, [WIDTH_NEW] = new}});
    }
    flame_write(&graph, sink);
    vec_free(&graph.nodes);
    vec_free(&subtitle);
    vec_free(&picture.paths);
}
