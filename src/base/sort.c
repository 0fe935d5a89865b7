#include "base/sort.h"

#include "base/memory.h"

enum { FEW_ITEMS = 32, DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS };

static inline void copy_item(uint64_t *to, const uint64_t *from, size_t words)
{
    for (size_t i = 0; i < words; i++)
        to[i] = from[i];
}

static void sort_few(uint64_t *items, size_t count, size_t words)
{
    for (size_t i = 1; i < count; i++) {
        for (uint64_t *at = items + i * words; at > items && *(at - words) > *at; at -= words) {
            for (uint64_t *word = at; word < at + words; word++) {
                uint64_t moved = *word;
                *word = *(word - words);
                *(word - words) = moved;
            }
        }
    }
}

static void distribute(uint64_t *to, const uint64_t *from, size_t count, size_t words,
                       unsigned shift)
{
    size_t next[DIGITS + 1] = {};
    for (size_t i = 0; i < count; i++)
        next[(from[i * words] >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++, from += words)
        copy_item(to + next[(*from >> shift) % DIGITS]++ * words, from, words);
}

void sort_by_leading_u64(void *items, size_t count, size_t item_size)
{
    size_t words = item_size / sizeof(uint64_t);
    uint64_t *from = items, differing = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        differing |= from[i * words] ^ from[0];
        sorted &= from[(i - 1) * words] <= from[i * words];
    }
    if (sorted)
        return;
    if (count <= FEW_ITEMS) {
        sort_few(items, count, words);
        return;
    }
    uint64_t *spare = memory_resize(nullptr, count, item_size), *to = spare;
    while (differing) {
        unsigned shift = (unsigned)__builtin_ctzll(differing);
        differing &= ~((uint64_t)(DIGITS - 1) << shift);
        distribute(to, from, count, words, shift);
        uint64_t *filled = to;
        to = from;
        from = filled;
    }
    if (from != items)
        memcpy(items, from, count * item_size);
    free(spare);
}

void sort_by_leading_u32(void *items, size_t count, size_t item_size)
{
    enum { VALUES = 256 };
    // A pass for each byte, the lowest first. An even number of them ends in `items`.
    uint8_t *spare = memory_resize(nullptr, count, item_size), *from = items, *to = spare;
    for (unsigned byte = 0; byte < sizeof(uint32_t); byte++) {
        size_t next[VALUES + 1] = {};
        for (size_t i = 0; i < count; i++)
            next[from[i * item_size + byte] + 1]++;
        for (size_t digit = 1; digit < VALUES; digit++)
            next[digit] += next[digit - 1];
        for (const uint8_t *item = from; count && item < from + count * item_size;
             item += item_size)
            memcpy(to + next[item[byte]]++ * item_size, item, item_size);
        uint8_t *filled = to;
        to = from;
        from = filled;
    }
    free(spare);
}
