// Compares two selections, usually of two recordings of two builds.
#pragma once

#include "analysis/metric.h"
#include "analysis/view.h"

enum side { OLD, NEW, SIDES };

// What a function is in both recordings. Namesakes within a module share one identity.
struct identity {
    const char *name, *short_name, *module; // In the new recording, where it is there.
    const char *old_name;                   // Null unless that differs.
    bool is_unmatchable; // It has no symbol, and the other recording is not of the same build.
};

struct diff {
    struct query *queries[SIDES];
    enum metric metric;
    VEC(struct identity) identities; // From 1.
    uint32_t *identity_of[SIDES];    // By function.
    struct notes notes;
    struct arena arena;
};

// The queries must outlive the diff.
void diff_init(struct diff *diff, struct query *old, struct query *new, enum metric metric);
void diff_free(struct diff *diff);
void diff_note(struct diff *diff, const char *format, ...) PRINTF_LIKE(2, 3);
const struct profile *diff_profile(const struct diff *diff, enum side side);

// Fills in the identities.
void diff_match_functions(struct diff *diff);

// A lock's waits are its `calls`, and so is the count of a task or frame.
struct diff_row {
    const char *name, *old_name;
    const char *detail; // A module, or a lock's kind; may be "".
    uint32_t identity;  // 0 unless it is a function.
    bool is_in[SIDES];
    struct cost costs[SIDES];
    // From the metric.
    const char *status; // "added", "removed", "changed" or "same".
    int64_t change;
    double change_percent;  // Not finite when the old value is 0.
    uint64_t within[SIDES]; // The value; for a path, summed with everything below it.
    uint64_t churn;         // Likewise the size of the change, so that changes do not cancel out.
    uint32_t id, parent, depth; // In a tree.
};

struct diff_rows {
    struct diff_row *items; // The largest changes first; a tree is in preorder.
    size_t count, capacity;
};

struct row_adder;

struct diff_view {
    const struct view *source; // The report's view whose rows are compared.
    const char *name;
    const char *subject; // The heading of the rows' names.
    const char *counted; // What `calls` counts.
    enum metric default_metric;
    const struct column *columns;                                     // Of struct diff_row.
    void (*add_row)(struct row_adder *adder, const void *source_row); // Null for the tree.
};

extern const struct diff_view *const diff_flat_view;
const struct diff_view *diff_view_find(const char *name, struct error *err);

// The caller frees the array. The rows' texts live as long as the diff.
struct diff_rows diff_build(struct diff *diff, const struct diff_view *view);
struct diff_rows diff_paths(struct diff *diff);

// A function's row starts from its identity, gains its costs, and is then measured.
struct diff_row diff_row_of(const struct diff *diff, uint32_t identity);
void diff_row_add(struct diff_row *row, enum side side, const struct cost *cost);
void diff_row_measure(struct diff_row *row, enum metric metric);

// The row of everything in the selections.
struct diff_row diff_whole_row(const struct diff *diff);

// "+12.5%", "-3.0%", "0%", "new", or "25.0x" from ten times up.
struct formatted diff_format_growth(uint64_t old, uint64_t new);

static inline uint64_t distance_u64(uint64_t a, uint64_t b)
{
    return a < b ? b - a : a - b;
}
