// The flat, modules and callers views.
#include "analysis/view_parts.h"
#include "base/units.h"

static void note_left_out_functions(struct report *report)
{
    const struct query *query = report->query;
    uint64_t left_out = 0;
    vec_each (coverage, &query->profile->coverage)
        if (query->analysis->module_of[coverage->module] == coverage->module &&
            !query->profile->modules.items[coverage->module].is_system)
            left_out += coverage->left_out.count;
    if (left_out && report->rows.count)
        report_note(report,
                    "%s not instrumented, so any time there is in the caller's self time; `--view "
                    "coverage` says why.",
                    left_out == 1 ? "One function was"
                                  : arena_printf(&report->arena, "%s functions were",
                                                 format_count(left_out).text));
}

static bool build_flat(struct report *report, struct error *)
{
    struct function_costs rows = {};
    vec_each (function, query_functions(report->query))
        if (query_lists_function(report->query, function->function))
            vec_push(&rows, *function);
    report_take_rows(report, &rows);
    note_left_out_functions(report);
    return true;
}

static const struct column flat_columns[] = {
    FUNCTION_COLUMNS(function_cost),
    COST_COLUMNS(function_cost),
    COLUMN("min_ns", KNOWN_NS, function_cost, min_ns),
    COLUMN("max_ns", KNOWN_NS, function_cost, max_ns),
    COLUMN("estimated", FLAG, function_cost, estimated),
    COLUMN("total_estimated", FLAG, function_cost, total_estimated),
    COLUMN("function_id", NUMBER, function_cost, function),
    {},
};

const struct view flat_view = {
    .name = "flat",
    .row_type = {sizeof(struct function_cost), flat_columns},
    .why_empty = NOTHING_RAN,
    .build = build_flat,
};

static int most_running_module_first(const void *left, const void *right)
{
    const struct module_row *a = left, *b = right;
    return first_order(descending(cost_self_run_ns(&a->cost), cost_self_run_ns(&b->cost)),
                       descending(a->cost.total_ns, b->cost.total_ns),
                       descending(b->module, a->module));
}

static void sum_modules(struct query *query, struct module_row *modules)
{
    const struct call_tree *tree = query_call_tree(query);
    const struct function *functions = query->analysis->functions.items;
    uint32_t *counted_until = memory_zeroed(query->profile->modules.count, sizeof *counted_until);
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        uint32_t module = functions[tree->nodes.items[i].function].module;
        cost_add_node(&modules[module].cost, &counted_until[module], tree, i);
    }
    free(counted_until);
    // Hidden time is known only by function, but a module took at least as long as each of those.
    vec_each (function, query_functions(query)) {
        struct cost *cost = &modules[functions[function->function].module].cost;
        if (function->cost.total_ns > cost->total_ns) {
            cost->total_ns = function->cost.total_ns;
            cost->total_wait_ns = function->cost.total_wait_ns;
        }
    }
    modules[0].cost.total_ns = modules[0].cost.self_ns;
    modules[0].cost.total_wait_ns = modules[0].cost.self_wait_ns;
}

static bool build_modules(struct report *report, struct error *)
{
    struct query *query = report->query;
    VEC(struct module_row) rows = {};
    vec_extend_to(&rows, query->profile->modules.count);
    sum_modules(query, rows.items);
    rows.count = 0;
    for (uint32_t i = 0; i < query->profile->modules.count; i++) {
        const struct profile_module *module = &query->profile->modules.items[i];
        struct cost cost = rows.items[i].cost;
        const char *name =
            i ? module->name : analysis_function_name(query->analysis, FUNCTION_OUTSIDE);
        if ((cost.calls || cost.total_ns) && (!query->modules || query->modules[i]))
            vec_push(&rows, {name, i, module->is_system, cost});
    }
    vec_sort(&rows, most_running_module_first);
    report_take_rows(report, &rows);
    return true;
}

static const struct column module_columns[] = {
    COLUMN("module", TEXT, module_row, name),
    COST_COLUMNS(module_row),
    COLUMN("system", FLAG, module_row, is_system),
    {},
};

const struct view modules_view = {
    .name = "modules",
    .row_type = {sizeof(struct module_row), module_columns},
    .why_empty = NOTHING_RAN,
    .build = build_modules,
};

struct ranked_caller {
    struct caller_row row;
    size_t subject_rank;
    bool is_callee;
};

static int subject_then_heaviest_first(const void *left, const void *right)
{
    const struct ranked_caller *a = left, *b = right;
    return first_order(
        descending(b->subject_rank, a->subject_rank), descending(b->is_callee, a->is_callee),
        descending(a->row.total_ns - a->row.total_wait_ns, b->row.total_ns - b->row.total_wait_ns),
        descending(a->row.calls, b->row.calls), descending(b->row.function, a->row.function));
}

// For each function, its rank from 1 if it is one that was asked about; otherwise 0.
static size_t *rank_subjects(struct report *report, struct query *whole)
{
    const struct query *query = report->query;
    size_t *ranks = arena_new(&report->arena, size_t, query->analysis->functions.count);
    struct function_costs subjects = {};
    vec_each (function, query_functions(whole)) {
        if (query->functions[function->function] &&
            query_lists_function(query, function->function)) {
            vec_push(&subjects, *function);
            ranks[function->function] = subjects.count;
        }
    }
    report->subjects = report_inner_list(report, &subjects);
    return ranks;
}

static void collect_callers(struct report *report, struct query *whole)
{
    const size_t *ranks = rank_subjects(report, whole);
    VEC(struct ranked_caller) ranked = {};
    struct call_edges edges = {};
    collect_call_edges(query_call_tree(whole), report->query->functions, &edges);
    vec_each (edge, &edges) {
        struct caller_row row = {.function = edge->caller,
                                 .subject = edge->callee,
                                 .folded = edge->folded,
                                 .relation = "caller",
                                 .calls = edge->calls,
                                 .total_ns = edge->total_ns,
                                 .total_wait_ns = edge->total_wait_ns};
        if (ranks[edge->callee])
            vec_push(&ranked, {row, ranks[edge->callee], false});
        row.function = edge->callee;
        row.subject = edge->caller;
        row.relation = "callee";
        if (ranks[edge->caller])
            vec_push(&ranked, {row, ranks[edge->caller], true});
    }
    vec_free(&edges);
    vec_sort(&ranked, subject_then_heaviest_first);
    VEC(struct caller_row) rows = {};
    vec_each (item, &ranked)
        vec_push(&rows, item->row);
    vec_free(&ranked);
    report_take_rows(report, &rows);
}

static bool build_callers(struct report *report, struct error *err)
{
    if (!report->query->functions)
        return error_set(err, "the callers view needs a function: add --function NAME");
    // Callers lie outside the function's subtrees.
    struct selection selection = *report->query->selection;
    selection.functions = selection.modules = (struct patterns){};
    selection.function_id = 0;
    struct query *whole = query_new(report->query->analysis, &selection);
    collect_callers(report, whole);
    report_end_query(report, whole);
    return true;
}

static const struct column caller_columns[] = {
    FUNCTION_COLUMNS(caller_row),
    COLUMN("relation", TEXT, caller_row, relation),
    COLUMN("of", FUNCTION, caller_row, subject),
    COLUMN("calls", COUNT, caller_row, calls),
    COLUMN("total_ns", NS, caller_row, total_ns),
    COLUMN("total_wait_ns", NS, caller_row, total_wait_ns),
    COLUMN("folded", FLAG, caller_row, folded),
    COLUMN("function_id", NUMBER, caller_row, function),
    {},
};

const struct view callers_view = {
    .name = "callers",
    .row_type = {sizeof(struct caller_row), caller_columns},
    .why_empty = "That function did not run in this selection; `--view flat` lists those that did.",
    .build = build_callers,
};
