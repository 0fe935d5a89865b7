// A selection as a sampling profiler's viewer wants it: where each thread's time went, and when.
#pragma once

#include "analysis/query.h"

struct path_sample {
    uint32_t path;
    uint32_t slice; // The first of the slices that it sums, as an index into `slice_starts_ns`.
    uint64_t run_ns, wait_ns;
};

struct path_samples {
    struct path_sample *items; // In order of slice.
    size_t count, capacity;
};

struct samples {
    VEC(struct path_samples) threads; // Indexed by the profile's thread numbers.
    VEC(uint64_t) slice_starts_ns;
    uint32_t slices_per_sample;
};

// One sample a path, thread and slice. Past `budget` samples, neighbouring slices are summed.
void samples_collect(struct samples *samples, struct query *query, size_t budget);
void samples_free(struct samples *samples);
