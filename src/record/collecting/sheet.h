// A slice that is being added up. Threads are the recording's numbers.
#pragma once

#include "base/table.h"
#include "profile/writer.h"

struct kept_span {
    uint64_t brevity; // Sorts the longest first.
    uint32_t thread;
    struct profile_span span;
};

struct span_list {
    struct kept_span *items;
    size_t count, capacity;
    uint64_t longest_dropped_ns;
};

struct sheet {
    struct profile_slice slice;
    uint64_t start_stamp;
    uint64_t latest_ns; // The end of the latest span.
    struct table activities, rows;
    VEC(struct table) costs; // One for each activity, so that it fits the processor's cache.
    struct span_list timeline, labelled; // Only the longest are kept.
};

struct profile_activity *sheet_activity(struct sheet *sheet, uint32_t thread);

// Each adds to the row with the same key.
void sheet_add_cost(struct sheet *sheet, uint32_t thread, const struct profile_cost *cost);
void sheet_add_hidden(struct sheet *sheet, uint32_t thread, struct profile_hidden_cost cost);
void sheet_add_wait(struct sheet *sheet, uint32_t thread, struct profile_wait_cost cost);
void sheet_add_fiber(struct sheet *sheet, uint32_t thread, struct profile_fiber_cost cost);
void sheet_add_concurrency(struct sheet *sheet, size_t running, uint64_t ns);

// A task or a frame that has ended.
void sheet_add_labelled(struct sheet *sheet, uint32_t thread, struct profile_span span);

void sheet_add_span(struct sheet *sheet, uint32_t thread, struct profile_span span, bool must_keep);

// Makes the slice ready to write, and gives about how many bytes it will take.
size_t sheet_finish(struct sheet *sheet, uint64_t end_ns);

// Leaves it empty.
void sheet_free(struct sheet *sheet);
