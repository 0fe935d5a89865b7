// The views of a diff, and how each of the tables among them tells that two rows correspond.
#include "analysis/diff/diff.h"

#include "analysis/rows.h"
#include "base/text.h"

struct row_adder {
    struct diff *diff;
    struct diff_rows *rows;
    enum side side;
    struct interner keys; // Number n is that of row n - 1.
    struct buffer key;
};

// `first` starts the row when the key is new.
static void add_by_key(struct row_adder *adder, struct diff_row first, const struct cost *cost)
{
    uint32_t number = interner_add(&adder->keys, buffer_view(&adder->key));
    if (number > adder->rows->count)
        vec_push(adder->rows, first);
    diff_row_add(&adder->rows->items[number - 1], adder->side, cost);
    adder->key.count = 0;
}

static void add_by_name(struct row_adder *adder, const char *name, const char *detail,
                        const struct cost *cost)
{
    buffer_text(&adder->key, name);
    buffer_text(&adder->key, detail);
    name = arena_text(&adder->diff->arena, span_of_text(name));
    add_by_key(adder, (struct diff_row){.name = name, .detail = detail}, cost);
}

static struct cost cost_of(uint64_t count, uint64_t ns, uint64_t wait_ns)
{
    return (struct cost){count, ns, wait_ns, ns, wait_ns};
}

static int largest_change_first(const void *left, const void *right)
{
    const struct diff_row *a = left, *b = right;
    if (a->churn != b->churn)
        return a->churn > b->churn ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->detail, b->detail);
}

static void add_function(struct row_adder *adder, const void *row)
{
    const struct function_cost *function = row;
    uint32_t identity = adder->diff->identity_of[adder->side][function->function];
    buffer_uleb(&adder->key, identity);
    add_by_key(adder, diff_row_of(adder->diff, identity), &function->cost);
}

static void add_module(struct row_adder *adder, const void *row)
{
    const struct module_row *module = row;
    add_by_name(adder, module->name, "", &module->cost);
}

// Ids differ from run to run, so the threads of one name are summed.
static void add_thread(struct row_adder *adder, const void *row)
{
    const struct thread_row *thread = row;
    const struct thread_cost *time = &thread->cost;
    struct cost cost = cost_of(time->calls, time->run_ns + time->wait_ns, time->wait_ns);
    add_by_name(adder, thread->name, "", &cost);
}

static void add_label(struct row_adder *adder, const void *row)
{
    const struct label_row *label = row;
    struct cost cost = cost_of(label->count, label->total_ns,
                               label->total_ns - min_u64(label->run_ns, label->total_ns));
    add_by_name(adder, label->name, "", &cost);
}

// Addresses differ from run to run, so what has no name goes by the function that waits on it.
static void add_wait(struct row_adder *adder, const void *row)
{
    const struct lock_row *wait = row;
    struct diff *diff = adder->diff;
    struct analysis *analysis = query_analysis(diff->queries[adder->side]);
    const struct profile_object *object = &analysis_profile(analysis)->objects.items[wait->object];
    struct cost cost = cost_of(wait->waits, wait->wait_ns, wait->wait_ns);
    const char *name = wait->name;
    if (!*object->name && !*object->symbol) {
        uint32_t waiter = analysis_own_function(analysis, wait->waiter_path);
        const struct identity *identity =
            &diff->identities.items[diff->identity_of[adder->side][waiter]];
        name = arena_printf(&diff->arena, "%s in %s", object->kind, identity->short_name);
    }
    add_by_name(adder, name, object->kind, &cost);
}

#define FIELD(name, type, field) {name, COLUMN_##type, offsetof(struct diff_row, field), nullptr}
#define OLD_AND_NEW(name, type, field)                                                             \
    FIELD("old_" name, type, costs[OLD].field), FIELD("new_" name, type, costs[NEW].field)
#define CHANGE_FIELDS                                                                              \
    FIELD("status", TEXT, status), FIELD("change", CHANGE, change),                                \
        FIELD("change_percent", REAL, change_percent)
#define COST_FIELDS                                                                                \
    OLD_AND_NEW("calls", COUNT, calls), OLD_AND_NEW("self_ns", NS, self_ns),                       \
        OLD_AND_NEW("total_ns", NS, total_ns), OLD_AND_NEW("self_wait_ns", NS, self_wait_ns),      \
        OLD_AND_NEW("total_wait_ns", NS, total_wait_ns), CHANGE_FIELDS
#define FUNCTION_FIELDS                                                                            \
    FIELD("name", TEXT, name), FIELD("module", TEXT, detail), FIELD("old_name", TEXT, old_name)

static const struct column function_columns[] = {FUNCTION_FIELDS, COST_FIELDS, {}};
static const struct column path_columns[] = {
    FIELD("id", NUMBER, id), FIELD("parent", OPTIONAL, parent), FUNCTION_FIELDS, COST_FIELDS, {},
};
static const struct column module_columns[] = {FIELD("module", TEXT, name), COST_FIELDS, {}};
static const struct column lock_columns[] = {
    FIELD("name", TEXT, name),
    FIELD("kind", TEXT, detail),
    OLD_AND_NEW("waits", COUNT, calls),
    OLD_AND_NEW("wait_ns", NS, total_wait_ns),
    CHANGE_FIELDS,
    {},
};
static const struct column thread_columns[] = {
    FIELD("name", TEXT, name),
    OLD_AND_NEW("calls", COUNT, calls),
    OLD_AND_NEW("total_ns", NS, total_ns),
    OLD_AND_NEW("wait_ns", NS, total_wait_ns),
    CHANGE_FIELDS,
    {},
};
static const struct column label_columns[] = {
    FIELD("name", TEXT, name),
    OLD_AND_NEW("count", COUNT, calls),
    OLD_AND_NEW("total_ns", NS, total_ns),
    OLD_AND_NEW("wait_ns", NS, total_wait_ns),
    CHANGE_FIELDS,
    {},
};

static const struct diff_view diff_views[] = {
    {&flat_view, "flat", "Function", "calls", METRIC_RUNNING, function_columns, add_function},
    {&top_down_view, "top-down", "Function", "calls", METRIC_RUNNING, path_columns, nullptr},
    {&modules_view, "modules", "Module", "calls", METRIC_RUNNING, module_columns, add_module},
    {&waits_view, "locks", "Object", "waits", METRIC_WAIT, lock_columns, add_wait},
    {&threads_view, "threads", "Thread", "calls", METRIC_RUNNING, thread_columns, add_thread},
    {&tasks_view, "tasks", "Task", "count", METRIC_TOTAL, label_columns, add_label},
    {&frames_view, "frames", "Frame", "count", METRIC_TOTAL, label_columns, add_label},
};

const struct diff_view *const diff_flat_view = &diff_views[0];

const struct diff_view *diff_view_find(const char *name, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(diff_views); i++)
        if (strcmp(diff_views[i].name, name) == 0)
            return &diff_views[i];
    struct buffer names = {};
    for (size_t i = 0; i < COUNT_OF(diff_views); i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", diff_views[i].name);
    error_set(err, "diff has no view '%s'; its views are %s", name, text_of(&names));
    vec_free(&names);
    return nullptr;
}

static void add_side(struct row_adder *adder, const struct diff_view *view)
{
    struct report report;
    struct error unused; // Only options can make these views fail.
    if (!report_build(&report, view->source, adder->diff->queries[adder->side],
                      &(struct view_options){}, &unused))
        return;
    for (size_t i = 0; i < report.rows.count; i++)
        view->add_row(adder, row_at(&view->source->row_type, report.rows, i));
    report_free(&report);
}

struct diff_rows diff_build(struct diff *diff, const struct diff_view *view)
{
    if (view->source->is_tree)
        return diff_paths(diff);
    struct diff_rows rows = {};
    struct row_adder adder = {.diff = diff, .rows = &rows};
    for (adder.side = OLD; adder.side < SIDES; adder.side++)
        add_side(&adder, view);
    vec_each (row, &rows) {
        diff_row_measure(row, diff->metric);
        for (enum side side = OLD; side < SIDES; side++)
            row->within[side] = metric_value(diff->metric, &row->costs[side]);
        row->churn = distance_u64(row->within[OLD], row->within[NEW]);
    }
    vec_sort(&rows, largest_change_first);
    interner_free(&adder.keys);
    vec_free(&adder.key);
    return rows;
}
