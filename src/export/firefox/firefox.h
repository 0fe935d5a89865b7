// The Firefox Profiler's processed profile, version 70 (src/types/profile.ts in its source). The
// profiler upgrades older versions as it loads them. Its tables are objects of parallel arrays.
#pragma once

#include "analysis/samples.h"
#include "export/export.h"

enum firefox_category { CATEGORY_OTHER, CATEGORY_PROGRAM, CATEGORY_SYSTEM, CATEGORY_IDLE };

// Function n has two frames: 2n when it runs, and 2n + 1 when it waits.
struct firefox_stack {
    uint32_t frame;
    uint32_t prefix_offset; // How far back its parent is; 0 at a root.
};

struct firefox {
    struct export_job *job;
    struct buffer *out;
    struct samples samples;
    uint64_t interval_ns;    // What most samples weigh.
    struct interner strings; // The profile's string n is number n + 1 here.
    VEC(uint32_t) functions; // Those on some stack.
    VEC(struct firefox_stack) stacks;
    uint32_t *running_stacks, *waiting_stacks; // By path: an index into `stacks`, plus one.
};

// Fills in the functions and stacks that the samples need.
void firefox_number_stacks(struct firefox *firefox);

// Writes the members of `shared` but for its strings, to which threads and tables both add.
void firefox_write_tables(struct firefox *firefox);
void firefox_write_threads(struct firefox *firefox);

// Appends the value and a comma. firefox_end_list takes back the last comma.
void firefox_number(struct firefox *firefox, uint64_t value);
void firefox_milliseconds(struct firefox *firefox, uint64_t ns);
void firefox_string(struct firefox *firefox, const char *text); // As an index into the strings.
void firefox_end_list(struct firefox *firefox);

// Appends `"name":[value,value,...],`.
void firefox_constant_column(struct firefox *firefox, const char *name, const char *value,
                             size_t count);
