// The flat, modules, callers and coverage views as text.
#include "base/units.h"
#include "cli/text/report_text.h"

enum { RELATIVES_SHOWN = 15, SUBJECTS_SHOWN = 5, NAMES_FOR_A_REASON = 3 };

static void put_costs(struct page *page, struct grid *grid, const struct function_cost *row)
{
    const struct cost *cost = &row->cost;
    grid_duration(grid, STYLE_PLAIN, page_estimate_mark(page, row->estimated),
                  cost_self_run_ns(cost));
    grid_share(grid, STYLE_HOT, cost_self_run_ns(cost), page_run_ns(page));
    grid_duration(grid, STYLE_PLAIN,
                  page_estimate_mark(page, row->total_estimated || row->estimated),
                  cost_total_run_ns(cost));
    page_put_waiting(page, grid, cost);
    grid_count(grid, cost->calls);
}

void print_flat(struct page *page)
{
    static const struct grid_column columns[] = {
        {"Self", false, 0},     GRID_SHARE_COLUMNS,  {"Total", false, 0},
        {"Waiting", false, 1},  {"Calls", false, 0}, {"Min", false, 5},
        {"Per call", false, 3}, {"Max", false, 4},   {},
    };
    struct grid grid = {.screen = &page->screen, .columns = columns, .name_title = "Function"};
    each_row (function_cost, row, page->report->rows) {
        put_costs(page, &grid, row);
        grid_duration(&grid, STYLE_DIM, "", row->min_ns);
        grid_duration(&grid, STYLE_DIM, "",
                      row->cost.calls ? row->cost.total_ns / row->cost.calls : 0);
        grid_duration(&grid, STYLE_DIM, "", row->max_ns);
        grid_end_row(&grid, page_ranked_function_name(page, row));
    }
    grid_finish(&grid);
}

void print_modules(struct page *page)
{
    static const struct grid_column columns[] = {
        {"Self", false, 0},    GRID_SHARE_COLUMNS,  {"Total", false, 0},
        {"Waiting", false, 1}, {"Calls", false, 0}, {},
    };
    struct grid grid = {.screen = &page->screen, .columns = columns, .name_title = "Module"};
    each_row (module_row, row, page->report->rows) {
        put_costs(page, &grid, &(struct function_cost){.cost = row->cost});
        grid_end_row(&grid, (struct grid_name){.text = row->name,
                                               .remark = row->is_system ? "system" : nullptr,
                                               .style = row->module ? STYLE_PLAIN : STYLE_DIM});
    }
    grid_finish(&grid);
}

// Gives the end of the rows that have the same subject and relation as `first`.
static const struct caller_row *put_relatives(struct page *page, struct grid *grid,
                                              const struct caller_row *first,
                                              const struct caller_row *last)
{
    const struct caller_row *end = first;
    uint64_t all_run_ns = 0;
    for (; end < last && end->subject == first->subject && end->relation == first->relation; end++)
        all_run_ns += end->total_ns - end->total_wait_ns;
    grid_heading(grid, strcmp(first->relation, "caller") == 0 ? "Callers" : "Callees");
    for (const struct caller_row *row = first; row < end; row++) {
        if (row - first == RELATIVES_SHOWN && !page->shows_all) {
            grid_detail(grid, "",
                        arena_printf(&grid->arena, "and %s more; --all shows them",
                                     format_count((uint64_t)(end - row)).text));
            break;
        }
        grid_duration(grid, STYLE_PLAIN, "", row->total_ns - row->total_wait_ns);
        grid_share(grid, STYLE_HOT, row->total_ns - row->total_wait_ns, all_run_ns);
        grid_duration(grid, STYLE_WAIT, "", row->total_wait_ns);
        grid_count(grid, row->calls);
        struct grid_name name = page_function_name(page, row->function);
        if (row->folded)
            name.remark = page_folded_remark(page, name.remark);
        grid_end_row(grid, name);
    }
    return end;
}

static void put_subject(struct page *page, struct grid *grid, uint32_t function)
{
    const struct function_cost *subject = page->report->subjects.items;
    while (subject->function != function)
        subject++;
    const char *mark = page_estimate_mark(page, subject->estimated);
    const char *separator = page->screen.glyphs->separator;
    grid_heading(grid, analysis_function_name(page->analysis, function));
    grid_detail(grid, "",
                arena_printf(&grid->arena, "%s%s%s%s self%s%s%s total",
                             page_plural(page, subject->cost.calls, "call"), separator, mark,
                             format_duration(cost_self_run_ns(&subject->cost)).text, separator,
                             mark, format_duration(cost_total_run_ns(&subject->cost)).text));
}

void print_callers(struct page *page)
{
    static const struct grid_column columns[] = {
        {"Running", false, 0}, GRID_SHARE_COLUMNS, {"Waiting", false, 1}, {"Calls", false, 0}, {},
    };
    struct grid grid = {.screen = &page->screen, .columns = columns, .name_title = "Function"};
    const struct caller_row *row = page->report->rows.items, *end = row + page->report->rows.count;
    for (size_t subjects = 0; row < end;) {
        bool is_new = !subjects || row->subject != row[-1].subject;
        if (is_new && subjects++)
            grid_heading(&grid, "");
        if (subjects > SUBJECTS_SHOWN && page->report->options.limit == SIZE_MAX) {
            grid_detail(&grid, "", "More functions match; --all shows them");
            break;
        }
        if (is_new)
            put_subject(page, &grid, row->subject);
        row = put_relatives(page, &grid, row, end);
    }
    grid_finish(&grid);
}

static int by_reason(const void *left, const void *right)
{
    const struct left_out_row *a = left, *b = right;
    int order = strcmp(a->reason, b->reason);
    return order ? order : strcmp(a->name, b->name);
}

static void put_left_out(struct page *page, struct grid *grid, struct row_list left_out)
{
    VEC(struct left_out_row) sorted = {};
    each_row (left_out_row, row, left_out)
        vec_push(&sorted, *row);
    vec_sort(&sorted, by_reason);
    for (size_t first = 0, end = 0; first < sorted.count; first = end) {
        const char *reason = sorted.items[first].reason;
        while (end < sorted.count && strcmp(sorted.items[end].reason, reason) == 0)
            end++;
        grid_detail(grid,
                    arena_printf(&grid->arena, "%s left out: ", format_count(end - first).text),
                    reason);
        size_t shown = page->shows_all ? end - first : min_u64(end - first, NAMES_FOR_A_REASON);
        for (size_t i = first; i < first + shown; i++)
            grid_detail(grid, "  ", sorted.items[i].name);
        if (first + shown < end)
            grid_detail(grid,
                        arena_printf(&grid->arena, "  and %s more; --all shows them",
                                     format_count(end - first - shown).text),
                        "");
    }
    vec_free(&sorted);
}

void print_coverage(struct page *page)
{
    static const struct grid_column columns[] = {
        {"Functions", false, 0},
        {"Instrumented", false, 0},
        {"", false, 2},

        {},
    };
    struct grid grid = {.screen = &page->screen, .columns = columns, .name_title = "Module"};
    each_row (coverage_row, row, page->report->rows) {
        grid_count(&grid, row->functions);
        grid_count(&grid, row->instrumented);
        // Rounded down, so that 100% means all.
        uint64_t per_mille = 1000 * (uint64_t)row->instrumented / max_u64(row->functions, 1);
        double percent = (double)per_mille / 10;
        grid_text(&grid, STYLE_PLAIN,
                  row->functions ? arena_printf(&grid.arena, "%.1f%%", percent) : "");

        grid_end_row(&grid,
                     (struct grid_name){
                         .text = row->module,
                         .remark = arena_printf(&grid.arena, "%snames: %s",
                                                row->is_system ? "imported functions only; " : "",
                                                row->symbols)});
        put_left_out(page, &grid, row->left_out);
    }
    grid_finish(&grid);
}
