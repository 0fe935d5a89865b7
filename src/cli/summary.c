#include "cli/summary.h"

#include "base/text.h"
#include "base/units.h"
#include "cli/options.h"
#include "cli/text/report_text.h"

enum { FUNCTIONS_SHOWN = 5, THREAD_GROUPS_SHOWN = 5 };

static const char *shell_word(struct page *page, const char *text)
{
    struct buffer word = {};
    text_append_shell_word(&word, text);
    const char *result = arena_text(&page->arena, buffer_view(&word));
    vec_free(&word);
    return result;
}

// A command stays on one line, so that it can be copied.
static void print_command(struct page *page, const char *label, const char *command)
{
    screen_put(&page->screen, STYLE_PLAIN, label);
    screen_put(&page->screen, STYLE_BOLD, command);
    screen_end_line(&page->screen);
}

static void print_hottest(struct page *page)
{
    static const struct grid_column columns[] = {
        {"Self", false, 0}, GRID_SHARE_COLUMNS, {"Calls", false, 0}, {}};
    struct grid grid = {.screen = &page->screen, .columns = columns, .name_title = "Function"};
    uint64_t whole_ns = page_run_ns(page);
    vec_each (function, query_functions(page->query)) {
        uint64_t run_ns = cost_self_run_ns(&function->cost);
        if (grid.rows.count == FUNCTIONS_SHOWN || !run_ns)
            break;
        grid_duration(&grid, STYLE_PLAIN, page_estimate_mark(page, function->estimated), run_ns);
        grid_share(&grid, STYLE_HOT, run_ns, whole_ns);
        grid_count(&grid, function->cost.calls);
        grid_end_row(&grid, page_ranked_function_name(page, function));
    }
    grid_finish(&grid);
}

// Rows come with contention first, and the longest first within each kind.
static void print_worst_waits(struct page *page, const struct report *locks)
{
    each_row (lock_row, row, locks->rows) {
        bool is_trifle = row->idle && row->wait_ns < query_extent(page->query)->captured_ns / 20;
        if (is_trifle || (row != locks->rows.items && row->idle == row[-1].idle))
            continue;
        screen_put(&page->screen, row->idle ? STYLE_WAIT : STYLE_BAD,
                   row->idle ? "Longest idle wait: " : "Worst contention: ");
        screen_put_wrapped(&page->screen, STYLE_PLAIN,
                           arena_printf(&page->arena, "%s, %s in %s",
                                        page_object(page, row->name, row->kind),
                                        format_duration(row->wait_ns).text,
                                        page_plural(page, row->waits, "wait")));
    }
}

static void suggest_modules(struct page *page, const struct report *modules)
{
    const struct profile_run *run = &analysis_profile(page->analysis)->run;
    uint64_t whole_ns = page_run_ns(page);
    each_row (module_row, row, modules->rows) {
        uint64_t run_ns = cost_self_run_ns(&row->cost);
        if (!row->is_system || run_ns <= whole_ns / 10)
            continue;
        screen_put_wrapped(&page->screen, STYLE_PLAIN,
                           arena_printf(&page->arena,
                                        "%s has %s of the running time. To see inside it:",
                                        row->name, format_share(run_ns, whole_ns).text));
        print_command(page, "  ",
                      arena_printf(&page->arena, "weft record %s%s--module %s -- %s",
                                   run->instrumentation, *run->instrumentation ? " " : "",
                                   shell_word(page, row->name), run->command));
    }
}

static void print_findings(struct page *page)
{
    struct report locks, modules;
    struct error err;
    report_build(&locks, &locks_view, page->query, &(struct view_options){}, &err);
    report_build(&modules, &modules_view, page->query, &(struct view_options){}, &err);
    print_hottest(page);
    print_worst_waits(page, &locks);
    suggest_modules(page, &modules);
    report_free(&locks);
    report_free(&modules);
}

static void print_interruption(struct page *page)
{
    const struct profile_end *end = &analysis_profile(page->analysis)->end;
    if (!end->interrupted.count)
        return;
    struct report stacks;
    report_build_stacks(&stacks, page->query, end->interrupted.items, end->interrupted.count);
    screen_put_wrapped(&page->screen, STYLE_BOLD, "When the run was interrupted:");
    print_state_rows(page, stacks.rows, THREAD_GROUPS_SHOWN);
    vec_each (note, &stacks.notes)
        screen_put_wrapped(&page->screen, STYLE_BAD, *note);
    report_free(&stacks);
}

void print_summary(const char *recording_path)
{
    struct error err;
    struct profile *profile = profile_open(recording_path, &err);
    if (!profile) {
        print_message("%s", err.message);
        return;
    }
    struct analysis *analysis = analysis_new(profile);
    struct selection everything = {};
    struct page page;
    page_open(&page, query_new(analysis, &everything), stderr);
    bool has_slices = query_extent(page.query)->slices.count;

    screen_put(&page.screen, STYLE_BOLD, "weft: ");
    screen_put_wrapped(&page.screen, STYLE_PLAIN,
                       arena_printf(&page.arena, "wrote %s (%s)", recording_path,
                                    format_bytes(profile->file_bytes).text));
    if (has_slices) {
        screen_put_wrapped(&page.screen, STYLE_DIM, page_overview(&page));
        print_findings(&page);
    }
    print_interruption(&page);
    vec_each (note, query_notes(page.query))
        screen_put_note(&page.screen, *note);
    if (has_slices)
        print_command(
            &page, "See more: ",
            arena_printf(&page.arena, "weft report %s", shell_word(&page, recording_path)));

    query_free(page.query);
    page_close(&page);
    analysis_close(analysis);
}
