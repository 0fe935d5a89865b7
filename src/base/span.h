// A borrowed run of bytes, and small arithmetic that goes with sizes.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct span {
    const uint8_t *data;
    size_t size;
};

static inline struct span span_of_text(const char *text)
{
    return (struct span){(const uint8_t *)text, strlen(text)};
}

// Empty, with a null pointer, when the range is not wholly inside.
static inline struct span span_slice(struct span whole, uint64_t offset, uint64_t size)
{
    if (!whole.data || offset > whole.size || size > whole.size - offset)
        return (struct span){};
    return (struct span){whole.data + offset, size};
}

static inline bool span_equal(struct span a, struct span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t align_down(uint64_t value, uint64_t power_of_two)
{
    return value & ~(power_of_two - 1);
}

static inline uint64_t align_up(uint64_t value, uint64_t power_of_two)
{
    return align_down(value + power_of_two - 1, power_of_two);
}
