// Tables of zero-terminated strings, which every binary format has.
#pragma once

#include "base/span.h"

// Drops an unterminated tail, so that any offset inside the result starts a whole string.
static inline struct span strings_terminated(struct span table)
{
    while (table.size && table.data[table.size - 1])
        table.size--;
    return table;
}

// `table` comes from strings_terminated. Gives "" for an offset outside it.
static inline const char *strings_at(struct span table, uint64_t offset)
{
    return offset < table.size ? (const char *)table.data + offset : "";
}

// The text in a field of fixed width, which has a terminating zero only if there is room.
static inline struct span strings_padded(struct span field)
{
    const uint8_t *end = field.size ? memchr(field.data, 0, field.size) : nullptr;
    return (struct span){field.data, end ? (size_t)(end - field.data) : field.size};
}
