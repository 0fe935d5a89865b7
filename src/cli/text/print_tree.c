// The top-down and bottom-up views as text.
#include "base/units.h"
#include "cli/text/report_text.h"
#include "cli/text/tree_guides.h"

static void put_figures(struct page *page, struct grid *grid, const struct tree_row *row,
                        uint64_t whole_ns)
{
    const struct cost *cost = &row->cost;
    bool is_top_down = page->report->view == &top_down_view;
    const char *mark = page_estimate_mark(page, row->estimated);
    uint64_t self_ns = cost_self_run_ns(cost), total_ns = cost_total_run_ns(cost);
    grid_duration(grid, STYLE_PLAIN, mark, is_top_down ? total_ns : self_ns);
    grid_share(grid, STYLE_HOT, is_top_down ? total_ns : self_ns, whole_ns);
    grid_duration(grid, STYLE_PLAIN, mark, is_top_down ? self_ns : total_ns);
    page_put_waiting(page, grid, cost);
    page->has_lower_bounds |= row->lower_bound;
    if (row->lower_bound && !cost->calls)
        grid_text(grid, STYLE_DIM, "?");
    else if (row->lower_bound)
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
        {},
    };
    struct grid grid = {.screen = &page->screen,
                        .columns = columns,
                        .name_title = is_top_down ? "Function" : "Function, then its callers"};
    const struct tree_row *rows = page->report->rows.items;
    size_t count = page->report->rows.count;
    uint32_t *depths = arena_new(&page->arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        depths[i] = rows[i].depth;
    struct tree_guides guides = tree_guides(&page->screen, &page->arena, depths, count);
    page->has_chains = guides.has_chains;
    uint64_t whole_ns = page_run_ns(page);
    for (size_t i = 0; i < count; i++) {
        put_figures(page, &grid, &rows[i], whole_ns);
        struct grid_name name = page_function_name(page, rows[i].function);
        name.guides = guides.rows[i];
        if (!is_top_down && !rows[i].depth && name.style == STYLE_PLAIN)
            name.style = STYLE_BOLD;
        if (rows[i].folded && is_top_down)
            name.remark = page_folded_remark(page, name.remark);
        grid_end_row(&grid, name);
    }
    grid_finish(&grid);
}
