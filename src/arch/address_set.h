// A bit for each address of an image. Any number of threads may add to a set at once.
#pragma once

#include "base/memory.h"
#include "base/span.h"

#include <stdatomic.h>

struct address_set {
    _Atomic uint64_t *words;
};

// Holds addresses up to and including `size`.
static inline struct address_set address_set_new(uint32_t size)
{
    return (struct address_set){memory_zeroed(size / 64 + 1, sizeof(uint64_t))};
}

static inline void address_set_free(struct address_set set)
{
    free((void *)set.words);
}

static inline bool address_set_has(struct address_set set, uint32_t address)
{
    return atomic_load_explicit(&set.words[address / 64], memory_order_relaxed) >> address % 64 & 1;
}

// Adds those of the 64 addresses around `address` whose bits are set.
static inline void address_set_add_word(struct address_set set, uint32_t address, uint64_t bits)
{
    atomic_fetch_or_explicit(&set.words[address / 64], bits, memory_order_relaxed);
}

static inline void address_set_add(struct address_set set, uint32_t address)
{
    if (!address_set_has(set, address))
        address_set_add_word(set, address, UINT64_C(1) << address % 64);
}

static inline void address_set_remove(struct address_set set, uint32_t address)
{
    atomic_fetch_and_explicit(&set.words[address / 64], ~(UINT64_C(1) << address % 64),
                              memory_order_relaxed);
}

// The first member from `start` on, or `end` when there is none before that.
static inline uint32_t address_set_next(struct address_set set, uint32_t start, uint32_t end)
{
    while (start < end) {
        uint64_t bits = atomic_load_explicit(&set.words[start / 64], memory_order_relaxed);
        bits >>= start % 64;
        if (bits)
            return (uint32_t)min_u64(start + (uint32_t)__builtin_ctzll(bits), end);
        start = (start | 63) + 1;
    }
    return end;
}
