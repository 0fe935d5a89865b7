// Reports as text.
#pragma once

#include "analysis/rows.h"
#include "cli/text/grid.h"

void report_write_text(const struct report *report, FILE *stream);

// About a screenful or two.
size_t report_text_default_limit(const struct view *view);

// The rest is for the files that lay out each view.

// A report on its way to a screen. The marks that its rows use are explained under them.
struct page {
    const struct report *report;
    struct query *query;
    struct analysis *analysis;
    struct screen screen;
    struct arena arena;
    uint32_t main_module; // Its functions are shown without a module.
    bool shows_all, shows_lines;
    bool has_estimates, has_lower_bounds, has_folds, has_waits, has_chains;
};

void page_open(struct page *page, struct query *query, FILE *stream);
void page_close(struct page *page);

// The selection's running time.
uint64_t page_run_ns(struct page *page);
// Adds a cell for the waiting time, which is blank when the selection has next to none.
void page_put_waiting(struct page *page, struct grid *grid, const struct cost *cost);

// "1 thread", "2 threads".
const char *page_plural(struct page *page, uint64_t count, const char *noun);
const char *page_estimate_mark(struct page *page, bool is_estimated);
const char *page_folded_remark(struct page *page, const char *remark);
// With its module, and its source if lines were asked for.
struct grid_name page_function_name(struct page *page, uint32_t function);
// Likewise, and a function with no symbol gets its nearest named caller.
struct grid_name page_ranked_function_name(struct page *page, const struct function_cost *function);
// A wait object's name, with its kind unless the name already says that.
const char *page_object(struct page *page, const char *name, const char *kind);
// Short names, outermost first.
const char *page_stack(struct page *page, uint32_t path);
// The run's length, threads and calls, as one line.
const char *page_overview(struct page *page);

void print_flat(struct page *page);
void print_modules(struct page *page);
void print_tree(struct page *page);
void print_callers(struct page *page);
void print_coverage(struct page *page);
void print_threads(struct page *page);
void print_fibers(struct page *page);
void print_snapshots(struct page *page);
void print_labels(struct page *page);
void print_concurrency(struct page *page);
void print_locks(struct page *page);
void print_stacks(struct page *page);

// Rows of struct state_row. Threads that stand alike make one group; 0 shows every group.
void print_state_rows(struct page *page, struct row_list rows, size_t most_groups);

// Declares `row` as a pointer to each of a list's rows in turn.
#define each_row(type, row, list)                                                                  \
    for (const struct type *row = (list).items;                                                    \
         row && row < (const struct type *)(list).items + (list).count; row++)
