#pragma once

#include "base/buffer.h"
#include "profile/format.h"
#include "profile/model.h"

// Appends numbers, each as ULEB128.
#define put_numbers(out, ...)                                                                      \
    put_number_array(out, (const uint64_t[]){__VA_ARGS__},                                         \
                     sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static inline void put_number_array(struct buffer *out, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer_uleb(out, numbers[i]);
}

// Appends the slice's contents to the columns, and its index entry to `record`.
void slice_encode(struct buffer columns[FORMAT_COLUMNS], struct buffer *record,
                  const struct profile_slice *slice);
