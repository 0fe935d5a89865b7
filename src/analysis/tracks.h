// A stretch of the timeline at the resolution of a screen: its size follows the number of columns,
// not the length of the stretch.
#pragma once

#include "analysis/query.h"

enum track_kind { TRACK_FRAMES, TRACK_THREAD, TRACK_FIBER };

struct tracks_request {
    uint64_t start_ns, end_ns; // The start is the earlier.
    uint32_t columns;
    const struct query *only; // Leaves out the threads and calls that it does not select; or null.
    bool detailed;            // Adds fibers, tasks and calls.
    bool all_open;            // Every track has its calls.
    // The tracks with calls: threads by number, fibers negated. With none, the busiest thread.
    VEC(int64_t) open;
    size_t span_limit; // The narrowest spans are left out to meet it.
};

// Shares of one column's time. Contention is part of waiting.
struct track_column {
    float running, waiting, contended;
};

// One span, or several that are too narrow to draw apart. It is not clipped to the stretch.
struct track_span {
    enum profile_span_kind kind;
    uint32_t subject; // A function of the analysis, an object or a label; 0 for a mixture.
    uint32_t depth, waker_thread;
    uint64_t start_ns, end_ns, count;
};

struct track {
    enum track_kind kind;
    uint32_t number;              // Of the frames' label, the thread or the fiber.
    uint32_t entry;               // A fiber's entry function.
    struct track_column *columns; // Null for frames.
    VEC(struct track_span) spans;
};

struct tracks {
    VEC(struct track) list; // By kind, then by number.
    size_t left_out;        // The least busy, when there are too many.
    float *concurrency;     // For each column, the mean number of threads that were not waiting.
    struct arena arena;
};

void tracks_build(struct tracks *tracks, const struct analysis *analysis,
                  const struct tracks_request *request);
void tracks_free(struct tracks *tracks);
