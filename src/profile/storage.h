// What the reader keeps in order to find a slice's contents later.
#pragma once

#include "profile/part.h"
#include "profile/reader.h"

struct slice_place {
    uint32_t part;
    uint32_t offsets[FORMAT_COLUMNS], sizes[FORMAT_COLUMNS];
};

struct profile_storage {
    struct span mapping; // Empty when the caller owns the bytes.
    VEC(struct part) parts;
    VEC(struct slice_place) places; // One for each of the profile's slices.
    VEC(struct profile_late_waker) late_wakers;
    struct table late_waker_by_ticket; // Index + 1.
    struct arena arena;
};

enum records_state { RECORDS_READ, RECORDS_MALFORMED, RECORDS_TOO_MANY };

// Adds the records of the storage's last part, up to the first bad one. Strings borrow from them.
enum records_state records_read(struct profile *profile, struct span records);

// A number from a table that must not be "none".
static inline uint32_t take_item(struct cursor *in, size_t table_count)
{
    uint32_t number = take_below(in, table_count);
    if (!number)
        cursor_fail(in);
    return number;
}
