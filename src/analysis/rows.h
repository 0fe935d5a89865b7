// The rows of each view. docs/reports.md says what the fields mean.
#pragma once

#include "analysis/view.h"

extern const struct view flat_view; // Its rows are struct function_cost.

extern const struct view modules_view;
struct module_row {
    const char *name;
    uint32_t module;
    bool is_system;
    struct cost cost;
};

// In bottom-up, a row's figures are those of its root function when called through this chain.
extern const struct view top_down_view, bottom_up_view;
struct tree_row {
    uint32_t id, parent; // From 1, in the order of the rows. A root's parent is 0.
    uint32_t function, depth;
    uint32_t children; // Whether or not they have rows.
    bool estimated, lower_bound, folded;
    bool has_more; // The options left out some of its children.
    struct cost cost;
};

extern const struct view callers_view;
struct caller_row {
    uint32_t function;
    uint32_t subject; // The selected function that this one calls, or is called by.
    bool folded;
    const char *relation; // "caller" or "callee".
    uint64_t calls, total_ns, total_wait_ns;
};

extern const struct view threads_view;
struct thread_row {
    uint32_t pid, tid;
    const char *name, *process;
    struct thread_cost cost;
};

// Where each thread stood when a signal ended the run.
extern const struct view stacks_view;
struct state_row {
    uint32_t pid, tid;
    const char *name;
    uint32_t path;
    const char *object, *kind; // Null when it does not wait.
    uint32_t holder_tid;
    const char *holder; // Null when not known.
    uint64_t waited_ns;
    bool deadlocked;
};

// The `stacks` view of other states than the recording's last, such as a live program's.
void report_build_stacks(struct report *report, struct query *query,
                         const struct profile_thread_state *states, size_t count);

extern const struct view fibers_view;
struct fiber_row {
    uint32_t entry;
    uint64_t count, switches, run_ns, wait_ns, suspended_ns;
    struct row_list resumed_by; // Of uint32_t: the functions on the stacks below, each once.
    struct row_list resumers;   // Of struct resumer_row, the most frequent first.
};

struct resumer_row {
    uint32_t path;
    uint64_t switches;
};

extern const struct view snapshots_view;
struct snapshot_row {
    uint32_t number;
    uint64_t start_ns, end_ns, captured_ns, calls, run_ns, wait_ns;
};

extern const struct view locks_view;
struct lock_row {
    const char *name, *kind;
    bool idle, parked;
    uint32_t object, pid;
    uint32_t waiter_path, waker_path; // Of its heaviest row in `waits`.
    uint64_t waits, wait_ns;
};

extern const struct view waits_view; // Its rows are struct lock_row too.

extern const struct view concurrency_view;
struct concurrency_row {
    uint32_t running;
    uint64_t ns;
};

extern const struct view tasks_view, frames_view;
struct label_row {
    const char *name;
    uint64_t count, total_ns, run_ns, p50_ns, p99_ns, max_ns;
    struct row_list slowest; // Of struct interval_row, the slowest first.
};

struct interval_row {
    uint64_t start_ns, end_ns, run_ns;
    uint32_t tid;
};

extern const struct view coverage_view;
struct coverage_row {
    const char *module, *path, *symbols;
    bool is_system;
    uint32_t functions, instrumented, unseen_returns;
    struct row_list left_out; // Of struct left_out_row.
};

struct left_out_row {
    const char *name, *reason;
};
