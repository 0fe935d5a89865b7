// What the timeline formats have in common: a selection's spans, by thread, and their names.
#pragma once

#include "analysis/timeline.h"
#include "export/export.h"

struct named_span {
    struct profile_span span;
    uint32_t name; // Its number among the names.
};

struct named_spans {
    struct named_span *items;
    size_t count, capacity;
};

struct thread_spans {
    struct named_spans *items; // Indexed by the profile's thread numbers.
    size_t count, capacity;
};

// `kinds` is as query_each_span takes it. Adds to `names`. Past `budget` spans the shortest calls
// and waits are left out, with a note, since no viewer could open the result.
struct thread_spans thread_spans_collect(struct export_job *job, unsigned kinds, size_t budget,
                                         struct interner *names);
void thread_spans_free(struct thread_spans *threads);
