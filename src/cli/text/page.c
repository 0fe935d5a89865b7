#include "base/text.h"
#include "base/units.h"
#include "cli/text/report_text.h"

enum { FRAMES_SHOWN = 40 };

// The program's own module with the most functions, which under a wrapper is not the first.
static uint32_t find_main_module(const struct analysis *analysis)
{
    const struct profile *profile = analysis_profile(analysis);
    size_t *counts = memory_zeroed(profile->modules.count, sizeof *counts);
    uint32_t largest = 0;
    for (uint32_t i = FUNCTION_FIRST_REAL; i < analysis_function_count(analysis); i++) {
        uint32_t module = analysis_function(analysis, i)->module;
        if (!profile->modules.items[module].is_system && ++counts[module] > counts[largest])
            largest = module;
    }
    free(counts);
    return largest;
}

void page_open(struct page *page, struct query *query, FILE *stream)
{
    *page = (struct page){.query = query, .analysis = query_analysis(query)};
    page->main_module = find_main_module(page->analysis);
    screen_open(&page->screen, stream);
}

void page_close(struct page *page)
{
    screen_close(&page->screen);
    arena_free(&page->arena);
}

static const struct cost *whole_cost(struct page *page)
{
    return &query_call_tree(page->query)->nodes.items[0].cost;
}

uint64_t page_run_ns(struct page *page)
{
    return cost_total_run_ns(whole_cost(page));
}

void page_put_waiting(struct page *page, struct grid *grid, const struct cost *cost)
{
    bool matters =
        page->shows_all || whole_cost(page)->total_wait_ns > whole_cost(page)->total_ns / 100;
    grid_duration(grid, STYLE_WAIT, "", matters ? cost->total_wait_ns : 0);
    page->has_waits |= matters && cost->total_wait_ns;
}

const char *page_plural(struct page *page, uint64_t count, const char *noun)
{
    const char *ending = count == 1 ? "" : noun[strlen(noun) - 1] == 's' ? "es" : "s";
    return arena_printf(&page->arena, "%s %s%s", format_count(count).text, noun, ending);
}

const char *page_estimate_mark(struct page *page, bool is_estimated)
{
    page->has_estimates |= is_estimated;
    return is_estimated ? "~" : "";
}

static const char *joined(struct page *page, const char *first, const char *second)
{
    return *first ? arena_printf(&page->arena, "%s  %s", first, second) : second;
}

const char *page_folded_remark(struct page *page, const char *remark)
{
    page->has_folds = true;
    return *remark ? joined(page, "(folded)", remark) : "(folded)";
}

struct grid_name page_function_name(struct page *page, uint32_t function)
{
    struct analysis *analysis = page->analysis;
    struct grid_name name = {.text = analysis_function_name(analysis, function),
                             .shorter = analysis_function_short_name(analysis, function),
                             .remark = "",
                             .style = function < FUNCTION_FIRST_REAL ? STYLE_DIM : STYLE_PLAIN};
    if (analysis_function(analysis, function)->module != page->main_module &&
        !analysis_function_is_unnamed(analysis, function))
        name.remark = analysis_function_module_name(analysis, function);
    struct source_place source = {"", 0};
    if (page->shows_lines)
        source = analysis_function_source(analysis, function);
    if (*source.file) {
        const char *slash = page->screen.width ? strrchr(source.file, '/') : nullptr;
        name.remark = joined(page, name.remark,
                             arena_printf(&page->arena, "%s:%u", slash ? slash + 1 : source.file,
                                          (unsigned)source.line));
    }
    return name;
}

struct grid_name page_ranked_function_name(struct page *page, const struct function_cost *function)
{
    struct grid_name name = page_function_name(page, function->function);
    if (!analysis_function_is_unnamed(page->analysis, function->function))
        return name;
    const struct call_node *nodes = query_call_tree(page->query)->nodes.items;
    uint32_t caller = nodes[function->heaviest_node].parent;
    while (analysis_function_is_unnamed(page->analysis, nodes[caller].function))
        caller = nodes[caller].parent;
    if (nodes[caller].function >= FUNCTION_FIRST_REAL)
        name.remark = joined(
            page, name.remark,
            arena_printf(&page->arena, "under %s",
                         analysis_function_short_name(page->analysis, nodes[caller].function)));
    return name;
}

const char *page_object(struct page *page, const char *name, const char *kind)
{
    size_t length = strlen(kind);
    bool says_kind = strncmp(name, kind, length) == 0 && (!name[length] || name[length] == ' ');
    return says_kind ? name : arena_printf(&page->arena, "%s (%s)", name, kind);
}

const char *page_stack(struct page *page, uint32_t path)
{
    struct stack stack = {};
    analysis_stack(page->analysis, path, &stack);
    if (!stack.count)
        vec_push(&stack, FUNCTION_OUTSIDE);
    struct buffer text = {};
    size_t first = page->shows_all ? 0 : stack.count - min_u64(stack.count, FRAMES_SHOWN);
    if (first)
        buffer_printf(&text, "(%s)", page_plural(page, first, "more frame"));
    for (size_t i = first; i < stack.count; i++)
        buffer_printf(&text, "%s%s", i ? page->screen.glyphs->calls : "",
                      analysis_function_short_name(page->analysis, stack.items[i]));
    const char *result = arena_text(&page->arena, buffer_view(&text));
    vec_free(&text);
    vec_free(&stack);
    return result;
}

const char *page_overview(struct page *page)
{
    const struct profile *profile = analysis_profile(page->analysis);
    const char *separator = page->screen.glyphs->separator;
    struct thread_cost all = {};
    struct table pids = {}, tids = {}; // An exec makes new records for the same ones.
    vec_each (cost, query_threads(page->query)) {
        const struct profile_thread *thread = &profile->threads.items[cost->thread];
        uint32_t pid = profile->processes.items[thread->process].pid;
        *table_slot(&pids, pid) = true;
        *table_slot(&tids, table_pair(pid, thread->tid)) = true;
        all.calls += cost->calls;
        all.run_ns += cost->run_ns;
        all.wait_ns += cost->wait_ns;
    }
    struct buffer text = {};
    buffer_printf(&text, "%s%s", format_duration(query_extent(page->query)->captured_ns).text,
                  separator);
    if (pids.count > 1)
        buffer_printf(&text, "%s%s", page_plural(page, pids.count, "process"), separator);
    buffer_printf(&text, "%s%s%s", page_plural(page, tids.count, "thread"), separator,
                  page_plural(page, all.calls, "call"));
    buffer_printf(&text, "%s%s running", separator, format_duration(all.run_ns).text);
    if (all.wait_ns)
        buffer_printf(&text, "%s%s waiting", separator, format_duration(all.wait_ns).text);
    const char *result = arena_text(&page->arena, buffer_view(&text));
    vec_free(&text);
    table_free(&pids);
    table_free(&tids);
    return result;
}
