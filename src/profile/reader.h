// Reads a recording, which may still be being written. Opening it reads the tables and an index of
// the slices; their contents stay compressed in the file until a slice reader asks for them.
// Every number in a record has been checked: it is 0, where model.h allows that, or in its table.
#pragma once

#include "base/error.h"
#include "base/table.h"
#include "profile/model.h"

// A slice without its contents.
struct profile_slice_head {
    uint32_t snapshot, frame_label;
    uint64_t start_ns, end_ns;
    uint64_t earliest_span_ns; // No span in the slice starts before this, nor does the slice.
};

// Never changes once open, so any number of threads may read it.
struct profile {
    const char *path;
    uint64_t file_bytes; // The file's size when it was opened.
    struct profile_run run;

    // Indexed by number: item 0 is a blank that stands for "none". Later names are applied.
    VEC(struct profile_module) modules;
    VEC(struct profile_coverage) coverage; // Indexed by module; `module` is 0 where there is none.
    VEC(struct profile_function) functions;
    VEC(struct profile_path) paths; // `name` is null but for tasks.
    VEC(struct profile_process) processes;
    VEC(struct profile_thread) threads;
    VEC(struct profile_object) objects;
    VEC(const char *) labels;

    VEC(struct profile_slice_head) slices; // From 0, in the order written, frames' own among them.
    VEC(const char *) notes;

    bool has_ended;         // False while it is being written, and when it was cut short.
    struct profile_end end; // Without an end record, end_ns is that of the last slice.
    const char *damage;     // A sentence on why reading stopped before the file's end, or null.

    struct profile_storage *storage;
};

struct profile *profile_open(const char *path, struct error *err);
// The same for bytes in memory, which must outlive the profile. `path` is for messages.
struct profile *profile_parse(struct span bytes, const char *path, struct error *err);
// Only the run, which is quick however large the file.
bool profile_read_run(struct arena *owner, const char *path, struct profile_run *run,
                      struct error *err);
void profile_close(struct profile *profile);

// Which of an activity's lists to read; the others stay empty and cost nothing.
enum profile_contents {
    PROFILE_COSTS = 1 << 0,       // Hidden costs too.
    PROFILE_EXTREMES = 1 << 1,    // With the costs: their min_ns and max_ns.
    PROFILE_EVENTS = 1 << 2,      // Waits, fibers and labels.
    PROFILE_SPANS = 1 << 3,       // But for the brief calls.
    PROFILE_BRIEF_CALLS = 1 << 4, // Call spans under PROFILE_BRIEF_NS, after the other spans.
    PROFILE_EVERYTHING = (1 << 5) - 1,
};

enum { PROFILE_BRIEF_NS = 500000 };

// For one thread at a time. It is fastest on slices in rising order.
struct profile_slice_reader;
struct profile_slice_reader *profile_slice_reader_new(const struct profile *, unsigned contents);
void profile_slice_reader_free(struct profile_slice_reader *reader);

// The slice belongs to the reader, and the caller may alter its items until the next call. Late
// wakers are already filled in. Null when the slice is malformed.
struct profile_slice *profile_read_slice(struct profile_slice_reader *reader, size_t index);
