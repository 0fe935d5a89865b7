// Sizes of what the runtime and the recorder share. Linux commits memory only where it is
// touched. Windows charges for all of it, and a 32-bit process must find room for it too.
#pragma once

#if defined(_WIN32) || defined(WEFT_WINDOWS)
#define LIVE_SIZE(on_linux, on_windows) (on_windows)
#else
#define LIVE_SIZE(on_linux, on_windows) (on_linux)
#endif

enum {
    LIVE_PAGE_BYTES = 4096,
    LIVE_MAX_THREADS = 1 << 14, // Alive at one time, in all processes.
    LIVE_MAX_FUNCTIONS = 1 << 24,

    // Every call gets a path until there are LIVE_EAGER_PATHS. After that only sampled stacks do,
    // up to LIVE_SAMPLED_PATHS, and the rest of the room is for one unplaced path a function.
    LIVE_EAGER_PATHS = 150000,
    LIVE_SAMPLED_PATHS = LIVE_SIZE(1 << 20, 1 << 18),
    LIVE_MAX_PATHS = LIVE_SIZE(1 << 21, 1 << 19),

    // A hot path owns a row of the call table, and each callee has a fixed offset from the row.
    LIVE_MAX_ROWS = LIVE_SIZE(1 << 17, 1 << 16),
    LIVE_PLACED_ROWS = LIVE_SIZE(80000, 45000), // The others are kept for unplaced paths.
    LIVE_ROW_SLOTS = 8,
    LIVE_CALLEE_SLOTS = 1 << 12,
    LIVE_TABLE_SLOTS = LIVE_MAX_ROWS * LIVE_ROW_SLOTS + LIVE_CALLEE_SLOTS + 256,
    LIVE_MAX_USED_SLOTS = 1 << 19,

    LIVE_MAX_TALLIES = 1 << 16,
    LIVE_TALLY_BUCKETS = 1 << 12,
    LIVE_MAX_EVENTS = 1 << 17,
    LIVE_TIMELINE_DEPTH = 64,

    LIVE_MAX_LABELS = LIVE_SIZE(1 << 16, 1 << 14),
    LIVE_LABEL_BYTES = 232,
    LIVE_WAKE_SLOTS = 1 << 12,
    LIVE_TICK_HISTORY = 1 << 12,
    LIVE_TICK_NS = 100000,
    LIVE_TIMELINE_TICKS = 9, // A call of this many ticks is "about a millisecond".
};
