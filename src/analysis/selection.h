// Which part of a recording is meant. A zeroed selection is all of it.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

// Selects what matches any of its patterns, or everything when it has none.
struct patterns {
    const char **items;
    size_t count, capacity;
};

struct selection {
    uint32_t snapshot;
    bool has_until;
    uint64_t from_ns, until_ns;
    struct patterns processes, threads; // Ids or names.
    struct patterns fibers, tasks;
    struct patterns modules, functions; // The subtrees of these.
    uint32_t function_id;               // Likewise, for one function by its number.
    uint32_t thread_id;                 // One of the profile's threads, by its number.
    const char *frame;
    uint32_t frame_rank; // 1 for the worst.
    const char *given;   // The options that made it, as on a command line; null when none did.
    struct arena texts;
};

// `name` is an option without its dashes: snapshot, from, until, process, thread, fiber, task,
// frame, module, function, function-id or thread-id. Patterns may be given many times. Copies
// `value`.
bool selection_set(struct selection *, const char *name, const char *value, struct error *err);
bool selection_has_option(const char *name);
void selection_free(struct selection *selection);

bool patterns_match(const struct patterns *patterns, const char *text);
