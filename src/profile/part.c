#include "profile/part.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SKIPPABLE_HEADER_BYTES = 8 };

static void pad_to_ratio(struct buffer *stored, size_t plain_size)
{
    size_t least = (plain_size + COLUMN_MAX_RATIO - 1) / COLUMN_MAX_RATIO;
    if (stored->count >= least)
        return;
    least = max_u64(least, stored->count + SKIPPABLE_HEADER_BYTES);
    buffer_uint(stored, ZSTD_MAGIC_SKIPPABLE_START, 4);
    buffer_uint(stored, least - stored->count - 4, 4);
    vec_extend_to(stored, least);
}

static bool compress(struct buffer *stored, ZSTD_CCtx *zstd, size_t id, struct span plain)
{
    if (plain.size > COLUMN_MAX_BYTES)
        return false;
    vec_reserve(stored, ZSTD_compressBound(plain.size));
    int level = id >= COLUMN_BRIEF_PATHS ? 1 : 3; // Every call must be kept up with.
    stored->count =
        ZSTD_compressCCtx(zstd, stored->items, stored->capacity, plain.data, plain.size, level);
    if (ZSTD_isError(stored->count))
        return false;
    pad_to_ratio(stored, plain.size);
    return true;
}

bool part_write(struct buffer *out, ZSTD_CCtx *zstd, const struct buffer columns[FORMAT_COLUMNS])
{
    size_t start = out->count;
    vec_extend_to(out, start + PART_HEADER_BYTES);
    struct buffer stored = {};
    bool compressed = true;
    for (size_t id = 0; id < FORMAT_COLUMNS; id++) {
        if (!columns[id].count)
            continue;
        compressed = compress(&stored, zstd, id, buffer_view(&columns[id]));
        if (!compressed)
            break;
        buffer_uleb(out, id);
        buffer_uleb(out, columns[id].count);
        buffer_uleb(out, stored.count);
        buffer_bytes(out, stored.items, stored.count);
    }
    vec_free(&stored);
    uint64_t size = out->count - start - PART_HEADER_BYTES;
    uint64_t checksum = XXH3_64bits(out->items + start + PART_HEADER_BYTES, size);
    memcpy(out->items + start, &size, 4);
    memcpy(out->items + start + 4, &checksum, 8);
    return compressed && size <= UINT32_MAX;
}

enum part_state part_read(struct cursor *in, struct part *part)
{
    *part = (struct part){};
    uint32_t size = cursor_u32(in);
    uint64_t checksum = cursor_u64(in);
    struct cursor body = cursor_at(cursor_take(in, size), 0);
    if (in->failed)
        return PART_CUT_SHORT;
    if (!size || XXH3_64bits(body.bytes.data, size) != checksum)
        return PART_DAMAGED;
    while (cursor_left(&body)) {
        uint64_t id = cursor_uleb(&body);
        uint64_t plain_size = cursor_uleb(&body);
        struct span bytes = cursor_take(&body, cursor_uleb(&body));
        if (body.failed)
            return PART_DAMAGED;
        if (plain_size > min_u64(COLUMN_MAX_BYTES, (uint64_t)bytes.size * COLUMN_MAX_RATIO))
            return PART_ABSURD;
        if (id < FORMAT_COLUMNS)
            part->columns[id] = (struct stored_column){bytes, plain_size};
    }
    return PART_WHOLE;
}

bool part_inflate(ZSTD_DCtx *zstd, const struct stored_column *column, uint8_t *plain)
{
    return !column->plain_size ||
           ZSTD_decompressDCtx(zstd, plain, column->plain_size, column->bytes.data,
                               column->bytes.size) == column->plain_size;
}
