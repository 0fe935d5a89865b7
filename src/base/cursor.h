// Checked little-endian reading of foreign bytes. A read past the end sets `failed`, and from
// then on every read gives zero, so a parser checks once, after a group of reads.
#pragma once

#include "base/span.h"

struct cursor {
    struct span bytes;
    size_t offset;
    bool failed;
};

static inline struct cursor cursor_at(struct span bytes, uint64_t offset)
{
    bool outside = offset > bytes.size;
    return (struct cursor){bytes, outside ? bytes.size : offset, outside};
}

static inline size_t cursor_left(const struct cursor *in)
{
    return in->bytes.size - in->offset;
}

static inline void cursor_fail(struct cursor *in)
{
    in->failed = true;
    in->bytes.size = in->offset;
}

static inline struct span cursor_take(struct cursor *in, uint64_t size)
{
    if (size > cursor_left(in)) {
        cursor_fail(in);
        return (struct span){};
    }
    struct span taken = {in->bytes.data ? in->bytes.data + in->offset : nullptr, size};
    in->offset += size;
    return taken;
}

// An unsigned number of `size` bytes, at most 8.
static inline uint64_t cursor_uint(struct cursor *in, size_t size)
{
    uint64_t value = 0;
    if (size > sizeof value || size > cursor_left(in)) {
        cursor_fail(in);
    } else if (size) {
        memcpy(&value, in->bytes.data + in->offset, size);
        in->offset += size;
    }
    return value;
}

static inline uint8_t cursor_u8(struct cursor *in)
{
    return (uint8_t)cursor_uint(in, 1);
}

static inline uint16_t cursor_u16(struct cursor *in)
{
    return (uint16_t)cursor_uint(in, 2);
}

static inline uint32_t cursor_u32(struct cursor *in)
{
    return (uint32_t)cursor_uint(in, 4);
}

static inline uint64_t cursor_u64(struct cursor *in)
{
    return cursor_uint(in, 8);
}

static inline uint64_t cursor_leb(struct cursor *in, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = cursor_u8(in);
        if (shift < 64) {
            value |= (uint64_t)(byte & 0x7f) << shift;
            shift += 7;
        }
    } while (byte & 0x80);
    if (is_signed && shift < 64 && (byte & 0x40))
        value |= UINT64_MAX << shift;
    return in->failed ? 0 : value;
}

static inline uint64_t cursor_uleb(struct cursor *in)
{
    return cursor_leb(in, false);
}

static inline int64_t cursor_sleb(struct cursor *in)
{
    return (int64_t)cursor_leb(in, true);
}

// A zero-terminated string, borrowed from the bytes; "" on failure.
static inline const char *cursor_text(struct cursor *in)
{
    const uint8_t *start = cursor_left(in) ? in->bytes.data + in->offset : nullptr;
    const uint8_t *end = start ? memchr(start, 0, cursor_left(in)) : nullptr;
    if (!end) {
        cursor_fail(in);
        return "";
    }
    in->offset += (size_t)(end - start) + 1;
    return (const char *)start;
}
