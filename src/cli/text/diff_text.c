#include "cli/text/diff_text.h"

#include "cli/text/grid.h"
#include "cli/text/tree_guides.h"

static const char *const figures[METRIC_COUNT] = {
    [METRIC_RUNNING] = "running time", [METRIC_SELF] = "self time", [METRIC_TOTAL] = "total time",
    [METRIC_WAIT] = "waiting time",    [METRIC_CALLS] = "calls",
};

struct printer {
    const struct diff_result *result;
    enum metric metric;
    struct screen screen;
    struct arena arena;
};

static enum style style_of(uint64_t old, uint64_t new)
{
    return new > old ? STYLE_BAD : new < old ? STYLE_GOOD : STYLE_DIM;
}

static const char *signed_change(struct printer *printer, enum metric metric, uint64_t old,
                                 uint64_t new)
{
    if (old == new)
        return "";
    return arena_printf(&printer->arena, "%c%s", new > old ? '+' : '-',
                        metric_format(metric, distance_u64(old, new)).text);
}

static void put_values(struct printer *printer, struct grid *grid, enum metric metric,
                       const uint64_t values[SIDES], const bool is_in[SIDES])
{
    enum style style = style_of(values[OLD], values[NEW]);
    for (enum side side = OLD; side < SIDES; side++)
        grid_text(grid, STYLE_PLAIN, is_in[side] ? metric_format(metric, values[side]).text : "-");
    grid_text(grid, style, signed_change(printer, metric, values[OLD], values[NEW]));
    grid_text(grid, style, is_in[NEW] ? diff_format_growth(values[OLD], values[NEW]).text : "gone");
}

static void print_wholes(struct printer *printer)
{
    static const struct grid_column columns[] = {
        {"Old", false, 0}, {"New", false, 0}, {"Change", false, 0}, {"", false, 0}, {}};
    static const enum metric shown[] = {METRIC_RUNNING, METRIC_WAIT, METRIC_CALLS};
    struct grid grid = {.screen = &printer->screen, .columns = columns, .name_title = "In all"};
    struct diff_row whole = diff_whole_row(&printer->result->diff);
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        const uint64_t values[SIDES] = {metric_value(shown[i], &whole.costs[OLD]),
                                        metric_value(shown[i], &whole.costs[NEW])};
        if (shown[i] == METRIC_WAIT && !values[OLD] && !values[NEW])
            continue;
        put_values(printer, &grid, shown[i], values, whole.is_in);
        grid_end_row(&grid, (struct grid_name){.text = figures[shown[i]]});
    }
    grid_finish(&grid);
}

static struct grid_name name_of(struct printer *printer, const struct diff_row *row)
{
    struct grid_name name = {.text = row->name, .remark = *row->detail ? row->detail : nullptr};
    if (row->identity)
        name.shorter = printer->result->diff.identities.items[row->identity].short_name;
    if (row->old_name)
        name.remark = arena_printf(&printer->arena, "%s, was %s", row->detail, row->old_name);
    return name;
}

// Beside the metric goes what best explains it: the count, or for a count the running time.
static void print_rows(struct printer *printer, const struct diff_view *view, struct diff_rows rows)
{
    bool is_count = printer->metric == METRIC_CALLS, is_tree = view->source->is_tree;
    enum metric aside = is_count ? view->default_metric : METRIC_CALLS;
    const char *aside_title = is_count ? "time" : view->counted;
    const struct grid_column columns[] = {
        {"Old", false, 0},
        {"New", false, 0},
        {"Change", false, 0},
        {"", false, 0},
        {is_tree ? "In itself" : "", false, 1},
        {arena_printf(&printer->arena, "Old %s", aside_title), false, 2},
        {arena_printf(&printer->arena, "New %s", aside_title), false, 2},
        {},
    };
    struct grid grid = {
        .screen = &printer->screen, .columns = columns, .name_title = view->subject};
    uint32_t *depths = arena_new(&printer->arena, uint32_t, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        depths[i] = rows.items[i].depth;
    const char **guides = tree_guides(&printer->screen, &printer->arena, depths, rows.count).rows;
    vec_each (row, &rows) {
        uint64_t own_old = metric_own(printer->metric, &row->costs[OLD]);
        uint64_t own_new = metric_own(printer->metric, &row->costs[NEW]);
        put_values(printer, &grid, printer->metric, row->within, row->is_in);
        grid_text(&grid, style_of(own_old, own_new),
                  is_tree ? signed_change(printer, printer->metric, own_old, own_new) : "");
        for (enum side side = OLD; side < SIDES; side++)
            grid_text(&grid, STYLE_DIM,
                      row->is_in[side]
                          ? metric_format(aside, metric_value(aside, &row->costs[side])).text
                          : "-");
        struct grid_name name = name_of(printer, row);
        name.guides = guides[row - rows.items];
        grid_end_row(&grid, name);
    }
    grid_finish(&grid);
}

static int largest_first(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a < b) - (a > b);
}

// A path has no more churn than its parent, and comes after it, so what is chosen is still a tree.
static struct diff_rows choose_rows(struct diff_rows rows, size_t limit, size_t *changed)
{
    VEC(uint64_t) churns = {};
    vec_each (row, &rows)
        if (row->churn)
            vec_push(&churns, row->churn);
    vec_sort(&churns, largest_first);
    *changed = churns.count;
    limit = min_u64(limit, churns.count);
    uint64_t least = limit ? churns.items[limit - 1] : UINT64_MAX;
    size_t ties = 0;
    for (size_t i = 0; i < limit; i++)
        ties += churns.items[i] == least;
    struct diff_rows chosen = {};
    vec_each (row, &rows) {
        bool is_tie = row->churn == least && ties;
        ties -= is_tie;
        if (row->churn > least || is_tie)
            vec_push(&chosen, *row);
    }
    vec_free(&churns);
    return chosen;
}

static void put_paragraph(struct printer *printer, enum style style, const char *text)
{
    screen_end_line(&printer->screen);
    screen_put_wrapped(&printer->screen, style, text);
}

static void print_changes(struct printer *printer, size_t limit)
{
    const struct diff_view *view = printer->result->view;
    const char *figure = printer->metric == METRIC_CALLS ? view->counted : figures[printer->metric];
    struct diff_rows all = printer->result->rows;
    size_t changed = 0;
    struct diff_rows chosen = choose_rows(all, limit, &changed);
    if (!all.count)
        put_paragraph(printer, STYLE_PLAIN,
                      arena_printf(&printer->arena,
                                   "Neither recording has anything in the %s view.", view->name));
    else if (!changed)
        put_paragraph(printer, STYLE_PLAIN,
                      arena_printf(&printer->arena, "No change in %s.", figure));
    else
        put_paragraph(
            printer, STYLE_BOLD,
            arena_printf(&printer->arena, "Changes in %s%s:", figure,
                         view->source->is_tree ? ", with everything below each path" : ""));
    print_rows(printer, view, limit ? chosen : all);
    if (limit && changed > chosen.count)
        put_paragraph(printer, STYLE_DIM,
                      arena_printf(&printer->arena,
                                   "%s of %s changes are shown; --all shows every row.",
                                   format_count(chosen.count).text, format_count(changed).text));
    vec_free(&chosen);
}

static void print_verdict(struct printer *printer)
{
    const struct diff_result *result = printer->result;
    const char *rule = arena_printf(&printer->arena, "grew by more than %g%% in %s",
                                    (double)result->limits.growth / (double)GATE_PERCENT,
                                    figures[printer->metric]);
    if (!result->is_comparable) {
        put_paragraph(printer, STYLE_BAD, "No verdict: the recordings cannot be compared.");
    } else if (!result->regressions.count) {
        put_paragraph(printer, STYLE_GOOD,
                      arena_printf(&printer->arena, "Passed: nothing %s.", rule));
    } else {
        put_paragraph(printer, STYLE_BAD, arena_printf(&printer->arena, "Failed: these %s:", rule));
        print_rows(printer, diff_flat_view, result->regressions);
    }
}

void diff_write_text(const struct diff_result *result, size_t limit, FILE *stream)
{
    struct printer printer = {.result = result, .metric = result->diff.metric};
    struct screen *screen = &printer.screen;
    screen_open(screen, stream);
    for (enum side side = OLD; side < SIDES; side++) {
        screen_put(screen, STYLE_BOLD,
                   arena_printf(&printer.arena, "%s: %s  ", side == OLD ? "Old" : "New",
                                result->labels[side]));
        screen_put_fitted(screen, STYLE_DIM, diff_profile(&result->diff, side)->run.command,
                          screen->width > screen->column + 10 ? screen->width - screen->column
                                                              : SIZE_MAX);
        screen_end_line(screen);
    }
    screen_end_line(screen);
    print_wholes(&printer);
    print_changes(&printer, limit);
    if (result->diff.notes.count)
        screen_end_line(screen);
    vec_each (note, &result->diff.notes)
        screen_put_note(screen, *note);
    if (result->is_gated)
        print_verdict(&printer);
    screen_close(screen);
    arena_free(&printer.arena);
}
