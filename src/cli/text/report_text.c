// What goes above and below every view.
#include "cli/text/report_text.h"

#include "base/units.h"

enum { INTERRUPTED_GROUPS_SHOWN = 10 };

static const struct text_view {
    const struct view *view;
    void (*print)(struct page *page);
    size_t default_limit;
} text_views[] = {
    {&flat_view, print_flat, 30},
    {&modules_view, print_modules, 30},
    {&top_down_view, print_tree, 70},
    {&bottom_up_view, print_tree, 60},
    {&callers_view, print_callers, SIZE_MAX}, // It shortens each list by itself.
    {&threads_view, print_threads, 40},
    {&fibers_view, print_fibers, 20},
    {&snapshots_view, print_snapshots, 60},
    {&tasks_view, print_labels, 20},
    {&frames_view, print_labels, 20},
    {&locks_view, print_locks, 30},
    {&waits_view, print_locks, 15},
    {&concurrency_view, print_concurrency, SIZE_MAX},
    {&stacks_view, print_stacks, SIZE_MAX},
    {&coverage_view, print_coverage, SIZE_MAX},
};

static const struct text_view *text_view_of(const struct view *view)
{
    const struct text_view *found = text_views;
    while (found->view != view)
        found++;
    return found;
}

size_t report_text_default_limit(const struct view *view)
{
    return text_view_of(view)->default_limit;
}

static void print_head(struct page *page)
{
    struct screen *screen = &page->screen;
    screen_put_fitted(screen, STYLE_BOLD, analysis_profile(page->analysis)->run.command,
                      screen->width ? screen->width : SIZE_MAX);
    screen_end_line(screen);
    // The callers view looks outside its selection, whose figures would mislead there.
    if (query_extent(page->query)->slices.count && page->report->view != &callers_view)
        screen_put_wrapped(screen, STYLE_DIM, page_overview(page));
}

static void print_legend(struct page *page)
{
    const struct report *report = page->report;
    const char *lines[] = {
        report->rows_left_out
            ? arena_printf(&page->arena, "%s%s left out; --all shows every row.",
                           report->view == &bottom_up_view ? "At least " : "",
                           page_plural(page, report->rows_left_out, "lighter row"))
            : nullptr,
        page->has_waits ? "Self and Total are running time. Waiting comes on top of them."
                        : nullptr,
        page->has_chains ? "A name with no branch in front follows from the one above it."
                         : nullptr,
        page->has_estimates ? "~ marks an estimate." : nullptr,
        page->has_lower_bounds
            ? arena_printf(&page->arena,
                           "%s and ? mark counts that lack calls whose path was not kept.",
                           page->screen.glyphs->at_least)
            : nullptr,
        page->has_folds ? "(folded) marks recursion: deeper calls are counted in the outer frame."
                        : nullptr,
    };
    bool is_first = true;
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (!lines[i])
            continue;
        if (is_first)
            screen_end_line(&page->screen);
        is_first = false;
        screen_put_wrapped(&page->screen, STYLE_DIM, lines[i]);
    }
}

void report_write_text(const struct report *report, FILE *stream)
{
    struct page page;
    page_open(&page, report->query, stream);
    page.report = report;
    page.shows_all = !report->options.limit && report->options.min_share == 0;
    page.shows_lines = report->options.lines;
    print_head(&page);
    if (report->rows.count) {
        screen_end_line(&page.screen);
        text_view_of(report->view)->print(&page);
    }
    print_legend(&page);
    if (report->thread_states.count) {
        screen_end_line(&page.screen);
        screen_put_wrapped(&page.screen, STYLE_BOLD, "When the run was interrupted:");
        print_state_rows(&page, report->thread_states,
                         page.shows_all ? 0 : INTERRUPTED_GROUPS_SHOWN);
    }
    if (report->notes.count)
        screen_end_line(&page.screen);
    vec_each (note, &report->notes)
        screen_put_note(&page.screen, *note);
    page_close(&page);
}
