// Growable little-endian output: the counterpart of the cursor. A zeroed buffer is empty.
#pragma once

#include "base/printf_like.h"
#include "base/vec.h"

struct buffer {
    uint8_t *items;
    size_t count, capacity;
};

static inline void buffer_bytes(struct buffer *out, const void *bytes, size_t size)
{
    vec_reserve(out, out->count + size);
    if (size)
        memcpy(out->items + out->count, bytes, size);
    out->count += size;
}

// The low `size` bytes of the value.
static inline void buffer_uint(struct buffer *out, uint64_t value, size_t size)
{
    buffer_bytes(out, &value, size);
}

static inline void buffer_uleb(struct buffer *out, uint64_t value)
{
    vec_reserve(out, out->count + 10);
    for (; value >= 0x80; value >>= 7)
        out->items[out->count++] = (uint8_t)(value | 0x80);
    out->items[out->count++] = (uint8_t)value;
}

// With its terminating zero, as cursor_text reads it.
static inline void buffer_text(struct buffer *out, const char *text)
{
    buffer_bytes(out, text, strlen(text) + 1);
}

// Appends text. A zero follows it in memory but is not counted.
void buffer_printf(struct buffer *out, const char *format, ...) PRINTF_LIKE(2, 3);

static inline struct span buffer_view(const struct buffer *out)
{
    return (struct span){out->items, out->count};
}
