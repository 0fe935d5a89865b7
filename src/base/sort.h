#pragma once

#include "base/span.h"

// Sorts items that start with a uint64_t by that number, in linear time. Equal items keep their
// order.
void sort_by_leading_u64(void *items, size_t count, size_t item_size);

#define vec_sort_by_leading_u64(vec)                                                               \
    sort_by_leading_u64((vec)->items, (vec)->count, sizeof *(vec)->items)

// Among items sorted that way, how many start with a number that is not above `key`.
static inline size_t count_up_to_u64(const void *items, size_t count, size_t item_size,
                                     uint64_t key)
{
    size_t low = 0;
    while (count) {
        size_t half = count / 2;
        bool below = *(const uint64_t *)((const char *)items + (low + half) * item_size) <= key;
        low += below ? count - half : 0;
        count = half;
    }
    return low;
}

// The same for items that start with a uint32_t.
void sort_by_leading_u32(void *items, size_t count, size_t item_size);

#define vec_sort_by_leading_u32(vec)                                                               \
    sort_by_leading_u32((vec)->items, (vec)->count, sizeof *(vec)->items)

static inline size_t count_up_to_u32(const void *items, size_t count, size_t item_size,
                                     uint32_t key)
{
    size_t low = 0;
    while (count) {
        size_t half = count / 2;
        bool below = *(const uint32_t *)((const char *)items + (low + half) * item_size) <= key;
        low += below ? count - half : 0;
        count = half;
    }
    return low;
}

#define vec_count_up_to_u32(vec, key)                                                              \
    count_up_to_u32((vec)->items, (vec)->count, sizeof *(vec)->items, key)
