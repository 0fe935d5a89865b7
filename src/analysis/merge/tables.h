// The tables of a merged recording: writes each input's records unless an earlier input had them.
#pragma once

#include "analysis/merge/summed.h"
#include "base/buffer.h"
#include "profile/writer.h"

// A merged record's number, by whatever bytes identify it.
struct record_index {
    struct interner keys;
    VEC(uint32_t) numbers; // By the key's number.
};

struct merged_module {
    bool has_coverage;
    uint32_t instrumented; // The least of any input, so that nothing left out goes unsaid.
};

struct merged_function {
    uint32_t module;
    size_t last_input; // The last to use it.
};

// Zeroed but for the writer, it is ready for use.
struct merged_tables {
    struct profile_writer *writer;
    size_t inputs;
    struct record_index modules, functions, functions_by_name, marked_paths, objects, labels;
    struct table call_paths;  // By parent and function.
    VEC(uint64_t) path_steps; // Path n's key in that table, at index n - 1.
    VEC(struct merged_module) module_details;
    VEC(struct merged_function) function_details;
    struct buffer key;
    struct buffer rebuilt_module; // The name of a module that was summed over several builds.
};

// Each array gives the merged number for one of the input's numbers, and 0 for 0.
struct renumbering {
    uint32_t *modules, *functions, *paths, *threads, *objects, *labels;
};

// `start_ns` is where the input's time begins in the merged recording.
struct renumbering merged_tables_add(struct merged_tables *tables, struct arena *owner,
                                     const struct summed *summed, uint64_t start_ns);
void merged_tables_free(struct merged_tables *tables);
