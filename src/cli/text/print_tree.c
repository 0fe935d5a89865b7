// The top-down and bottom-up views as text.
#include "base/text.h"
#include "base/units.h"
#include "cli/text/report_text.h"

// Flags the rows that have no later sibling.
static bool *find_last_siblings(struct page *page, const struct tree_row *rows, size_t count)
{
    bool *is_last = arena_new(&page->arena, bool, count);
    bool *has_later_child = arena_new(&page->arena, bool, count + 1);
    for (size_t i = count; i-- > 0;) {
        is_last[i] = !has_later_child[rows[i].parent];
        has_later_child[rows[i].parent] = true;
    }
    return is_last;
}

// A tree deeper than the screen is wide starts again from the left, and says how deep it is there.
static const char *guides_of(struct page *page, const bool *is_last_at, uint32_t depth)
{
    const struct glyphs *glyphs = page->screen.glyphs;
    size_t levels = page->screen.width ? max_u64(page->screen.width / 6, 4) - 1 : 40;
    size_t skipped = depth ? (depth - 1) / levels * levels : 0;
    struct buffer text = {0};
    if (skipped)
        buffer_printf(&text, "+%zu ", skipped);
    for (size_t level = skipped + 1; level < depth; level++)
        text_append(&text, is_last_at[level] ? "  " : glyphs->trunk);
    if (depth)
        text_append(&text, is_last_at[depth] ? glyphs->last_branch : glyphs->branch);
    const char *guides = arena_text(&page->arena, buffer_view(&text));
    vec_free(&text);
    return guides;
}

static void put_figures(struct page *page, struct grid *grid, const struct tree_row *row,
                        uint64_t whole_ns)
{
    const struct cost *cost = &row->cost;
    bool is_top_down = page->report->view == &top_down_view;
    const char *self_mark = page_estimate_mark(page, row->estimated);
    const char *total_mark = cost->self_ns == cost->total_ns ? self_mark : "";
    uint64_t self_ns = cost_self_run_ns(cost), total_ns = cost_total_run_ns(cost);
    grid_duration(grid, STYLE_PLAIN, is_top_down ? total_mark : self_mark,
                  is_top_down ? total_ns : self_ns);
    grid_share(grid, STYLE_HOT, is_top_down ? total_ns : self_ns, whole_ns);
    grid_duration(grid, STYLE_PLAIN, is_top_down ? self_mark : total_mark,
                  is_top_down ? self_ns : total_ns);
    grid_duration(grid, STYLE_WAIT, "", cost->total_wait_ns);
    page->has_waits |= cost->total_wait_ns != 0;
    page->has_lower_bounds |= row->lower_bound;
    if (row->lower_bound)
        grid_text(grid, STYLE_PLAIN,
                  arena_printf(&grid->arena, "%s%s", page->screen.glyphs->at_least,
                               format_count(cost->calls).text));
    else
        grid_count(grid, cost->calls);
}

void print_tree(struct page *page)
{
    bool is_top_down = page->report->view == &top_down_view;
    const struct grid_column columns[] = {
        {is_top_down ? "Total" : "Self", false, 0},
        GRID_SHARE_COLUMNS,
        {is_top_down ? "Self" : "Total", false, !is_top_down},
        {"Waiting", false, 1},
        {"Calls", false, 0},
        {0},
    };
    struct grid grid = {.screen = &page->screen,
                        .columns = columns,
                        .name_title = is_top_down ? "Function" : "Function, then its callers"};
    const struct tree_row *rows = page->report->rows.items;
    size_t count = page->report->rows.count;
    const bool *is_last = find_last_siblings(page, rows, count);
    bool *is_last_at = arena_new(&page->arena, bool, count);
    uint64_t whole_ns = cost_total_run_ns(&query_call_tree(page->query)->nodes.items[0].cost);
    for (size_t i = 0; i < count; i++) {
        put_figures(page, &grid, &rows[i], whole_ns);
        is_last_at[rows[i].depth] = is_last[i];
        struct grid_name name = page_function_name(page, rows[i].function);
        name.guides = guides_of(page, is_last_at, rows[i].depth);
        if (!is_top_down && !rows[i].depth && name.style == STYLE_PLAIN)
            name.style = STYLE_BOLD;
        if (rows[i].folded && is_top_down)
            name.remark = page_folded_remark(page, name.remark);
        grid_end_row(&grid, name);
    }
    grid_finish(&grid);
}
