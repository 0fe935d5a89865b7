// What the views have in common, for this layer alone.
#pragma once

#include "analysis/engine.h"
#include "analysis/rows.h"

#define COLUMN(name, type, row, field) {name, COLUMN_##type, offsetof(struct row, field), nullptr}
#define LIST_COLUMN(name, inner, row, field) {name, COLUMN_LIST, offsetof(struct row, field), inner}

#define FUNCTION_COLUMNS(row)                                                                      \
    COLUMN("name", FUNCTION, row, function), COLUMN("module", MODULE, row, function),              \
        COLUMN("file", FILE, row, function), COLUMN("line", LINE, row, function)

#define COST_COLUMNS(row)                                                                          \
    COLUMN("calls", COUNT, row, cost.calls), COLUMN("self_ns", NS, row, cost.self_ns),             \
        COLUMN("total_ns", NS, row, cost.total_ns),                                                \
        COLUMN("self_wait_ns", NS, row, cost.self_wait_ns),                                        \
        COLUMN("total_wait_ns", NS, row, cost.total_wait_ns)

#define NOTHING_RAN                                                                                \
    "Nothing ran in this selection. Widen it: `--view snapshots` and `--view threads` show what "  \
    "was captured."

// Hands a vector of rows over to the report.
#define report_take_rows(report, vec)                                                              \
    ((report)->rows = (struct row_list){(vec)->items, (vec)->count}, (void)0)

// Moves a vector into the report's arena, as a list inside a row.
#define report_inner_list(report, vec)                                                             \
    move_to_arena(&(report)->arena, (vec)->items, (vec)->count, vec_item_size(vec))

static inline struct row_list move_to_arena(struct arena *owner, void *items, size_t count,
                                            size_t item_size)
{
    struct row_list list = {arena_copy(owner, items, count * item_size), count};
    free(items);
    return list;
}

void report_note(struct report *report, const char *format, ...) PRINTF_LIKE(2, 3);

// Frees a query that a view made for itself, because it means something else by a part of the
// selection, and keeps that query's notes.
void report_end_query(struct report *report, struct query *query);

// The column that the options rank by; null when they name none.
const struct column *report_sort_column(const struct report *report);
uint64_t column_number(const struct column *column, const void *row);

// Sets the report's thread_states, and notes any deadlock among them.
void report_interrupted_threads(struct report *report);
