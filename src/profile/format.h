// The file's layout, shared by the writer and the reader. docs/format.md describes it in full.
// The numbers here are in users' files: add to them, and never change one.
#pragma once

#include "base/cursor.h"

#define FORMAT_MAGIC "\x89weft\r\n\x1a"

enum {
    FORMAT_VERSION = 1,
    FORMAT_MAGIC_BYTES = 8,
    PART_HEADER_BYTES = 12,
    // The writer pads what compresses better, so a reader's memory follows the size of the file.
    COLUMN_MAX_RATIO = 32,
    COLUMN_MAX_BYTES = 1 << 30,
    TABLE_MAX_ITEMS = 1 << 26,
};

// A part holds like with like, in columns that are compressed apart and read only when needed.
enum format_column {
    COLUMN_RECORDS,
    COLUMN_ACTIVITIES,
    COLUMN_COST_PATHS,
    COLUMN_COST_FLAGS,
    COLUMN_COST_CALLS,
    COLUMN_COST_TIMES,
    COLUMN_COST_EXTREMES,
    COLUMN_HIDDEN_COSTS,
    COLUMN_EVENTS,
    COLUMN_SPANS,
    COLUMN_BRIEF_PATHS,
    COLUMN_BRIEF_DEPTHS,
    COLUMN_BRIEF_ENDS,
    COLUMN_BRIEF_LENGTHS,
    FORMAT_COLUMNS,
};

enum record_kind {
    RECORD_RUN = 1,
    RECORD_MODULE,
    RECORD_FUNCTION,
    RECORD_PATHS,
    RECORD_PROCESS,
    RECORD_THREAD,
    RECORD_OBJECT,
    RECORD_LABEL,
    RECORD_THREAD_NAME,
    RECORD_OBJECT_NAME,
    RECORD_COVERAGE,
    RECORD_SLICE,
    RECORD_LATE_WAKER,
    RECORD_NOTE,
    RECORD_END,
    RECORD_KINDS,
};

enum { PATH_KIND_MASK = 7, PATH_LOWER_BOUND = 8 };

enum cost_flag {
    COST_ESTIMATED = 1,
    COST_HAS_WAIT = 2,
    COST_HAS_MIN = 4,
    COST_HAS_MAX = 8,      // Without this, the maximum is the minimum.
    COST_MIN_IS_SELF = 16, // As for a single call of a leaf.
};

static inline uint64_t zigzag(uint64_t difference)
{
    return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t unzigzag(uint64_t code)
{
    return code >> 1 ^ (0 - (code & 1));
}

// cursor_uleb without a branch on the length, which for times is as good as random.
static inline uint64_t take_number(struct cursor *in)
{
    uint64_t word = UINT64_MAX;
    if (cursor_left(in) >= sizeof word)
        memcpy(&word, in->bytes.data + in->offset, sizeof word);
    uint64_t stops = ~word & 0x8080808080808080;
    if (__builtin_expect(!stops, 0))
        return cursor_uleb(in);
    in->offset += ((size_t)__builtin_ctzll(stops) + 1) / 8;
    word &= (stops ^ (stops - 1)) & 0x7f7f7f7f7f7f7f7f;
    word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
    word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
    return (word & 0x0fffffff) | (word >> 32) << 28;
}

// Fails the cursor, and gives 0, unless the value is less than `limit`.
static inline uint32_t checked_below(struct cursor *in, uint64_t value, uint64_t limit)
{
    if (value < limit)
        return (uint32_t)value;
    cursor_fail(in);
    return 0;
}

static inline uint32_t take_below(struct cursor *in, uint64_t limit)
{
    return checked_below(in, take_number(in), limit);
}

static inline uint32_t take_u32(struct cursor *in)
{
    return take_below(in, UINT64_C(1) << 32);
}

// The length of a list whose items follow, each of at least `item_bytes`.
static inline size_t take_length(struct cursor *in, size_t item_bytes)
{
    uint64_t length = take_number(in);
    return checked_below(in, length, cursor_left(in) / item_bytes + 1);
}
