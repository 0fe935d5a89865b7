// The calling-context tree. One numbering serves all threads and processes, so a fiber can change
// threads, and a forked child carries on where it is. Paths are only ever added.
#pragma once

#include "live/atomic.h"
#include "live/limits.h"

#include <stdint.h>

enum live_marker_path {
    LIVE_PATH_THREAD,
    LIVE_PATH_FIBER,
    LIVE_PATH_UNPLACED, // Its children, one a function, stand for calls that have no path.
    LIVE_FIRST_PATH,
    LIVE_PATH_IN_WEFT = LIVE_MAX_PATHS, // No path: the thread's time goes to nobody.
};

// A key is a function's number, or one of these with a number in the low bits.
enum live_key_kind {
    LIVE_KEY_TAIL_LOOP = LIVE_MAX_FUNCTIONS, // A tail call to a function already in the chain.
    LIVE_KEY_TASK = 2 * LIVE_MAX_FUNCTIONS,  // A label.
};

enum live_path_flag {
    LIVE_PATH_REPEATS = 1, // Its function is among its ancestors.
    LIVE_PATH_LATE = 2,    // Made past the budget, so earlier calls were counted elsewhere.
};

struct live_path {
    uint32_t parent, key;
    uint32_t next;   // In the bucket.
    uint32_t target; // Itself, or the ancestor that recursion is folded into.
    uint32_t row;
    uint8_t flags;
    uint8_t heat;
    uint8_t is_hot; // Hot and short: it is counted inline, and timed by sampling.
    uint8_t unused;
};

struct live_paths {
    uint32_t count, row_count;
    uint32_t row_paths[LIVE_MAX_ROWS];
    uint32_t buckets[LIVE_MAX_PATHS];
    struct live_path items[LIVE_MAX_PATHS];
};

// Numbers are masked and walks are bounded, since the program can write over all of this.
static inline struct live_path *live_path_at(struct live_paths *paths, uint32_t path)
{
    return &paths->items[path % LIVE_MAX_PATHS];
}

static inline uint32_t live_key_number(uint32_t key)
{
    return key % LIVE_MAX_FUNCTIONS;
}

static inline uint32_t live_scatter(uint32_t value, unsigned bits)
{
    return (value * 0x9e3779b1U) >> (32 - bits);
}

// Buckets stay near their parent's number, so a small tree touches few pages.
static inline uint32_t *live_path_bucket(struct live_paths *paths, uint32_t parent, uint32_t key)
{
    return &paths->buckets[(parent + live_scatter(key, 13)) % LIVE_MAX_PATHS];
}

static inline uint32_t live_path_search(struct live_paths *paths, uint32_t first, uint32_t parent,
                                        uint32_t key)
{
    for (unsigned steps = 0; first && steps < 4096; steps++) {
        const struct live_path *path = live_path_at(paths, first);
        if (path->parent == parent && path->key == key)
            return first % LIVE_MAX_PATHS;
        first = path->next;
    }
    return 0;
}

// Zero when there is none.
static inline uint32_t live_path_find(struct live_paths *paths, uint32_t parent, uint32_t key)
{
    return live_path_search(paths, live_load(live_path_bucket(paths, parent, key)), parent, key);
}
