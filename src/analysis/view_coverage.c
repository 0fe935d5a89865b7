#include "analysis/view_parts.h"

static struct coverage_row row_of_module(struct report *report, uint32_t number)
{
    const struct profile *profile = report->query->profile;
    const struct profile_module *module = &profile->modules.items[number];
    const struct profile_coverage *coverage = &profile->coverage.items[number];
    VEC(struct left_out_row) left_out = {};
    vec_each (function, &coverage->left_out)
        vec_push(&left_out,
                 {name_of_address(&report->arena, module, function->address, function->symbol),
                  function->reason});
    return (struct coverage_row){.module = module->name,
                                 .path = module->path,
                                 .symbols = module->symbols,
                                 .is_system = module->is_system,
                                 .functions = coverage->functions,
                                 .instrumented = coverage->instrumented,
                                 .unseen_returns = coverage->unseen_returns,
                                 .left_out = report_inner_list(report, &left_out)};
}

// For each file, the module that stands for it: of those in different processes, the one with the
// most instrumented.
static uint32_t *choose_modules(struct report *report)
{
    const struct analysis *analysis = report->query->analysis;
    const struct profile_coverage *coverage = analysis->profile->coverage.items;
    uint32_t *chosen = arena_new(&report->arena, uint32_t, analysis->profile->modules.count);
    for (uint32_t i = 1; i < analysis->profile->modules.count; i++) {
        uint32_t *best = &chosen[analysis->module_of[i]];
        if (!*best || coverage[i].instrumented > coverage[*best].instrumented)
            *best = i;
    }
    return chosen;
}

static bool build_coverage(struct report *report, struct error *)
{
    const struct query *query = report->query;
    const uint32_t *chosen = choose_modules(report);
    VEC(struct coverage_row) rows = {};
    for (int is_system = 0; is_system <= 1; is_system++)
        for (uint32_t i = 1; i < query->profile->modules.count; i++)
            if (chosen[i] && (!query->modules || query->modules[i]) &&
                query->profile->modules.items[chosen[i]].is_system == is_system)
                vec_push(&rows, row_of_module(report, chosen[i]));
    report_take_rows(report, &rows);
    uint64_t unseen_returns = 0;
    vec_each (row, &rows)
        unseen_returns += row->unseen_returns;
    if (unseen_returns)
        report_note(
            report,
            "At %llu tail jumps the return cannot be seen, so the frame ends at the jump and "
            "the time after it is its caller's.",
            (unsigned long long)unseen_returns);
    return true;
}

static const struct column left_out_columns[] = {
    COLUMN("name", TEXT, left_out_row, name),
    COLUMN("reason", TEXT, left_out_row, reason),
    {},
};
static const struct row_type left_out_type = {sizeof(struct left_out_row), left_out_columns};

static const struct column coverage_columns[] = {
    COLUMN("module", TEXT, coverage_row, module),
    COLUMN("path", TEXT, coverage_row, path),
    COLUMN("system", FLAG, coverage_row, is_system),
    COLUMN("functions", NUMBER, coverage_row, functions),
    COLUMN("instrumented", NUMBER, coverage_row, instrumented),
    COLUMN("unseen_returns", NUMBER, coverage_row, unseen_returns),
    COLUMN("symbols", TEXT, coverage_row, symbols),
    LIST_COLUMN("left_out", &left_out_type, coverage_row, left_out),
    {},
};

const struct view coverage_view = {
    .name = "coverage",
    .row_type = {sizeof(struct coverage_row), coverage_columns},
    .why_empty =
        "No module was recorded: the run ended before the program was loaded. Record again.",
    .build = build_coverage,
};
