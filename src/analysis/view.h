// Views as data: each gives an array of structs (rows.h), and columns that describe their fields.
#pragma once

#include "analysis/query.h"
#include "base/buffer.h"

#include <stdio.h>

enum column_type {
    COLUMN_TEXT,     // const char *; null when null.
    COLUMN_FLAG,     // bool
    COLUMN_NUMBER,   // uint32_t
    COLUMN_OPTIONAL, // uint32_t; null when 0.
    COLUMN_COUNT,    // uint64_t
    COLUMN_NS,       // uint64_t
    COLUMN_KNOWN_NS, // uint64_t; null when 0.
    COLUMN_CHANGE,   // int64_t
    COLUMN_REAL,     // double; null when not finite.
    COLUMN_FUNCTION, // uint32_t, a function: its name.
    COLUMN_MODULE,   // uint32_t, a function: its module's name.
    COLUMN_FILE,     // uint32_t, a function: its source file. Shown only when lines are asked for.
    COLUMN_LINE,     // Likewise, its line.
    COLUMN_STACK,    // uint32_t, a path: its names, outermost first; null when PATH_UNKNOWN.
    COLUMN_LIST,     // struct row_list, of rows that `inner` describes.
};

#define PATH_UNKNOWN UINT32_MAX

struct column {
    const char *name; // As in JSON. A null name ends an array of columns.
    enum column_type type;
    size_t offset;
    const struct row_type *inner;
};

// A list whose rows have one column is written as an array of plain values.
struct row_type {
    size_t size;
    const struct column *columns;
};

struct row_list {
    const void *items;
    size_t count;
};

static inline const void *row_at(const struct row_type *type, struct row_list rows, size_t index)
{
    return (const char *)rows.items + index * type->size;
}

// Chooses the rows of a tree, by changing the weights of a branch's children (tree_growth.h).
struct branch;
typedef void tree_steer(void *steering, const struct branch *parent, struct branch *children,
                        size_t count);

// Zeroed options give every row.
struct view_options {
    size_t limit;      // Keep about this many rows: the first of a table, the heaviest of a tree.
    double min_share;  // Trees leave out nodes with less than this share (0 to 1) of the time.
    const char *sort;  // A numeric column to rank by, largest first, in place of running time.
    bool lines;        // Add `file` and `line` to rows that name a function.
    tree_steer *steer; // May be null.
    void *steering;
};

struct report {
    const struct view *view;
    struct query *query;
    struct view_options options;
    struct row_list rows;     // Ranked; trees are in preorder.
    size_t rows_left_out;     // By the options; for bottom-up, a lower bound.
    struct row_list subjects; // Of struct function_cost: the functions whose callers these are.
    struct row_list thread_states; // Of struct state_row: where an interrupted run stood.
    struct notes notes;            // The query's, then the view's own.
    struct arena arena;
};

struct view {
    const char *name;
    struct row_type row_type;
    bool is_tree;
    const char *why_empty; // The note when there are no rows, and the selection is not to blame.
    bool (*build)(struct report *report, struct error *err);
};

extern const struct view *const views[]; // Ends with null; the first is the default.
const struct view *view_find(const char *name, struct error *err);

// The query must outlive the report. Fails only on a bad request, such as `callers` with no
// function, and then leaves nothing to free.
bool report_build(struct report *report, const struct view *view, struct query *query,
                  const struct view_options *options, struct error *err);
void report_free(struct report *report);

// Both append to `out`. When `drain` is not null they move the text there as they go.
// JSON is {"rows": [...], "notes": [...]} and a few fields about the whole selection.
void report_write_json(const struct report *report, struct buffer *out, FILE *drain);
void report_write_csv(const struct report *report, struct buffer *out, FILE *drain);

// Appends `"key":[...]`, for rows or notes that refer to no function or path by its number.
void rows_write_json(const char *key, const struct row_type *type, struct row_list rows,
                     struct buffer *out, FILE *drain);
void row_write_json(const struct column *columns, const void *row, struct buffer *out);
extern const struct row_type note_type;
