// A part is what one flush adds to the file: a size, a checksum and compressed columns.
#pragma once

#include "base/buffer.h"
#include "profile/format.h"

#include <zstd.h>

struct stored_column {
    struct span bytes;
    size_t plain_size;
};

struct part {
    struct stored_column columns[FORMAT_COLUMNS];
};

// Appends the part. False when a column is too large, or memory has run out.
bool part_write(struct buffer *out, ZSTD_CCtx *zstd, const struct buffer columns[FORMAT_COLUMNS]);

enum part_state { PART_WHOLE, PART_CUT_SHORT, PART_DAMAGED, PART_ABSURD };

enum part_state part_read(struct cursor *in, struct part *part);

// `plain` has room for the column's plain_size.
bool part_inflate(ZSTD_DCtx *zstd, const struct stored_column *column, uint8_t *plain);
