// Hash tables to 32-bit values, which are usually indexes into an array. A zeroed table is empty.
// The value zero stands for "absent", and so cannot be stored.
#pragma once

#include "base/arena.h"
#include "base/vec.h"

struct table {
    struct table_entry *entries;
    size_t count, capacity;
};

uint32_t table_get(const struct table *table, uint64_t key);

// The key's value, which is zero for a new key: the caller must then set it, before the next call.
uint32_t *table_slot(struct table *table, uint64_t key);

void table_remove(struct table *table, uint64_t key);
void table_clear(struct table *table);
void table_free(struct table *table);

static inline uint64_t table_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

uint64_t hash_bytes(struct span bytes);

// Numbers distinct byte strings from 1, in order of arrival. It keeps zero-terminated copies.
struct interner {
    struct table by_hash;
    VEC(struct span) keys; // Number n is at index n - 1.
    struct arena arena;
};

uint32_t interner_add(struct interner *interner, struct span key);
uint32_t interner_find(const struct interner *interner, struct span key); // Zero when absent.
void interner_free(struct interner *interner);
