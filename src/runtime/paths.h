// Growing the calling-context tree, within its budget.
#pragma once

#include "runtime/state.h"

static inline struct live_path *path_at(uint32_t path)
{
    return live_path_at(&process.shared->paths, path);
}

static inline uint32_t path_function(uint32_t path)
{
    return live_key_number(path_at(path)->key);
}

static inline bool path_is_unplaced(uint32_t path)
{
    return path_at(path)->parent == LIVE_PATH_UNPLACED;
}

static inline uint32_t row_path(uint32_t row)
{
    return process.shared->paths.row_paths[row / LIVE_ROW_BYTES % LIVE_MAX_ROWS];
}

// In bytes; zero when the path has none yet.
static inline uint32_t path_present_row(uint32_t path)
{
    uint32_t row = live_load(&path_at(path)->row);
    return row < MAPPED_ROWS ? row * LIVE_ROW_BYTES : 0;
}

static inline uint32_t frame_path(const struct live_frame *frame)
{
    return frame_is_stamped(frame) ? frame->path : row_path(frame->row);
}

static inline bool paths_are_past_budget(void)
{
    return process.shared->paths.count >= LIVE_EAGER_PATHS;
}

// Finds or makes a child, unless there are `budget` paths already; then it gives zero.
uint32_t path_add(uint32_t parent, uint32_t key, uint32_t budget);

static inline uint32_t path_child(uint32_t parent, uint32_t key, uint32_t budget)
{
    uint32_t child = live_path_find(&process.shared->paths, parent, key);
    return likely(child) ? child : path_add(parent, key, budget);
}

uint32_t path_unplaced(uint32_t function);

// Where time belongs when `function` runs under `parent`. It makes paths past the budget too.
uint32_t path_for_time(uint32_t parent, uint32_t function);

// The path's row, in bytes, which it is given on first use. Zero when there are none left.
uint32_t path_row(uint32_t number);
