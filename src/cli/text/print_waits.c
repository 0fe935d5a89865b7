// The locks, waits and stacks views as text.
#include "base/text.h"
#include "base/units.h"
#include "cli/text/report_text.h"

enum { THREADS_NAMED = 3 };

static const char *remark_on_lock(struct page *page, const struct lock_row *row)
{
    uint32_t waiter = analysis_own_function(page->analysis, row->waiter_path);
    const struct profile_object *object =
        &analysis_profile(page->analysis)->objects.items[row->object];
    bool names_waiter = !*object->name && !*object->symbol;
    const char *parked = row->parked ? "fibers parked " : "";
    if (page->report->view == &waits_view || waiter == FUNCTION_OUTSIDE || names_waiter)
        return row->parked ? "fibers parked" : nullptr;
    return arena_printf(&page->arena, "%smost in %s", parked,
                        analysis_function_short_name(page->analysis, waiter));
}

void print_locks(struct page *page)
{
    static const struct grid_column columns[] = {
        {"Waiting", false, 0}, GRID_SHARE_COLUMNS, {"Waits", false, 0},
        {"Mean", false, 3},    {"Kind", true, 0},  {},
    };
    struct grid grid = {.screen = &page->screen, .columns = columns, .name_title = "Object"};
    const struct profile *profile = analysis_profile(page->analysis);
    uint64_t all_ns[2] = {}; // Contention, then idle.
    vec_each (wait, query_waits(page->query))
        all_ns[profile->objects.items[wait->object].idle] += wait->wait_ns;
    each_row (lock_row, row, page->report->rows) {
        bool is_first = row == page->report->rows.items;
        if (is_first || row->idle != row[-1].idle) {
            if (!is_first)
                grid_heading(&grid, "");
            grid_heading(&grid, arena_printf(&grid.arena, "%s: %s",
                                             row->idle ? "Idle, waiting for work, time or input"
                                                       : "Contention",
                                             format_duration(all_ns[row->idle]).text));
        }
        grid_duration(&grid, STYLE_PLAIN, "", row->wait_ns);
        grid_share(&grid, row->idle ? STYLE_WAIT : STYLE_BAD, row->wait_ns, all_ns[row->idle]);
        grid_count(&grid, row->waits);
        grid_duration(&grid, STYLE_DIM, "", row->waits ? row->wait_ns / row->waits : 0);
        grid_text(&grid, STYLE_PLAIN, row->kind);
        grid_end_row(&grid,
                     (struct grid_name){.text = row->name, .remark = remark_on_lock(page, row)});
        if (page->report->view != &waits_view)
            continue;
        grid_detail(&grid, "waiter  ", page_stack(page, row->waiter_path));
        if (row->waker_path != PATH_UNKNOWN)
            grid_detail(&grid, "waker   ", page_stack(page, row->waker_path));
    }
    grid_finish(&grid);
}

struct state_group {
    const struct state_row *first;
    const char *stack, *threads;
    size_t count;
};

static void add_to_group(struct page *page, struct state_group *group, const struct state_row *row)
{
    if (group->count++ < THREADS_NAMED)
        group->threads = arena_printf(&page->arena, "%s%s%u (%s)", group->threads,
                                      *group->threads ? ", " : "", (unsigned)row->tid, row->name);
}

static void print_group(struct page *page, const struct state_group *group)
{
    const struct state_row *row = group->first;
    bool is_one = group->count == 1;
    struct buffer text = {};
    buffer_printf(&text, "%s %s", is_one ? "Thread" : "Threads", group->threads);
    if (group->count > THREADS_NAMED)
        buffer_printf(&text, " and %s more", format_count(group->count - THREADS_NAMED).text);
    if (!row->object)
        buffer_printf(&text, ": running");
    else if (is_one)
        buffer_printf(&text, ": waiting %s on %s", format_duration(row->waited_ns).text,
                      page_object(page, row->object, row->kind));
    else
        buffer_printf(&text, ": waiting on %s", page_object(page, row->object, row->kind));
    if (row->holder)
        buffer_printf(&text, ", held by thread %u (%s)", (unsigned)row->holder_tid, row->holder);
    screen_put_wrapped(&page->screen, row->deadlocked ? STYLE_BAD : STYLE_PLAIN, text_of(&text));
    screen_pad_to(&page->screen, 4);
    screen_put_wrapped(&page->screen, STYLE_DIM, group->stack);
    vec_free(&text);
}

void print_state_rows(struct page *page, struct row_list rows, size_t most_groups)
{
    VEC(struct state_group) groups = {};
    struct interner keys = {};
    each_row (state_row, row, rows) {
        const char *stack = page_stack(page, row->path);
        // With no limit, every thread gets lines of its own.
        const char *key = arena_printf(&page->arena, "%s\n%s\n%u %d %p", stack,
                                       row->object ? row->object : "", (unsigned)row->holder_tid,
                                       row->deadlocked, most_groups ? nullptr : (const void *)row);
        uint32_t number = interner_add(&keys, span_of_text(key));
        if (number > groups.count)
            vec_push(&groups, {.first = row, .stack = stack, .threads = ""});
        add_to_group(page, &groups.items[number - 1], row);
    }
    size_t shown = 0, hidden = 0;
    vec_each (group, &groups) {
        if (!most_groups || shown++ < most_groups)
            print_group(page, group);
        else
            hidden += group->count;
    }
    if (hidden)
        screen_put_wrapped(&page->screen, STYLE_DIM,
                           arena_printf(&page->arena,
                                        "And %s; `weft report --view stacks` shows all.",
                                        page_plural(page, hidden, "more thread")));
    interner_free(&keys);
    vec_free(&groups);
}

void print_stacks(struct page *page)
{
    print_state_rows(page, page->report->rows, page->shows_all ? 0 : SIZE_MAX);
}
