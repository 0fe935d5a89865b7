// The threads, fibers, snapshots, tasks, frames and concurrency views as text.
#include "base/text.h"
#include "base/units.h"
#include "cli/text/report_text.h"

enum { RESUMERS_SHOWN = 3, SLOWEST_SHOWN = 3 };

static void put_id(struct grid *grid, uint32_t id)
{
    grid_text(grid, STYLE_DIM, arena_printf(&grid->arena, "%u", (unsigned)id));
}

void print_threads(struct page *page)
{
    static const struct grid_column columns[] = {
        {"Running", false, 0}, GRID_SHARE_COLUMNS, {"Waiting", false, 0}, {"CPU", false, 0},
        {"Calls", false, 3},   {"PID", false, 1},  {"TID", false, 0},     {},
    };
    struct grid grid = {.screen = &page->screen, .columns = columns, .name_title = "Thread"};
    uint64_t all_run_ns = 0;
    vec_each (thread, query_threads(page->query))
        all_run_ns += thread->run_ns;
    each_row (thread_row, row, page->report->rows) {
        grid_duration(&grid, STYLE_PLAIN, "", row->cost.run_ns);
        grid_share(&grid, STYLE_HOT, row->cost.run_ns, all_run_ns);
        grid_duration(&grid, STYLE_WAIT, "", row->cost.wait_ns);
        grid_duration(&grid, STYLE_PLAIN, "", row->cost.cpu_ns);
        grid_count(&grid, row->cost.calls);
        put_id(&grid, row->pid);
        put_id(&grid, row->tid);
        bool differs = strcmp(row->name, row->process) != 0;
        grid_end_row(&grid, (struct grid_name){.text = row->name,
                                               .remark = differs ? row->process : nullptr});
    }
    grid_finish(&grid);
}

void print_fibers(struct page *page)
{
    static const struct grid_column columns[] = {
        {"Running", false, 0}, {"Waiting", false, 1},  {"Suspended", false, 0},
        {"Fibers", false, 0},  {"Switches", false, 0}, {},
    };
    struct grid grid = {
        .screen = &page->screen, .columns = columns, .name_title = "Entry function"};
    each_row (fiber_row, row, page->report->rows) {
        grid_duration(&grid, STYLE_PLAIN, "", row->run_ns);
        grid_duration(&grid, STYLE_WAIT, "", row->wait_ns);
        grid_duration(&grid, STYLE_WAIT, "", row->suspended_ns);
        grid_count(&grid, row->count);
        grid_count(&grid, row->switches);
        grid_end_row(&grid, page_function_name(page, row->entry));
        size_t shown = 0;
        each_row (resumer_row, resumer, row->resumers)
            if (shown++ < RESUMERS_SHOWN || page->shows_all)
                grid_detail(&grid,
                            arena_printf(&grid.arena, "resumed %s by ",
                                         page_plural(page, resumer->switches, "time")),
                            page_stack(page, resumer->path));
    }
    grid_finish(&grid);
}

void print_snapshots(struct page *page)
{
    static const struct grid_column columns[] = {
        {"Snapshot", false, 0}, {"From", false, 0},    {"Until", false, 0}, {"Captured", false, 1},
        {"Running", false, 2},  {"Waiting", false, 3}, {"Calls", false, 0}, {},
    };
    struct grid grid = {.screen = &page->screen, .columns = columns, .name_title = ""};
    each_row (snapshot_row, row, page->report->rows) {
        grid_text(&grid, STYLE_BOLD, arena_printf(&grid.arena, "%u", (unsigned)row->number));
        grid_text(&grid, STYLE_PLAIN, format_instant(row->start_ns).text);
        grid_text(&grid, STYLE_PLAIN, format_instant(row->end_ns).text);
        grid_duration(&grid, STYLE_PLAIN, "", row->captured_ns);
        grid_duration(&grid, STYLE_PLAIN, "", row->run_ns);
        grid_duration(&grid, STYLE_WAIT, "", row->wait_ns);
        grid_count(&grid, row->calls);
        grid_end_row(&grid, (struct grid_name){});
    }
    grid_finish(&grid);
}

static const char *describe_slowest(struct page *page, struct row_list slowest)
{
    const char *text = "";
    size_t shown = 0;
    each_row (interval_row, interval, slowest)
        if (shown++ < SLOWEST_SHOWN || page->shows_all)
            text = arena_printf(&page->arena, "%s%s%s at %s", text, *text ? ", " : "",
                                format_duration(interval->end_ns - interval->start_ns).text,
                                format_instant(interval->start_ns).text);
    return text;
}

static void suggest_selection(struct page *page, const char *name, bool are_tasks)
{
    struct buffer word = {};
    text_append_shell_word(&word, are_tasks ? name : arena_printf(&page->arena, "%s:worst", name));
    screen_end_line(&page->screen);
    screen_put_wrapped(&page->screen, STYLE_DIM,
                       arena_printf(&page->arena, "To look inside: --view top-down --%s %s",
                                    are_tasks ? "task" : "frame", text_of(&word)));
    vec_free(&word);
}

void print_labels(struct page *page)
{
    static const struct grid_column columns[] = {
        {"Total", false, 0},
        {"Running", false, 1},
        {"Count", false, 0},
        {"Median", false, 0},
        {"99%", false, 0},
        {"Max", false, 0},
        {},
    };
    bool are_tasks = page->report->view == &tasks_view;
    struct grid grid = {
        .screen = &page->screen, .columns = columns, .name_title = are_tasks ? "Task" : "Frame"};
    each_row (label_row, row, page->report->rows) {
        grid_duration(&grid, STYLE_PLAIN, "", row->total_ns);
        grid_duration(&grid, STYLE_PLAIN, "", row->run_ns);
        grid_count(&grid, row->count);
        grid_duration(&grid, STYLE_PLAIN, "", row->p50_ns);
        grid_duration(&grid, STYLE_PLAIN, "", row->p99_ns);
        grid_duration(&grid, STYLE_HOT, "", row->max_ns);
        grid_end_row(&grid, (struct grid_name){.text = row->name});
        if (row->slowest.count)
            grid_detail(&grid, "slowest: ", describe_slowest(page, row->slowest));
    }
    grid_finish(&grid);
    suggest_selection(page, ((const struct label_row *)page->report->rows.items)->name, are_tasks);
}

void print_concurrency(struct page *page)
{
    static const struct grid_column columns[] = {
        {"Threads running", false, 0}, {"Time", false, 0}, GRID_SHARE_COLUMNS, {}};
    struct grid grid = {.screen = &page->screen, .columns = columns, .name_title = ""};
    uint32_t cores = analysis_profile(page->analysis)->run.cores;
    uint64_t all_ns = 0;
    double thread_ns = 0;
    each_row (concurrency_row, row, page->report->rows) {
        all_ns += row->ns;
        thread_ns += (double)row->running * (double)row->ns;
    }
    each_row (concurrency_row, row, page->report->rows) {
        bool is_crowded = cores && row->running > cores;
        grid_text(&grid, STYLE_PLAIN, format_count(row->running).text);
        grid_duration(&grid, STYLE_PLAIN, "", row->ns);
        grid_share(&grid,
                   !row->running ? STYLE_WAIT
                   : is_crowded  ? STYLE_BAD
                                 : STYLE_GOOD,
                   row->ns, all_ns);
        grid_end_row(&grid, (struct grid_name){.text = !row->running ? "all waiting"
                                                       : is_crowded  ? "more than cores"
                                                                     : "",
                                               .style = STYLE_DIM});
    }
    grid_finish(&grid);
    screen_end_line(&page->screen);
    screen_put_wrapped(&page->screen, STYLE_PLAIN,
                       arena_printf(&page->arena, "On average %.2f threads were running, on %s.",
                                    thread_ns / (double)max_u64(all_ns, 1),
                                    page_plural(page, cores, "core")));
}
