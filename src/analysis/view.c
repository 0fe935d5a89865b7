#include "analysis/view_parts.h"
#include "base/text.h"
#include "base/units.h"

const struct view *const views[] = {
    &flat_view,        &modules_view, &top_down_view, &bottom_up_view,
    &callers_view,     &threads_view, &fibers_view,   &snapshots_view,
    &tasks_view,       &frames_view,  &locks_view,    &waits_view,
    &concurrency_view, &stacks_view,  &coverage_view, nullptr,
};

const struct view *view_find(const char *name, struct error *err)
{
    for (const struct view *const *view = views; *view; view++)
        if (strcmp((*view)->name, name) == 0)
            return *view;
    struct buffer names = {};
    for (const struct view *const *view = views; *view; view++)
        buffer_printf(&names, "%s%s", view == views ? "" : ", ", (*view)->name);
    error_set(err, "there is no view '%s'; the views are %s", name, text_of(&names));
    vec_free(&names);
    return nullptr;
}

void report_note(struct report *report, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vec_push(&report->notes, arena_vprintf(&report->arena, format, args));
    va_end(args);
}

static void add_query_note(void *query, const char *note)
{
    query_note(query, "%s", note);
}

void report_end_query(struct report *report, struct query *query)
{
    vec_each (note, &query->notes)
        add_query_note(report->query, *note);
    query_free(query);
}

static bool is_numeric(enum column_type type)
{
    return type == COLUMN_NUMBER || type == COLUMN_COUNT || type == COLUMN_NS ||
           type == COLUMN_KNOWN_NS;
}

uint64_t column_number(const struct column *column, const void *row)
{
    const void *field = (const char *)row + column->offset;
    if (column->type == COLUMN_COUNT || column->type == COLUMN_NS ||
        column->type == COLUMN_KNOWN_NS)
        return *(const uint64_t *)field;
    return *(const uint32_t *)field;
}

const struct column *report_sort_column(const struct report *report)
{
    const char *name = report->options.sort;
    for (const struct column *column = report->view->row_type.columns; name && column->name;
         column++) {
        size_t length = strlen(name);
        if (is_numeric(column->type) && strncmp(column->name, name, length) == 0 &&
            (!column->name[length] || strcmp(column->name + length, "_ns") == 0))
            return column;
    }
    return nullptr;
}

static bool check_sort(const struct report *report, struct error *err)
{
    if (!report->options.sort || report_sort_column(report))
        return true;
    struct buffer names = {};
    for (const struct column *column = report->view->row_type.columns; column->name; column++)
        if (is_numeric(column->type))
            buffer_printf(&names, "%s%s", names.count ? ", " : "", column->name);
    error_set(err, "the %s view cannot be sorted by '%s'; it has %s", report->view->name,
              report->options.sort, text_of(&names));
    vec_free(&names);
    return false;
}

struct rank {
    uint64_t key;
    size_t index;
};

static int largest_key_first(const void *left, const void *right)
{
    const struct rank *a = left, *b = right;
    return first_order(descending(a->key, b->key), descending(b->index, a->index));
}

static void sort_rows(struct report *report, const struct column *column)
{
    const struct row_type *type = &report->view->row_type;
    VEC(struct rank) ranks = {};
    for (size_t i = 0; i < report->rows.count; i++)
        vec_push(&ranks, {column_number(column, row_at(type, report->rows, i)), i});
    vec_sort(&ranks, largest_key_first);
    struct buffer sorted = {};
    vec_each (rank, &ranks)
        buffer_bytes(&sorted, row_at(type, report->rows, rank->index), type->size);
    free((void *)report->rows.items);
    report->rows.items = sorted.items;
    vec_free(&ranks);
}

// Trees do this as they grow.
static void apply_options(struct report *report)
{
    const struct column *sort_column = report_sort_column(report);
    if (sort_column)
        sort_rows(report, sort_column);
    if (report->options.limit && report->rows.count > report->options.limit) {
        report->rows_left_out = report->rows.count - report->options.limit;
        report->rows.count = report->options.limit;
    }
}

static void prepare_lines(struct report *report)
{
    const struct row_type *type = &report->view->row_type;
    const struct column *column = type->columns;
    while (column->name && column->type != COLUMN_FILE)
        column++;
    if (!column->name)
        return;
    struct analysis *analysis = report->query->analysis;
    bool *is_listed = memory_zeroed(analysis->functions.count, sizeof *is_listed);
    VEC(uint32_t) functions = {};
    for (size_t i = 0; i < report->rows.count; i++) {
        uint32_t function = (uint32_t)column_number(column, row_at(type, report->rows, i));
        if (!is_listed[function])
            vec_push(&functions, function);
        is_listed[function] = true;
    }
    analysis_prepare_sources(analysis, functions.items, functions.count);
    bool has_any = false;
    vec_each (function, &functions)
        has_any |= *analysis_function_source(analysis, *function).file != 0;
    if (functions.count && !has_any)
        report_note(report, "No line information was found. Build with -g, or name the folder of "
                            "the debug files with --symbols DIR.");
    vec_free(&functions);
    free(is_listed);
}

static void note_estimates(struct report *report)
{
    const struct query *query = report->query;
    if (query->estimated_ns)
        report_note(
            report,
            "%s of the running time is in calls too short and frequent to time one by one, "
            "and is estimated from samples. Their counts are exact.",
            format_share(query->estimated_ns, cost_total_run_ns(&query->tree.nodes.items[0].cost))
                .text);
}

static void put_query_notes_first(struct report *report)
{
    struct query *query = report->query;
    analysis_each_symbol_note(query->analysis, add_query_note, query);
    struct notes notes = {};
    vec_each (note, &query->notes)
        vec_push(&notes, *note);
    vec_each (note, &report->notes)
        vec_push(&notes, *note);
    vec_free(&report->notes);
    report->notes = notes;
}

bool report_build(struct report *report, const struct view *view, struct query *query,
                  const struct view_options *options, struct error *err)
{
    *report = (struct report){.view = view, .query = query, .options = *options};
    if (!check_sort(report, err) || !view->build(report, err)) {
        report_free(report);
        return false;
    }
    if (!report->rows.count && !report->rows_left_out && !query->is_known_empty)
        report_note(report, "%s", view->why_empty);
    if (!view->is_tree)
        apply_options(report);
    if (options->lines)
        prepare_lines(report);
    if (!query->paths) // CPU time is known only for whole threads.
        query_threads(query);
    note_estimates(report);
    put_query_notes_first(report);
    return true;
}

void report_free(struct report *report)
{
    free((void *)report->rows.items);
    vec_free(&report->notes);
    arena_free(&report->arena);
    *report = (struct report){};
}
